// A host and clients' cores joined with no encryption between them, so that a test can choose what
// each side is able to do, and see the very payloads.
#pragma once

#include <deque>
#include <random>
#include <string>
#include <vector>

#include "client_sdk/core/link/connection.h"
#include "server/host/room_host.h"

namespace posewire::test {

// Those of the first release.
inline wire::Abilities released_abilities() {
  return {codec::built_in_codecs().last(1), 0};
}

class BareRoom : private host::Connections {
 public:
  struct Peer {
    explicit Peer(const sdk::Connection::Setup& setup) : connection(setup, inbox) {}

    sdk::Inbox inbox;
    sdk::Connection connection;
    std::vector<Bytes> payloads;  // All that the host has sent it, lost or not.
    std::size_t delivered = 0;
  };

  // It has the test bundle. `loss` is the share of payloads that never arrive, in each direction.
  explicit BareRoom(host::RoomHost::Setup setup, double loss = 0);

  host::RoomHost& host() { return host_; }
  room::Room& room() { return host_.room(); }
  const std::deque<Peer>& peers() const { return peers_; }

  Peer& join(const std::string& name, const sdk::Connection::Setup& setup,
             Role role = Role::kOwner);
  void run(int ticks);

 private:
  std::size_t send(net::ConnectionId connection, ByteView payload, Instant now) override;
  void close(net::ConnectionId /*connection*/, const Error& /*reason*/) override {}

  host::RoomHost host_;
  std::deque<Peer> peers_;  // A connection's id is its place here, plus one.
  Instant now_;
  std::mt19937 random_{1};
  std::bernoulli_distribution lost_;
};

}  // namespace posewire::test
