#pragma once

#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "common/codec/codec.h"
#include "server/room/character.h"

namespace posewire::replication {

// A frame that stays the same object for as long as the character stays the same.
struct SharedFrame {
  codec::Frame frame;
  Tick first_tick = 0;
  Tick last_tick = 0;
  std::uint32_t users = 0;
};

// Keeps a frame from being reused. A room has one thread, so the count need not be atomic.
class FrameRef {
 public:
  FrameRef() = default;
  explicit FrameRef(SharedFrame* frame) : frame_(frame) {
    if (frame_ != nullptr) ++frame_->users;
  }
  FrameRef(const FrameRef& other) : FrameRef(other.frame_) {}
  FrameRef(FrameRef&& other) noexcept : frame_(std::exchange(other.frame_, nullptr)) {}
  FrameRef& operator=(FrameRef other) noexcept {
    std::swap(frame_, other.frame_);
    return *this;
  }
  ~FrameRef() {
    if (frame_ != nullptr) --frame_->users;
  }

  SharedFrame* get() const { return frame_; }
  SharedFrame* operator->() const { return frame_; }
  explicit operator bool() const { return frame_ != nullptr; }
  bool operator==(const FrameRef&) const = default;

 private:
  SharedFrame* frame_ = nullptr;
};

enum class Content : std::uint8_t {
  kEverything,
  kDepartures,  // The root, and only the joints that a viewer cannot work out from the clips.
};

// One character at one tolerance, for all the viewers that want it so. It is quantised at most once
// a tick and coded once for each baseline, so that sending it to one more viewer is a copy.
// It must outlive every FrameRef to its frames.
class FrameStream {
 public:
  FrameStream(std::shared_ptr<const codec::Lattice> lattice, Content content)
      : lattice_(std::move(lattice)), content_(content) {}

  codec::Level level() const { return lattice_->level(); }
  Content content() const { return content_; }

  // The frame of the character's newest tick.
  const FrameRef& sample(const room::Character& character, Tick tick) {
    if (!current_ || current_->last_tick != tick) take_sample(character, tick);
    return current_;
  }

  // The frame last sampled, against a baseline or none. Valid until the next tick's sample.
  const codec::Parts& coded(const SharedFrame* baseline);

 private:
  // All that a frame is made from.
  struct Inputs {
    Placement root;
    std::uint64_t pose_revision = 0;
    float reach = 0;
    std::uint8_t teleports = 0;
    std::uint8_t jumps = 0;
    bool operator==(const Inputs&) const = default;
  };
  struct Coding {
    const SharedFrame* baseline = nullptr;
    codec::Parts parts;
  };

  Inputs read_inputs(const room::Character& character, Tick tick) const;
  void take_sample(const room::Character& character, Tick tick);
  SharedFrame& unused_frame();

  std::shared_ptr<const codec::Lattice> lattice_;
  Content content_;
  codec::MotionMemory memory_;
  std::vector<std::unique_ptr<SharedFrame>> pool_;
  FrameRef current_;
  Inputs inputs_;
  bool at_rest_ = false;  // The same inputs have given the same frame twice running.
  std::vector<std::unique_ptr<Coding>> codings_;
  std::size_t coding_count_ = 0;
};

}  // namespace posewire::replication
