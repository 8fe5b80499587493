#pragma once

#include <posewire/result.h>

#include <cstdint>

#include "common/net/channel/channel.h"
#include "common/net/secure/secure_client.h"
#include "common/net/socket/udp_socket.h"
#include "common/protocol/pose_entries.h"
#include "common/protocol/records.h"
#include "tools/simulate/link.h"

namespace posewire::bots {

// A viewer that acknowledges all it is sent, claims to have every clip, and decodes no pose. It
// costs a server as much as a real one, and its own machine far less.
class Listener final : private net::DatagramSink {
 public:
  struct Traffic {
    std::uint64_t bytes = 0;  // Of whole datagrams.
    std::uint64_t frames = 0;
    std::uint64_t frame_bytes = 0;  // What the codec made, without any framing.
  };

  // What it sends is held back for `lag`, which lengthens its round trip by as much.
  static Result<Listener> connect(ByteView token, const wire::Preferences& preferences,
                                  Duration lag = {});

  void update(Instant now);
  void close() { secure_.close(socket_); }

  bool is_connected() const { return secure_.state() == net::SecureClient::State::kConnected; }
  const Traffic& traffic() const { return traffic_; }

 private:
  Listener(net::SecureClient secure, net::UdpSocket socket, Duration lag);

  void send(const net::Address& to, ByteView datagram) override;
  void queue(const wire::ClientRecord& record);
  void read(ByteView payload);

  net::SecureClient secure_;
  net::UdpSocket socket_;
  sim::Link uplink_;
  net::Channel channel_{{.record_bytes = wire::kLargestRecord}};
  wire::EntryFormat entry_format_ = wire::EntryFormat::kPlain;
  Instant now_;
  Traffic traffic_;
};

}  // namespace posewire::bots
