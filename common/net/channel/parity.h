// Repair of a lost packet without waiting for a round trip. After a group of packets comes their
// exclusive or, from which the receiver rebuilds any one that is missing. It takes that in like a
// packet that came late, so the sender learns of the repair from the usual acknowledgement.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "common/net/channel/channel.h"

namespace posewire::net {

// A group lies within so many packets before its parity.
inline constexpr Sequence kParityReach = 32;
// A packet must leave room for the header and the framing of the one that carries its parity.
inline constexpr std::size_t kMaxProtectedBytes = kMaxPayloadBytes - Channel::kMinPacketBytes - 10;

class ParityWriter {
 public:
  void add(Sequence sequence, ByteView payload);
  std::size_t members() const { return members_.size(); }
  std::size_t size() const { return sum_.size(); }  // About that of the parity.
  // Ends the group, and gives the field for the packet numbered `sequence`. That is empty if a
  // member is out of its reach, and valid until the next call.
  ByteView finish(Sequence sequence);

 private:
  std::vector<Sequence> members_;
  Bytes sum_;
  Bytes field_;
};

// It keeps nothing until it has seen parity, so it costs nothing on a link that needs none.
class ParityReader {
 public:
  // Takes in each packet that the channel has accepted. Returns a payload that this lets it
  // rebuild, which is valid until the next call.
  std::optional<ByteView> note(const Channel::Incoming& packet, ByteView payload);

 private:
  struct Kept {
    std::optional<Sequence> sequence;
    std::uint32_t group = 0;  // If this is parity that may yet be of use, its members.
    Bytes bytes;              // The payload, or for parity the sum.
  };

  Kept& place_of(Sequence sequence) { return kept_[sequence % kept_.size()]; }
  std::optional<ByteView> rebuild(Kept& parity);

  std::vector<Kept> kept_;
  Bytes rebuilt_;
};

}  // namespace posewire::net
