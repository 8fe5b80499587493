#include "common/codec/v1/lattice.h"

#include <algorithm>
#include <cassert>
#include <utility>

#include "common/base/limits.h"
#include "common/base/prefetch.h"
#include "common/codec/quantiser/quantiser.h"
#include "common/codec/v1/geometry.h"
#include "common/codec/v1/rotations.h"

namespace posewire::codec {
namespace {

using anim::Pose;

float limited(float value) {
  return std::clamp(value, -limits::kMagnitude, limits::kMagnitude);
}

void set_rows(Pose& pose, Pose::Row first, std::size_t joint, const glm::vec3& value) {
  float* column = pose.row(first) + joint;
  const std::size_t stride = pose.stride();
  column[0] = limited(value.x);
  column[stride] = limited(value.y);
  column[2 * stride] = limited(value.z);
}

// `only` may be null.
void apply_joints(const Geometry& geometry, const Frame& frame, const anim::JointSet* only,
                  Pose& pose) {
  const Channels& channels = geometry.channels;
  auto others = frame.cells.end();  // Usually few.
  while (others != frame.cells.begin() && std::prev(others)->channel >= channels.translations)
    --others;
  apply_rotations(geometry, {frame.cells.begin(), others}, only, pose);
  const auto carried = [only](std::size_t joint) { return only == nullptr || (*only)[joint]; };
  for (const Cell& cell : std::span(others, frame.cells.end())) {
    if (cell.channel < channels.scales) {
      const std::size_t joint = cell.channel - channels.translations;
      if (carried(joint)) set_rows(pose, Pose::kTx, joint, geometry.grids[joint].translation(cell));
    } else if (cell.channel < channels.flags) {
      const std::size_t joint = cell.channel - channels.scales;
      if (!carried(joint)) continue;
      set_rows(pose, Pose::kSx, joint, to_floats(cell.value) * power_of_two(-cell.exponent));
    }
  }
}

}  // namespace

QuantiserScratch::QuantiserScratch() = default;
QuantiserScratch::QuantiserScratch(QuantiserScratch&& other) noexcept = default;
QuantiserScratch& QuantiserScratch::operator=(QuantiserScratch&& other) noexcept = default;
QuantiserScratch::~QuantiserScratch() = default;

QuantiserScratch::Workspace& QuantiserScratch::workspace() {
  if (!workspace_) workspace_ = std::make_unique<Workspace>();
  return *workspace_;
}

void MotionMemory::prefetch() const {
  prefetch_all(turns_);
  if (!slides_.empty()) prefetch_line(&slides_.back());
}

Lattice::Lattice(std::shared_ptr<const anim::Rig> rig, Level level)
    : geometry_(std::make_shared<const Geometry>(std::move(rig), level)) {}

const anim::Rig& Lattice::rig() const {
  return *geometry_->rig;
}

Level Lattice::level() const {
  return geometry_->level;
}

const Channels& Lattice::channels() const {
  return geometry_->channels;
}

float Lattice::reach() const {
  return geometry_->reach;
}

void Lattice::quantise(QuantiserScratch& scratch, const Placement& root, const Pose& pose,
                       Frame& out, MotionMemory* memory) const {
  quantise(scratch, std::array{Subject{root, &pose, nullptr, memory, &out}});
}

void Lattice::quantise(QuantiserScratch& scratch, std::span<const Subject> subjects) const {
  codec::quantise(geometry_, subjects, scratch.workspace());
}

void Lattice::quantise(QuantiserScratch& scratch, const Placement& root, const Pose& pose,
                       const anim::JointSet& only, Frame& out, MotionMemory* memory) const {
  if (only.none()) {
    quantise_root(root, reach(), out);
  } else {
    quantise(scratch, std::array{Subject{root, &pose, &only, memory, &out}});
  }
}

void Lattice::quantise_root(const Placement& root, float reach, Frame& out) const {
  out.coverage = Coverage::kRootOnly;
  out.cells.clear();
  round_root(*geometry_, root, root_exponent(*geometry_, root, reach, out.coverage), out);
}

Placement Lattice::root(const Frame& frame) const {
  const double step = geometry_->position_step(frame.coverage);
  const auto metres = [&](std::size_t axis) {
    return std::clamp(static_cast<double>(frame.position[axis]) * step, -limits::kWorldExtent,
                      limits::kWorldExtent);
  };
  return {{metres(0), metres(1), metres(2)},
          to_rotation(RotationGrid{}.halved(frame.rotation_exponent).rotation(frame.rotation))};
}

anim::JointSet Lattice::joints(const Frame& frame) const {
  if (is_complete(frame)) return rig().all_joints();
  anim::JointSet carried;
  if (frame.coverage == Coverage::kRootOnly) return carried;
  for (const Cell& cell : frame.cells) {
    if (cell.channel < channels().flags || cell.channel >= channels().properties) continue;
    const std::size_t first = (cell.channel - channels().flags) * Channels::kFlagsPerCell;
    const std::size_t count = std::min(Channels::kFlagsPerCell, geometry_->bones.size() - first);
    for (std::size_t flag = 0; flag < count; ++flag) {
      const std::int32_t flags = cell.value[flag / Channels::kFlagsPerValue];
      carried[first + flag] = (flags >> (flag % Channels::kFlagsPerValue) & 1) != 0;
    }
  }
  return carried;
}

void Lattice::apply(const Frame& frame, Pose& pose) const {
  const Pose& rest = rig().rest_pose();
  assert(pose.joint_count() == rest.joint_count());
  assert(pose.properties().size() == rest.properties().size());
  if (frame.coverage == Coverage::kSomeJoints) {
    const anim::JointSet carried = joints(frame);
    for (std::size_t joint = 0; joint < rest.joint_count(); ++joint) {
      if (carried[joint]) pose.set_joint(joint, rest.joint(joint));
    }
    apply_joints(*geometry_, frame, &carried, pose);
  } else if (is_complete(frame)) {
    std::ranges::copy(rest.values(), pose.values().begin());
    apply_joints(*geometry_, frame, nullptr, pose);
    for (auto cell = frame.cells.rbegin();
         cell != frame.cells.rend() && cell->channel >= channels().properties; ++cell) {
      pose.properties()[cell->channel - channels().properties] =
          limited(static_cast<float>(cell->value[0]) * power_of_two(-cell->exponent));
    }
  }
}

}  // namespace posewire::codec
