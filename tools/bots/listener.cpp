#include "tools/bots/listener.h"

#include <utility>

#include "common/protocol/negotiation.h"
#include "common/protocol/pose_entries.h"

namespace posewire::bots {

Result<Listener> Listener::connect(ByteView token, const wire::Preferences& preferences,
                                   Duration lag) {
  Result<net::SecureClient> secure = net::SecureClient::create(token);
  if (!secure) return secure.error();
  Result<net::UdpSocket> socket = net::UdpSocket::open_for(secure->server());
  if (!socket) return socket.error();
  Listener listener(*std::move(secure), *std::move(socket), lag);
  listener.queue(wire::make_hello({}, preferences));
  return listener;
}

Listener::Listener(net::SecureClient secure, net::UdpSocket socket, Duration lag)
    : secure_(std::move(secure)), socket_(std::move(socket)), uplink_({.delay = lag}, 1) {}

void Listener::send(const net::Address& /*to*/, ByteView datagram) {
  uplink_.send(datagram, now_);
}

void Listener::queue(const wire::ClientRecord& record) {
  if (!channel_.send(net::Stream::kRecords, wire::encode(record))) close();
}

void Listener::read(ByteView payload) {
  const std::optional<net::Channel::Incoming> packet = channel_.accept(payload, now_);
  if (!packet || !packet->tick) return;
  while (const std::optional<ByteView> bytes = channel_.receive(net::Stream::kRecords)) {
    const Result<wire::ServerRecord> record = wire::decode_server_record(*bytes);
    if (!record) return close();
    if (const auto* welcome = std::get_if<wire::Welcome>(&*record)) {
      const Result<wire::Agreement> agreement = wire::accept_welcome({}, *welcome);
      if (!agreement) return close();
      entry_format_ = agreement->entry_format();
    }
    if (const auto* offer = std::get_if<wire::ClipOffer>(&*record))
      queue(wire::HaveClip{offer->info.id});
  }
  wire::EntryReader entries(packet->poses, entry_format_);
  while (const std::optional<wire::PoseEntry> entry = entries.next()) {
    traffic_.frames += entry->part == 0 ? 1 : 0;
    traffic_.frame_bytes += entry->size();
  }
  while (channel_.receive(net::Stream::kAssets)) {
  }
}

void Listener::update(Instant now) {
  now_ = now;
  while (const std::optional<net::UdpSocket::Datagram> datagram = socket_.receive()) {
    traffic_.bytes += datagram->bytes.size();
    const ByteView payload = secure_.receive(datagram->from, datagram->bytes, now, *this);
    if (!payload.empty()) read(payload);
  }
  channel_.update(now);
  if (is_connected() && (channel_.ack_owed() || channel_.has_data(net::Stream::kRecords))) {
    channel_.begin_packet(now, std::nullopt);
    channel_.add_records();
    secure_.send(channel_.finish_packet().payload, now, *this);
  }
  secure_.update(now, *this);
  while (const std::optional<ByteView> due = uplink_.receive(now))
    socket_.send(secure_.server(), *due);
}

}  // namespace posewire::bots
