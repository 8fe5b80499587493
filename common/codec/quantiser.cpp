#include "common/codec/quantiser.h"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <vector>

#include "common/base/limits.h"

namespace posewire::codec {
namespace {

// The parts of the tolerance that held channels may use up along one chain. With the root's
// position (0.13) they come to 0.78, which leaves room for their products and for rounding.
constexpr float kRootRotationPart = 0.1F;
constexpr float kRotationPart = 0.35F;
constexpr float kTranslationPart = 0.1F;
constexpr float kScalePart = 0.1F;

// The root's position takes 0.52 in a frame with no joints.
constexpr float kLoneRootRotationPart = 0.45F;

// A channel sets off when it is a whole allowance from where it was held, and stops when it moves
// less than this part of one in a frame. The gap keeps it from changing lattice again and again.
constexpr float kStopped = 0.005F;
constexpr float kNoise = 5e-7F;  // Float rounding is never motion.

// A scale counts as uniform up to this; exporters leave noise of a few parts in a million.
constexpr float kUneven = 1e-5F;
constexpr float kLeastGain = 1e-3F;
constexpr float kMostGain = 1e18F;

std::span<JointPlan> scratch_plans(std::size_t count) {
  thread_local std::vector<JointPlan> plans;
  if (plans.size() < count) plans.resize(count);
  return {plans.data(), count};
}

bool is_rest(const Cell& cell) {
  return cell.state == Cell::kStill && (cell.value[0] | cell.value[1] | cell.value[2]) == 0 &&
         cell.exponent == 0;
}

// The finest exponent at which `steps` still fit a cell. By then a step is below a float's last
// bit.
int finest_for(float steps) {
  return std::min(-halvings(steps / static_cast<float>(Cell::kMaxValue)), Cell::kMaxExponent);
}

// Rounds to multiples of a power of two, at most 1, so that whole numbers come back exactly.
// The exponent is never 0 with values of 0, which would read as the rest pose.
Cell binary_cell(const glm::vec3& value, float allowance) {
  const int wanted = std::max(halvings(0.5F / allowance), 1);
  const int exponent = std::min(wanted, finest_for(largest_magnitude(value)));
  return {.exponent = static_cast<std::int8_t>(exponent),
          .value = nearest(value * power_of_two(exponent))};
}

// At least the chord of the turn from one rotation to the other.
float separation(const glm::vec4& first, const glm::vec4& second) {
  const glm::vec4 apart = first - second;
  const glm::vec4 together = first + second;
  return 2 * std::sqrt(std::min(glm::dot(apart, apart), glm::dot(together, together)));
}

}  // namespace

int root_exponent(const Geometry& geometry, const Placement& root, float reach, Coverage coverage) {
  const bool upright = root.rotation.x == 0 && root.rotation.z == 0;
  const float worst_error = RotationGrid{upright ? 0.0F : 1.0F, 1}.worst_error();
  const float part = coverage == Coverage::kRootOnly ? kLoneRootRotationPart : kRootRotationPart;
  return std::clamp(halvings(worst_error * reach / (part * geometry.tolerance)), 5,
                    RotationGrid{}.finest());
}

Drift round_root(const Geometry& geometry, const Placement& root, int exponent, Frame& out) {
  const double step = geometry.position_step(out.coverage);
  glm::vec3 offset;
  for (int axis = 0; axis < 3; ++axis) {
    const double metres =
        std::min(limits::kWorldExtent, std::max(-limits::kWorldExtent, root.position[axis]));
    const std::int64_t steps = std::llrint(metres / step);
    out.position[static_cast<std::size_t>(axis)] = steps;
    offset[axis] = static_cast<float>(static_cast<double>(steps) * step - metres);
  }
  const RotationGrid::Rounded rounded =
      RotationGrid{}.halved(exponent).round(glm::normalize(root.rotation));
  out.rotation_exponent = static_cast<std::int8_t>(exponent);
  out.rotation = rounded.steps;
  return {glm::conjugate(root.rotation) * offset, rounded.error};
}

Quantiser::Quantiser(const std::shared_ptr<const Geometry>& geometry, const anim::Pose& pose,
                     const anim::JointSet* only, MotionMemory* memory)
    : geometry_(*geometry),
      pose_(pose),
      rest_(geometry->rig->rest_pose()),
      only_(only),
      memory_(memory),
      plans_(scratch_plans(geometry->bones.size())) {
  assert(pose.joint_count() == rest_.joint_count());
  assert(pose.properties().size() == rest_.properties().size());
  if (memory == nullptr) return;
  if (memory->geometry_.owner_before(geometry) || geometry.owner_before(memory->geometry_) ||
      memory->channels_.empty()) {
    memory->geometry_ = geometry;
    memory->channels_.assign(geometry->channels.scales, {});
    memory->root_exponent_ = 0;
  }
}

void Quantiser::run(const Placement& root, Frame& out) {
  for (std::size_t joint = 0; joint < plans_.size(); ++joint) measure(joint);
  float reach = 0;
  float reserve = 0;
  for (std::size_t joint = plans_.size(); joint-- > 0;) {
    plan(joint);
    if (geometry_.bones[joint].parent != anim::kNoParent) continue;
    reach = std::max(reach, plans_[joint].distance + plans_[joint].reach);
    reserve = std::max(reserve, plans_[joint].reserve);
  }

  out.coverage = only_ == nullptr ? Coverage::kEverything : Coverage::kSomeJoints;
  int exponent = root_exponent(geometry_, root, reach, out.coverage);
  if (memory_ != nullptr) {
    // A reach that hovers at a threshold must not make a still root change lattice.
    if (memory_->root_exponent_ == exponent + 1) ++exponent;
    memory_->root_exponent_ = exponent;
  }
  const Drift drift = round_root(geometry_, root, exponent, out);

  const float rounding = 1e-6F * reach * std::sqrt(geometry_.longest_chain);
  const float budget = 0.998F * geometry_.tolerance - 1.15F * reserve - rounding;
  if (!steer(geometry_, pose_, drift, budget, plans_)) hold_steered_channels();

  out.cells.clear();
  list_joints(out);
  if (only_ == nullptr) {
    list_properties(out);
  } else {
    list_flags(out);
  }
}

void Quantiser::measure(std::size_t joint) {
  const Bone& bone = geometry_.bones[joint];
  const Trs local = pose_.joint(joint);
  JointPlan& plan = plans_[joint];
  const glm::vec3 pivot = bone.anchor + bone.slide * local.translation;
  bool rigid = true;
  plan.parent_gain = 1;
  plan.distance = glm::length(pivot);
  if (bone.parent != anim::kNoParent) {
    const auto parent = static_cast<std::size_t>(bone.parent);
    rigid = plans_[parent].rigid;
    plan.parent_gain = plans_[parent].gain;
    // An uneven scale stretches the way to the parent's origin and the way on from it differently.
    if (const Bone& above = geometry_.bones[parent]; !rigid) {
      plan.distance = above.origin_distance + glm::length(pivot - above.origin);
    }
  }
  plan.pivot = pivot * plan.parent_gain;
  plan.distance *= std::abs(plan.parent_gain);

  const float most = std::max(std::max(local.scale.x, local.scale.y), local.scale.z);
  const float least = std::min(std::min(local.scale.x, local.scale.y), local.scale.z);
  const float scale = most >= -least ? most : least;
  plan.gain = std::clamp(plan.parent_gain * scale, -kMostGain, kMostGain);
  plan.unevenness = (most - least) / std::max(std::abs(scale), 1e-30F);
  const float gain = std::abs(plan.gain);
  plan.rigid = rigid && plan.unevenness <= kUneven && gain >= kLeastGain;
  // Under an uneven scale, a turn changes the length of a scaled axis as well as its direction.
  plan.radius = gain * bone.origin_distance + kProbe * std::max(plan.rigid ? gain : 2 * gain, 1.0F);
}

void Quantiser::plan(std::size_t joint) {
  JointPlan& plan = plans_[joint];
  float reach = plan.radius;
  float lever = plan.radius;
  float slack = 0;
  float reserve = 0;
  bool steering_below = false;
  for (const std::size_t index : geometry_.bones[joint].children) {
    const JointPlan& child = plans_[index];
    reach = std::max(reach, child.distance + child.reach);
    lever = std::max(lever, child.distance + child.lever);
    slack = std::max(slack, child.slack);
    reserve = std::max(reserve, child.reserve);
    steering_below |= child.leads_to_steering;
  }
  plan.reach = reach;
  plan.steer_rotation = plan.steer_translation = false;
  plan.exact_rotation = only_ != nullptr && !(*only_)[joint];
  if (plan.exact_rotation) {
    plan.rotation = plan.translation = plan.scale = {};
  } else {
    slack += plan_rotation(joint) * lever;
    reserve += plan_translation(joint) * std::abs(plan.parent_gain) + plan_scale(joint) * reach;
  }
  // Steering takes a nearly uniform scale as uniform. That matters only times another error.
  if (plan.rigid) reserve += plan.unevenness * geometry_.tolerance * (4 + 30 * reach);
  plan.reserve = reserve;
  plan.lever = plan.steer_rotation ? 0 : lever;
  plan.slack = plan.steer_rotation ? 0 : slack;
  plan.leads_to_steering = steering_below || plan.steer_rotation || plan.steer_translation;
}

// Keeps a channel's cell while it serves, and says when the channel is moving.
template <typename Hold>
Quantiser::Held Quantiser::follow(std::size_t channel, const glm::vec4& input, float moved,
                                  float allowance, Hold hold) {
  MotionMemory::Channel& last = memory_->channels_[channel];
  const bool seen = last.error >= 0;
  const bool was_moving = last.cell.state == Cell::kMoving;
  if (seen && !was_moving && last.error + moved <= allowance) {
    return {last.cell, last.error + moved};
  }
  const bool moving = seen && moved > std::max(allowance * (was_moving ? kStopped : 1), kNoise);
  const Held held = moving ? Held{{.state = Cell::kMoving}} : hold();
  last = {input, held.cell, held.error};
  return held;
}

float Quantiser::plan_rotation(std::size_t joint) {
  JointPlan& plan = plans_[joint];
  const glm::quat rotation = pose_.joint(joint).rotation;
  const glm::vec4 input = to_vector(rotation);
  Held held;
  if (const bool at_rest = rotation == rest_.joint(joint).rotation;
      at_rest || rotation == kNoRotation) {
    if (!at_rest) held.cell.state = Cell::kIdentity;
    if (memory_ != nullptr) memory_->channels_[joint] = {input, held.cell, 0};
  } else if (memory_ == nullptr) {
    held = hold_rotation(joint);
  } else {
    held = follow(joint, input, separation(input, memory_->channels_[joint].input),
                  rotation_allowance(joint), [&] { return hold_rotation(joint); });
  }
  if (held.cell.state == Cell::kMoving) {
    plan.steer_rotation = plan.rigid;
    if (!plan.rigid) held = hold_rotation(joint);
  }
  plan.rotation = held.cell;
  return held.error;
}

float Quantiser::plan_translation(std::size_t joint) {
  JointPlan& plan = plans_[joint];
  const glm::vec3 translation = pose_.joint(joint).translation;
  const float allowance = translation_allowance(joint);
  const float from_rest = glm::length(translation - rest_.joint(joint).translation);
  const std::size_t channel = geometry_.channels.translations + joint;
  // Nearly every translation is always at rest, so those do not touch the memory.
  Held held{{}, from_rest};
  if (translation == glm::vec3(0) && from_rest > 0) {
    held = {{.state = Cell::kIdentity}};
  } else if (from_rest > allowance && memory_ == nullptr) {
    held = hold_translation(joint);
  } else if (from_rest > allowance) {
    const float moved = glm::length(translation - glm::vec3(memory_->channels_[channel].input));
    held = follow(channel, {translation, 0}, moved, allowance,
                  [&] { return hold_translation(joint); });
  }
  if (held.cell.state == Cell::kMoving) {
    plan.steer_translation = plan.rigid;
    if (!plan.rigid) held = hold_translation(joint);
  }
  plan.translation = held.cell;
  return held.error;
}

float Quantiser::plan_scale(std::size_t joint) {
  JointPlan& plan = plans_[joint];
  const glm::vec3 scale = pose_.joint(joint).scale;
  const float size = largest_magnitude(scale);
  // The cap keeps the decoded scales of a whole chain within 14% of the true ones.
  const float allowance = size * geometry_.bones[joint].share *
                          std::min(kScalePart * geometry_.tolerance / plan.reach, 0.125F);
  float error = largest_magnitude(scale - rest_.joint(joint).scale);
  plan.scale = {};
  if (error > allowance || (error > 0 && scale == glm::vec3(1))) {
    plan.scale = binary_cell(scale, allowance);
    error =
        largest_magnitude(scale - to_floats(plan.scale.value) * power_of_two(-plan.scale.exponent));
  }
  return error / std::max(size, 1e-30F);
}

void Quantiser::hold_steered_channels() {
  for (std::size_t joint = 0; joint < plans_.size(); ++joint) {
    JointPlan& plan = plans_[joint];
    if (plan.steer_rotation) plan.rotation = hold_rotation(joint).cell;
    if (plan.steer_translation) plan.translation = hold_translation(joint).cell;
  }
}

float Quantiser::rotation_allowance(std::size_t joint) const {
  const float share = kRotationPart * geometry_.bones[joint].share;
  return share * std::min(geometry_.tolerance / plans_[joint].reach, 1.0F);
}

float Quantiser::translation_allowance(std::size_t joint) const {
  return kTranslationPart * geometry_.bones[joint].share * geometry_.tolerance /
         std::max(std::abs(plans_[joint].parent_gain), kLeastGain);
}

Quantiser::Held Quantiser::hold_rotation(std::size_t joint) const {
  const RotationGrid& coarse = geometry_.grids[joint].rotation;
  const int exponent =
      std::clamp(halvings(coarse.worst_error() / rotation_allowance(joint)), 0, coarse.finest());
  const glm::vec4 truth = geometry_.bones[joint].to_bone * to_vector(pose_.joint(joint).rotation);
  const RotationGrid::Rounded rounded = coarse.halved(exponent).round(to_rotation(truth));
  const float error = chord(rounded.error);
  if (rounded.steps == Steps{}) return {{}, error};
  return {{.exponent = static_cast<std::int8_t>(exponent), .value = rounded.steps}, error};
}

Quantiser::Held Quantiser::hold_translation(std::size_t joint) const {
  const glm::vec3 translation = pose_.joint(joint).translation;
  const float step = geometry_.grids[joint].translation_step;
  const glm::vec3 steps = (translation - rest_.joint(joint).translation) / step;
  const int exponent = std::min(halvings(0.87F * step / translation_allowance(joint)),
                                finest_for(largest_magnitude(steps)));
  const Cell cell{.exponent = static_cast<std::int8_t>(exponent),
                  .value = nearest(steps * power_of_two(exponent))};
  return {cell, glm::length(geometry_.translation(joint, cell) - translation)};
}

void Quantiser::list_joints(Frame& out) const {
  std::size_t channel = 0;
  for (const auto kind : {&JointPlan::rotation, &JointPlan::translation, &JointPlan::scale}) {
    for (const JointPlan& plan : plans_) {
      if (!is_rest(plan.*kind)) {
        out.cells.emplace_back(plan.*kind).channel = static_cast<std::uint16_t>(channel);
      }
      ++channel;
    }
  }
}

void Quantiser::list_flags(Frame& out) const {
  for (std::size_t joint = 0; joint < plans_.size(); ++joint) {
    if (!(*only_)[joint]) continue;
    const auto channel =
        static_cast<std::uint16_t>(geometry_.channels.flags + joint / Channels::kFlagsPerCell);
    if (out.cells.empty() || out.cells.back().channel != channel) out.cells.push_back({channel});
    const std::size_t flag = joint % Channels::kFlagsPerCell;
    out.cells.back().value[flag / Channels::kFlagsPerValue] |= 1
                                                               << (flag % Channels::kFlagsPerValue);
  }
}

void Quantiser::list_properties(Frame& out) const {
  // A weight or a colour stays recognisable however loose the tolerance.
  const float allowance = std::min(geometry_.tolerance, 1.0F / 32);
  const std::span<const float> values = pose_.properties();
  const std::span<const float> rest = rest_.properties();
  for (std::size_t index = 0; index < values.size(); ++index) {
    const float value = values[index];
    if (value == rest[index]) continue;
    const bool exact = geometry_.exact_properties[index] && value != 0 && value != 1;
    out.cells.emplace_back(binary_cell({value, 0, 0}, exact ? 0 : allowance)).channel =
        static_cast<std::uint16_t>(geometry_.channels.properties + index);
  }
}

}  // namespace posewire::codec
