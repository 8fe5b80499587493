// Between frames and bytes. docs/codec-format.md specifies the bitstream.
//
// A frame is coded against a baseline: an earlier frame of the same Lattice, of any coverage, that
// the receiver has. Null stands for Frame{}. Any thread may call these, and they allocate only to
// grow their outputs.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "common/base/bytes.h"
#include "common/codec/v1/frame.h"
#include "common/codec/v1/lattice.h"
#include "common/codec/v1/tables.h"

namespace posewire::codec {

inline constexpr std::size_t kMaxPartBytes = 1000;
inline constexpr std::size_t kMaxParts = 128;  // More than the largest rig can need.

// A coded frame: one part, or several if it would pass kMaxPartBytes.
struct Parts {
  Bytes bytes;                        // Of all parts, one after another.
  std::vector<std::uint32_t> splits;  // Where each part but the first starts.

  std::size_t count() const { return splits.size() + 1; }
  ByteView part(std::size_t index) const {
    const std::size_t start = index == 0 ? 0 : splits[index - 1];
    const std::size_t end = index < splits.size() ? splits[index] : bytes.size();
    return ByteView(bytes).subspan(start, end - start);
  }
};

// Replaces `out`. A frame that equals its baseline is one part of no bytes.
void encode(const Lattice& lattice, const Tables& tables, const Frame& frame, const Frame* baseline,
            Parts& out);

// Reads a frame that came as one part. False if the bytes are malformed. Whatever they are, `out`
// is left safe to use. It must not be the baseline.
[[nodiscard]] bool decode(const Lattice& lattice, const Tables& tables, ByteView bytes,
                          const Frame* baseline, Frame& out);

// Reads one of several parts, and replaces its channels in `frame`; a malformed part changes
// nothing. Parts may come in any order or twice. Once each has been read, `frame` is whole,
// whichever frame of this Lattice it began as. Begun as a copy of the baseline, it can be shown in
// the meantime.
[[nodiscard]] bool decode_part(const Lattice& lattice, const Tables& tables, ByteView bytes,
                               const Frame* baseline, Frame& frame);

}  // namespace posewire::codec
