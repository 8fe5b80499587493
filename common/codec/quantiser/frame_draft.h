// The part of quantising that is done for one character at a time: the root, the few translations
// and scales that leave their rest, and the list of cells.
#pragma once

#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "common/codec/v1/geometry.h"
#include "common/codec/v1/lattice.h"

namespace posewire::codec {

// The parts of the tolerance that held channels may use up along one chain. With the root's
// position (0.13) they come to 0.78, which leaves room for their products and for rounding.
inline constexpr float kRootRotationPart = 0.1F;
inline constexpr float kRotationPart = 0.35F;
inline constexpr float kTranslationPart = 0.1F;
inline constexpr float kScalePart = 0.1F;

// A channel sets off when it is a whole allowance from where it was held, and stops when it moves
// less than this part of one in a frame. The gap keeps it from changing lattice again and again.
inline constexpr float kStopped = 0.005F;
inline constexpr float kNoise = 5e-7F;  // Float rounding is never motion.

// The error of a channel that has no last value, so that it is neither kept nor taken to be moving.
inline constexpr float kUnseen = std::numeric_limits<float>::infinity();

// How a decoded bone space differs from the true one, seen from the true one.
struct Drift {
  Quad offset{};  // In metres.
  Quad turn{0, 0, 0, 1};
};

// The coarsest lattice for the root's rotation that serves points up to `reach` metres from it.
int root_exponent(const Geometry& geometry, const Placement& root, float reach, Coverage coverage);

// Sets the root of a frame whose coverage is set, and returns the error.
Drift round_root(const Geometry& geometry, const Placement& root, int exponent, Frame& out);

class FrameDraft {
 public:
  // The subject must last until finish(), which writes its frame.
  void begin(const std::shared_ptr<const Geometry>& geometry, const Subject& subject);
  void finish();

  const anim::Pose& pose() const { return *subject_->pose; }
  bool is_complete() const { return subject_->only == nullptr; }
  bool carries(std::size_t joint) const { return is_complete() || (*subject_->only)[joint]; }
  std::span<MotionMemory::Turn> turns() const { return memory_->turns_; }

  Drift round_root(float reach);

  // These two take joints from the last to the first, and return the error: a length in the joint's
  // units, or nothing if it is to be steered; and a part of the scale.
  std::optional<float> plan_translation(std::size_t joint, float allowance, bool may_steer);
  float plan_scale(std::size_t joint, float allowance);
  // Either settles a translation that was to be steered.
  void steer_translation(std::size_t joint, int exponent, const glm::vec3& steps);
  void hold_translation(std::size_t joint, float allowance);

 private:
  std::uint16_t translation_channel(std::size_t joint) const;
  Cell& planned_translation(std::size_t joint);
  Cell held_translation(std::size_t joint, float allowance) const;
  void list_flags(Frame& out) const;
  void list_properties(Frame& out) const;

  const Geometry* geometry_ = nullptr;
  const Subject* subject_ = nullptr;
  MotionMemory* memory_ = nullptr;
  MotionMemory blank_memory_;  // With nothing to compare a pose with, every channel is held.
  std::vector<Cell> translations_;
  std::vector<Cell> scales_;
  std::vector<Cell> listed_;
};

}  // namespace posewire::codec
