#include <array>

#include "common/codec/bits.h"
#include "common/codec/v1/codec.h"
#include "common/codec/v1/frame_writer.h"

namespace posewire::codec {
namespace {

// No entry takes more, together with the gap after it.
constexpr std::size_t kLongestEntryBytes = 32;

class CodeSink {
 public:
  CodeSink(const Tables& tables, std::uint8_t* start, std::size_t limit)
      : tables_(tables), bits_(start), limit_(limit) {}

  void put(std::size_t context, std::size_t symbol, std::uint64_t bits, unsigned count) {
    const Tables::Code code = tables_.code(context, symbol);
    bits_.put(std::uint64_t{code.bits} << count | bits, code.length + count);
  }
  void put(std::uint64_t bits, unsigned count) { bits_.put(bits, count); }
  bool full() const { return size() > limit_; }
  std::size_t size() const { return bits_.size(); }

 private:
  const Tables& tables_;
  BitWriter bits_;
  std::size_t limit_;
};

}  // namespace

void encode(const Lattice& lattice, const Tables& tables, const Frame& frame, const Frame* baseline,
            Parts& out) {
  out.bytes.clear();
  out.splits.clear();
  const Frame& before = or_empty(baseline);
  if (frame == before) return;

  const Channels& channels = lattice.channels();
  std::array<std::uint8_t, kMaxPartBytes + 2 * kLongestEntryBytes> buffer;
  ByteView written;
  const auto write = [&](std::size_t first, std::size_t limit) {
    FrameWriter writer(channels, frame, before, CodeSink(tables, buffer.data(), limit));
    const std::size_t end = writer.write(first);
    written = {buffer.data(), writer.sink().size()};
    return end;
  };
  if (write(0, kMaxPartBytes) == channels.end && written.size() <= kMaxPartBytes) {
    out.bytes.assign(written.begin(), written.end());
    return;
  }
  for (std::size_t first = 0; first < channels.end;) {
    if (first > 0) out.splits.push_back(static_cast<std::uint32_t>(out.bytes.size()));
    const std::size_t end = write(first, kMaxPartBytes - kPartHeaderBytes - kLongestEntryBytes);
    for (const std::size_t byte : {first >> 8, first, end >> 8, end}) {
      out.bytes.push_back(static_cast<std::uint8_t>(byte));
    }
    out.bytes.insert(out.bytes.end(), written.begin(), written.end());
    first = end;
  }
}

}  // namespace posewire::codec
