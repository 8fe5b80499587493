#include "tools/view/impaired_link.h"

#include <utility>

namespace posewire::view {

ImpairedLink::ImpairedLink(net::UdpSocket socket, const net::Address& server)
    : socket_(std::move(socket)), server_(server) {}

Status ImpairedLink::impair(const Impairment& impairment) {
  const sim::LinkSettings each_way{.delay = from_seconds(impairment.latency / 2),
                                   .jitter = from_seconds(impairment.jitter),
                                   .loss = impairment.loss};
  if (Status valid = sim::check(each_way); !valid) return valid;
  impairment_ = impairment;
  up_.configure(each_way);
  down_.configure(each_way);
  return {};
}

void ImpairedLink::carry(sdk::SecureConnection& client, Instant now) {
  now_ = now;
  while (const auto datagram = socket_.receive()) {
    if (datagram->from == server_) down_.send(datagram->bytes, now);
  }
  while (const auto datagram = down_.receive(now)) {
    client.receive(server_, *datagram, now);
    heard_at_ = now;
  }
  client.update(now);
  send_due(now);
}

void ImpairedLink::send_due(Instant now) {
  while (const auto datagram = up_.receive(now)) socket_.send_to(server_, *datagram);
}

}  // namespace posewire::view
