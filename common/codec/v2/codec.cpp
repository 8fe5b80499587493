#include "common/codec/v2/codec.h"

#include "common/base/error.h"
#include "common/codec/v2/chained_part.h"

namespace posewire::codec {
namespace {

auto chain_reader(const Lattice& lattice, const Frequencies& frequencies,
                  const Baselines& baselines) {
  return [&](ByteView bytes, std::size_t first, std::size_t end, Frame& out) {
    return read_chained({lattice.channels(), frequencies, baselines}, bytes, first, end, out);
  };
}

}  // namespace

Codec2::Codec2(Tables tables, Frequencies frequencies)
    : unchained_(std::move(tables)), frequencies_(std::move(frequencies)), both_tables_{kId} {
  for (const ByteView bytes : {frequencies_.bytes(), unchained_.tables()})
    both_tables_.insert(both_tables_.end(), bytes.begin(), bytes.end());
}

Result<std::unique_ptr<const PoseCodec>> Codec2::with_tables(ByteView tables) const {
  if (tables.size() != both_tables_.size())
    return invalid("the entropy tables have {} bytes, not {}", tables.size(), both_tables_.size());
  if (tables[0] != kId)
    return invalid("the entropy tables are for codec {}, not {}", tables[0], kId);
  Result<Frequencies> frequencies = Frequencies::parse(tables.subspan(1, Frequencies::kBytes));
  if (!frequencies) return frequencies.error();
  Result<Tables> codes = Tables::parse(tables.subspan(1 + Frequencies::kBytes));
  if (!codes) return codes.error();
  return std::unique_ptr<const PoseCodec>(
      std::make_unique<Codec2>(*std::move(codes), *std::move(frequencies)));
}

void Codec2::encode(const Lattice& lattice, const Frame& frame, const Baselines& baselines,
                    Parts& out) const {
  if (baselines.size() < 2) return unchained_.encode(lattice, frame, baselines, out);
  const Channels& channels = lattice.channels();
  const Frame& baseline = *baselines.frames[0];
  RangeEncoder::Buffers buffers;
  write_parts(channels, frame, baseline, out, [&](std::size_t first, std::size_t limit) {
    return write_chained({channels, frequencies_, baselines}, frame, first, limit, buffers);
  });
}

bool Codec2::decode(const Lattice& lattice, ByteView bytes, const Baselines& baselines,
                    Frame& out) const {
  if (baselines.size() < 2) return unchained_.decode(lattice, bytes, baselines, out);
  return read_whole(lattice.channels(), bytes, *baselines.frames[0], out,
                    chain_reader(lattice, frequencies_, baselines));
}

bool Codec2::decode_part(const Lattice& lattice, ByteView bytes, const Baselines& baselines,
                         Frame& scratch, Frame& frame) const {
  if (baselines.size() < 2)
    return unchained_.decode_part(lattice, bytes, baselines, scratch, frame);
  return read_part(lattice.channels(), bytes, scratch, frame,
                   chain_reader(lattice, frequencies_, baselines));
}

}  // namespace posewire::codec
