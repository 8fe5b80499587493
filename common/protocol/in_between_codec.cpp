#include "common/protocol/in_between_codec.h"

#include <algorithm>
#include <bit>

#include "common/codec/bits.h"

namespace posewire::wire {
namespace {

using playout::Channel;
using playout::InBetween;

constexpr unsigned kLongestCount = 16;  // In bits.
constexpr unsigned kLongestSteps = 30;
// Keys are nearly always at multiples of this, unless they are at a step.
constexpr int kCoarseSlot = 8;

// What the first key is coded against: about what an arm's has at the default tolerance.
constexpr InBetween kUsualKey{.slot = 0, .exponent = 10};
constexpr unsigned kUsualSize = 6;

std::uint32_t folded(std::int32_t number) {
  return static_cast<std::uint32_t>(number) << 1 ^ static_cast<std::uint32_t>(number >> 31);
}

std::int32_t unfolded(std::uint64_t bits) {
  return static_cast<std::int32_t>(bits >> 1) ^ -static_cast<std::int32_t>(bits & 1);
}

// Exponential Golomb codes.
void put_count(codec::BitWriter& bits, std::size_t count) {
  bits.put(count + 1, 2 * static_cast<unsigned>(std::bit_width(count + 1)) - 1);
}

// One that is too long comes out over every limit.
std::uint64_t take_count(codec::BitReader& bits) {
  const auto zeros = static_cast<unsigned>(std::countl_zero(bits.peek()));
  if (zeros > kLongestCount) return std::uint64_t{1} << 2 * kLongestCount >> 2;
  return bits.take(2 * zeros + 1) - 1;
}

bool read_keys(codec::BitReader& bits, const anim::Rig& rig, playout::InBetweens& out) {
  const std::uint64_t count = 1 + take_count(bits);
  if (count > InBetween::kMost) return false;
  InBetween last = kUsualKey;
  std::int32_t size = kUsualSize;
  for (std::uint64_t index = 0; index < count; ++index) {
    const std::uint64_t channel = last.channel + take_count(bits);
    const std::uint64_t slot = bits.take(1) != 0 ? bits.take(5) * kCoarseSlot : bits.take(8);
    const auto base = static_cast<InBetween::Base>(bits.take(1) != 0 ? 0 : 1 + bits.take(1));
    const std::int32_t exponent = last.exponent + unfolded(take_count(bits));
    size += unfolded(take_count(bits));
    if (channel >= Channel::count(rig) || slot <= (channel == last.channel ? last.slot : 0U) ||
        std::abs(exponent) > InBetween::kMaxExponent || static_cast<unsigned>(size) > kLongestSteps)
      return false;
    last = {static_cast<std::uint16_t>(channel), static_cast<std::uint8_t>(slot), base,
            static_cast<std::int8_t>(exponent)};
    for (std::int32_t& steps : std::span(last.steps).first(Channel::numbered(channel, rig).width()))
      steps = unfolded(bits.take(static_cast<unsigned>(size)));
    out.push_back(last);
  }
  return bits.at_end();
}

}  // namespace

void encode_in_betweens(std::span<const InBetween> keys, const anim::Rig& rig, Bytes& out) {
  const std::size_t start = out.size();
  out.resize(start + (keys.size() + 1) * kMostKeyBytes);
  codec::BitWriter bits(&out[start]);
  put_count(bits, keys.size() - 1);
  InBetween last = kUsualKey;
  unsigned last_size = kUsualSize;
  for (const InBetween& key : keys) {
    put_count(bits, key.channel - last.channel);
    key.slot % kCoarseSlot == 0 ? bits.put(32U | key.slot / kCoarseSlot, 6) : bits.put(key.slot, 9);
    key.base == InBetween::kLine ? bits.put(1, 1) : bits.put(key.base - 1U, 2);
    put_count(bits, folded(key.exponent - last.exponent));

    const auto values = std::span(key.steps).first(Channel::numbered(key.channel, rig).width());
    const auto size =
        static_cast<unsigned>(std::bit_width(folded(std::ranges::max(values, {}, folded))));
    put_count(bits, folded(static_cast<std::int32_t>(size - last_size)));
    for (const std::int32_t steps : values) bits.put(folded(steps), size);
    last = key;
    last_size = size;
  }
  out.resize(start + bits.size());
}

bool decode_in_betweens(ByteView bytes, const anim::Rig& rig, playout::InBetweens& out) {
  const std::size_t start = out.size();
  codec::BitReader bits(bytes);
  const bool is_sound = read_keys(bits, rig, out);
  if (!is_sound) out.resize(start);
  return is_sound;
}

}  // namespace posewire::wire
