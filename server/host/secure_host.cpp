#include "server/host/secure_host.h"

#include <utility>

namespace posewire::host {

SecureHost::SecureHost(Setup setup, net::DatagramSink& sink)
    : host_(std::move(setup.host), *this),
      server_({.key = setup.key,
               .addresses = std::move(setup.addresses),
               .max_connections = host_.room().options().max_viewers,
               .refuse =
                   [room = std::move(setup.room)](const net::Identity& identity) {
                     return identity.room == room
                                ? std::nullopt
                                : std::optional(net::DisconnectCause::kUnknownRoom);
                   }},
              setup.started, sink),
      workers_send_(sink.is_thread_safe() || !host_.parallel_for().run) {}

void SecureHost::receive(const net::Address& from, ByteView datagram, Instant now,
                         net::UnixTime unix_time) {
  const net::ServerEvent event = server_.receive(from, datagram, now, unix_time);
  using Kind = net::ServerEvent::Kind;
  switch (event.kind) {
    case Kind::kConnected:
      return host_.connect(event.connection, event.identity->name, event.identity->role, now);
    case Kind::kPayload: return host_.receive(event.connection, event.payload, now);
    case Kind::kDisconnected: return host_.disconnected(event.connection);
    case Kind::kNothing: return;
  }
}

void SecureHost::tick(Instant now, net::UnixTime unix_time,
                      const std::function<void(const room::Room&)>& observe) {
  host_.tick(now, observe);
  if (!workers_send_) server_.flush_all();
  // After the tick, whose packets make keep-alives needless.
  for (const net::ServerEvent& timed_out : server_.update(now, unix_time)) {
    host_.disconnected(timed_out.connection);
  }
}

std::size_t SecureHost::send(net::ConnectionId connection, ByteView payload, Instant now) {
  return server_.hold(connection, payload, now);
}

void SecureHost::flush(std::span<const net::ConnectionId> connections) {
  if (workers_send_) server_.flush(connections);
}

void SecureHost::close(net::ConnectionId connection, const Error& /*reason*/) {
  server_.close(connection);
}

}  // namespace posewire::host
