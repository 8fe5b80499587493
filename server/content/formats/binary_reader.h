#pragma once

#include <bit>
#include <cstddef>
#include <cstring>
#include <string_view>
#include <type_traits>

#include "common/base/bytes.h"
#include "server/content/formats/diagnostics.h"

namespace posewire::formats {

// Reads little-endian data in order, and fails with the offset instead of passing the end.
class BinaryReader {
 public:
  // `what` names the data in messages, as in "the PROP chunk", and must outlive the reader.
  // `origin` is where the data starts in the file.
  BinaryReader(ByteView bytes, std::string_view what, std::size_t origin = 0)
      : bytes_(bytes), what_(what), origin_(origin) {}

  std::size_t offset() const { return origin_ + used_; }
  std::size_t remaining() const { return bytes_.size() - used_; }
  Place place() const { return Place::byte(offset()); }

  // The next `count` items of `item_bytes` each. Call it before allocating for a stored count.
  ByteView take(std::size_t count, std::size_t item_bytes = 1) {
    if (item_bytes != 0 && count > remaining() / item_bytes) {
      fail(place(), "{} is cut off: only {} bytes remain", what_, remaining());
    }
    const ByteView taken = bytes_.subspan(used_, count * item_bytes);
    used_ += taken.size();
    return taken;
  }

  template <typename Number>
  Number read() {
    static_assert(std::is_arithmetic_v<Number> && std::endian::native == std::endian::little);
    Number value{};
    std::memcpy(&value, take(sizeof value).data(), sizeof value);
    return value;
  }

 private:
  ByteView bytes_;
  std::string_view what_;
  std::size_t origin_;
  std::size_t used_ = 0;
};

}  // namespace posewire::formats
