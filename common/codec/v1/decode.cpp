#include "common/codec/bits.h"
#include "common/codec/v1/codec.h"
#include "common/codec/v1/frame_reader.h"
#include "common/codec/v1/parts.h"

namespace posewire::codec {
namespace {

class CodeSource {
 public:
  CodeSource(const Tables& tables, ByteView bytes) : tables_(tables), bits_(bytes) {}

  unsigned symbol(std::size_t context) {
    const Tables::Match match = tables_.match(context, bits_.peek());
    bits_.skip(match.length);
    return match.symbol;
  }
  SizedBits sized_bits(std::size_t context) {
    const std::uint64_t ahead = bits_.peek();
    const auto [size, length] = tables_.match(context, ahead);
    bits_.skip(length + (size == kLongNumber ? 0 : size));
    return {size, ahead << length >> 1 >> (63 - size)};
  }
  std::uint64_t take(unsigned count) { return bits_.take(count); }
  bool is_sound() const { return bits_.at_end(); }

 private:
  const Tables& tables_;
  BitReader bits_;
};

auto code_reader(const Lattice& lattice, const Tables& tables, const Frame& baseline) {
  return [&](ByteView bytes, std::size_t first, std::size_t end, Frame& out) {
    return FrameReader(lattice.channels(), baseline, out, CodeSource(tables, bytes))
        .read(first, end);
  };
}

}  // namespace

bool decode(const Lattice& lattice, const Tables& tables, ByteView bytes, const Frame* baseline,
            Frame& out) {
  return read_whole(lattice.channels(), bytes, or_empty(baseline), out,
                    code_reader(lattice, tables, or_empty(baseline)));
}

bool decode_part(const Lattice& lattice, const Tables& tables, ByteView bytes,
                 const Frame* baseline, Frame& scratch, Frame& frame) {
  return read_part(lattice.channels(), bytes, scratch, frame,
                   code_reader(lattice, tables, or_empty(baseline)));
}

}  // namespace posewire::codec
