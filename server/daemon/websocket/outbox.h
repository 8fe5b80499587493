#pragma once

#include <cstddef>
#include <deque>
#include <mutex>

#include "common/base/bytes.h"
#include "common/base/time.h"

namespace posewire::daemon {

// Datagrams on their way from any thread to one WebSocket. TCP would deliver every one, however
// late. This loses those that a slow reader has not taken in time, as a router would, and the
// channel then repairs what was reliable and lowers its rate. Thread-safe.
class Outbox {
 public:
  // By then a newer pose is on its way, at any usual tick rate.
  static constexpr Duration kLongestWait = std::chrono::milliseconds(100);
  // Nearly two ticks of the default max_viewer_budget, at the default tick rate.
  static constexpr std::size_t kMostBytes = 256 << 10;

  struct Pushed {
    std::size_t dropped = 0;   // Older datagrams that made way.
    bool wake_writer = false;  // The writer had run out, and must be told that there is more.
  };
  struct Popped {
    Bytes datagram;  // Empty if there is none, and the writer then waits to be woken.
    std::size_t dropped = 0;
  };

  Pushed push(ByteView datagram, Instant now);
  Popped pop(Instant now);

 private:
  struct Entry {
    Instant queued;
    Bytes datagram;
  };

  std::size_t drop_stale(Instant now);

  std::mutex mutex_;
  std::deque<Entry> entries_;
  std::size_t bytes_ = 0;
  bool writer_is_idle_ = true;
};

}  // namespace posewire::daemon
