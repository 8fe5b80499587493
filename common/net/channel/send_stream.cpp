#include "common/net/channel/send_stream.h"

#include <algorithm>

#include "common/base/error.h"
#include "common/net/secure/counters.h"

namespace posewire::net {
namespace {

// Shared messages cost two parts each however small they are, so their number is bounded too.
constexpr std::size_t kMaxParts = std::size_t{1} << 17;

}  // namespace

Status SendStream::push(ByteView message) {
  if (Status status = begin_message(message.size()); !status) return status;
  append_copy(message);
  return {};
}

Status SendStream::push(std::shared_ptr<const Bytes> message) {
  const std::size_t size = message ? message->size() : 0;
  if (Status status = begin_message(size); !status || size == 0) return status;
  parts_.push_back(
      {{queued_, queued_ + size}, std::move(message), copies_dropped_ + copied_.size()});
  queued_ += size;
  return {};
}

PieceRanges SendStream::write(Source source, ByteWriter& out) {
  PieceRanges pieces{};
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    Range range = next_range(source);
    if (range.empty()) break;
    const std::uint64_t offset =
        i == 0 ? low_bits(range.begin, format_.offset_bits) : range.begin - pieces[i - 1].end;
    const std::size_t framing =
        varint_size(offset) + varint_size(std::min(range.size(), out.room()));
    if (out.room() <= framing) break;
    range.end = std::min(range.end, range.begin + out.room() - framing);

    out.varint(offset);
    out.varint(range.size());
    read(range, out);
    to_resend_.remove(range);
    sent_ = std::max(sent_, range.end);
    pieces[i] = range;
  }
  return pieces;
}

void SendStream::acknowledge(Range range) {
  if (range.empty()) return;
  acked_.add(range);
  to_resend_.remove(range);
  release_acked();
}

void SendStream::resend(Range range) {
  to_resend_.add_except({range.begin, std::min(range.end, sent_)}, acked_);
}

Status SendStream::begin_message(std::size_t size) {
  if (size > message_limit_) {
    return make_error(ErrorCode::kLimit, "the {} of {} bytes is over the limit of {}",
                      format_.message_kind, size, message_limit_);
  }
  const std::uint64_t waiting = queued_ - acked();
  if (waiting + varint_size(size) + size > queue_limit_ || parts_.size() >= kMaxParts) {
    return make_error(ErrorCode::kLimit,
                      "the {} queue is full: {} bytes are unacknowledged, of a limit of {}",
                      format_.message_kind, waiting, queue_limit_);
  }
  std::array<std::uint8_t, 10> prefix{};
  ByteWriter writer(prefix);
  writer.varint(size);
  append_copy(writer.written());
  return {};
}

void SendStream::append_copy(ByteView bytes) {
  if (parts_.empty() || parts_.back().shared) {
    parts_.push_back({{queued_, queued_}, nullptr, copies_dropped_ + copied_.size()});
  }
  copied_.insert(copied_.end(), bytes.begin(), bytes.end());
  queued_ += bytes.size();
  parts_.back().range.end = queued_;
}

Range SendStream::next_range(Source source) const {
  if (source == Source::kNothing) return {};
  const Range fresh{sent_, std::min(queued_, acked() + format_.window)};
  if (source == Source::kNewData || to_resend_.empty()) return fresh;
  const Range lost = to_resend_.ranges().front();
  return {lost.begin, lost.end == sent_ ? fresh.end : lost.end};
}

void SendStream::read(Range range, ByteWriter& out) const {
  std::size_t index = 0;
  for (std::size_t step = std::bit_floor(parts_.size()); step > 0; step /= 2) {
    const std::size_t later = index + step;
    if (later < parts_.size() && parts_[later].range.begin <= range.begin) index = later;
  }
  for (; !range.empty(); ++index) {
    const Part& part = parts_[index];
    const std::size_t skip = range.begin - part.range.begin;
    const std::size_t size = std::min(range.end, part.range.end) - range.begin;
    out.bytes(part.shared
                  ? ByteView(*part.shared).subspan(skip, size)
                  : ByteView(copied_).subspan(part.copied_before + skip - copies_dropped_, size));
    range.begin += size;
  }
}

void SendStream::release_acked() {
  const std::uint64_t done = acked();
  while (!parts_.empty() && parts_.front().range.end <= done) parts_.pop_front();
  std::uint64_t copies_done = copies_dropped_ + copied_.size();
  if (!parts_.empty()) {
    const Part& first = parts_.front();
    copies_done = first.copied_before + (first.shared ? 0 : done - first.range.begin);
  }
  copies_dropped_ += drop_front(copied_, copies_done - copies_dropped_);
}

}  // namespace posewire::net
