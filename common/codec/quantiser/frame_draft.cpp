#include "common/codec/quantiser/frame_draft.h"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <functional>

#include "common/base/limits.h"

namespace posewire::codec {
namespace {

// The root's position takes 0.52 of the tolerance in a frame with no joints.
constexpr float kLoneRootRotationPart = 0.45F;

// The furthest that a point is from the nearest corner of a unit grid: half of the root of 3.
constexpr float kHalfDiagonal = 0.87F;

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

void FrameDraft::begin(const std::shared_ptr<const Geometry>& geometry, const Subject& subject) {
  const anim::Pose& rest = geometry->rig->rest_pose();
  assert(subject.pose->joint_count() == rest.joint_count());
  assert(subject.pose->properties().size() == rest.properties().size());
  geometry_ = geometry.get();
  subject_ = &subject;
  memory_ = subject.memory != nullptr ? subject.memory : &blank_memory_;
  translations_.clear();
  scales_.clear();
  if (!memory_->geometry_.owner_before(geometry) && !geometry.owner_before(memory_->geometry_))
    return;
  if (subject.memory != nullptr) memory_->geometry_ = geometry;
  memory_->turns_.assign(rest.stride(), {.error = kUnseen});
  memory_->slides_.clear();
  memory_->root_exponent_ = 0;
}

Drift FrameDraft::round_root(float reach) {
  Frame& out = *subject_->out;
  out.coverage = is_complete() ? Coverage::kEverything : Coverage::kSomeJoints;
  // A reach that hovers at a threshold must not make a still root change lattice.
  const int needed = root_exponent(*geometry_, subject_->root, reach, out.coverage);
  if (memory_->root_exponent_ != needed + 1) memory_->root_exponent_ = needed;
  return codec::round_root(*geometry_, subject_->root, memory_->root_exponent_, out);
}

std::uint16_t FrameDraft::translation_channel(std::size_t joint) const {
  return static_cast<std::uint16_t>(geometry_->channels.translations + joint);
}

std::optional<float> FrameDraft::plan_translation(std::size_t joint, float allowance,
                                                  bool may_steer) {
  std::vector<MotionMemory::Slide>& slides = memory_->slides_;
  // Most rigs slide only their hips, which come early.
  if (slides.size() <= joint) slides.resize(joint + 1, {.error = kUnseen});
  MotionMemory::Slide& last = slides[joint];
  const glm::vec3 input = pose().joint(joint).translation;
  const float moved = glm::distance(input, last.input);
  if (!last.moving && last.error + moved <= (input == glm::vec3(0) ? 0 : allowance)) {
    translations_.push_back(last.cell);
    return last.error + moved;
  }
  last.moving = last.error < kUnseen && input != glm::vec3(0) &&
                moved > std::max(allowance * (last.moving ? kStopped : 1), kNoise);
  last.input = input;
  if (last.moving && may_steer) {
    translations_.push_back({.channel = translation_channel(joint), .state = Cell::kMoving});
    return std::nullopt;
  }
  last.cell = translations_.emplace_back(held_translation(joint, allowance));
  last.error = glm::distance(geometry_->grids[joint].translation(last.cell), input);
  return last.error;
}

Cell& FrameDraft::planned_translation(std::size_t joint) {
  return *std::ranges::lower_bound(translations_, translation_channel(joint), std::greater(),
                                   &Cell::channel);
}

void FrameDraft::steer_translation(std::size_t joint, int exponent, const glm::vec3& steps) {
  Cell& cell = planned_translation(joint);
  cell.exponent = static_cast<std::int8_t>(exponent);
  cell.value = nearest(steps);
}

void FrameDraft::hold_translation(std::size_t joint, float allowance) {
  planned_translation(joint) = held_translation(joint, allowance);
}

Cell FrameDraft::held_translation(std::size_t joint, float allowance) const {
  const std::uint16_t channel = translation_channel(joint);
  const glm::vec3 translation = pose().joint(joint).translation;
  if (translation == glm::vec3(0)) return {.channel = channel, .state = Cell::kIdentity};
  const JointGrid& grid = geometry_->grids[joint];
  const glm::vec3 steps = (translation - grid.rest_translation) / grid.translation_step;
  const int exponent = std::min(halvings(kHalfDiagonal * grid.translation_step / allowance),
                                finest_for(largest_magnitude(steps)));
  return {channel, static_cast<std::int8_t>(exponent), Cell::kStill,
          nearest(steps * power_of_two(exponent))};
}

float FrameDraft::plan_scale(std::size_t joint, float allowance) {
  const glm::vec3 scale = pose().joint(joint).scale;
  const float size = std::max(largest_magnitude(scale), 1e-30F);
  const Cell& cell = scales_.emplace_back(
      binary_cell(geometry_->channels.scales + joint, scale, size * allowance));
  return largest_magnitude(scale - to_floats(cell.value) * power_of_two(-cell.exponent)) / size;
}

void FrameDraft::finish() {
  Frame& out = *subject_->out;
  const std::size_t joints = geometry_->bones.size();
  listed_.resize(std::max(listed_.size(), joints));
  Cell* end = listed_.data();
  for (std::size_t joint = 0; joint < joints; ++joint) {
    const Cell& cell = memory_->turns_[joint].cell;
    *end = cell;
    end += is_rest(cell) || !carries(joint) ? 0 : 1;
  }
  if (is_complete()) out.cells.reserve(geometry_->channels.usual_cells());
  out.cells.assign(listed_.data(), end);
  out.cells.insert(out.cells.end(), translations_.rbegin(), translations_.rend());
  out.cells.insert(out.cells.end(), scales_.rbegin(), scales_.rend());
  is_complete() ? list_properties(out) : list_flags(out);
}

void FrameDraft::list_flags(Frame& out) const {
  for (std::size_t joint = 0; joint < geometry_->bones.size(); ++joint) {
    if (!carries(joint)) continue;
    const auto channel =
        static_cast<std::uint16_t>(geometry_->channels.flags + joint / Channels::kFlagsPerCell);
    if (out.cells.empty() || out.cells.back().channel != channel) out.cells.push_back({channel});
    const std::size_t flag = joint % Channels::kFlagsPerCell;
    out.cells.back().value[flag / Channels::kFlagsPerValue] |= 1
                                                               << (flag % Channels::kFlagsPerValue);
  }
}

void FrameDraft::list_properties(Frame& out) const {
  // A weight or a colour stays recognisable however loose the tolerance.
  const float allowance = std::min(geometry_->tolerance, 1.0F / 32);
  const std::span<const float> values = pose().properties();
  const std::span<const float> rest = geometry_->rig->rest_pose().properties();
  for (std::size_t index = 0; index < values.size(); ++index) {
    const float value = values[index];
    if (value == rest[index]) continue;
    const bool exact = geometry_->exact_properties[index] && value != 0 && value != 1;
    out.cells.push_back(
        binary_cell(geometry_->channels.properties + index, {value, 0, 0}, exact ? 0 : allowance));
  }
}

}  // namespace posewire::codec
