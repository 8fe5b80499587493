#include "server/retarget/calibration.h"

#include <algorithm>
#include <cmath>

#include "common/anim/eval/two_bone.h"

namespace posewire::retarget {
namespace {

using anim::swing;

constexpr glm::vec3 kLeftward{1, 0, 0};
constexpr glm::vec3 kUpward{0, 1, 0};

// Lengths below are shares of a leg's.
constexpr float kLevel = 0.02F;      // Two heights this close are the same.
constexpr float kNearFloor = 0.12F;  // A take whose feet come no nearer than this is in the air.

glm::vec3 unit(const glm::vec3& vector) {
  const float length = glm::length(vector);
  return std::isnormal(length) ? vector / length : glm::vec3(0);
}

glm::vec3 nearest_axis(const glm::vec3& vector) {
  const glm::vec3 size = glm::abs(vector);
  const int index = size.y >= std::max(size.x, size.z) ? 1 : size.x > size.z ? 0 : 2;
  glm::vec3 axis(0);
  axis[index] = vector[index] < 0 ? -1 : 1;
  return axis;
}

// About `axis`, a unit vector, the turn that brings `from` nearest to `to`.
glm::quat twist(const glm::vec3& axis, const glm::vec3& from, const glm::vec3& to) {
  const float sine = glm::dot(axis, glm::cross(from, to));
  return glm::angleAxis(
      std::atan2(sine, glm::dot(from, to) - glm::dot(from, axis) * glm::dot(to, axis)), axis);
}

glm::quat stand_up(const glm::vec3& up, const glm::vec3& left) {
  const glm::quat raised = swing(up, kUpward);
  return twist(kUpward, raised * left, kLeftward) * raised;
}

float quantile(std::vector<float> values, double share) {
  std::erase_if(values, [](float value) { return !std::isfinite(value); });
  if (values.empty()) return 0;
  const auto place =
      values.begin() + static_cast<std::ptrdiff_t>(share * static_cast<double>(values.size() - 1));
  std::ranges::nth_element(values, place);
  return *place;
}

class Calibrator {
 public:
  Calibrator(const Skeleton& skeleton, const Humanoid& map, Take* take, Floor floor)
      : skeleton_(skeleton),
        rest_(skeleton.rest()),
        map_(map),
        measures_floor_(floor == Floor::kOfTheTake) {
    constexpr std::size_t kMostSamples = 600;
    const std::size_t count =
        take != nullptr && map.has_legs() ? std::min(take->times().size(), kMostSamples) : 0;
    for (std::size_t index = 0; index < count; ++index)
      samples_.push_back(take->at(take->times()[index * take->times().size() / count]));
  }

  Calibration run() {
    if (map_.has_legs()) {
      for (const Side side : kSides)
        out_.leg += (glm::length(bone(rest_, side, Part::kUpperLeg)) +
                     glm::length(bone(rest_, side, Part::kLowerLeg))) /
                    2;
    } else {
      out_.leg = std::abs(pelvis_of(rest_, map_).y);
    }
    rest_is_a_pose_ = !map_.has_legs() || is_plausible(rest_);
    find_upright();
    rest_is_on_ground_ = rest_is_a_pose_ && stands_at_rest();
    if (rest_is_on_ground_)
      out_.centre = out_.upright * pelvis_of(rest_, map_) * glm::vec3(1, 0, 1);
    find_ground();
    find_t_pose(rest_is_a_pose_ || samples_.empty() ? rest_ : usual_stance());
    return out_;
  }

 private:
  // From a part to the next of its limb; zero if the rig lacks either.
  glm::vec3 bone(const Stance& stance, Side side, Part part) const {
    const JointIndex from = map_.at(side, part);
    const JointIndex to = map_.at(side, static_cast<Part>(static_cast<int>(part) + 1));
    return from && to ? stance.pivots[*to] - stance.pivots[*from] : glm::vec3(0);
  }
  glm::vec3 leg(const Stance& stance, Side side) const {
    return bone(stance, side, Part::kUpperLeg) + bone(stance, side, Part::kLowerLeg);
  }
  JointIndex top_of_trunk() const {
    for (const Bone top :
         {Bone::kNeck, Bone::kHead, Bone::kUpperChest, Bone::kChest, Bone::kSpine}) {
      if (map_[top]) return map_[top];
    }
    return std::nullopt;
  }
  glm::vec3 trunk(const Stance& stance) const {
    const JointIndex top = top_of_trunk();
    return top ? stance.pivots[*top] - stance.pivots[*map_[Bone::kHips]] : kUpward;
  }
  glm::vec3 across(const Stance& stance) const {
    for (const Part part : {Part::kUpperLeg, Part::kUpperArm}) {
      const JointIndex left = map_.at(Side::kLeft, part);
      const JointIndex right = map_.at(Side::kRight, part);
      if (left && right) return stance.pivots[*left] - stance.pivots[*right];
    }
    return kLeftward;
  }
  // From the feet to the neck.
  glm::vec3 body(const Stance& stance) const {
    return trunk(stance) - (leg(stance, Side::kLeft) + leg(stance, Side::kRight)) / 2.0F;
  }
  float height(const Stance& stance, Side side, Part part) const {
    return (out_.upright * stance.pivots[*map_.at(side, part)]).y;
  }
  bool has_toes() const {
    return map_.at(Side::kLeft, Part::kToes) && map_.at(Side::kRight, Part::kToes);
  }

  // Legs that lead away from the trunk, and arms that stay on their own sides.
  bool is_plausible(const Stance& stance) const {
    return std::ranges::all_of(kSides, [&](Side side) {
      const glm::vec3 outward = unit(across(stance)) * (side == Side::kLeft ? 1.0F : -1.0F);
      return glm::dot(unit(leg(stance, side)), unit(trunk(stance))) < -0.75F &&
             glm::dot(unit(bone(stance, side, Part::kUpperArm)), outward) > -0.3F;
    });
  }

  // How far from 0 along an axis the lowest foot usually is.
  float gap_to_floor(const glm::vec3& up) const {
    std::vector<float> lowest;
    lowest.reserve(samples_.size());
    for (const Stance& sample : samples_) {
      lowest.push_back(std::min(glm::dot(up, sample.pivots[*map_.at(Side::kLeft, Part::kFoot)]),
                                glm::dot(up, sample.pivots[*map_.at(Side::kRight, Part::kFoot)])));
    }
    return std::abs(quantile(std::move(lowest), 0.5));
  }

  // A take that lies along Z may be of someone asleep, or from a studio where Z is up. It is the
  // second if the rest pose agrees, or if the feet are on the floor only when it is seen so.
  void find_upright() {
    const glm::vec3 at_rest = rest_is_a_pose_ ? nearest_axis(body(rest_)) : kUpward;
    glm::vec3 sum(0);
    for (const Stance& sample : samples_) sum += body(sample);
    const glm::vec3 usual = samples_.empty() ? at_rest : nearest_axis(sum);
    const float reach = 2 * kNearFloor * out_.leg;
    const bool stands_so =
        usual == kUpward || (gap_to_floor(usual) < reach && gap_to_floor(at_rest) > reach);
    const glm::vec3 up = stands_so ? usual : at_rest;
    const glm::vec3 left =
        rest_is_a_pose_ && up == at_rest ? nearest_axis(across(rest_)) : kLeftward;
    out_.upright = stand_up(up, left);
  }

  // A capture's skeleton rests with its hips at the origin, and each take lifts it onto the floor.
  bool stands_at_rest() const {
    if (!map_.has_legs()) return true;
    const float ankle = height(rest_, Side::kLeft, Part::kFoot);
    if (std::abs(ankle - height(rest_, Side::kRight, Part::kFoot)) > kLevel * out_.leg ||
        (out_.upright * unit(body(rest_))).y < 0.9F)
      return false;
    if (ankle > -kLevel * out_.leg) return true;
    std::vector<float> heights;
    heights.reserve(samples_.size());
    for (const Stance& sample : samples_)
      heights.push_back(height(sample, Side::kLeft, Part::kFoot) - ankle);
    return quantile(std::move(heights), 0.05) < out_.leg / 2;
  }

  // Visits each foot of each sample in which its shin is upright, as it is when the foot can be
  // flat.
  template <typename Visit>
  void for_each_standing_foot(Visit visit) const {
    for (const Stance& sample : samples_) {
      for (const Side side : kSides) {
        if ((out_.upright * unit(bone(sample, side, Part::kLowerLeg))).y < -0.85F)
          visit(sample, side);
      }
    }
  }

  std::optional<float> measured_height(Part part) const {
    std::vector<float> heights;
    for_each_standing_foot(
        [&](const Stance& sample, Side side) { heights.push_back(height(sample, side, part)); });
    // Not the least, which is a glitch.
    return heights.empty() ? std::nullopt : std::optional(quantile(std::move(heights), 0.05));
  }

  void find_ground() {
    if (!map_.has_legs()) return;
    const Part tip = has_toes() ? Part::kToes : Part::kFoot;
    const std::optional<float> ankle = measured_height(Part::kFoot);
    const std::optional<float> toe = measured_height(tip);
    if (!rest_is_on_ground_) {
      // Failing a measure, those of an adult.
      out_.ankle_height = ankle.value_or(0.09F * out_.leg);
      out_.toe_height = toe.value_or(0.02F * out_.leg);
      return;
    }
    out_.ankle_height = height(rest_, Side::kLeft, Part::kFoot);
    out_.toe_height = height(rest_, Side::kLeft, tip);
    const float gap =
        ankle && toe ? std::min(*ankle - out_.ankle_height, *toe - out_.toe_height) : 0;
    if (!measures_floor_ || std::abs(gap) > kNearFloor * out_.leg) return;
    out_.ankle_height += gap;
    out_.toe_height += gap;
  }

  // Each joint's mean turn on its parent, over the third of the take in which the body is
  // straightest.
  Stance usual_stance() const {
    std::vector<float> lengths;
    lengths.reserve(samples_.size());
    for (const Stance& sample : samples_) lengths.push_back(glm::length(body(sample)));
    const float least = quantile(lengths, 2.0 / 3);
    Stance usual = rest_;
    for (std::size_t joint = 0; joint < skeleton_.size(); ++joint) {
      glm::quat sum(0, 0, 0, 0);
      for (std::size_t index = 0; index < samples_.size(); ++index) {
        const glm::quat own = glm::conjugate(skeleton_.parent_turn(samples_[index], joint)) *
                              samples_[index].turns[joint];
        if (lengths[index] >= least) sum += glm::dot(sum, own) < 0 ? -own : own;
      }
      usual.turns[joint] = skeleton_.parent_turn(usual, joint) * glm::normalize(sum);
      usual.shifts[joint] = samples_[0].shifts[joint];
    }
    skeleton_.place(usual);
    return usual;
  }

  // Where the bone's hinge is at rest, from the way that the take bends it; zero if it hardly does.
  glm::vec3 hinge_of(Side side, Part upper) const {
    const auto lower = static_cast<Part>(static_cast<int>(upper) + 1);
    glm::vec3 sum(0);
    for (const Stance& sample : samples_) {
      sum += glm::conjugate(sample.turns[*map_.at(side, upper)]) *
             glm::cross(unit(bone(sample, side, upper)), unit(bone(sample, side, lower)));
    }
    constexpr float kLeastBend = 0.15F;  // The mean sine.
    return glm::length(sum) > kLeastBend * static_cast<float>(samples_.size()) ? unit(sum)
                                                                               : glm::vec3(0);
  }

  // Which way is up from the sole at rest, from the moments at which the foot is flat.
  glm::vec3 sole_of(Side foot) const {
    glm::vec3 sum(0);
    for_each_standing_foot([&](const Stance& sample, Side side) {
      if (side != foot || height(sample, side, Part::kFoot) > out_.ankle_height + kLevel * out_.leg)
        return;
      if (has_toes() && height(sample, side, Part::kToes) > out_.toe_height + kLevel * out_.leg)
        return;
      sum += glm::conjugate(out_.upright * sample.turns[*map_.at(side, Part::kFoot)]) * kUpward;
    });
    return unit(sum);
  }

  // Turns a joint of the standard pose, with all that is below it.
  void turn(JointIndex top, const glm::quat& by) {
    if (!top) return;
    const anim::JointSet joints = skeleton_.rig().with_subtrees(anim::JointSet().set(*top));
    for (std::size_t joint = *top; joint < skeleton_.size(); ++joint) {
      if (joints[joint]) pose_.turns[joint] = glm::normalize(by * pose_.turns[joint]);
    }
    skeleton_.place(pose_);
  }

  void point(JointIndex from, JointIndex to, const glm::vec3& direction) {
    if (from && to) turn(from, swing(pose_.pivots[*to] - pose_.pivots[*from], direction));
  }

  void straighten(Side side, Part upper, const glm::vec3& direction, const glm::vec3& hinge) {
    const auto joint = [&](int step) {
      return map_.at(side, static_cast<Part>(static_cast<int>(upper) + step));
    };
    point(joint(0), joint(1), direction);
    if (!rest_is_a_pose_ && joint(0)) {
      const glm::vec3 measured = pose_.turns[*joint(0)] * hinge_of(side, upper);
      if (measured != glm::vec3(0)) turn(joint(0), twist(direction, measured, hinge));
    }
    point(joint(1), joint(2), direction);
  }

  // The hand goes by its middle finger. Thumbs differ too much from rig to rig to be straightened.
  void straighten_hand(Side side, const glm::vec3& outward) {
    point(map_.at(side, Part::kHand), map_[finger_bone(side, 2, 0)], outward);
    for (int finger = 1; finger < kFingers; ++finger) {
      for (int segment = 0; segment + 1 < kFingerBones; ++segment)
        point(map_[finger_bone(side, finger, segment)],
              map_[finger_bone(side, finger, segment + 1)], outward);
    }
  }

  // A foot is not pointed: ankles sit at different heights, and it is the sole that must be flat.
  void flatten(Side side) {
    const JointIndex foot = map_.at(side, Part::kFoot);
    if (!foot) return;
    const glm::quat carried = pose_.turns[*foot];
    turn(foot, rest_is_on_ground_ ? out_.upright * glm::conjugate(carried)
                                  : swing(carried * sole_of(side), kUpward));
  }

  void find_t_pose(const Stance& start) {
    pose_ = start;
    const glm::quat standing = stand_up(trunk(start), across(start));
    for (glm::quat& each : pose_.turns) each = standing * each;
    skeleton_.place(pose_);
    for (const Side side : kSides) {
      const float sign = side == Side::kLeft ? 1 : -1;
      // Elbows bend forward, and knees back.
      straighten(side, Part::kUpperArm, sign * kLeftward, -sign * kUpward);
      straighten(side, Part::kUpperLeg, -kUpward, kLeftward);
      straighten_hand(side, sign * kLeftward);
      flatten(side);
    }
    out_.t_pose = pose_.turns;
  }

  const Skeleton& skeleton_;
  const Stance& rest_;
  const Humanoid& map_;
  bool measures_floor_;
  std::vector<Stance> samples_;
  bool rest_is_a_pose_ = false;
  bool rest_is_on_ground_ = false;
  Stance pose_;
  Calibration out_;
};

}  // namespace

Calibration calibrate(const Skeleton& skeleton, const Humanoid& map, Take* take, Floor floor) {
  return Calibrator(skeleton, map, take, floor).run();
}

glm::vec3 pelvis_of(const Stance& stance, const Humanoid& map) {
  if (!map.has_legs()) return stance.pivots[*map[Bone::kHips]];
  return (stance.pivots[*map.at(Side::kLeft, Part::kUpperLeg)] +
          stance.pivots[*map.at(Side::kRight, Part::kUpperLeg)]) /
         2.0F;
}

}  // namespace posewire::retarget
