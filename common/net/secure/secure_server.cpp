#include "common/net/secure/secure_server.h"

namespace posewire::net {

SecureServer::SecureServer(GateOptions options, UnixTime started, DatagramSink& sink)
    : gate_(std::move(options), started), sink_(&sink), outlet_(sink) {}

void SecureServer::receive_probe(const RouteId& route, const Address& from, ByteView datagram,
                                 Instant now) {
  const auto found = by_route_.find(route);
  if (found == by_route_.end()) return session_rejects_.add(Reject::kUnknownSender);
  Admission& connection = *found->second;
  const Address before = connection.session.peer();
  if (from != before && by_address_.contains(from))
    return session_rejects_.add(Reject::kAlreadyConnected);
  if (const auto reject = connection.session.receive_probe(from, datagram, now, *sink_))
    session_rejects_.add(*reject);
  if (connection.session.peer() == before) return;
  by_address_.erase(before);
  by_address_[from] = &connection;
  gate_.move(connection.id, from);
}

ServerEvent SecureServer::receive(const Address& from, ByteView datagram, Instant now,
                                  UnixTime unix_time) {
  if (const std::optional<RouteId> route = probed_route(datagram)) {
    receive_probe(*route, from, datagram, now);
    return {};
  }
  const auto found = by_address_.find(from);
  if (found == by_address_.end()) {
    auto admission = gate_.receive(from, datagram, now, unix_time, *sink_);
    if (!admission) return {};
    const ConnectionId id = admission->id;
    Admission& connection =
        connections_.emplace(id, Connection{std::move(*admission)}).first->second;
    by_address_[from] = &connection;
    by_route_[connection.session.route()] = &connection;
    return {
        .kind = ServerEvent::Kind::kConnected, .connection = id, .identity = &connection.identity};
  }
  Admission& connection = *found->second;
  const auto [payload, reject] = connection.session.receive(datagram, now);
  if (reject) session_rejects_.add(*reject);
  if (connection.session.ended()) return forget(connection);
  if (payload.empty()) return {};
  return {.kind = ServerEvent::Kind::kPayload, .connection = connection.id, .payload = payload};
}

std::size_t SecureServer::send(ConnectionId connection, ByteView payload, Instant now) {
  const auto found = connections_.find(connection);
  return found == connections_.end() ? 0 : found->second.session.send(payload, now, *sink_);
}

std::size_t SecureServer::hold(ConnectionId connection, ByteView payload, Instant now) {
  const auto found = connections_.find(connection);
  if (found == connections_.end()) return 0;
  return found->second.session.send(payload, now, outlet_.hold(found->second.held));
}

void SecureServer::flush(std::span<const ConnectionId> connections) {
  const auto held_for = [this](ConnectionId connection) {
    const auto found = connections_.find(connection);
    return found == connections_.end() ? nullptr : &found->second.held;
  };
  outlet_.flush(connections, held_for);
}

void SecureServer::flush_all() {
  outlet_.flush(connections_, [](auto& entry) { return &entry.second.held; });
}

void SecureServer::close(ConnectionId connection) {
  const auto found = connections_.find(connection);
  if (found == connections_.end()) return;
  flush({&connection, 1});
  found->second.session.close(*sink_);
  forget(found->second);
}

std::span<const ServerEvent> SecureServer::update(Instant now, UnixTime unix_time) {
  gate_.update(now, unix_time);
  timed_out_.clear();
  for (auto next = connections_.begin(); next != connections_.end();) {
    Admission& connection = (next++)->second;
    connection.session.update(now, *sink_);
    if (connection.session.ended()) timed_out_.push_back(forget(connection));
  }
  return timed_out_;
}

const Session* SecureServer::session(ConnectionId connection) const {
  const auto found = connections_.find(connection);
  return found == connections_.end() ? nullptr : &found->second.session;
}

RejectCounts SecureServer::rejects() const {
  RejectCounts all = gate_.rejects();
  all += session_rejects_;
  return all;
}

ServerEvent SecureServer::forget(const Admission& connection) {
  const ServerEvent event{.kind = ServerEvent::Kind::kDisconnected,
                          .connection = connection.id,
                          .cause = *connection.session.ended()};
  gate_.release(event.connection);
  by_address_.erase(connection.session.peer());
  by_route_.erase(connection.session.route());
  connections_.erase(event.connection);
  return event;
}

}  // namespace posewire::net
