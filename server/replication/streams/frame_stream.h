#pragma once

#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "common/codec/v1/codec.h"
#include "server/room/character.h"

namespace posewire::replication {

// A frame that stays the same object for as long as the character stays the same.
struct SharedFrame {
  Tick first_tick = 0;
  Tick last_tick = 0;
  std::uint32_t users = 0;
  codec::Frame frame;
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
class alignas(64) FrameStream {
 public:
  FrameStream(std::shared_ptr<const codec::Lattice> lattice, Content content)
      : level_(lattice->level()), content_(content), lattice_(std::move(lattice)) {}
  ~FrameStream() { current_ = {}; }  // Before the pool that it points into.
  FrameStream(const FrameStream&) = delete;
  FrameStream& operator=(const FrameStream&) = delete;

  codec::Level level() const { return level_; }
  Content content() const { return content_; }

  // The frame of the character's newest tick.
  const FrameRef& sample(const room::Character& character, Tick tick) {
    if (sampled_at_ != tick) take_sample(character, tick);
    return current_;
  }

  // The frame last sampled, against a baseline or none. Valid until the next call.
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

  // What each viewer reads fills the first cache line.
  FrameRef current_;
  Tick sampled_at_ = -1;
  std::vector<Coding> codings_;
  std::size_t coding_count_ = 0;
  codec::Level level_;
  Content content_;
  bool at_rest_ = false;  // The same inputs have given the same frame twice running.

  std::shared_ptr<const codec::Lattice> lattice_;
  Inputs inputs_;
  std::vector<std::unique_ptr<SharedFrame>> pool_;
  std::size_t last_taken_ = 0;
  codec::MotionMemory memory_;
};

}  // namespace posewire::replication
