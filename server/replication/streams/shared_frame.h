#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <utility>

#include "common/base/time.h"
#include "common/codec/pose_codec.h"
#include "common/protocol/control_codec.h"

namespace posewire::replication {

// Viewers on different workers change it, but it is read only in a later phase, so the changes need
// no order.
class UserCount {
 public:
  // With one worker they need no lock either, which would be a twentieth of a large room's tick.
  explicit UserCount(bool has_many_workers) : has_many_workers_(has_many_workers) {}

  void add(std::int32_t change) {
    if (has_many_workers_) {
      count_.fetch_add(change, std::memory_order_relaxed);
    } else {
      count_.store(count_.load(std::memory_order_relaxed) + change, std::memory_order_relaxed);
    }
  }
  bool is_zero() const { return count_.load(std::memory_order_relaxed) == 0; }

 private:
  std::atomic<std::int32_t> count_ = 0;
  bool has_many_workers_;
};

// A frame that stays the same object for as long as the character stays the same.
struct SharedFrame {
  explicit SharedFrame(bool has_many_workers) : users(has_many_workers) {}
  Tick first_tick = 0;
  Tick last_tick = 0;
  UserCount users;
  wire::Controls controls;
  codec::Frame frame;
};

using Lineage = std::array<const SharedFrame*, codec::Baselines::kMost>;  // As codec::Baselines.

// Keeps a frame from being reused. Unlike a shared_ptr it frees nothing: the stream owns its
// frames.
class FrameRef {
 public:
  FrameRef() = default;
  explicit FrameRef(SharedFrame* frame) : frame_(frame) { frame_->users.add(1); }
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
    if (frame_ != nullptr) frame_->users.add(-1);
  }

  SharedFrame* frame_ = nullptr;
};

}  // namespace posewire::replication
