#pragma once

#include <cstdint>
#include <vector>

#include "common/net/socket/datagram.h"

namespace posewire::net {

// Datagrams for one peer, held back so that they can leave together.
class Burst final : public DatagramSink {
 public:
  // If the peer moves meanwhile, all go to where it is now.
  void send(const Address& to, ByteView datagram) override {
    peer_ = to;
    bytes_.insert(bytes_.end(), datagram.begin(), datagram.end());
    ends_.push_back(static_cast<std::uint32_t>(bytes_.size()));
  }

  const Address& peer() const { return peer_; }
  std::size_t count() const { return ends_.size(); }
  ByteView at(std::size_t index) const { return run(index, 1); }
  // Several that follow one another, end to end.
  ByteView run(std::size_t first, std::size_t count) const {
    const std::size_t start = first == 0 ? 0 : ends_[first - 1];
    return ByteView(bytes_).subspan(start, ends_[first + count - 1] - start);
  }

  void clear() {
    bytes_.clear();
    ends_.clear();
  }

 private:
  Address peer_;
  Bytes bytes_;
  std::vector<std::uint32_t> ends_;
};

}  // namespace posewire::net
