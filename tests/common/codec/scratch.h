#pragma once

#include "common/codec/v1/codec.h"

namespace posewire::test {

// One for all rigs and levels, so that anything that it carried between calls would show.
inline codec::QuantiserScratch& quantiser_scratch() {
  static codec::QuantiserScratch scratch;
  return scratch;
}

// codec::decode_part(), called as codec::decode() is.
inline bool read_part(const codec::Lattice& lattice, const codec::Tables& tables, ByteView bytes,
                      const codec::Frame* baseline, codec::Frame& frame) {
  static codec::Frame scratch;
  return codec::decode_part(lattice, tables, bytes, baseline, scratch, frame);
}

}  // namespace posewire::test
