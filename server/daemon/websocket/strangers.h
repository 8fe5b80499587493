#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <set>

#include "common/net/socket/address.h"

namespace posewire::daemon {

// The WebSocket peers that have yet to show a good token. When there are too many, the host that
// has most gives one up, so a host that opens sockets without end pushes out only its own.
class Strangers {
 public:
  void add(const net::Address& peer);
  // Ignores one that is not here.
  void remove(const net::Address& peer);

  std::size_t size() const { return size_; }
  // The stream of that host's oldest. There must be one.
  std::uint64_t least_wanted() const;

 private:
  std::map<net::Address, std::set<std::uint64_t>> streams_by_host_;
  std::size_t size_ = 0;
};

}  // namespace posewire::daemon
