// A recording is a signature and a version, and then blocks that are each compressed and checked
// by themselves. docs/recording.md is the specification.
#pragma once

#include <posewire/result.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>

#include "common/base/bytes.h"

namespace posewire::recording {

inline constexpr std::string_view kSignature = "\x89PWR\r\n\x1a\n";
inline constexpr std::uint32_t kFormatVersion = 2;
inline constexpr std::size_t kPreambleBytes = kSignature.size() + 4;
inline constexpr std::size_t kBlockHeaderBytes = 28;

// Stored in files: never renumber. A reader skips the kinds that it does not know.
enum class BlockKind : std::uint32_t {  // NOLINT(performance-enum-size): as wide as its field.
  kRoom = 1,
  kRig = 2,
  kClip = 3,
  kSegment = 4,
  kEnd = 5,
  kGraph = 6,
};

// A block before it is sealed.
struct Block {
  BlockKind kind = BlockKind::kEnd;
  std::uint64_t first = 0;  // A segment's first tick, or an asset's id.
  std::uint64_t last = 0;   // A segment's last tick.
  Bytes content;
  // The rest of the content, and what keeps that alive: an asset is not copied during a tick.
  ByteView borrowed;
  std::shared_ptr<const void> lender;
};

struct BlockHeader {
  BlockKind kind = BlockKind::kEnd;
  std::uint64_t first = 0;
  std::uint64_t last = 0;
  std::uint32_t content_bytes = 0;
  std::uint32_t packed_bytes = 0;

  std::size_t sealed_bytes() const;  // Of the whole block.
};

Bytes preamble();
// Gives the version. It refuses what is not a recording, or is newer than this build.
Result<std::uint32_t> read_preamble(ByteView bytes);

// The bytes for the file. This is the slow part of recording, and any thread may do it.
Result<Bytes> seal(const Block& block);

// `bytes` holds at least a header. It fails on sizes that no block can have.
Result<BlockHeader> read_header(ByteView bytes);
// These two take a whole block, as long as its header says.
Status verify(ByteView sealed);
Result<Bytes> unseal(ByteView sealed);

}  // namespace posewire::recording
