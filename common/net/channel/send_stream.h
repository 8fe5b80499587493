#pragma once

#include <posewire/result.h>

#include <memory>

#include "common/net/byte_io.h"
#include "common/net/channel/stream_format.h"
#include "common/net/ring.h"

namespace posewire::net {

// The sending end of a reliable stream: it keeps every byte until it is acknowledged.
class SendStream {
 public:
  // What write() may draw on.
  enum class Source : std::uint8_t { kNothing, kNewData, kAnything };

  SendStream(const StreamFormat& format, std::size_t message_limit, std::size_t queue_limit)
      : format_(format), message_limit_(message_limit), queue_limit_(queue_limit) {}

  Status push(ByteView message);
  Status push(std::shared_ptr<const Bytes> message);

  bool has_data(Source source) const { return !next_range(source).empty(); }
  bool has_resends() const { return !to_resend_.empty(); }

  // Fills `out` with framed pieces, resends first.
  PieceRanges write(Source source, ByteWriter& out);

  void acknowledge(Range range);

  // Has write() repeat whatever of `range` was sent and is still unacknowledged.
  void resend(Range range);

  std::uint64_t queued() const { return queued_; }
  std::uint64_t sent() const { return sent_; }
  std::uint64_t acked() const { return acked_.first_gap(); }

 private:
  // A stretch of the stream, held in `shared` or else in copied_.
  struct Part {
    Range range;
    std::shared_ptr<const Bytes> shared;
    std::uint64_t copied_before = 0;  // How many bytes had ever been copied when it began.
  };

  Status begin_message(std::size_t size);
  void append_copy(ByteView bytes);
  Range next_range(Source source) const;
  void read(Range range, ByteWriter& out) const;
  void release_acked();

  StreamFormat format_;
  std::size_t message_limit_;
  std::size_t queue_limit_;

  Ring<Part> parts_;
  Bytes copied_;
  std::uint64_t copies_dropped_ = 0;

  std::uint64_t queued_ = 0;
  std::uint64_t sent_ = 0;
  RangeSet acked_;
  RangeSet to_resend_;
};

}  // namespace posewire::net
