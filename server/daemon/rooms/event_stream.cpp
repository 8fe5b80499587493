#include "server/daemon/rooms/event_stream.h"

#include <utility>

#include "common/base/error.h"

namespace posewire::daemon {

void EventStream::push(OfOneTick events) {
  constexpr std::size_t kMostWaiting = 1 << 18;
  const std::scoped_lock lock(mutex_);
  if (waiting_.end) return;
  if (waiting_events_ > kMostWaiting) {
    waiting_.end = make_error(ErrorCode::kLimit, "the reader is over the limit of {} events behind",
                              kMostWaiting);
  } else {
    waiting_events_ += events->events().size();
    waiting_.ticks.push_back(std::move(events));
  }
  changed_.notify_one();
}

void EventStream::end(const Error& reason) {
  const std::scoped_lock lock(mutex_);
  if (!waiting_.end) waiting_.end = reason;
  changed_.notify_one();
}

EventStream::Taken EventStream::take(Duration patience) {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, patience, [this] { return waiting_.end || !waiting_.ticks.empty(); });
  waiting_events_ = 0;
  return {std::exchange(waiting_.ticks, {}), waiting_.end};
}

}  // namespace posewire::daemon
