// A reliable stream is a run of messages, each after its length as a varint. Packets carry pieces
// of that run, cut without regard to the messages.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "common/net/channel/range_set.h"
#include "common/net/sequence_window.h"
#include "common/net/socket/datagram.h"

namespace posewire::net {

struct StreamFormat {
  std::string_view message_kind;
  std::uint64_t window = 0;  // Nothing is sent this far past the first unacknowledged byte.
  int offset_bits = 0;

  // A packet may be overtaken by a full sequence window of others, and its offsets must still
  // widen.
  constexpr bool is_unambiguous() const {
    return window + SequenceWindow::kSize * kMaxPayloadBytes < std::uint64_t{1}
                                                                   << (offset_bits - 1);
  }
};

// A window bounds both what a receiver buffers and what a stream carries in one round trip. The
// offsets fill three and four bytes as varints.
inline constexpr StreamFormat kRecordsFormat{"record", 256 << 10, 21};
inline constexpr StreamFormat kAssetsFormat{"asset", 1 << 20, 28};
static_assert(kRecordsFormat.is_unambiguous() && kAssetsFormat.is_unambiguous());

// Of one stream in one packet, in rising order. Those left over are empty.
inline constexpr std::size_t kMaxPieces = 3;
using PieceRanges = std::array<Range, kMaxPieces>;

// Drops the first `done` bytes of a buffer once that is cheap, and gives back the memory of a large
// message. Returns how many it dropped.
inline std::size_t drop_front(Bytes& buffer, std::size_t done) {
  constexpr std::size_t kKeptCapacity = std::size_t{16} << 10;
  if (done == 0 || done < buffer.size() - done) return 0;
  buffer.erase(buffer.begin(), buffer.begin() + static_cast<std::ptrdiff_t>(done));
  if (buffer.capacity() > kKeptCapacity && buffer.size() < buffer.capacity() / 4) {
    buffer.shrink_to_fit();
  }
  return done;
}

}  // namespace posewire::net
