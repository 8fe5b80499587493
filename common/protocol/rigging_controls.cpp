#include "common/protocol/rigging_controls.h"

#include <algorithm>

#include "common/base/limits.h"

namespace posewire::wire {
namespace {

using anim::Constraint;

// The places of a constraint's numbers among its sixteen. A vector takes three, a rotation four.
enum ConstraintField : std::uint8_t {
  kShape,
  kLimb,
  kStrength,
  kTarget,
  kDirection = kTarget + 3,
  kAmount = kDirection + 3,
  kRotation,
  kConstraintFields = 16,
};
enum MountField : std::uint8_t { kParentLow, kParentHigh, kMountJoint, kOffset };

constexpr unsigned kJointBits = 10;
constexpr unsigned kParentBits = 22;  // Of each half.
static_assert(limits::kJoints <= 1 << kJointBits);

struct FieldWriter {
  state::ControlKind kind;
  std::size_t first;
  Controls& out;

  void number(std::size_t field, double value, double step = 1) const {
    out.push_back(Control::quantise(control_id(kind, first + field), value, step));
  }
  void vector(std::size_t field, const glm::dvec3& value, double step) const {
    for (std::uint8_t axis = 0; axis < 3; ++axis) number(field + axis, value[axis], step);
  }
};

struct FieldReader {
  state::ControlKind kind;
  std::size_t first;
  std::span<const Control> controls;

  const Control* find(std::size_t field) const {
    return find_control(controls, control_id(kind, first + field));
  }
  float number(std::size_t field) const {
    const Control* control = find(field);
    return control != nullptr ? static_cast<float>(control->value()) : 0;
  }
  std::uint32_t whole(std::size_t field) const {
    const Control* control = find(field);
    return control != nullptr ? static_cast<std::uint32_t>(control->steps) : 0;
  }
  glm::vec3 vector(std::size_t field) const {
    return {number(field), number(field + 1), number(field + 2)};
  }
};

}  // namespace

void write_constraints(std::span<const Constraint> constraints, double tolerance, float reach,
                       Controls& out) {
  const double length = tolerance / 2;
  const double angle = std::min(length / std::max(reach, 1.0F), 1.0 / 64);
  std::size_t first = 0;
  for (const Constraint& constraint : constraints) {
    const FieldWriter fields{state::ControlKind::kConstraint,
                             std::exchange(first, first + kConstraintFields), out};
    const bool reaches = constraint.kind == Constraint::Kind::kReach;
    const bool looks = constraint.kind == Constraint::Kind::kLook;
    fields.number(kShape, constraint.joint << 4U | (constraint.has_rotation ? 8U : 0U) |
                              (constraint.has_pole ? 4U : 0U) |
                              static_cast<unsigned>(constraint.kind));
    fields.number(kLimb, constraint.upper << kJointBits | constraint.middle);
    fields.number(kStrength, constraint.weight, angle);
    // What is only pointed at needs less detail the further off it is.
    const auto step_toward = [&](const glm::vec3& point) {
      return length * std::max(1.0F, glm::length(point) - reach);
    };
    const double direction_step = looks ? angle / 4 * glm::length(constraint.direction) : 1.0 / 16;
    fields.vector(kTarget, constraint.target,
                  reaches || looks ? step_toward(constraint.target) : 2 * angle);
    fields.vector(kDirection, constraint.direction,
                  constraint.has_pole ? step_toward(constraint.direction) : direction_step);
    if (!reaches) fields.number(kAmount, constraint.amount, looks ? angle : length);
    for (std::uint8_t part = 0; constraint.has_rotation && part < 4; ++part) {
      const auto [x, y, z, w] = to_plain(constraint.rotation);
      fields.number(kRotation + part, std::array{x, y, z, w}[part], 2 * angle);
    }
  }
}

void write_mount(const Mount& mount, const glm::dvec3& offset, Controls& out) {
  constexpr std::uint64_t kHalf = 1 << kParentBits;
  constexpr double kHalfMillimetre = 1.0 / 2048;
  const FieldWriter fields{state::ControlKind::kMount, 0, out};
  fields.number(kParentLow, static_cast<double>(mount.parent % kHalf));
  if (mount.parent >= kHalf)
    fields.number(kParentHigh, static_cast<double>(mount.parent >> kParentBits));
  fields.number(kMountJoint, mount.joint + 1);
  fields.vector(kOffset, offset, kHalfMillimetre);
}

void read_constraints(std::span<const Control> controls, const anim::Rig& rig,
                      std::vector<Constraint>& out) {
  constexpr std::uint32_t kJointMask = (1 << kJointBits) - 1;
  out.clear();
  for (std::size_t first = 0; first < 256; first += kConstraintFields) {
    const FieldReader fields{state::ControlKind::kConstraint, first, controls};
    if (fields.find(kShape) == nullptr) return;
    const std::uint32_t shape = fields.whole(kShape);
    const std::uint32_t limb = fields.whole(kLimb);
    const Constraint constraint{
        .kind = static_cast<Constraint::Kind>(shape & 3),
        .joint = static_cast<std::uint16_t>(shape >> 4 & kJointMask),
        .upper = static_cast<std::uint16_t>(limb >> kJointBits & kJointMask),
        .middle = static_cast<std::uint16_t>(limb & kJointMask),
        .has_pole = (shape & 4) != 0,
        .has_rotation = (shape & 8) != 0,
        .weight = fields.number(kStrength),
        .target = fields.vector(kTarget),
        .direction = fields.vector(kDirection),
        .rotation =
            glm::normalize(glm::quat(fields.number(kRotation + 3), fields.vector(kRotation))),
        .amount = fields.number(kAmount)};
    if (constraint.fits(rig) && (out.empty() || out.back().order() < constraint.order()))
      out.push_back(constraint);
  }
}

std::optional<Mount> read_mount(std::span<const Control> controls) {
  if (controls.empty() || state::kind_of(controls.back().id) != state::ControlKind::kMount)
    return std::nullopt;
  const FieldReader fields{state::ControlKind::kMount, 0, controls};
  return Mount{std::uint64_t{fields.whole(kParentHigh)} << kParentBits | fields.whole(kParentLow),
               static_cast<int>(fields.whole(kMountJoint) % (limits::kJoints + 1)) - 1};
}

glm::dvec3 read_mount_offset(std::span<const Control> controls) {
  return FieldReader{state::ControlKind::kMount, 0, controls}.vector(kOffset);
}

}  // namespace posewire::wire
