// Little-endian integers and protobuf-style varints over spans.
#pragma once

#include <algorithm>
#include <bit>
#include <cassert>
#include <concepts>
#include <cstdint>
#include <span>

#include "common/base/bytes.h"

namespace posewire::net {

constexpr std::size_t varint_size(std::uint64_t value) {
  return (static_cast<std::size_t>(std::bit_width(value | 1)) + 6) / 7;
}

// For layouts that are known to fit.
class ByteWriter {
 public:
  explicit ByteWriter(std::span<std::uint8_t> out) : out_(out) {}

  template <std::unsigned_integral T>
  void integer(T value, std::size_t size = sizeof(T)) {
    std::uint64_t rest = value;
    for (std::uint8_t& byte : reserve(size)) {
      byte = static_cast<std::uint8_t>(rest);
      rest >>= 8;
    }
  }

  void varint(std::uint64_t value) {
    for (; value >= 0x80; value >>= 7) integer(static_cast<std::uint8_t>(value | 0x80));
    integer(static_cast<std::uint8_t>(value));
  }

  void bytes(ByteView bytes) { std::ranges::copy(bytes, reserve(bytes.size()).begin()); }

  // The next `size` bytes, for the caller to fill.
  std::span<std::uint8_t> reserve(std::size_t size) {
    assert(size <= out_.size() - size_);
    size_ += size;
    return out_.subspan(size_ - size, size);
  }

  ByteView written() const { return out_.first(size_); }
  std::size_t room() const { return out_.size() - size_; }

 private:
  std::span<std::uint8_t> out_;
  std::size_t size_ = 0;
};

// Past the end of its input it reads nothing and zeros, and ok() turns false for good.
class ByteReader {
 public:
  explicit ByteReader(ByteView in) : rest_(in) {}

  template <std::unsigned_integral T>
  T integer(std::size_t size = sizeof(T)) {
    std::uint64_t value = 0;
    const ByteView in = bytes(size);
    for (std::size_t i = 0; i < in.size(); ++i) value |= std::uint64_t{in[i]} << (8 * i);
    return static_cast<T>(value);
  }

  // No length or offset on our wire needs more.
  static constexpr std::size_t kMaxVarintBytes = 5;

  std::uint64_t varint() {
    std::uint64_t value = 0;
    for (std::size_t i = 0; i < kMaxVarintBytes; ++i) {
      const auto byte = integer<std::uint8_t>();
      value |= std::uint64_t{byte & 0x7FU} << (7 * i);
      if (byte < 0x80) return value;
    }
    ok_ = false;
    return 0;
  }

  ByteView bytes(std::uint64_t size) {
    ok_ = ok_ && size <= rest_.size();
    if (!ok_) return {};
    const ByteView taken = rest_.first(size);
    rest_ = rest_.subspan(size);
    return taken;
  }

  void fill(std::span<std::uint8_t> out) { std::ranges::copy(bytes(out.size()), out.begin()); }

  bool ok() const { return ok_; }
  ByteView rest() const { return rest_; }

 private:
  ByteView rest_;
  bool ok_ = true;
};

}  // namespace posewire::net
