// Between poses and frames. docs/codec.md shows how the tolerance is kept.
#pragma once

#include <array>
#include <memory>
#include <span>
#include <vector>

#include "common/anim/data/pose.h"
#include "common/anim/data/rig.h"
#include "common/codec/level.h"
#include "common/codec/v1/frame.h"

namespace posewire::codec {

struct Geometry;

// What the quantiser remembers of one stream of frames: one character, at one level, either whole
// or in part. Knowing which joints move, it lets those make up for each other's errors on a coarse
// lattice, which more than halves the bytes, and leaves the still ones untouched.
// Takes 40 bytes a joint and a little for those that slide, and starts afresh when it is given to
// another Lattice.
class MotionMemory {
 public:
  // `input` is what a cell was made from, and `error` is between the two.
  struct Turn {
    std::array<float, 4> input{};
    float error = 0;
    float moving = 0;
    Cell cell;
  };

  // A crowd's memories are rarely in the cache.
  void prefetch() const;

 private:
  friend class FrameDraft;

  struct Slide {
    glm::vec3 input{0};
    float error = 0;
    Cell cell;
    bool moving = false;
  };

  std::weak_ptr<const Geometry> geometry_;
  std::vector<Turn> turns_;
  std::vector<Slide> slides_;
  int root_exponent_ = 0;
};

// The quantiser's working memory, for any rig and level. Each worker or client needs one.
class QuantiserScratch {
 public:
  struct Workspace;

  QuantiserScratch();
  QuantiserScratch(QuantiserScratch&& other) noexcept;
  QuantiserScratch& operator=(QuantiserScratch&& other) noexcept;
  ~QuantiserScratch();

  Workspace& workspace();

 private:
  std::unique_ptr<Workspace> workspace_;  // Made at first use: most clients never quantise.
};

// One pose to be quantised, as the arguments of Lattice::quantise().
struct Subject {
  Placement root;
  const anim::Pose* pose = nullptr;
  const anim::JointSet* only = nullptr;  // Null for all joints and properties. Never empty.
  MotionMemory* memory = nullptr;
  Frame* out = nullptr;
};

// The grid on which one rig's poses are rounded at one tolerance. Immutable, so threads may share
// it.
//
// No joint of a frame, and no point 10 cm along its axes, is further than the tolerance from the
// original in world space. Poses must have the rig's counts of joints and properties.
class Lattice {
 public:
  Lattice(std::shared_ptr<const anim::Rig> rig, Level level);

  const anim::Rig& rig() const;
  Level level() const;
  const Channels& channels() const;

  // All joints and properties. A stream should pass its `memory`, once for each frame; the tick
  // after a joint stops, it then changes one last time. Without, the frame is larger and depends on
  // nothing but the arguments.
  void quantise(QuantiserScratch& scratch, const Placement& root, const anim::Pose& pose,
                Frame& out, MotionMemory* memory = nullptr) const;

  // Only these joints, for a receiver that works out the others and the properties exactly.
  // With none, the pose is not read, and this is quantise_root(root, reach(), out).
  void quantise(QuantiserScratch& scratch, const Placement& root, const anim::Pose& pose,
                const anim::JointSet& only, Frame& out, MotionMemory* memory = nullptr) const;

  // Many at once. So many take little longer than one, and each frame is the same as it would be
  // alone.
  static constexpr std::size_t kBatch = anim::Pose::kLanes;
  void quantise(QuantiserScratch& scratch, std::span<const Subject> subjects) const;

  // Only the root. The tolerance holds for points up to `reach` metres from it.
  void quantise_root(const Placement& root, float reach, Frame& out) const;

  // How far from the root turning the rig's joints can take a point. Clips that translate or
  // enlarge joints can go further.
  float reach() const;

  Placement root(const Frame& frame) const;
  anim::JointSet joints(const Frame& frame) const;
  static bool is_complete(const Frame& frame) { return frame.coverage == Coverage::kEverything; }

  // Overwrites what the frame carries and leaves the rest.
  void apply(const Frame& frame, anim::Pose& pose) const;

 private:
  std::shared_ptr<const Geometry> geometry_;
};

}  // namespace posewire::codec
