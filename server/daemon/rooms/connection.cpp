#include "server/daemon/rooms/connection.h"

#include <utility>

namespace posewire::daemon {
namespace {

// A room empties its queues at least 20 times a second. A controller uploads files.
constexpr std::size_t kQueuedPackets = 64;
constexpr std::size_t kQueuedControllerPackets = 1024;

}  // namespace

void Connection::HeldDatagrams::send(const net::Address& to, ByteView datagram) {
  to_ = to;
  bytes_.insert(bytes_.end(), datagram.begin(), datagram.end());
  sizes_.push_back(datagram.size());
}

void Connection::HeldDatagrams::release(net::DatagramSink& socket) {
  ByteView rest = bytes_;
  for (const std::size_t size : sizes_) {
    socket.send(to_, rest.first(size));
    rest = rest.subspan(size);
  }
  bytes_.clear();
  sizes_.clear();
}

Connection::Connection(net::Admission admission, net::DatagramSink& socket)
    : id_(admission.id),
      identity_(std::move(admission.identity)),
      route_(admission.session.route()),
      socket_(&socket),
      session_(std::move(admission.session)) {}

Connection::Receipt Connection::receive(ByteView datagram, Instant now) {
  const std::scoped_lock lock(mutex_);
  const auto [payload, reject] = session_.receive(datagram, now);
  if (payload.empty()) return {.reject = reject};
  const bool controls = identity_.role == Role::kController;
  if (inbox_.entries.size() >= (controls ? kQueuedControllerPackets : kQueuedPackets)) {
    return {.queue_full = true};
  }
  inbox_.entries.push_back({now, payload.size()});
  inbox_.bytes.insert(inbox_.bytes.end(), payload.begin(), payload.end());
  return {};
}

std::optional<net::Reject> Connection::receive_probe(const net::Address& from, ByteView datagram,
                                                     Instant now) {
  const std::scoped_lock lock(mutex_);
  return session_.receive_probe(from, datagram, now, *socket_);
}

net::Address Connection::peer() const {
  const std::scoped_lock lock(mutex_);
  return session_.peer();
}

void Connection::update(Instant now) {
  const std::scoped_lock lock(mutex_);
  session_.update(now, *socket_);
}

bool Connection::ended() const {
  const std::scoped_lock lock(mutex_);
  return session_.ended().has_value();
}

void Connection::take(Inbox& out) {
  const std::scoped_lock lock(mutex_);
  inbox_.ended = session_.ended();
  out = inbox_;
  inbox_.entries.clear();
  inbox_.bytes.clear();
}

std::size_t Connection::send(ByteView payload, Instant now) {
  std::unique_lock lock(mutex_);
  const std::size_t bytes = session_.send(payload, now, outgoing_);
  lock.unlock();
  outgoing_.release(*socket_);
  return bytes;
}

void Connection::close() {
  HeldDatagrams held;
  std::unique_lock lock(mutex_);
  session_.close(held);
  lock.unlock();
  held.release(*socket_);
}

void Connection::peer_left() {
  const std::scoped_lock lock(mutex_);
  session_.peer_left();
}

}  // namespace posewire::daemon
