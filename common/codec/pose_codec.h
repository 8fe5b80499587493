// What the server and the SDK ask of a pose codec: frames to bytes and back. Each connection agrees
// on one (protocol/negotiation.h), and nothing outside this folder names a particular one.
#pragma once

#include <posewire/result.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include <algorithm>
#include <array>
#include "common/base/bytes.h"
#include "common/codec/v1/frame.h"
#include "common/codec/v1/lattice.h"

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

// Earlier frames of the same Lattice, of any coverage, that the receiver has. The first is the
// baseline, where null stands for Frame{}. In a chain, the frames before that one follow it.
struct Baselines {
  static constexpr std::size_t kMost = 4;

  Baselines(const Frame* baseline = nullptr) : frames{baseline} {}  // NOLINT(*-explicit-*)
  std::size_t size() const {
    return static_cast<std::size_t>(std::ranges::find(frames, nullptr) - frames.begin());
  }

  std::array<const Frame*, kMost> frames;
};

// A bitstream with its entropy tables. Immutable, so threads may share it. Coding allocates only to
// grow its outputs.
class PoseCodec {
 public:
  virtual ~PoseCodec() = default;

  // Names the bitstream. Other tables do not change it.
  virtual std::uint32_t id() const = 0;
  // Whether frames may be sent in a chain. If not, it reads only the first of its baselines.
  virtual bool has_chains() const = 0;
  // The tables as they travel, and the same bitstream with the tables that a server sent.
  virtual ByteView tables() const = 0;
  virtual Result<std::unique_ptr<const PoseCodec>> with_tables(ByteView tables) const = 0;

  // Replaces `out`. A frame that equals its baseline is one part of no bytes.
  virtual void encode(const Lattice& lattice, const Frame& frame, const Baselines& baselines,
                      Parts& out) const = 0;

  // Reads a frame that came as one part. False if the bytes are malformed. Whatever they are, `out`
  // is left safe to use. It must not be a baseline.
  [[nodiscard]] virtual bool decode(const Lattice& lattice, ByteView bytes,
                                    const Baselines& baselines, Frame& out) const = 0;

  // Reads one of several parts, and replaces its channels in `frame`; a malformed part changes
  // nothing. Parts may come in any order or twice. Once each has been read, `frame` is whole,
  // whichever frame of this Lattice it began as. Begun as a copy of the baseline, it can be shown
  // in the meantime.
  [[nodiscard]] virtual bool decode_part(const Lattice& lattice, ByteView bytes,
                                         const Baselines& baselines, Frame& scratch,
                                         Frame& frame) const = 0;
};

// Those that this build has, the best first.
std::span<const PoseCodec* const> built_in_codecs();

}  // namespace posewire::codec
