#include <array>

#include "common/codec/bits.h"
#include "common/codec/v1/codec.h"
#include "common/codec/v1/frame_writer.h"
#include "common/codec/v1/parts.h"

namespace posewire::codec {
namespace {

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
  const Channels& channels = lattice.channels();
  const Frame& before = or_empty(baseline);
  std::array<std::uint8_t, kPartBufferBytes> buffer;
  write_parts(channels, frame, before, out, [&](std::size_t first, std::size_t limit) {
    FrameWriter writer(channels, frame, before, CodeSink(tables, buffer.data(), limit));
    const std::size_t end = writer.write(first);
    return WrittenPart{end, {buffer.data(), writer.sink().size()}};
  });
}

}  // namespace posewire::codec
