// Each bone turns from its rig's T-pose as the source's does from its own, which carries twist too.
// Limbs are then aimed exactly, the pelvis goes where the source's does in proportion to the legs,
// and the body is raised or lowered until the feet are as far off the ground as the source's were.
#include <algorithm>
#include <cmath>

#include "common/anim/bake/root_motion.h"
#include "common/anim/eval/two_bone.h"
#include "server/retarget/calibration.h"
#include "server/retarget/transfer.h"

namespace posewire::retarget {
namespace {

// Heights are shares of a leg's length. A captured floor wanders by a centimetre or two, so a foot
// below the first is on it, and heights are true again from the second.
constexpr float kOnGround = 0.025F;
constexpr float kClearOfGround = 0.09F;
constexpr float kAirborne = 0.5F;  // With both feet higher, they no longer set the body's height.
// How far a leg's bones may be turned from the source's to plant its foot: 3.5 degrees.
constexpr float kMostLegTurn = 0.061F;
constexpr float kMostPelvisRoll = 0.3F;  // Radians.

// How one of the target's joints is turned.
struct Link {
  // It follows a mix of two of the source's joints, which are the same but along the spine.
  std::size_t first = 0;
  std::size_t second = 0;
  float share = 0;
  // For a limb's bone, where that ends in the source and in the target.
  std::optional<std::pair<std::size_t, std::size_t>> ends;
  bool is_extra = false;  // It is no bone, and takes its namesake's turn on its own parent.
};

// For each joint of a chain, how far along it the middle of its bone is, from 0 to 1.
std::vector<float> middles_of(const Skeleton& skeleton, std::span<const std::size_t> chain) {
  std::vector<float> middles{0};
  float length = 0;
  for (std::size_t index = 1; index + 1 < chain.size(); ++index) {
    const float bone = glm::distance(skeleton.rest().pivots[chain[index]],
                                     skeleton.rest().pivots[chain[index + 1]]) +
                       1e-9F;
    middles.push_back(length + bone / 2);
    length += bone;
  }
  for (float& middle : middles) middle /= std::max(length, 1e-9F);
  middles.push_back(1);
  return middles;
}

JointIndex top_of_spine(const Humanoid& map) {
  for (const Bone bone : {Bone::kUpperChest, Bone::kChest, Bone::kSpine}) {
    if (map[bone]) return map[bone];
  }
  return map[Bone::kHips];
}

class HumanoidTransfer {
 public:
  HumanoidTransfer(const Transfer& transfer, const Humanoid& from, const Humanoid& to,
                   Take* own_take)
      : source_(transfer.source),
        take_(transfer.take),
        target_(transfer.target),
        from_(from),
        to_(to),
        was_(calibrate(source_, from, &take_, Floor::kOfTheTake)),
        now_(calibrate(target_, to, own_take, Floor::kOfTheRig)),
        has_legs_(from.has_legs() && to.has_legs()),
        links_(target_.size()) {
    if (!has_legs_) {
      was_.leg = (was_.upright * pelvis_of(source_.rest(), from)).y;
      now_.leg = (now_.upright * pelvis_of(target_.rest(), to)).y;
      was_.ankle_height = now_.ankle_height = 0;
    }
    scale_ = was_.leg > 0 && now_.leg > 0 ? now_.leg / was_.leg : 1;
    link_bones();
    link_extras(transfer.namesakes);
    choose_keys();
  }

  Result<Transferred> run() {
    auto joints = write_curves(take_, target_, keyed_, [this](const Stance& from, Stance& to) {
      turn_joints(from, to);
      if (keyed_.shifted.any()) carry(from, to);
    });
    if (!joints) return joints.error();
    return Transferred{*std::move(joints),
                       glm::mat3_cast(glm::conjugate(now_.upright) * was_.upright) * scale_};
  }

 private:
  void link_bones() {
    for (const Bone bone : kBones) {
      if (from_[bone] && to_[bone]) links_[*to_[bone]] = Link{*from_[bone], *from_[bone]};
    }
    share_bend(from_[Bone::kHips], top_of_spine(from_), to_[Bone::kHips], top_of_spine(to_));
    share_bend(top_of_spine(from_), from_[Bone::kHead], top_of_spine(to_), to_[Bone::kHead]);
    for (const Side side : kSides) {
      for (const Part part : {Part::kUpperArm, Part::kLowerArm, Part::kUpperLeg, Part::kLowerLeg}) {
        const auto next = static_cast<Part>(static_cast<int>(part) + 1);
        if (from_.at(side, part) && to_.at(side, part) && from_.at(side, next) &&
            to_.at(side, next))
          links_[*to_.at(side, part)]->ends = {*from_.at(side, next), *to_.at(side, next)};
      }
    }
  }

  // The two ends of a chain follow the source's. Each joint between takes the turn that the source
  // has at the same share of the way along.
  void share_bend(JointIndex source_top, JointIndex source_end, JointIndex top, JointIndex end) {
    if (!source_top || !source_end || !top || !end) return;
    std::vector<std::size_t> theirs = chain_between(source_.rig(), *source_top, *source_end);
    std::vector<std::size_t> ours = chain_between(target_.rig(), *top, *end);
    if (theirs.empty() || ours.empty()) return;
    theirs.insert(theirs.begin(), *source_top);
    ours.insert(ours.begin(), *top);
    const std::vector<float> their_middles = middles_of(source_, theirs);
    const std::vector<float> our_middles =
        ours.size() == theirs.size() ? their_middles : middles_of(target_, ours);
    for (std::size_t index = 1; index < ours.size(); ++index) {
      const float along = our_middles[index];
      std::size_t next = 1;
      while (next + 1 < theirs.size() && their_middles[next] < along) ++next;
      const float span = their_middles[next] - their_middles[next - 1];
      const float share =
          span > 0 && index + 1 < ours.size() ? (along - their_middles[next - 1]) / span : 1;
      links_[ours[index]] = index + 1 < ours.size() ? Link{theirs[next - 1], theirs[next], share}
                                                    : Link{theirs.back(), theirs.back()};
    }
  }

  // A tail, hair or a weapon's socket: whatever hangs from the body and carries no bone.
  void link_extras(std::span<const JointIndex> namesakes) {
    anim::JointSet carries_bones;
    for (std::size_t joint = target_.size(); joint-- > 0;) {
      const int parent = target_.rig().joints()[joint].parent;
      if (links_[joint]) carries_bones.set(joint);
      if (carries_bones[joint] && parent != anim::kNoParent)
        carries_bones.set(static_cast<std::size_t>(parent));
      if (!carries_bones[joint] && namesakes[joint] &&
          is_below(target_.rig(), joint, *to_[Bone::kHips]))
        links_[joint] =
            Link{.first = *namesakes[joint], .second = *namesakes[joint], .is_extra = true};
    }
  }

  // Whether the take turns a joint, or any above it that come after `top`.
  template <typename Test>
  bool any_down_to(std::size_t joint, int top, Test test) const {
    for (auto each = static_cast<int>(joint); each > top;
         each = source_.rig().joints()[static_cast<std::size_t>(each)].parent) {
      if (test(static_cast<std::size_t>(each))) return true;
    }
    return false;
  }

  // What the take leaves to other tracks, such as the legs under a wave, the new clip does too.
  void choose_keys() {
    const auto turns = [this](std::size_t joint) { return take_.turns(joint); };
    std::vector<int> leader(target_.size(),
                            anim::kNoParent);  // The source's joint that each is on.
    for (std::size_t joint = 0; joint < target_.size(); ++joint) {
      const int parent = target_.rig().joints()[joint].parent;
      if (parent != anim::kNoParent) leader[joint] = leader[static_cast<std::size_t>(parent)];
      const std::optional<Link>& link = links_[joint];
      if (!link) continue;
      keyed_.turned[joint] = turns(link->second) ||
                             (!link->is_extra && any_down_to(link->second, leader[joint], turns));
      leader[joint] = static_cast<int>(link->first);
    }

    const std::size_t hips = *from_[Bone::kHips];
    const auto carries = [&](std::size_t joint) {
      return take_.shifts(joint) || (joint != hips && take_.turns(joint));
    };
    if (!any_down_to(hips, anim::kNoParent, carries)) return;
    keyed_.shifted.set(*to_[Bone::kHips]);
    // Travel that is keyed apart from the hips' sway stays apart, if the target has a joint for it.
    const JointIndex root = anim::root_joint_of(source_.rig(), take_.clip());
    const int above_hips = target_.rig().joints()[*to_[Bone::kHips]].parent;
    if (!root || above_hips == anim::kNoParent || !is_below(source_.rig(), hips, *root)) return;
    roots_ = {*root, static_cast<std::size_t>(above_hips)};
    keyed_.shifted.set(roots_->second);
  }

  glm::quat from_t_pose(const Stance& from, std::size_t joint) const {
    return was_.upright * from.turns[joint] * glm::conjugate(was_.t_pose[joint]);
  }

  glm::quat turn_of(const Link& link, std::size_t joint, const Stance& from,
                    const Stance& to) const {
    const glm::quat back = glm::conjugate(now_.upright);
    if (link.is_extra) {
      const glm::quat own =
          glm::conjugate(source_.parent_turn(from, link.first)) * from.turns[link.first];
      const glm::quat between = glm::conjugate(now_.t_pose[joint]) * was_.t_pose[link.first];
      return target_.parent_turn(to, joint) * between * own * glm::conjugate(between);
    }
    glm::quat standard = from_t_pose(from, link.first);
    if (link.share > 0) standard = glm::slerp(standard, from_t_pose(from, link.second), link.share);
    const glm::quat turn = back * standard * now_.t_pose[joint];
    if (!link.ends) return turn;
    const glm::vec3 theirs = from.pivots[link.ends->first] - from.pivots[link.first];
    const glm::vec3 ours = target_.rest().pivots[link.ends->second] - target_.rest().pivots[joint];
    return anim::swing(turn * ours, back * was_.upright * theirs) * turn;
  }

  void turn_joints(const Stance& from, Stance& to) const {
    for (std::size_t joint = 0; joint < target_.size(); ++joint)
      to.turns[joint] = keyed_.turned[joint] ? turn_of(*links_[joint], joint, from, to)
                                             : target_.parent_turn(to, joint);
  }

  // How far a foot is off the ground, in legs: by its heel or its ball, whichever is lower.
  float clearance(const Stance& stance, const Humanoid& map, const Calibration& body,
                  Side side) const {
    const auto height = [&](Part part) {
      return (body.upright * stance.pivots[*map.at(side, part)]).y;
    };
    const float heel = height(Part::kFoot) - body.ankle_height;
    const bool has_toes = std::ranges::all_of(kSides, [this](Side each) {
      return from_.at(each, Part::kToes) && to_.at(each, Part::kToes);
    });
    return (has_toes ? std::min(heel, height(Part::kToes) - body.toe_height) : heel) / body.leg;
  }

  void shift_hips(Stance& to, const glm::vec3& by) const {
    const std::size_t hips = *to_[Bone::kHips];
    target_.move_to(to, hips, to.pivots[hips] + by);
    target_.place(to);
  }

  void carry(const Stance& from, Stance& to) const {
    const glm::quat back = glm::conjugate(now_.upright);
    target_.place(to);
    if (roots_) {
      const glm::vec3 gone =
          was_.upright * (from.pivots[roots_->first] - source_.rest().pivots[roots_->first]);
      target_.move_to(to, roots_->second, to.pivots[roots_->second] + back * gone * scale_);
      target_.place(to);
    }
    const glm::vec3 stride =
        was_.upright * pelvis_of(from, from_) - was_.centre - glm::vec3(0, was_.ankle_height, 0);
    shift_hips(to, back * (stride * scale_ + now_.centre + glm::vec3(0, now_.ankle_height, 0)) -
                       pelvis_of(to, to_));
    if (has_legs_ && was_.leg > 0 && now_.leg > 0) plant(from, to);
  }

  void plant(const Stance& from, Stance& to) const {
    std::array<float, 2> wanted{};
    for (const Side side : kSides) {
      const float height = clearance(from, from_, was_, side);
      wanted[static_cast<std::size_t>(side)] =
          height * glm::smoothstep(kOnGround, kClearOfGround, std::abs(height));
    }
    const auto lift_for = [&](Side side) {
      return (wanted[static_cast<std::size_t>(side)] - clearance(to, to_, now_, side)) * now_.leg;
    };
    const glm::vec3 up = glm::conjugate(now_.upright) * glm::vec3(0, 1, 0);

    const float both_down =
        1 - glm::smoothstep(kClearOfGround, kAirborne, std::ranges::max(wanted));
    roll_pelvis(to, up * (both_down * (lift_for(Side::kLeft) - lift_for(Side::kRight))));

    // The lower foot counts most, and the hand-over between them is smooth.
    const float right_share =
        glm::smoothstep(-kClearOfGround, kClearOfGround, wanted[0] - wanted[1]);
    const float grounded = 1 - glm::smoothstep(kClearOfGround, kAirborne, std::ranges::min(wanted));
    shift_hips(to, up * (grounded *
                         std::lerp(lift_for(Side::kLeft), lift_for(Side::kRight), right_share)));
    for (const Side side : kSides) {
      const float contact = 1 - glm::smoothstep(kOnGround, 2 * kClearOfGround,
                                                wanted[static_cast<std::size_t>(side)]);
      if (contact > 0) bend_leg(to, side, up * (contact * lift_for(side)));
    }
  }

  // On wide hips and short legs, the source's tilt of the pelvis lifts one foot far more than it
  // did
  // there. This raises the left hip joint against the right, and leaves the spine and legs as they
  // are.
  void roll_pelvis(Stance& to, const glm::vec3& by) const {
    const std::size_t hips = *to_[Bone::kHips];
    const glm::vec3 across = to.pivots[*to_.at(Side::kLeft, Part::kUpperLeg)] -
                             to.pivots[*to_.at(Side::kRight, Part::kUpperLeg)];
    glm::quat roll = anim::swing(across, across + by);
    const float angle = angle_between(roll, kNoRotation);
    if (angle > kMostPelvisRoll) roll = glm::slerp(kNoRotation, roll, kMostPelvisRoll / angle);
    if (!keyed_.turned[hips]) return;
    to.turns[hips] = roll * to.turns[hips];
    for (std::size_t joint = hips + 1; joint < target_.size(); ++joint) {
      if (!keyed_.turned[joint]) to.turns[joint] = target_.parent_turn(to, joint);
    }
    target_.place(to);
  }

  // Moves an ankle as far as `by` as kMostLegTurn allows. The foot keeps its own turn.
  void bend_leg(Stance& to, Side side, const glm::vec3& by) const {
    const std::size_t hip = *to_.at(side, Part::kUpperLeg);
    const std::size_t knee = *to_.at(side, Part::kLowerLeg);
    const std::size_t ankle = *to_.at(side, Part::kFoot);
    if (!keyed_.turned[hip] || !keyed_.turned[knee]) return;
    const anim::Limb limb{to.pivots[hip], to.pivots[knee], to.pivots[ankle]};
    const glm::vec3 forward = to.turns[hip] * glm::conjugate(now_.t_pose[hip]) * glm::vec3(0, 0, 1);
    const glm::vec3 bend = limb.middle - limb.root + forward * (0.005F * now_.leg);
    anim::LimbTurns best;
    float share = 1;
    float step = 1;
    for (int halving = 0; halving < 10 && share <= 1; ++halving) {
      const anim::LimbTurns turns = anim::solve_limb(limb, limb.end + by * share, bend);
      const bool fits = std::max(angle_between(turns.upper, kNoRotation),
                                 angle_between(turns.lower, kNoRotation)) <= kMostLegTurn;
      if (fits) best = turns;
      step /= 2;
      share += fits ? step : -step;
    }
    const auto turn_bone = [&](std::size_t top, std::size_t end, const glm::quat& turn) {
      for (auto joint = static_cast<int>(end); joint != static_cast<int>(top);) {
        joint = target_.rig().joints()[static_cast<std::size_t>(joint)].parent;
        to.turns[static_cast<std::size_t>(joint)] =
            turn * to.turns[static_cast<std::size_t>(joint)];
      }
    };
    turn_bone(hip, knee, best.upper);
    turn_bone(knee, ankle, best.lower);
  }

  const Skeleton& source_;
  Take& take_;
  const Skeleton& target_;
  const Humanoid& from_;
  const Humanoid& to_;
  Calibration was_;
  Calibration now_;
  bool has_legs_;
  float scale_ = 1;
  std::vector<std::optional<Link>> links_;  // By the target's joint.
  Keyed keyed_;
  std::optional<std::pair<std::size_t, std::size_t>> roots_;  // The source's and the target's.
};

}  // namespace

Result<Transferred> transfer_humanoid(const Transfer& transfer, const Humanoid& from,
                                      const Humanoid& to, Take* own_take) {
  return HumanoidTransfer(transfer, from, to, own_take).run();
}

}  // namespace posewire::retarget
