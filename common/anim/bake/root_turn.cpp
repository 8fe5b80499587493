// Takes a clip's turning out of its pose, with its travel.
#include <algorithm>
#include <numbers>

#include "common/anim/bake/bound_clip.h"
#include "common/anim/bake/root_motion.h"
#include "common/anim/eval/model_pose.h"

namespace posewire::anim {
namespace {

constexpr glm::vec3 kVertical{0, 1, 0};

// The joint that travels, or else the one that turns with most of the body below it.
std::optional<std::size_t> turning_joint_of(const Rig& rig, const Clip& clip) {
  if (const auto named = rig.find_joint(clip.root_joint)) return named;
  if (const auto travelling = root_joint_of(rig, clip)) return travelling;
  const std::vector<std::size_t> loads = loads_of(rig);
  std::optional<std::size_t> heaviest;
  for (const JointCurves& curves : clip.joints) {
    const std::optional<std::size_t> joint = rig.find_joint(curves.joint);
    const std::optional<glm::quat> first = sample(curves.rotation, 0);
    if (!joint || !first || (heaviest && loads[*joint] <= loads[*heaviest])) continue;
    const auto has_turned = [&](float share) {
      const auto time = static_cast<float>(clip.duration * share);
      return angle_between(*first, sample(curves.rotation, time).value_or(*first)) > 1e-3F;
    };
    if (std::ranges::any_of(std::array{0.2F, 0.45F, 0.7F, 1.0F}, has_turned)) heaviest = joint;
  }
  return heaviest && 2 * loads[*heaviest] > std::ranges::max(loads) ? heaviest : std::nullopt;
}

// The joint at one time, and the space that its animated transform acts in.
struct TurnKey {
  float time = 0;
  Trs animated;
  ModelJoint space;
  float turn = 0;

  glm::vec3 pivot() const { return space.position + space.basis * animated.translation; }
  glm::mat3 axes() const { return space.basis * glm::mat3_cast(animated.rotation); }
};

// The part of the rotation from one key to another that is about the vertical.
float yaw_between(const TurnKey& from, const TurnKey& to) {
  glm::quat change = glm::quat_cast(to.axes() * glm::inverse(from.axes()));
  if (change.w < 0) change = -change;
  return 2 * std::atan2(change.y, change.w);
}

// A heading means nothing halfway through a roll, so small turns are added up instead. Their sum
// drifts a little when the body also tilts, and is evened out to end on the true heading.
void find_turns(std::span<TurnKey> keys) {
  for (std::size_t key = 1; key < keys.size(); ++key)
    keys[key].turn = keys[key - 1].turn + yaw_between(keys[key - 1], keys[key]);
  const glm::vec3 up = keys.back().axes() * glm::inverse(keys.front().axes()) * kVertical;
  if (up.y < 0 || keys.back().time == 0) return;
  const float drift = std::remainder(keys.back().turn - yaw_between(keys.front(), keys.back()),
                                     2 * std::numbers::pi_v<float>);
  for (TurnKey& key : keys) key.turn -= drift * key.time / keys.back().time;
}

Result<std::vector<TurnKey>> turn_keys(const Rig& rig, const Clip& clip, std::size_t joint) {
  Clip carriers{.duration = clip.duration};
  for (const JointCurves& curves : clip.joints) {
    const std::optional<std::size_t> keyed = rig.find_joint(curves.joint);
    if (keyed && (keyed == joint || is_below(rig, joint, *keyed)))
      carriers.joints.push_back(curves);
  }
  // Baking finds the times at which straight lines follow any mix of eases.
  const auto bound = BoundClip::bind(rig, std::make_shared<Clip>(carriers));
  if (!bound) return bound.error();
  const std::vector<float>& frames = (*bound)->baked().times;

  constexpr float kLongestGap = 1.0F / 30;  // Straight travel is curved when seen from a turn.
  constexpr double kMostSamples = 1 << 24;
  const double count = static_cast<double>(frames.size()) + clip.duration / kLongestGap;
  if (count * static_cast<double>(rig.joints().size()) > kMostSamples)
    return make_error(ErrorCode::kLimit, "the clip has too many keys to take out its root turn");

  std::vector<TurnKey> keys;
  const auto add = [&](float time) {
    const Pose pose = sample(carriers, rig, time);
    keys.push_back({time, pose.joint(joint), space_of(rig, pose, joint)});
  };
  for (const float time : std::span(frames).first(frames.size() - 1)) {
    const float last = keys.empty() ? time : keys.back().time;
    const int steps = static_cast<int>(std::ceil((time - last) / kLongestGap - 0.01F));
    for (int step = 1; step < steps; ++step)
      add(std::lerp(last, time, static_cast<float>(step) / static_cast<float>(steps)));
    add(time);
  }
  find_turns(keys);
  return keys;
}

}  // namespace

Result<RootMotionSplit> split_root_turn(const Rig& rig, const Clip& clip) {
  RootMotionSplit split{.in_place = clip};
  const std::optional<std::size_t> joint = turning_joint_of(rig, clip);
  if (!joint) return split;
  const Result<std::vector<TurnKey>> keys = turn_keys(rig, clip, *joint);
  if (!keys) return keys.error();

  std::array<ScalarCurve, 3> taken;
  std::array<ScalarCurve, 3> translation;
  QuatCurve rotation;
  const auto append = [](auto& curve, float time, const auto& value) {
    curve.times.push_back(time);
    curve.values.push_back(value);
  };
  const glm::vec3 start = keys->front().pivot();
  for (const TurnKey& key : *keys) {
    const glm::quat turn = glm::angleAxis(key.turn, kVertical);
    const glm::vec3 travel = key.pivot() - turn * start;
    const glm::vec3 stays{start.x, key.pivot().y, start.z};
    const glm::vec3 kept = glm::inverse(key.space.basis) * (stays - key.space.position);
    if (!in_range(kept) || !in_range(travel) || !in_range(key.turn))
      return invalid("the clip has no usable root motion at {} s: a scale is 0 or too large",
                     key.time);
    const glm::vec3 step{travel.x, travel.z, key.turn};
    for (std::uint8_t axis = 0; axis < 3; ++axis) {
      append(taken[axis], key.time, step[axis]);
      append(translation[axis], key.time, kept[axis]);
    }
    append(rotation, key.time,
           glm::normalize(turn_within(key.space, glm::conjugate(turn)) * key.animated.rotation));
  }

  std::vector<JointCurves>& joints = split.in_place.joints;
  const std::string& name = rig.joints()[*joint].name;
  auto curves = std::ranges::find(joints, name, &JointCurves::joint);
  if (curves == joints.end()) curves = joints.insert(curves, {name});
  curves->translation = std::move(translation);
  curves->rotation = std::move(rotation);
  split.travel = {*joint, std::move(taken[0]), std::move(taken[1]), std::move(taken[2])};
  return split;
}

}  // namespace posewire::anim
