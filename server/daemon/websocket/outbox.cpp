#include "server/daemon/websocket/outbox.h"

#include <utility>

namespace posewire::daemon {

Outbox::Pushed Outbox::push(ByteView datagram, Instant now) {
  const std::scoped_lock lock(mutex_);
  entries_.push_back({now, Bytes(datagram.begin(), datagram.end())});
  bytes_ += datagram.size();
  return {.dropped = drop_stale(now), .wake_writer = std::exchange(writer_is_idle_, false)};
}

Outbox::Popped Outbox::pop(Instant now) {
  const std::scoped_lock lock(mutex_);
  Popped popped{.dropped = drop_stale(now)};
  writer_is_idle_ = entries_.empty();
  if (writer_is_idle_) return popped;
  popped.datagram = std::move(entries_.front().datagram);
  bytes_ -= popped.datagram.size();
  entries_.pop_front();
  return popped;
}

std::size_t Outbox::drop_stale(Instant now) {
  std::size_t dropped = 0;
  while (!entries_.empty() &&
         (bytes_ > kMostBytes || now - entries_.front().queued > kLongestWait)) {
    bytes_ -= entries_.front().datagram.size();
    entries_.pop_front();
    ++dropped;
  }
  return dropped;
}

}  // namespace posewire::daemon
