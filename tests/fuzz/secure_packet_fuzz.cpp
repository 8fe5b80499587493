// A client and a server of the secure layer, with the input in charge of the network between them.
// It may also seal packets of its own, as a peer that holds the connection's keys could.
#include <set>
#include <vector>

#include "common/net/byte_io.h"
#include "common/net/secure/secure_client.h"
#include "common/net/secure/secure_server.h"
#include "tests/fuzz/script.h"

namespace {

using namespace posewire;
using namespace posewire::net;

constexpr Key kKey{1};
const Address kServer = Address::ipv4({192, 0, 2, 1}, 1);

using posewire::test::require;

const Token& token() {
  static const Token token =
      *issue_token(kKey, {.server = kServer.to_string(), .room = "r", .name = "n", .issued_at = 0});
  return token;
}

// All that one side has sent. It seals under one key, so no sequence number may repeat.
struct Outbox final : DatagramSink {
  void send(const Address& /*to*/, ByteView datagram) override {
    if (const auto packet = read_packet(datagram)) require(nonces.insert(packet->sequence).second);
    sent.emplace_back(datagram.begin(), datagram.end());
    bytes += datagram.size();
  }

  std::vector<Bytes> sent;
  std::set<std::uint64_t> nonces;
  std::size_t bytes = 0;
};

class World {
 public:
  void step(ByteReader& script) {
    const auto operation = script.integer<std::uint8_t>();
    const bool to_server = (operation & 0x10) != 0;
    const Address from = kServer.with_port((operation & 0x20) != 0 ? 2 : 1);
    switch (operation & 7) {
      case 0: pass_time(script.integer<std::uint8_t>()); break;
      case 1: deliver(to_server, from, recorded(to_server, script)); break;
      case 2: deliver(to_server, from, altered(recorded(to_server, script), script)); break;
      case 3: deliver(to_server, from, script.bytes(script.integer<std::uint8_t>())); break;
      case 4: deliver(to_server, from, forged(to_server, script)); break;
      case 5: to_server ? client_.close(from_client_) : server_.close(1); break;
      default: client_.send(kKey, now_, from_client_); server_.send(1, kKey, now_);
    }
  }

 private:
  void pass_time(int tenths) {
    now_ += std::chrono::milliseconds(100 * tenths);
    unix_time_ += std::chrono::milliseconds(100 * tenths);
    client_.update(now_, from_client_);
    server_.update(now_, unix_time_);
  }

  Bytes recorded(bool to_server, ByteReader& script) const {
    const auto& sent = (to_server ? from_client_ : from_server_).sent;
    const std::size_t back = script.integer<std::uint8_t>();
    return back < sent.size() ? sent[sent.size() - 1 - back] : Bytes();
  }

  static Bytes altered(Bytes datagram, ByteReader& script) {
    const std::size_t at = script.integer<std::uint16_t>() % 1400;
    const auto change = script.integer<std::uint8_t>();
    if (change == 0 || at >= datagram.size()) datagram.resize(at + 1);
    datagram[at] ^= change;
    return datagram;
  }

  ByteView forged(bool to_server, ByteReader& script) {
    const auto type = static_cast<PacketType>(script.integer<std::uint8_t>() & 0xF);
    const auto sequence = script.integer<std::uint64_t>();
    const Bytes body(script.integer<std::uint16_t>() % (kMaxPayloadBytes + 1));
    return seal_packet(type, sequence, body,
                       to_server ? terms_.client_to_server : terms_.server_to_client, buffer_);
  }

  void deliver(bool to_server, const Address& from, ByteView datagram) {
    if (!to_server) {
      require(client_.receive(from, datagram, now_, from_client_).size() <= kMaxPayloadBytes);
      return;
    }
    const std::size_t before = from_server_.bytes;
    const ServerEvent event = server_.receive(from, datagram, now_, unix_time_);
    require(from_server_.bytes - before <= datagram.size());
    require(event.connection <= 1);  // There is one token.
  }

  Instant now_;
  UnixTime unix_time_;
  Outbox from_client_;
  Outbox from_server_;
  SecureServer server_{{.key = kKey, .addresses = {kServer}}, unix_time_, from_server_};
  SecureClient client_ = *SecureClient::create(token());
  ConnectionTerms terms_ = read_token(token())->terms;
  DatagramBuffer buffer_{};
};

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  World world;
  for (ByteReader script({data, size}); script.ok() && !script.rest().empty();) world.step(script);
  return 0;
}
