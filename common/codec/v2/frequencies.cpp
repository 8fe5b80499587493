#include "common/codec/v2/frequencies.h"

#include <numeric>

#include "common/base/error.h"
#include "common/codec/v2/chain_model.h"

namespace posewire::codec {
namespace {

constexpr unsigned kSlots = 1 << Frequencies::kBits;
constexpr std::size_t kFrequencyCount = ChainModel::kContexts * Tables::kSymbols;

Bytes pack_frequencies(std::span<const std::uint16_t> frequencies) {
  Bytes bytes;
  for (const unsigned frequency : frequencies) {
    for (const unsigned byte : {frequency >> 8, frequency})
      bytes.push_back(static_cast<std::uint8_t>(byte));
  }
  return bytes;
}

}  // namespace

const std::size_t Frequencies::kBytes = 2 * kFrequencyCount;

const Frequencies& Frequencies::built_in() {
  static constexpr std::array<std::uint16_t, kFrequencyCount> kTrained{
#include "common/codec/v2/trained_frequencies.inc"
  };
  static const Frequencies frequencies = *parse(pack_frequencies(kTrained));
  return frequencies;
}

Result<Frequencies> Frequencies::parse(ByteView bytes) {
  if (bytes.size() != kBytes)
    return invalid("the frequency tables have {} bytes, not {}", bytes.size(), kBytes);
  Frequencies frequencies;
  frequencies.bytes_.assign(bytes.begin(), bytes.end());
  for (std::size_t index = 0; index < ChainModel::kContexts; ++index) {
    auto& [starts, hints] = frequencies.contexts_.emplace_back();
    unsigned total = 0;
    for (std::size_t symbol = 0; symbol < Tables::kSymbols; ++symbol, bytes = bytes.subspan(2)) {
      const unsigned frequency = unsigned{bytes[0]} << 8 | bytes[1];
      if (frequency == 0) return invalid("frequency table {} leaves out symbol {}", index, symbol);
      total += frequency;
      starts[symbol + 1] = static_cast<std::uint16_t>(total);
    }
    if (total != kSlots)
      return invalid("frequency table {} sums to {}, not {}", index, total, kSlots);
    for (std::size_t run = 0; run < hints.size(); ++run) {
      const auto after = std::ranges::upper_bound(starts, run << (kBits - kHintBits));
      hints[run] = static_cast<std::uint8_t>(after - starts.begin() - 1);
    }
  }
  return frequencies;
}

Result<Frequencies> Frequencies::train(std::span<const Tables::Counts> counts) {
  // What was never seen in training still happens in a game, and should not cost all 15 bits.
  constexpr unsigned kLeast = 4;
  std::vector<std::uint16_t> all;
  for (const Tables::Counts& context : counts) {
    const std::uint64_t seen = std::reduce(context.begin(), context.end()) + Tables::kSymbols;
    std::array<std::uint16_t, Tables::kSymbols> shares{};
    std::ranges::transform(context, shares.begin(), [seen](std::uint64_t count) {
      return static_cast<std::uint16_t>(kLeast +
                                        (count + 1) * (kSlots - kLeast * Tables::kSymbols) / seen);
    });
    *std::ranges::max_element(shares) +=
        static_cast<std::uint16_t>(kSlots - std::reduce(shares.begin(), shares.end(), 0U));
    all.insert(all.end(), shares.begin(), shares.end());
  }
  return parse(pack_frequencies(all));
}

}  // namespace posewire::codec
