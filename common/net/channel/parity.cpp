#include "common/net/channel/parity.h"

#include <algorithm>
#include <bit>
#include <limits>

#include "common/net/byte_io.h"

namespace posewire::net {
namespace {

constexpr std::size_t kLengthBytes = 2;

void fold_in(ByteView payload, Bytes& sum) {
  sum.resize(std::max(sum.size(), kLengthBytes + payload.size()));
  sum[0] ^= static_cast<std::uint8_t>(payload.size() >> 8);
  sum[1] ^= static_cast<std::uint8_t>(payload.size());
  std::ranges::transform(payload, std::span(sum).subspan(kLengthBytes), sum.begin() + kLengthBytes,
                         std::bit_xor<std::uint8_t>());
}

}  // namespace

void ParityWriter::add(Sequence sequence, ByteView payload) {
  members_.push_back(sequence);
  fold_in(payload, sum_);
}

ByteView ParityWriter::finish(Sequence sequence) {
  ByteView field;
  if (!members_.empty() && sequence - members_.front() <= kParityReach) {
    std::uint64_t group = 0;
    for (const Sequence member : members_) group |= std::uint64_t{1} << (sequence - member - 1);
    field_.resize(varint_size(group) + sum_.size());
    ByteWriter writer(field_);
    writer.varint(group);
    writer.bytes(sum_);
    field = field_;
  }
  members_.clear();
  sum_.clear();
  return field;
}

std::optional<ByteView> ParityReader::rebuild(Kept& parity) {
  const auto member = [&](std::uint32_t group) {
    return *parity.sequence - 1 - static_cast<Sequence>(std::countr_zero(group));
  };
  std::uint32_t present = 0;
  for (std::uint32_t left = parity.group; left != 0; left &= left - 1)
    present |= place_of(member(left)).sequence == member(left) ? left & -left : 0;
  const int missing = std::popcount(parity.group & ~present);
  if (missing > 1) return std::nullopt;
  parity.group = 0;
  if (missing == 0) return std::nullopt;

  rebuilt_ = parity.bytes;
  for (; present != 0; present &= present - 1) fold_in(place_of(member(present)).bytes, rebuilt_);
  const std::size_t length = std::size_t{rebuilt_[0]} << 8 | rebuilt_[1];
  if (kLengthBytes + length > rebuilt_.size()) return std::nullopt;
  return ByteView(rebuilt_).subspan(kLengthBytes, length);
}

std::optional<ByteView> ParityReader::note(const Channel::Incoming& packet, ByteView payload) {
  if (kept_.empty() && packet.parity.empty()) return std::nullopt;
  kept_.resize(2 * kParityReach);
  Kept& kept = place_of(packet.sequence);
  if (kept.sequence > packet.sequence) return std::nullopt;
  kept.sequence = packet.sequence;
  kept.group = 0;
  kept.bytes.reserve(kMaxPayloadBytes);
  if (!packet.parity.empty()) {
    ByteReader reader(packet.parity);
    const std::uint64_t group = reader.varint();
    const ByteView sum = reader.rest();
    if (!reader.ok() || group > std::numeric_limits<std::uint32_t>::max() ||
        sum.size() < kLengthBytes)
      return std::nullopt;
    kept.group = static_cast<std::uint32_t>(group);
    kept.bytes.assign(sum.begin(), sum.end());
    return rebuild(kept);
  }
  kept.bytes.assign(payload.begin(), payload.end());
  // One that its parity overtook may leave only one other missing.
  for (Sequence later = packet.sequence + 1;
       packet.reordered && later <= packet.sequence + kParityReach; ++later) {
    if (Kept& parity = place_of(later); parity.sequence == later && parity.group != 0)
      return rebuild(parity);
  }
  return std::nullopt;
}

}  // namespace posewire::net
