#include "server/daemon/websocket/strangers.h"

#include <algorithm>

namespace posewire::daemon {
namespace {

net::Address host_of(const net::Address& peer) {
  if (!peer.is_ipv6()) return peer.with_port(0).on_stream(0);
  // One IPv6 subscriber has a whole /64 to send from.
  net::Address::Host network{};
  std::ranges::copy(peer.host().first(8), network.begin());
  return net::Address::ipv6(network, 0);
}

}  // namespace

void Strangers::add(const net::Address& peer) {
  if (streams_by_host_[host_of(peer)].insert(peer.stream()).second) ++size_;
}

void Strangers::remove(const net::Address& peer) {
  const auto host = streams_by_host_.find(host_of(peer));
  if (host == streams_by_host_.end()) return;
  size_ -= host->second.erase(peer.stream());
  if (host->second.empty()) streams_by_host_.erase(host);
}

std::uint64_t Strangers::least_wanted() const {
  // Streams count up, so the lowest is the oldest.
  const auto is_wanted_more = [](const auto& a, const auto& b) {
    if (a.second.size() != b.second.size()) return a.second.size() < b.second.size();
    return *a.second.begin() > *b.second.begin();
  };
  return *std::ranges::max_element(streams_by_host_, is_wanted_more)->second.begin();
}

}  // namespace posewire::daemon
