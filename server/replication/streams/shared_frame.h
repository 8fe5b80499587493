#pragma once

#include <atomic>
#include <cstdint>
#include <utility>

#include <array>
#include "common/base/time.h"
#include "common/codec/pose_codec.h"
#include "common/protocol/control_codec.h"

namespace posewire::replication {

// A frame that stays the same object for as long as the character stays the same.
struct SharedFrame {
  Tick first_tick = 0;
  Tick last_tick = 0;
  // Viewers on different workers change the count, but it is read only in a later phase, so the
  // changes need no order.
  std::atomic<std::uint32_t> users = 0;
  wire::Controls controls;
  codec::Frame frame;
};

using Lineage = std::array<const SharedFrame*, codec::Baselines::kMost>;  // As codec::Baselines.

// Keeps a frame from being reused. Unlike a shared_ptr it frees nothing: the stream owns its
// frames.
class FrameRef {
 public:
  FrameRef() = default;
  explicit FrameRef(SharedFrame* frame) : frame_(frame) {
    frame_->users.fetch_add(1, std::memory_order_relaxed);
  }
  FrameRef(FrameRef&& other) noexcept : frame_(std::exchange(other.frame_, nullptr)) {}
  FrameRef& operator=(FrameRef&& other) noexcept {
    release();
    frame_ = std::exchange(other.frame_, nullptr);
    return *this;
  }
  ~FrameRef() { release(); }

  SharedFrame* get() const { return frame_; }
  SharedFrame* operator->() const { return frame_; }
  explicit operator bool() const { return frame_ != nullptr; }

 private:
  void release() {
    if (frame_ != nullptr) frame_->users.fetch_sub(1, std::memory_order_relaxed);
  }

  SharedFrame* frame_ = nullptr;
};

}  // namespace posewire::replication
