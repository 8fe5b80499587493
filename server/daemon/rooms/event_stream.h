#pragma once

#include <posewire/result.h>

#include <condition_variable>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "common/base/time.h"
#include "common/state/event_buffer.h"

namespace posewire::daemon {

// Carries a room's feed to one reader on another thread. The room never waits for the reader: one
// that falls too far behind is ended, and told so, rather than given a feed with a gap in it.
class EventStream {
 public:
  using OfOneTick = std::shared_ptr<const state::EventBuffer>;
  struct Taken {
    std::vector<OfOneTick> ticks;
    std::optional<Error> end;  // Nothing follows these.
  };

  void push(OfOneTick events);
  void end(const Error& reason);
  // Waits so long for anything.
  Taken take(Duration patience);

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  Taken waiting_;
  std::size_t waiting_events_ = 0;
};

}  // namespace posewire::daemon
