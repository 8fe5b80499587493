#pragma once

#include <posewire/result.h>

#include <optional>

#include "common/net/channel/stream_format.h"

namespace posewire::net {

// The receiving end of a reliable stream. Its memory follows the bytes that have arrived, to
// within one window, whatever length a message claims.
class ReceiveStream {
 public:
  struct Pieces {
    PieceRanges ranges{};
    std::array<ByteView, kMaxPieces> bytes{};
    std::size_t count = 0;
  };

  ReceiveStream(const StreamFormat& format, std::size_t message_limit)
      : format_(format), message_limit_(message_limit) {}

  // These give nothing for what no honest sender writes.
  std::optional<Pieces> parse(ByteView field) const;
  std::optional<std::uint64_t> widen_offset(std::uint64_t low) const;

  // False while too many messages lie unread, or too many gaps are open.
  bool has_room_for(const Pieces& pieces) const;

  // Fails if a message turns out to be over the limit.
  Status write(const Pieces& pieces);

  // Valid until the next write or pop.
  std::optional<ByteView> pop();

  void set_message_limit(std::size_t bytes) { message_limit_ = bytes; }

  // Everything before this offset has arrived.
  std::uint64_t received() const { return arrived_.first_gap(); }

 private:
  Status find_whole_messages();
  ByteView view(Range range) const {
    return ByteView(buffer_).subspan(range.begin - base_, range.size());
  }

  StreamFormat format_;
  std::size_t message_limit_;
  RangeSet arrived_;
  Bytes buffer_;

  // Offsets, in rising order.
  std::uint64_t base_ = 0;   // Of the buffer's first byte.
  std::uint64_t read_ = 0;   // Of the next message to pop.
  std::uint64_t whole_ = 0;  // Of the first message that is not whole.
};

}  // namespace posewire::net
