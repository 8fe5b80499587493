#include "server/content/recording/blocks.h"

#include <zstd.h>

#include <algorithm>

#include "common/assets/content_hash.h"
#include "common/base/error.h"
#include "common/base/limits.h"
#include "common/net/byte_io.h"

namespace posewire::recording {
namespace {

constexpr std::size_t kChecksumBytes = sizeof(wire::ContentHash);
constexpr std::size_t kMostContent = limits::kFileBytes + 1024;  // An asset and its name.
constexpr std::size_t kBestRatio = 32768;  // Zstandard spends 4 bytes on a run of 128 KiB.
constexpr int kCompressionLevel = 3;

}  // namespace

std::size_t BlockHeader::sealed_bytes() const {
  return kBlockHeaderBytes + packed_bytes + kChecksumBytes;
}

Bytes preamble() {
  Bytes bytes(kPreambleBytes);
  net::ByteWriter out(bytes);
  out.bytes(bytes_of(kSignature));
  out.integer(kFormatVersion);
  return bytes;
}

Result<std::uint32_t> read_preamble(ByteView bytes) {
  net::ByteReader in(bytes);
  if (text_of(in.bytes(kSignature.size())) != kSignature) return invalid("it is not a recording");
  const auto version = in.integer<std::uint32_t>();
  if (!in.ok()) return invalid("it is cut off within its version");
  if (version == 0 || version > kFormatVersion) {
    return invalid(
        "the recording is in version {} of the format, and this build reads up to version {}",
        version, kFormatVersion);
  }
  return version;
}

Result<Bytes> seal(const Block& block) {
  Bytes content = block.content;
  content.insert(content.end(), block.borrowed.begin(), block.borrowed.end());
  const std::size_t room = ZSTD_compressBound(content.size());
  Bytes sealed(kBlockHeaderBytes + room);
  const std::size_t packed = ZSTD_compress(&sealed[kBlockHeaderBytes], room, content.data(),
                                           content.size(), kCompressionLevel);
  if (ZSTD_isError(packed) != 0) {
    return make_error(ErrorCode::kUnavailable, "cannot compress: {}", ZSTD_getErrorName(packed));
  }
  sealed.resize(kBlockHeaderBytes + packed);
  net::ByteWriter header(sealed);
  header.integer(static_cast<std::uint32_t>(block.kind));
  header.integer(block.first);
  header.integer(block.last);
  header.integer(static_cast<std::uint32_t>(content.size()));
  header.integer(static_cast<std::uint32_t>(packed));
  const wire::ContentHash checksum = wire::content_hash(sealed);
  sealed.insert(sealed.end(), checksum.begin(), checksum.end());
  return sealed;
}

Result<BlockHeader> read_header(ByteView bytes) {
  net::ByteReader in(bytes);
  const BlockHeader header{static_cast<BlockKind>(in.integer<std::uint32_t>()),
                           in.integer<std::uint64_t>(), in.integer<std::uint64_t>(),
                           in.integer<std::uint32_t>(), in.integer<std::uint32_t>()};
  if (header.content_bytes > std::min(kMostContent, kBestRatio * header.packed_bytes) ||
      header.packed_bytes > ZSTD_compressBound(kMostContent)) {
    return invalid("its sizes are impossible");
  }
  return header;
}

Status verify(ByteView sealed) {
  const wire::ContentHash checksum =
      wire::content_hash(sealed.first(sealed.size() - kChecksumBytes));
  if (std::ranges::equal(checksum, sealed.last(kChecksumBytes))) return {};
  return invalid("its checksum is wrong");
}

Result<Bytes> unseal(ByteView sealed) {
  if (const Status whole = verify(sealed); !whole) return whole.error();
  const Result<BlockHeader> header = read_header(sealed);
  if (!header) return header.error();
  if (header->sealed_bytes() != sealed.size()) return invalid("its size has changed");
  Bytes content(header->content_bytes);
  const std::size_t size = ZSTD_decompress(content.data(), content.size(),
                                           &sealed[kBlockHeaderBytes], header->packed_bytes);
  if (size != content.size()) return invalid("it does not decompress to the size that it gives");
  return content;
}

}  // namespace posewire::recording
