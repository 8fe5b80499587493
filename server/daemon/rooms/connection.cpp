#include "server/daemon/rooms/connection.h"

#include <array>
#include <utility>

#include "common/net/socket/burst.h"

namespace posewire::daemon {
namespace {

// A room empties its queues at least 20 times a second. A controller uploads files.
constexpr std::size_t kQueuedPackets = 64;
constexpr std::size_t kQueuedControllerPackets = 1024;
// A player's client sends a few in a tick, and a room that has not come for them by now is stuck.
constexpr std::size_t kMostSealed = 16;
constexpr Duration kLongestSealed = std::chrono::milliseconds(100);

}  // namespace

Connection::Connection(net::Admission admission, net::DatagramSink& socket)
    : id_(admission.id),
      identity_(std::move(admission.identity)),
      route_(admission.session.route()),
      socket_(&socket),
      session_(std::move(admission.session)) {}

void Connection::receive(ByteView datagram, Instant now) {
  const std::scoped_lock lock(mutex_);
  if (sealed_.entries.size() == kMostSealed) decrypt_locked();
  sealed_.add(now, datagram);
}

void Connection::decrypt_locked() {
  const std::size_t most =
      identity_.role == Role::kController ? kQueuedControllerPackets : kQueuedPackets;
  sealed_.for_each([&](Instant arrived, ByteView datagram) {
    const auto [payload, reject] = session_.receive(datagram, arrived);
    if (reject) drops_.rejects.add(*reject);
    if (payload.empty()) return;
    if (inbox_.entries.size() < most) {
      inbox_.add(arrived, payload);
    } else {
      ++drops_.for_full_inbox;
    }
  });
  sealed_.clear();
}

void Connection::decrypt() {
  const std::scoped_lock lock(mutex_);
  decrypt_locked();
}

std::optional<net::Reject> Connection::receive_probe(const net::Address& from, ByteView datagram,
                                                     Instant now) {
  const std::scoped_lock lock(mutex_);
  decrypt_locked();
  return session_.receive_probe(from, datagram, now, *socket_);
}

net::Address Connection::peer() const {
  const std::scoped_lock lock(mutex_);
  return session_.peer();
}

Connection::Drops Connection::update(Instant now) {
  const std::scoped_lock lock(mutex_);
  if (!sealed_.entries.empty() && now - sealed_.entries.front().arrived >= kLongestSealed)
    decrypt_locked();
  session_.update(now, *socket_);
  return std::exchange(drops_, {});
}

bool Connection::ended() const {
  const std::scoped_lock lock(mutex_);
  return session_.ended().has_value();
}

void Connection::take(Inbox& out) {
  const std::scoped_lock lock(mutex_);
  inbox_.ended = session_.ended();
  out = inbox_;
  inbox_.clear();
}

std::size_t Connection::send(ByteView payload, Instant now, net::DatagramSink& held) {
  const std::scoped_lock lock(mutex_);
  return session_.send(payload, now, held);
}

void Connection::close() {
  net::Burst held;
  std::unique_lock lock(mutex_);
  session_.close(held);
  lock.unlock();
  socket_->send_bursts(std::array{&std::as_const(held)});
}

void Connection::peer_left() {
  const std::scoped_lock lock(mutex_);
  decrypt_locked();
  session_.peer_left();
}

}  // namespace posewire::daemon
