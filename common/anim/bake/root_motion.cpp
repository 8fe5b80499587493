#include "common/anim/bake/root_motion.h"

#include <algorithm>
#include <cmath>
#include <complex>
#include <glm/ext/matrix_double3x3.hpp>
#include <glm/matrix.hpp>
#include <optional>
#include <vector>

#include "common/anim/bake/bake_channels.h"
#include "common/anim/bake/baked_clip.h"
#include "common/anim/bake/bound_clip.h"
#include "common/anim/data/joint_words.h"
#include "common/anim/eval/model_pose.h"
#include "common/base/error.h"
#include "common/base/limits.h"

namespace posewire::anim {
namespace {

constexpr double kStill = 1e-4;  // Metres. Exporters leave rounding on joints that stand still.

// The joints from a root down to and including this one.
std::vector<std::size_t> path_to(const Rig& rig, std::size_t joint) {
  std::vector<std::size_t> path{joint};
  while (rig.joints()[path.back()].parent != kNoParent) {
    path.push_back(static_cast<std::size_t>(rig.joints()[path.back()].parent));
  }
  std::ranges::reverse(path);
  return path;
}

// The joints whose translation moves, the topmost first.
std::vector<std::size_t> travellers(const Rig& rig, const Clip& clip) {
  std::vector<ModelJoint> rest(rig.joints().size());
  local_to_model(rig, rig.rest_pose(), rest);
  std::vector<std::size_t> joints;
  for (const JointCurves& curves : clip.joints) {
    const std::optional<std::size_t> joint = rig.find_joint(curves.joint);
    if (!joint) continue;
    const int parent = rig.joints()[*joint].parent;
    const glm::mat3 above =
        parent == kNoParent ? glm::mat3(1) : rest[static_cast<std::size_t>(parent)].basis;
    const glm::vec3 spread{spread_of(curves.translation[0]), spread_of(curves.translation[1]),
                           spread_of(curves.translation[2])};
    if (glm::length(above * (rig.joints()[*joint].pre.rotation * spread)) <= kStill) continue;
    joints.push_back(*joint);
  }
  std::vector<std::size_t> depths;
  for (const int parent : rig.layout().parents)
    depths.push_back(parent == kNoParent ? 0 : depths[static_cast<std::size_t>(parent)] + 1);
  std::ranges::sort(joints, {}, [&](std::size_t joint) { return std::pair(depths[joint], joint); });
  return joints;
}

// Only the curves that carry the last joint of `path` about.
Clip carriers_of(const Rig& rig, const Clip& clip, const std::vector<std::size_t>& path) {
  Clip carriers{.duration = clip.duration};
  for (const JointCurves& curves : clip.joints) {
    const std::optional<std::size_t> joint = rig.find_joint(curves.joint);
    if (joint == path.back()) {
      carriers.joints.push_back({.joint = curves.joint,
                                 .translation = curves.translation,
                                 .keyed_from = curves.keyed_from});
    } else if (joint && std::ranges::binary_search(path, *joint)) {
      carriers.joints.push_back(curves);
    }
  }
  return carriers;
}

// The travelling joint's translation at one time, and the space that it is in. In doubles, so that
// an axis with all its travel taken out is left exactly constant.
struct Traveller {
  glm::dvec3 translation;
  glm::dvec3 origin;
  glm::dmat3 basis;

  glm::dvec3 position() const { return origin + basis * translation; }
};

Traveller traveller_at(const Rig& rig, const BoundClip& clip, std::span<const std::size_t> path,
                       float time) {
  const auto animated = [&](std::size_t joint) {
    const JointCurves* curves = clip.joint_curves(joint);
    const Trs& rest = rig.joints()[joint].rest;
    return curves != nullptr ? sample(*curves, time, rest) : rest;
  };
  ModelJoint space;
  for (const std::size_t joint : path.first(path.size() - 1)) {
    space = child_of(space, local_transform(rig.joints()[joint], animated(joint)));
  }
  const Rigid& pre = rig.joints()[path.back()].pre;
  space = child_of(space, {pre.translation, pre.rotation});
  return {animated(path.back()).translation, space.position, space.basis};
}

// Builds the travel and the translation that is left as linear curves on shared times.
class Splitter {
 public:
  Splitter(const Rig& rig, const BoundClip& clip, std::span<const std::size_t> path)
      : rig_(rig), clip_(clip), path_(path), start_(traveller_at(rig, clip, path, 0).position()) {}

  Status extend_to(float time) {
    std::vector<Key> pending{key_at(time)};
    while (!pending.empty()) {
      const Key next = pending.back();
      if (!in_range(next.kept) || !in_range(next.travel)) {
        return invalid("the clip has no usable root motion at {} s: a scale is 0 or too large",
                       time);
      }
      if (++steps_ * path_.size() > kMostSamples) {
        return make_error(ErrorCode::kLimit,
                          "the clip has too many keys to take out its root motion");
      }
      if (const std::optional<Key> middle = key_before(next); middle && pending.size() < kDeepest) {
        pending.push_back(*middle);
      } else {
        keys_.push_back(next);
        pending.pop_back();
      }
    }
    return {};
  }

  bool travels() const {
    return std::ranges::any_of(keys_,
                               [](const Key& key) { return glm::length(key.travel) > kStill; });
  }

  ScalarCurve kept(int axis) const { return curve(&Key::kept, axis); }
  RootTravel travel() const {
    return {path_.back(), curve(&Key::travel, 0), curve(&Key::travel, 2)};
  }

 private:
  static constexpr std::size_t kMostSamples = std::size_t{1} << 21;
  static constexpr std::size_t kDeepest = 8;

  struct Key {
    float time;
    glm::vec3 kept;
    glm::vec3 travel;
    glm::mat3 basis;  // From the space of `kept` to the model's.
  };

  Key key_at(float time) const {
    const Traveller traveller = traveller_at(rig_, clip_, path_, time);
    // Until it is keyed the joint cannot make up for being carried along.
    const double keyed = time < clip_.joint_curves(path_.back())->keyed_from ? 0 : 1;
    const glm::dvec3 travel = (traveller.position() - start_) * glm::dvec3(keyed, 0, keyed);
    const glm::dvec3 kept = traveller.translation - glm::inverse(traveller.basis) * travel;
    return {time, kept, travel, traveller.basis};
  }

  // Under a joint that turns, even straight travel is curved, and needs keys between. They go off
  // centre, as an S-shaped curve meets its chord halfway.
  std::optional<Key> key_before(const Key& next) const {
    if (keys_.empty() || keys_.back().basis == next.basis) return std::nullopt;
    const Key& last = keys_.back();
    const Key middle = key_at(std::lerp(last.time, next.time, 0.35F));
    if (middle.time <= last.time || middle.time >= next.time) return std::nullopt;
    const float share = (middle.time - last.time) / (next.time - last.time);
    const float error =
        glm::length(middle.basis * (middle.kept - glm::mix(last.kept, next.kept, share))) +
        glm::length(middle.travel - glm::mix(last.travel, next.travel, share));
    return error > kStill ? std::optional(middle) : std::nullopt;
  }

  ScalarCurve curve(glm::vec3 Key::* vector, int axis) const {
    ScalarCurve result;
    for (const Key& key : keys_) {
      result.times.push_back(key.time);
      result.values.push_back((key.*vector)[axis]);
    }
    return result;
  }

  const Rig& rig_;
  const BoundClip& clip_;
  std::span<const std::size_t> path_;
  glm::dvec3 start_;
  std::vector<Key> keys_;
  std::size_t steps_ = 0;
};

}  // namespace

RootStep RootStep::then(const RootStep& next) const {
  return {travel + glm::angleAxis(turn, glm::dvec3(0, 1, 0)) * next.travel, turn + next.turn};
}

RootStep RootTravel::step_to(double clip_time) const {
  const ScalarCurve& turn = (*axes_)[2];
  return {at(clip_time), turn.empty() ? 0 : sample(turn, static_cast<float>(clip_time))};
}

// As complex numbers z + ix, a turn is a product, and so the laps add up as a geometric series.
RootStep RootTravel::between(double from, double to, double duration) const {
  if (is_zero() || duration == 0) return {};
  const double first_lap = std::floor(from / duration);
  const double last_lap = std::floor(to / duration);
  const double laps = last_lap - first_lap;
  const RootStep lap = step_to(duration);
  const std::complex<double> one_turn = std::polar(1.0, lap.turn) - 1.0;
  const std::complex<double> lapped =
      std::complex(lap.travel.z, lap.travel.x) *
      (std::abs(one_turn) < 1e-9 ? laps : (std::polar(1.0, laps * lap.turn) - 1.0) / one_turn);

  const RootStep start = step_to(from - first_lap * duration);
  return RootStep{.turn = -start.turn}
      .then({-start.travel})
      .then({{lapped.imag(), 0, lapped.real()}, laps * lap.turn})
      .then(step_to(to - last_lap * duration));
}

glm::vec3 RootTravel::at(double clip_time) const {
  if (is_zero()) return glm::vec3(0);
  const auto time = static_cast<float>(clip_time > 0 ? std::min(clip_time, limits::kSeconds) : 0);
  return {sample((*axes_)[0], time), 0, sample((*axes_)[1], time)};
}

std::vector<std::size_t> loads_of(const Rig& rig) {
  std::vector<std::size_t> loads(rig.joints().size());
  for (std::size_t index = loads.size(); index-- > 0;) {
    const Joint& joint = rig.joints()[index];
    if (!is_control_name(joint.name)) ++loads[index];
    if (joint.parent != kNoParent) loads[static_cast<std::size_t>(joint.parent)] += loads[index];
  }
  return loads;
}

bool translation_moves(const JointCurves& curves) {
  return std::ranges::any_of(curves.translation, [](const ScalarCurve& axis) {
    return !axis.empty() && spread_of(axis) > kStill * std::max(std::abs(axis.values[0]), 1.0F);
  });
}

std::optional<std::size_t> root_joint_of(const Rig& rig, const Clip& clip) {
  const std::vector<std::size_t> moving = travellers(rig, clip);
  if (const std::optional<std::size_t> named = rig.find_joint(clip.root_joint))
    return std::ranges::count(moving, *named) > 0 ? named : std::nullopt;
  const std::vector<std::size_t> loads = loads_of(rig);
  const auto heaviest =
      std::ranges::max_element(moving, {}, [&](std::size_t joint) { return loads[joint]; });
  if (heaviest == moving.end() || loads[*heaviest] == 0) return std::nullopt;
  // On a body, a hand's socket or a foot may slide while the hips keep still. A prop has no hips.
  constexpr std::size_t kSmallestBody = 12;
  const std::size_t whole = loads[path_to(rig, *heaviest).front()];
  const bool is_a_detail =
      whole >= kSmallestBody && loads[*heaviest] < kSmallestBody && 3 * loads[*heaviest] < whole;
  return is_a_detail ? std::nullopt : std::optional(*heaviest);
}

std::optional<std::size_t> topmost_traveller(const Rig& rig, const Clip& clip) {
  const std::vector<std::size_t> moving = travellers(rig, clip);
  return moving.empty() ? std::nullopt : std::optional(moving.front());
}

Result<RootMotionSplit> split_root_motion(const Rig& rig, const Clip& clip) {
  RootMotionSplit split{.in_place = clip};
  const std::optional<std::size_t> root = root_joint_of(rig, clip);
  if (!root) return split;
  const std::vector<std::size_t> path = path_to(rig, *root);

  // Baking finds the times at which straight lines follow any mix of eases, and keeps steps sharp.
  const auto bound = BoundClip::bind(rig, std::make_shared<Clip>(carriers_of(rig, clip, path)));
  if (!bound) return bound.error();
  const std::vector<float>& frames = (*bound)->baked().times;
  Splitter splitter(rig, **bound, path);
  for (const float time : std::span(frames).first(frames.size() - 1)) {
    if (const Status extended = splitter.extend_to(time); !extended) return extended.error();
  }
  if (!splitter.travels()) return split;

  const Joint& joint = rig.joints()[path.back()];
  JointCurves& curves = *std::ranges::find(split.in_place.joints, joint.name, &JointCurves::joint);
  for (std::uint8_t axis = 0; axis < 3; ++axis) {
    ScalarCurve kept = splitter.kept(axis);
    // An axis that was left to other tracks stays theirs, unless it has to offset the travel.
    const bool at_rest = std::ranges::all_of(kept.values, [&](float value) {
      return std::abs(value - joint.rest.translation[axis]) <= 1e-6F;
    });
    if (!curves.translation[axis].empty() || !at_rest) {
      curves.translation[axis] = std::move(kept);
    }
  }
  split.travel = splitter.travel();
  return split;
}

}  // namespace posewire::anim
