#include "server/daemon/rooms/listener.h"

#include <ifaddrs.h>
#include <net/if.h>
#include <netinet/in.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <utility>

namespace posewire::daemon {
namespace {

constexpr Duration kSweepInterval = std::chrono::milliseconds(50);
constexpr int kDatagramsBetweenChecks = 256;

// Stray and late packets are normal. A refused token is worth an operator's notice.
LogLevel level_of(net::Reject reason) {
  return reason > net::Reject::kWrongProtocol ? LogLevel::kWarning : LogLevel::kDebug;
}

// Nothing for another family, or for an address with a scope, which tokens cannot carry.
std::optional<net::Address> to_address(const sockaddr* socket_address) {
  if (socket_address == nullptr) return std::nullopt;
  if (socket_address->sa_family == AF_INET) {
    sockaddr_in ipv4{};
    std::memcpy(&ipv4, socket_address, sizeof ipv4);
    return net::Address::ipv4(std::bit_cast<std::array<std::uint8_t, 4>>(ipv4.sin_addr),
                              ntohs(ipv4.sin_port));
  }
  if (socket_address->sa_family != AF_INET6) return std::nullopt;
  sockaddr_in6 ipv6{};
  std::memcpy(&ipv6, socket_address, sizeof ipv6);
  if (ipv6.sin6_scope_id != 0) return std::nullopt;
  return net::Address::ipv6(std::bit_cast<std::array<std::uint8_t, 16>>(ipv6.sin6_addr),
                            ntohs(ipv6.sin6_port));
}

}  // namespace

Listener::Listener(Setup setup, Rooms& rooms, Log& log, Metrics& metrics)
    : socket_(std::move(setup.socket)),
      websockets_(std::move(setup.websockets)),
      rooms_(&rooms),
      log_(&log),
      metrics_(&metrics),
      gate_({.key = setup.key,
             .max_connections = setup.max_connections,
             .refuse =
                 [&rooms](const net::Identity& identity) -> std::optional<net::DisconnectCause> {
               if (!rooms.is_ready()) return net::DisconnectCause::kShuttingDown;
               if (rooms.find(identity.room) == nullptr) return net::DisconnectCause::kUnknownRoom;
               return std::nullopt;
             }},
            net::unix_now()),
      thread_([this](const std::stop_token& stop) { run(stop); }) {
  if (websockets_) websockets_->start(*this);
}

Listener::~Listener() {
  if (websockets_) websockets_->stop();
}

void Listener::advertise(std::vector<net::Address> addresses) {
  const std::scoped_lock lock(addresses_mutex_);
  addresses_ = std::move(addresses);
  addresses_changed_ = true;
}

std::vector<net::Address> Listener::advertised() const {
  const std::scoped_lock lock(addresses_mutex_);
  return addresses_;
}

void Listener::send(const net::Address& to, ByteView datagram) {
  const bool on_websocket = to.stream() != 0;
  if (on_websocket) websockets_->send(to, datagram);
  if (on_websocket || socket_.send_to(to, datagram)) {
    metrics_->add(Count::kBytesSent, datagram.size());
  } else {
    metrics_->add(Count::kSendFailures);
  }
}

void Listener::send_bursts(std::span<const net::Burst* const> bursts) {
  const auto on_websocket = [](const net::Burst* burst) { return burst->peer().stream() != 0; };
  while (!bursts.empty()) {
    const auto udp = std::span(bursts.begin(), std::ranges::find_if(bursts, on_websocket));
    if (udp.empty()) {
      DatagramSink::send_bursts(bursts.first(1));
    } else {
      const net::UdpSocket::Sent sent = socket_.send_to_each(udp);
      metrics_->add(Count::kBytesSent, sent.bytes);
      metrics_->add(Count::kSendFailures, sent.failures);
    }
    bursts = bursts.subspan(std::max<std::size_t>(udp.size(), 1));
  }
}

void Listener::run(const std::stop_token& stop) {
  Instant next_sweep = Instant::clock::now();
  while (!stop.stop_requested()) {
    socket_.wait_readable(next_sweep - Instant::clock::now());
    for (int count = 0; count < kDatagramsBetweenChecks; ++count) {
      const std::optional<net::UdpSocket::Datagram> datagram = socket_.receive();
      if (!datagram) break;
      receive(datagram->from, datagram->bytes);
    }
    if (const Instant now = Instant::clock::now(); now >= next_sweep) {
      sweep(now);
      next_sweep = now + kSweepInterval;
    }
  }
}

bool Listener::receive(const net::Address& from, ByteView datagram) {
  const Instant now = Instant::clock::now();
  metrics_->add(Count::kBytesReceived, datagram.size());
  const std::scoped_lock lock(routes_mutex_);
  if (const auto probed = net::probed_route(datagram)) {
    take_probe(*probed, from, datagram, now);
  } else if (const auto route = routes_.find(from); route != routes_.end()) {
    route->second->receive(datagram, now);
    return true;
  } else {
    shake_hands(from, datagram, now);
  }
  return routes_.contains(from);
}

// A socket that only breaks leaves its session to time out, since the client may open another.
void Listener::left(const net::Address& peer) {
  const std::scoped_lock lock(routes_mutex_);
  if (const auto route = routes_.find(peer); route != routes_.end()) route->second->peer_left();
}

void Listener::refused(const net::Address& peer, std::string_view reason) {
  metrics_->add(Count::kWebSocketsRefused);
  log_->limited(LogLevel::kWarning, "WebSocket refused",
                {{"address", peer.to_string()}, {"reason", reason}});
}

void Listener::dropped(std::size_t datagrams) {
  metrics_->add(Count::kWebSocketDrops, datagrams);
}

void Listener::hang_up(const net::Address& peer) {
  if (peer.stream() != 0) websockets_->hang_up(peer);
}

void Listener::take_probe(const net::RouteId& route, const net::Address& from, ByteView datagram,
                          Instant now) {
  const auto found = by_route_.find(route);
  if (found == by_route_.end()) return session_rejects_.add(net::Reject::kUnknownSender);
  Connection& connection = *found->second;
  const net::Address before = connection.peer();
  if (from != before && routes_.contains(from))
    return session_rejects_.add(net::Reject::kAlreadyConnected);
  if (const auto reject = connection.receive_probe(from, datagram, now))
    session_rejects_.add(*reject);
  if (connection.peer() == before) return;

  routes_.emplace(from, std::move(routes_.extract(before).mapped()));
  gate_.move(connection.id(), from);
  hang_up(before);
  metrics_->add(Count::kMigrations);
  log_->limited(LogLevel::kInfo, "viewer changed address",
                {{"room", connection.identity().room},
                 {"viewer", connection.identity().name},
                 {"address", from.to_string()}});
}

void Listener::shake_hands(const net::Address& from, ByteView datagram, Instant now) {
  if (addresses_changed_.exchange(false)) gate_.set_addresses(advertised());
  auto admission = gate_.receive(from, datagram, now, net::unix_now(), *this);
  if (!admission) return;
  metrics_->add(Count::kConnections);
  net::DatagramSink& sink = *this;
  const auto connection = std::make_shared<Connection>(*std::move(admission), sink);
  routes_.emplace(from, connection);
  by_route_[connection->route()] = connection.get();
  const Rooms::Handle room = rooms_->find(connection->identity().room);
  if (room == nullptr || !room->admit(connection)) connection->close();
}

void Listener::sweep(Instant now) {
  const std::scoped_lock lock(routes_mutex_);
  gate_.update(now, net::unix_now());
  std::erase_if(routes_, [&](const auto& route) {
    Connection& connection = *route.second;
    const Connection::Drops drops = connection.update(now);
    session_rejects_ += drops.rejects;
    if (drops.for_full_inbox > 0) metrics_->add(Count::kQueueDrops, drops.for_full_inbox);
    const bool ended = connection.ended();
    if (ended) {
      gate_.release(connection.id());
      by_route_.erase(connection.route());
      hang_up(route.first);
    }
    return ended;
  });
  publish_rejects();
}

void Listener::publish_rejects() {
  net::RejectCounts rejects = gate_.rejects();
  rejects += session_rejects_;
  for (std::size_t index = 0; index < net::kRejectReasons; ++index) {
    const auto reason = static_cast<net::Reject>(index);
    const std::uint64_t count = rejects[reason] - published_rejects_[reason];
    if (count == 0) continue;
    metrics_->add_rejects(reason, count);
    const LogLevel level = level_of(reason);
    log_->limited(level, level == LogLevel::kDebug ? "datagrams dropped" : "clients turned away",
                  {{"reason", net::name_of(reason)}, {"count", static_cast<double>(count)}});
  }
  published_rejects_ = rejects;
}

std::vector<net::Address> reachable_addresses(const net::Address& local) {
  if (!local.is_wildcard()) return {local};
  ifaddrs* first = nullptr;
  if (::getifaddrs(&first) != 0) return {net::Address::ipv4({127, 0, 0, 1}, local.port())};
  std::vector<net::Address> outer;
  std::vector<net::Address> loopback;
  for (const ifaddrs* entry = first; entry != nullptr; entry = entry->ifa_next) {
    const std::optional<net::Address> address = to_address(entry->ifa_addr);
    if (!address || (address->is_ipv6() && !local.is_ipv6())) continue;
    ((entry->ifa_flags & IFF_LOOPBACK) != 0 ? loopback : outer)
        .push_back(address->with_port(local.port()));
  }
  ::freeifaddrs(first);
  outer.insert(outer.end(), loopback.begin(), loopback.end());
  return outer;
}

}  // namespace posewire::daemon
