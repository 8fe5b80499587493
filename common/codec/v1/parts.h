// How a frame is split into parts and put together again, whatever codes the symbols.
#pragma once

#include <algorithm>

#include "common/codec/pose_codec.h"
#include "common/codec/v1/syntax.h"

namespace posewire::codec {

// No entry takes more, together with the gap after it.
inline constexpr std::size_t kLongestEntryBytes = 32;
// A writer stops at the first entry that ends past its limit, and stores whole words.
inline constexpr std::size_t kPartBufferBytes = kMaxPartBytes + 2 * kLongestEntryBytes;

struct WrittenPart {
  std::size_t end;  // The channel at which it stopped.
  ByteView bytes;
};

// `write(first, limit)` gives the WrittenPart that starts at a channel.
template <typename Write>
void write_parts(const Channels& channels, const Frame& frame, const Frame& baseline, Parts& out,
                 Write write) {
  out.bytes.clear();
  out.splits.clear();
  if (frame == baseline) return;
  if (const auto [end, bytes] = write(0, kMaxPartBytes);
      end == channels.end && bytes.size() <= kMaxPartBytes) {
    out.bytes.assign(bytes.begin(), bytes.end());
    return;
  }
  for (std::size_t first = 0; first < channels.end;) {
    if (first > 0) out.splits.push_back(static_cast<std::uint32_t>(out.bytes.size()));
    const auto [end, bytes] = write(first, kMaxPartBytes - kPartHeaderBytes - kLongestEntryBytes);
    for (const std::size_t byte : {first >> 8, first, end >> 8, end}) {
      out.bytes.push_back(static_cast<std::uint8_t>(byte));
    }
    out.bytes.insert(out.bytes.end(), bytes.begin(), bytes.end());
    first = end;
  }
}

// In these two, `read(bytes, first, end, out)` reads the channels from `first` up to `end`.
template <typename Read>
bool read_whole(const Channels& channels, ByteView bytes, const Frame& baseline, Frame& out,
                Read read) {
  if (!bytes.empty()) return bytes.size() <= kMaxPartBytes && read(bytes, 0, channels.end, out);
  out = baseline;
  return true;
}

template <typename Read>
bool read_part(const Channels& channels, ByteView bytes, Frame& part, Frame& frame, Read read) {
  if (bytes.size() <= kPartHeaderBytes || bytes.size() > kMaxPartBytes) return false;
  const std::size_t first = std::size_t{bytes[0]} << 8 | bytes[1];
  const std::size_t end = std::size_t{bytes[2]} << 8 | bytes[3];
  if (first >= end || end > channels.end ||
      !read(bytes.subspan(kPartHeaderBytes), first, end, part))
    return false;

  std::vector<Cell>& cells = frame.cells;
  const auto place = cells.erase(std::ranges::lower_bound(cells, first, {}, &Cell::channel),
                                 std::ranges::lower_bound(cells, end, {}, &Cell::channel));
  cells.insert(place, part.cells.begin(), part.cells.end());
  if (first == 0) {
    frame.teleports = part.teleports;
    frame.jumps = part.jumps;
    frame.coverage = part.coverage;
    frame.rotation_exponent = part.rotation_exponent;
    frame.rotation = part.rotation;
    frame.position = part.position;
  }
  return true;
}

}  // namespace posewire::codec
