// One part of a chained frame, to bytes and back. This is most of what a pose costs to send or
// receive, so it is compiled for each instruction set. All give the same bytes.
#pragma once

#include "common/codec/v2/range_coder.h"

namespace posewire::codec {

struct Chain {
  const Channels& channels;
  const Frequencies& frequencies;
  const Baselines& baselines;  // Two or more.
};

// As the functions that write_parts() and read_part() take. The bytes are in `buffers`.
WrittenPart write_chained(const Chain& chain, const Frame& frame, std::size_t first,
                          std::size_t limit, RangeEncoder::Buffers& buffers);
bool read_chained(const Chain& chain, ByteView bytes, std::size_t first, std::size_t end,
                  Frame& out);

}  // namespace posewire::codec
