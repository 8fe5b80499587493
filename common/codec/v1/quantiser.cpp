#include "common/codec/v1/quantiser.h"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <limits>

#include "common/base/limits.h"
#include "common/codec/v1/steering.h"

namespace posewire::codec {
namespace {

using anim::Pose;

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
// Steering divides by a joint's scale in model space, so it leaves alone one that is nearly gone.
constexpr float kLeastGain = 1e-3F;
constexpr float kMostGain = 1e18F;  // Its square is still a float.

// The furthest that a point is from the nearest corner of a unit grid: half of the root of 3.
constexpr float kHalfDiagonal = 0.87F;

// The error of a channel that has no last value, so that it is neither kept nor taken to be moving.
constexpr float kUnseen = std::numeric_limits<float>::infinity();

Quad load(const Pose& pose, int row, std::size_t first) {
  return codec::load(pose.row(static_cast<Pose::Row>(row)) + first);
}

Quad load(const Plan::Row<float>& row, std::size_t first) {
  return codec::load(&row[first]);
}

bool is_rest(const Cell& cell) {
  return (cell.state | cell.value[0] | cell.value[1] | cell.value[2]) == 0;
}

// The finest exponent at which `steps` still fit a cell. By then a step is below a float's last
// bit.
int finest_for(float steps) {
  return std::min(-halvings(steps / static_cast<float>(Cell::kMaxValue)), Cell::kMaxExponent);
}

// Rounds to multiples of a power of two, at most 1, so that whole numbers come back exactly.
Cell binary_cell(std::size_t channel, const glm::vec3& value, float allowance) {
  const int wanted = std::max(halvings(0.5F / allowance), 0);
  const int exponent = std::min(wanted, finest_for(largest_magnitude(value)));
  return {static_cast<std::uint16_t>(channel), static_cast<std::int8_t>(exponent), Cell::kStill,
          nearest(value * power_of_two(exponent))};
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
      RotationGrid{}.halved(exponent).round(to_quad(glm::normalize(root.rotation)));
  out.rotation_exponent = static_cast<std::int8_t>(exponent);
  out.rotation = rounded.steps;
  return {to_quad(glm::conjugate(root.rotation) * offset), rounded.error};
}

Quantiser::Quantiser(const std::shared_ptr<const Geometry>& geometry, const Pose& pose,
                     const anim::JointSet* only, MotionMemory* memory, QuantiserScratch& scratch)
    : geometry_(*geometry),
      pose_(pose),
      rest_(geometry->rig->rest_pose()),
      only_(only),
      memory_(memory != nullptr ? *memory : scratch.blank_memory_),
      plan_(scratch.plan()),
      joint_count_(rest_.joint_count()) {
  assert(pose.joint_count() == joint_count_);
  assert(pose.properties().size() == rest_.properties().size());
  if (memory != nullptr && !memory->geometry_.owner_before(geometry) &&
      !geometry.owner_before(memory->geometry_)) {
    return;
  }
  if (memory != nullptr) memory->geometry_ = geometry;
  memory_.turns_.assign((joint_count_ + 3) / 4, {.error = {kUnseen, kUnseen, kUnseen, kUnseen}});
  memory_.rotations_.assign(joint_count_, {});
  memory_.slides_.assign(joint_count_, {.error = kUnseen});
  memory_.root_exponent_ = 0;
}

void Quantiser::run(const Placement& root, Frame& out) {
  plan_.translations.clear();
  plan_.scales.clear();
  for (std::size_t first = 0; first < joint_count_; first += 4) survey(first);
  measure();
  for (std::size_t first = 0; first < joint_count_; first += 4) {
    plan_rotations(first);
    plan_translations_and_scales(first);
  }
  gather_needs();

  out.coverage = only_ == nullptr ? Coverage::kEverything : Coverage::kSomeJoints;
  const float reach = plan_.reach[Plan::kRoot];
  // A reach that hovers at a threshold must not make a still root change lattice.
  if (const int needed = root_exponent(geometry_, root, reach, out.coverage);
      memory_.root_exponent_ != needed + 1) {
    memory_.root_exponent_ = needed;
  }
  plan_.drift[Plan::kRoot] = round_root(geometry_, root, memory_.root_exponent_, out);

  // Steering may spend what is left of the tolerance after three things that it cannot see.
  constexpr float kUsable = 0.998F;     // Its own check is made in floats.
  constexpr float kMostGrowth = 1.15F;  // Of held errors, under the scales of scale_allowances().
  constexpr float kJointRounding = 2e-6F;  // Of model space, which adds up as a random walk.
  const float rounding = kJointRounding * reach * std::sqrt(geometry_.longest_chain);
  const float budget =
      kUsable * geometry_.tolerance - kMostGrowth * plan_.reserve[Plan::kRoot] - rounding;
  if (!steer(geometry_, pose_, only_, budget, plan_, memory_.rotations_)) hold_steered_channels();

  list_joints(out);
  if (only_ == nullptr) {
    list_properties(out);
  } else {
    list_flags(out);
  }
}

void Quantiser::survey(std::size_t first) {
  const auto from_rest = [&](int row) { return load(pose_, row, first) - load(rest_, row, first); };
  const Quad x = load(pose_, Pose::kSx, first);
  const Quad y = load(pose_, Pose::kSy, first);
  const Quad z = load(pose_, Pose::kSz, first);
  const Quad most = max(max(x, y), z);
  const Quad least = min(min(x, y), z);
  const Quad per_size = 1 / max(max(most, -least), all(1e-30F));
  const Quad apart =
      max(max(abs(from_rest(Pose::kSx)), abs(from_rest(Pose::kSy))), abs(from_rest(Pose::kSz)));
  store(where(most >= -least, most, least), &plan_.scale[first]);
  store((most - least) * per_size, &plan_.unevenness[first]);
  store(apart * per_size, &plan_.scale_error[first]);

  const Quad right = from_rest(Pose::kTx);
  const Quad up = from_rest(Pose::kTy);
  const Quad ahead = from_rest(Pose::kTz);
  store(sqrt(right * right + up * up + ahead * ahead), &plan_.shift[first]);
}

void Quantiser::measure() {
  Plan& plan = plan_;
  plan.gain[Plan::kRoot] = plan.rigid[Plan::kRoot] = 1;
  for (std::size_t joint = 0; joint < joint_count_; ++joint) {
    const Bone& bone = geometry_.bones[joint];
    const float above = plan.gain[bone.parent];
    const float gain = above * plan.scale[joint];
    const float size = std::min(kMostGain, std::abs(gain));
    const bool rigid_above = plan.rigid[bone.parent] != 0;
    const bool rigid = rigid_above && plan.unevenness[joint] <= kUneven && size >= kLeastGain;
    plan.parent_gain[joint] = above;
    plan.gain[joint] = size < kMostGain ? gain : kMostGain;
    plan.rigid[joint] = rigid ? 1 : 0;
    plan.distance[joint] =
        std::abs(above) * ((rigid_above ? bone.length : bone.bent_length) + plan.shift[joint]);
    // Under an uneven scale, a turn changes the length of a scaled axis as well as its direction.
    plan.reach[joint] = plan.lever[joint] = plan.radius[joint] =
        size * bone.origin_distance + kProbe * std::max(rigid ? size : 2 * size, 1.0F);
  }
  plan.reach[Plan::kRoot] = 0;
  for (std::size_t joint = joint_count_; joint-- > 0;) {
    float& above = plan.reach[geometry_.bones[joint].parent];
    above = std::max(above, plan.distance[joint] + plan.reach[joint]);
  }
}

// A turn moves no point by more than its angle times the reach, and a chain shares out its part.
Quad Quantiser::rotation_allowances(std::size_t first) const {
  return kRotationPart * codec::load(&geometry_.shares[first]) *
         min(geometry_.tolerance / load(plan_.reach, first), all(1));
}

Quad Quantiser::translation_allowances(std::size_t first) const {
  return kTranslationPart * geometry_.tolerance * codec::load(&geometry_.shares[first]) /
         max(abs(load(plan_.parent_gain, first)), all(kLeastGain));
}

Quad Quantiser::scale_allowances(std::size_t first) const {
  // The cap keeps the decoded scales of a whole chain within 14% of the true ones.
  return codec::load(&geometry_.shares[first]) *
         min(kScalePart * geometry_.tolerance / load(plan_.reach, first), all(0.125F));
}

QuadMask Quantiser::carried(std::size_t first) const {
  QuadMask mask = QuadMask{0, 1, 2, 3} < static_cast<std::int32_t>(joint_count_ - first);
  for (std::size_t lane = 0; only_ != nullptr && lane < 4; ++lane) {
    if (!(*only_)[first + lane]) mask[lane] = 0;
  }
  return mask;
}

// Each rotation is kept as it was last rounded, if that still fits its allowance; or steered, if it
// moves; or else held afresh.
void Quantiser::plan_rotations(std::size_t first) {
  MotionMemory::Turns& last = memory_.turns_[first / 4];
  std::array<Quad, 4> input{};
  Quad apart{};
  Quad together{};
  QuadMask at_rest = ~QuadMask{};
  for (std::uint8_t axis = 0; axis < 4; ++axis) {
    const Quad now = input[axis] = load(pose_, Pose::kQx + axis, first);
    const Quad before = codec::load(last.input[axis].data());
    apart += (now - before) * (now - before);
    together += (now + before) * (now + before);
    at_rest &= now == load(rest_, Pose::kQx + axis, first);
  }
  const QuadMask exact = at_rest | ((input[0] == 0) & (input[1] == 0) & (input[2] == 0));
  const Quad moved = 2 * sqrt(min(apart, together));  // At least the chord of the turn.
  const Quad allowance = rotation_allowances(first);
  const Quad last_error = codec::load(last.error.data());
  const Quad error = last_error + moved;

  const QuadMask wanted = carried(first);
  const QuadMask was_moving = codec::load(last.moving.data()) != 0;
  const QuadMask kept = wanted & ~was_moving & (error <= where(exact, Quad{}, allowance));
  const QuadMask moving =
      wanted & ~exact & (last_error < kUnseen) &
      (moved > max(where(was_moving, kStopped * allowance, allowance), all(kNoise)));
  const QuadMask steered = moving & (load(plan_.rigid, first) != 0);
  for (std::size_t axis = 0; axis < 4; ++axis) {
    store(where(kept, codec::load(last.input[axis].data()), input[axis]), last.input[axis].data());
  }
  store(where(moving, all(1), Quad{}), last.moving.data());
  store(where(kept, last_error, where(wanted, Quad{}, all(kUnseen))), last.error.data());
  store(where(kept, error, Quad{}), &plan_.turn_error[first]);
  store(where(steered, all(1), Quad{}), &plan_.steered[first]);

  const QuadMask stale = wanted & ~kept & ~steered;
  if (!any(stale)) return;
  for (std::size_t lane = 0; lane < 4; ++lane) {
    if (stale[lane] == 0) continue;
    last.error[lane] = plan_.turn_error[first + lane] = hold_rotation(first + lane);
  }
}

void Quantiser::plan_translations_and_scales(std::size_t first) {
  const auto all_equal = [&](int row, float value) {
    return (load(pose_, row, first) == value) & (load(pose_, row + 1, first) == value) &
           (load(pose_, row + 2, first) == value);
  };
  // Nearly all stay at rest. The identity does so only where it is the rest exactly.
  const Quad shift_allowance = translation_allowances(first);
  const Quad scale_allowance = scale_allowances(first);
  Quad shift = load(plan_.shift, first);
  Quad scale_error = load(plan_.scale_error, first);
  const QuadMask wanted = carried(first);
  const QuadMask shifted =
      wanted & (shift > where(all_equal(Pose::kTx, 0), Quad{}, shift_allowance));
  const QuadMask scaled =
      wanted & (scale_error > where(all_equal(Pose::kSx, 1), Quad{}, scale_allowance));
  std::fill_n(&plan_.steered_translation[first], 4, 0);
  store(load(plan_.steered, first), &plan_.leads[first]);
  for (std::size_t lane = 0; any(shifted | scaled) && lane < 4; ++lane) {
    if (shifted[lane] != 0) shift[lane] = plan_translation(first + lane, shift_allowance[lane]);
    if (scaled[lane] != 0) scale_error[lane] = plan_scale(first + lane, scale_allowance[lane]);
  }

  const Quad reach = load(plan_.reach, first);
  const Quad held = shift * abs(load(plan_.parent_gain, first)) + scale_error * reach;
  // Steering takes a nearly uniform scale as uniform. That matters only times another error, and
  // is at most kUneven, so a generous bound on the product costs nothing.
  const Quad uneven = load(plan_.unevenness, first) * geometry_.tolerance * (4 + 30 * reach);
  store(where(wanted, held, Quad{}) + where(load(plan_.rigid, first) != 0, uneven, Quad{}),
        &plan_.own_reserve[first]);
  store(Quad{}, &plan_.slack[first]);
  store(Quad{}, &plan_.reserve[first]);
}

// A held joint cannot put right the error above it, so it hands its lever and its own error up. A
// steered joint can, and hands up only its pivot.
void Quantiser::gather_needs() {
  Plan& plan = plan_;
  plan.reserve[Plan::kRoot] = 0;
  for (std::size_t joint = joint_count_; joint-- > 0;) {
    const std::size_t parent = geometry_.bones[joint].parent;
    const float held = 1 - plan.steered[joint];
    const float lever = plan.lever[joint] * held;
    const float slack = (plan.slack[joint] + plan.turn_error[joint] * lever) * held;
    plan.lever[joint] = lever;
    plan.slack[joint] = slack;
    plan.lever[parent] = std::max(plan.lever[parent], plan.distance[joint] + lever);
    plan.slack[parent] = std::max(plan.slack[parent], slack);
    plan.reserve[parent] =
        std::max(plan.reserve[parent], plan.reserve[joint] + plan.own_reserve[joint]);
    plan.leads[parent] = std::max(plan.leads[parent], plan.leads[joint]);
  }
}

float Quantiser::hold_rotation(std::size_t joint) {
  Cell& cell = memory_.rotations_[joint];
  cell = {.channel = static_cast<std::uint16_t>(joint)};
  const glm::quat rotation = pose_.joint(joint).rotation;
  if (rotation == rest_.joint(joint).rotation) return 0;
  if (rotation.x == 0 && rotation.y == 0 && rotation.z == 0) {
    cell.state = Cell::kIdentity;
    return 0;
  }
  const RotationGrid& coarse = geometry_.grids[joint].rotation;
  const float allowance = rotation_allowances(joint / 4 * 4)[joint % 4];
  const int exponent = std::clamp(halvings(coarse.worst_error() / allowance), 0, coarse.finest());
  const RotationGrid::Rounded rounded =
      coarse.halved(exponent).round(geometry_.bones[joint].turn(pose_, joint));
  cell.exponent = static_cast<std::int8_t>(exponent);
  cell.value = rounded.steps;
  return chord(rounded.error);
}

float Quantiser::plan_translation(std::size_t joint, float allowance) {
  const glm::vec3 input = pose_.joint(joint).translation;
  MotionMemory::Slide& last = memory_.slides_[joint];
  const float moved = glm::distance(input, last.input);
  if (!last.moving && last.error + moved <= (input == glm::vec3(0) ? 0 : allowance)) {
    plan_.translations.push_back(last.cell);
    return last.error + moved;
  }
  last.moving = last.error < kUnseen && input != glm::vec3(0) &&
                moved > std::max(allowance * (last.moving ? kStopped : 1), kNoise);
  last.input = input;
  if (last.moving && plan_.rigid[joint] != 0) {
    const auto channel = static_cast<std::uint16_t>(geometry_.channels.translations + joint);
    plan_.translations.push_back({.channel = channel, .state = Cell::kMoving});
    plan_.steered_translation[joint] = static_cast<std::int32_t>(plan_.translations.size());
    plan_.leads[joint] = 1;
    return 0;
  }
  last.cell = plan_.translations.emplace_back(held_translation(joint));
  last.error = glm::distance(geometry_.grids[joint].translation(last.cell), input);
  return last.error;
}

Cell Quantiser::held_translation(std::size_t joint) const {
  const auto channel = static_cast<std::uint16_t>(geometry_.channels.translations + joint);
  const glm::vec3 translation = pose_.joint(joint).translation;
  if (translation == glm::vec3(0)) return {.channel = channel, .state = Cell::kIdentity};
  const JointGrid& grid = geometry_.grids[joint];
  const glm::vec3 steps = (translation - grid.rest_translation) / grid.translation_step;
  const float allowance = translation_allowances(joint / 4 * 4)[joint % 4];
  const int exponent = std::min(halvings(kHalfDiagonal * grid.translation_step / allowance),
                                finest_for(largest_magnitude(steps)));
  return {channel, static_cast<std::int8_t>(exponent), Cell::kStill,
          nearest(steps * power_of_two(exponent))};
}

float Quantiser::plan_scale(std::size_t joint, float allowance) {
  const glm::vec3 scale = pose_.joint(joint).scale;
  const float size = std::max(largest_magnitude(scale), 1e-30F);
  const Cell& cell = plan_.scales.emplace_back(
      binary_cell(geometry_.channels.scales + joint, scale, size * allowance));
  return largest_magnitude(scale - to_floats(cell.value) * power_of_two(-cell.exponent)) / size;
}

void Quantiser::hold_steered_channels() {
  for (std::size_t joint = 0; joint < joint_count_; ++joint) {
    if (plan_.steered[joint] != 0) hold_rotation(joint);
    if (const auto place = static_cast<std::size_t>(plan_.steered_translation[joint]); place != 0) {
      plan_.translations[place - 1] = held_translation(joint);
    }
  }
}

void Quantiser::list_joints(Frame& out) {
  std::size_t count = 0;
  for (const Cell& cell : memory_.rotations_) {
    plan_.listed[count] = cell;
    count += is_rest(cell) || (only_ != nullptr && !(*only_)[cell.channel]) ? 0 : 1;
  }
  if (only_ == nullptr) out.cells.reserve(geometry_.channels.usual_cells());
  out.cells.assign(plan_.listed.data(), plan_.listed.data() + count);
  out.cells.insert(out.cells.end(), plan_.translations.begin(), plan_.translations.end());
  out.cells.insert(out.cells.end(), plan_.scales.begin(), plan_.scales.end());
}

void Quantiser::list_flags(Frame& out) const {
  for (std::size_t joint = 0; joint < joint_count_; ++joint) {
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
    out.cells.push_back(
        binary_cell(geometry_.channels.properties + index, {value, 0, 0}, exact ? 0 : allowance));
  }
}

}  // namespace posewire::codec
