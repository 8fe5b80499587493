// Asking for memory before it is needed, so that the waits for it overlap.
#pragma once

#include <hwy/cache_control.h>

#include <atomic>
#include <cstddef>
#include <span>

namespace posewire {

// Any address will do, null too.
template <typename T>
HWY_INLINE void prefetch_line(const T* address) {
  hwy::Prefetch(address);
  // Without it, GCC drops a call of any function that does nothing else.
  std::atomic_signal_fence(std::memory_order_acquire);
}

// Every cache line of a contiguous range.
template <typename Range>
HWY_INLINE void prefetch_all(const Range& range) {
  constexpr std::size_t kCacheLine = 64;
  const std::span<const std::byte> bytes = std::as_bytes(std::span(range));
  for (std::size_t offset = 0; offset < bytes.size(); offset += kCacheLine)
    hwy::Prefetch(&bytes[offset]);
  if (!bytes.empty()) prefetch_line(&bytes.back());
}

}  // namespace posewire
