#include "common/net/channel/receive_stream.h"

#include <algorithm>

#include "common/base/error.h"
#include "common/net/byte_io.h"
#include "common/net/secure/counters.h"

namespace posewire::net {
namespace {

// These bound the memory and the time that a peer can cost. Past them it sees only packet loss.
constexpr std::uint64_t kMaxUnreadBytes = std::uint64_t{4} << 20;
constexpr std::size_t kMaxGaps = 1024;

}  // namespace

std::optional<ReceiveStream::Pieces> ReceiveStream::parse(ByteView field) const {
  Pieces pieces;
  for (ByteReader reader(field); !reader.rest().empty(); ++pieces.count) {
    const std::size_t i = pieces.count;
    if (i == kMaxPieces) return std::nullopt;
    const std::uint64_t offset = reader.varint();
    const ByteView bytes = reader.bytes(reader.varint());
    const auto begin = i == 0 ? widen_offset(offset) : pieces.ranges[i - 1].end + offset;
    if (bytes.empty() || !begin || *begin + bytes.size() > received() + format_.window) {
      return std::nullopt;
    }
    pieces.ranges[i] = {*begin, *begin + bytes.size()};
    pieces.bytes[i] = bytes;
  }
  return pieces;
}

std::optional<std::uint64_t> ReceiveStream::widen_offset(std::uint64_t low) const {
  const auto reference = static_cast<std::int64_t>(received());
  const std::int64_t offset = widen_near(reference, low, format_.offset_bits);
  if (low >> format_.offset_bits != 0 || offset < 0 ||
      offset > reference + static_cast<std::int64_t>(format_.window)) {
    return std::nullopt;
  }
  return offset;
}

bool ReceiveStream::has_room_for(const Pieces& pieces) const {
  if (pieces.count == 0 || pieces.ranges[pieces.count - 1].end <= received()) return true;
  if (whole_ - read_ > kMaxUnreadBytes) return false;
  const auto advances = [&](Range range) {
    return range.begin <= received() && range.end > received();
  };
  // Filling the first gap is how an honest sender gets out of this, so that gets more room.
  const std::size_t gaps = arrived_.ranges().size();
  return gaps < kMaxGaps || (std::ranges::any_of(pieces.ranges, advances) &&
                             (pieces.count == 1 || gaps < 2 * kMaxGaps));
}

Status ReceiveStream::write(const Pieces& pieces) {
  if (pieces.count == 0) return {};
  if (message_limit_ == 0) {
    return make_error(ErrorCode::kForbidden, "the peer may send no {}s", format_.message_kind);
  }
  for (std::size_t i = 0; i < pieces.count; ++i) {
    // What has been checked must not change, whatever a repeat of it says.
    const Range range{std::max(pieces.ranges[i].begin, received()), pieces.ranges[i].end};
    if (range.empty()) continue;
    if (range.end - base_ > buffer_.size()) buffer_.resize(range.end - base_);
    std::ranges::copy(pieces.bytes[i].last(range.size()), buffer_.data() + (range.begin - base_));
    arrived_.add(range);
  }
  return find_whole_messages();
}

std::optional<ByteView> ReceiveStream::pop() {
  base_ += drop_front(buffer_, read_ - base_);
  if (read_ == whole_) return std::nullopt;
  ByteReader reader(view({read_, whole_}));
  const ByteView message = reader.bytes(reader.varint());
  read_ = whole_ - reader.rest().size();
  return message;
}

Status ReceiveStream::find_whole_messages() {
  while (whole_ < received()) {
    const ByteView rest = view({whole_, received()});
    ByteReader reader(rest);
    const std::uint64_t size = reader.varint();
    if (!reader.ok() && rest.size() < ByteReader::kMaxVarintBytes) break;
    if (!reader.ok())
      return invalid("the length of the peer's {} is malformed", format_.message_kind);
    if (size > message_limit_) {
      return make_error(ErrorCode::kLimit, "the peer's {} of {} bytes is over the limit of {}",
                        format_.message_kind, size, message_limit_);
    }
    if (size > reader.rest().size()) break;
    whole_ = received() - reader.rest().size() + size;
  }
  return {};
}

}  // namespace posewire::net
