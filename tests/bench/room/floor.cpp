#include "tests/bench/room/floor.h"

#include <algorithm>

#include "common/net/secure/sealed_packet.h"

namespace posewire::test {

MakeServer Floor::tapped_server() {
  return [this](host::SecureHost::Setup setup, net::DatagramSink& socket) {
    socket_ = &socket;
    return posewire_server(std::move(setup), *this);
  };
}

void Floor::send_bursts(std::span<const net::Burst* const> bursts) {
  socket_->send_bursts(bursts);
  if (!is_listening_) return;
  std::vector<net::Burst>& batch = batches_.emplace_back();
  for (const net::Burst* burst : bursts) batch.push_back(*burst);
}

double Floor::measure(LoopbackRoom& loaded, int ticks) {
  const Key key = generate_key();
  net::Outlet outlet(*socket_);
  std::vector<net::Outlet::Held> sealed;
  std::vector<double> seconds;
  is_listening_ = true;
  for (int tick = 0; tick < ticks; ++tick) {
    batches_.clear();
    loaded.run(1);
    const double started = cpu_seconds();
    for (const std::vector<net::Burst>& batch : batches_) {
      sealed.resize(std::max(sealed.size(), batch.size()));
      for (std::size_t peer = 0; peer < batch.size(); ++peer) {
        for (std::size_t index = 0; index < batch[peer].count(); ++index) {
          const net::SealedPacket packet = net::read_packet(batch[peer].at(index)).value();
          const ByteView body = packet.ciphertext.subspan(net::kTagBytes);
          net::DatagramBuffer buffer;
          outlet.hold(sealed[peer])
              .send(batch[peer].peer(),
                    net::seal_packet(packet.type, packet.sequence, body, key, buffer));
        }
      }
      outlet.flush(sealed, [](net::Outlet::Held& held) { return &held; });
    }
    seconds.push_back(cpu_seconds() - started);
  }
  is_listening_ = false;
  batches_ = {};
  std::ranges::sort(seconds);
  return seconds[seconds.size() / 2];
}

}  // namespace posewire::test
