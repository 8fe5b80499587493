#include "tests/support/bare_room.h"

#include <utility>

#include "tests/support/stage.h"

namespace posewire::test {

BareRoom::BareRoom(host::RoomHost::Setup setup, double loss)
    : host_(std::move(setup), *this), lost_(loss) {
  EXPECT_TRUE(succeeds(room().load(test_pack())));
}

BareRoom::Peer& BareRoom::join(const std::string& name, const sdk::Connection::Setup& setup,
                               Role role) {
  Peer& peer = peers_.emplace_back(setup);
  host_.connect(peers_.size(), name, role, now_);
  return peer;
}

std::size_t BareRoom::send(net::ConnectionId connection, ByteView payload, Instant /*now*/) {
  peers_[connection - 1].payloads.emplace_back(payload.begin(), payload.end());
  return payload.size();
}

void BareRoom::run(int ticks) {
  for (; ticks > 0; --ticks) {
    now_ += room().rate().interval();
    host_.tick(now_);
    net::ConnectionId connection = 0;
    for (Peer& peer : peers_) {
      ++connection;
      for (; peer.delivered < peer.payloads.size(); ++peer.delivered) {
        if (!lost_(random_)) peer.connection.receive(peer.payloads[peer.delivered], now_);
      }
      peer.inbox.clear();
      peer.connection.advance(now_);
      peer.connection.transmit(now_, [&](ByteView payload) {
        if (!lost_(random_)) host_.receive(connection, payload, now_);
        return payload.size();
      });
    }
  }
}

}  // namespace posewire::test
