#include "tools/view/witness.h"

#include <utility>

namespace posewire::view {
namespace {

constexpr wire::Preferences kTruest{Mode::kHybrid, 0.0001, 4 << 20};

}  // namespace

Result<std::unique_ptr<Witness>> Witness::connect(ByteView token) {
  Result<net::SecureClient> secure = net::SecureClient::create(token);
  if (!secure) return secure.error();
  Result<net::UdpSocket> socket = net::UdpSocket::open_for(secure->server());
  if (!socket) return socket.error();
  return std::make_unique<Witness>(*std::move(secure), *std::move(socket));
}

Witness::Witness(net::SecureClient secure, net::UdpSocket socket)
    : socket_(std::move(socket)), link_(std::move(secure), {kTruest}, inbox_, socket_) {}

void Witness::update(Instant now, RoomTime display) {
  inbox_.clear();
  while (const auto datagram = socket_.receive())
    link_.receive(datagram->from, datagram->bytes, now);
  link_.connection().pin_display(display);
  link_.update(now);
}

std::optional<double> Witness::server_time() const {
  const playout::PlayoutClock* clock = link_.connection().clock();
  if (clock == nullptr || !clock->started()) return std::nullopt;
  return to_seconds(clock->time()) + link_.stats().delay;
}

sdk::RemoteCharacter* Witness::find(std::string_view name) const {
  const sdk::Replica* replica = link_.connection().replica();
  return replica != nullptr ? replica->find_shown(name) : nullptr;
}

}  // namespace posewire::view
