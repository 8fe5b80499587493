// The numbers and text inside a block's content.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <string_view>

#include "common/base/bytes.h"
#include "common/base/limits.h"

namespace posewire::recording {

inline void put_number(Bytes& out, std::uint64_t number) {
  for (; number >= 0x80; number >>= 7) out.push_back(static_cast<std::uint8_t>(number | 0x80));
  out.push_back(static_cast<std::uint8_t>(number));
}

inline void put_float(Bytes& out, float number) {
  put_number(out, std::bit_cast<std::uint32_t>(number));
}

inline void put_bytes(Bytes& out, ByteView bytes) {
  put_number(out, bytes.size());
  out.insert(out.end(), bytes.begin(), bytes.end());
}

inline void put_text(Bytes& out, std::string_view text) {
  put_bytes(out, bytes_of(text));
}

// After a fault it reads zeros and nothing, and ok() is false for good.
class FieldReader {
 public:
  explicit FieldReader(ByteView bytes) : rest_(bytes) {}

  std::uint64_t number(std::uint64_t most = UINT64_MAX) {
    std::uint64_t value = 0;
    for (int shift = 0; shift < 64 && !rest_.empty(); shift += 7) {
      const std::uint8_t byte = rest_.front();
      rest_ = rest_.subspan(1);
      value |= std::uint64_t{byte & 0x7FU} << shift;
      if (byte >= 0x80) continue;
      if (value <= most) return value;
      break;
    }
    fail();
    return 0;
  }

  float real(float least, float most) {
    const auto value = std::bit_cast<float>(static_cast<std::uint32_t>(number(UINT32_MAX)));
    if (value >= least && value <= most) return value;
    fail();
    return 0;
  }

  ByteView bytes() {
    const std::uint64_t size = number();
    if (size > rest_.size()) {
      fail();
      return {};
    }
    const ByteView taken = rest_.first(size);
    rest_ = rest_.subspan(size);
    return taken;
  }

  std::string_view text() { return text_of(bytes()); }

  void fail() {
    ok_ = false;
    rest_ = {};
  }
  bool ok() const { return ok_; }
  ByteView rest() const { return rest_; }

 private:
  ByteView rest_;
  bool ok_ = true;
};

// N numbers a tick, in fixed point, each stored as its distance from the straight line through the
// two before it. Smooth motion so becomes small numbers, and steady motion zeros.
template <std::size_t N>
class Series {
 public:
  using Values = std::array<double, N>;

  void put(Bytes& out, const Values& values) {
    for (std::size_t part = 0; part < N; ++part) {
      const double bounded = std::clamp(values[part], -limits::kWorldExtent, limits::kWorldExtent);
      const std::int64_t fixed = std::isnan(bounded) ? 0 : std::llrint(bounded * kSteps);
      const std::int64_t miss = fixed - expected(part);
      put_number(out, static_cast<std::uint64_t>(miss < 0 ? -2 * miss - 1 : 2 * miss));
      follow(part, fixed);
    }
    started_ = true;
  }

  Values read(FieldReader& in) {
    Values values{};
    for (std::size_t part = 0; part < N && in.ok(); ++part) {
      const auto folded = static_cast<std::int64_t>(in.number(8 * kMost));
      const std::int64_t fixed = expected(part) + (folded % 2 == 0 ? folded / 2 : -folded / 2 - 1);
      if (std::abs(fixed) > kMost) in.fail();
      values[part] = static_cast<double>(fixed) / kSteps;
      follow(part, in.ok() ? fixed : 0);
    }
    started_ = true;
    return values;
  }

 private:
  static constexpr double kSteps = 0x1p20;
  static constexpr auto kMost = static_cast<std::int64_t>(limits::kWorldExtent * kSteps);

  std::int64_t expected(std::size_t part) const { return last_[part] + slope_[part]; }

  void follow(std::size_t part, std::int64_t fixed) {
    slope_[part] = started_ ? fixed - last_[part] : 0;
    last_[part] = fixed;
  }

  std::array<std::int64_t, N> last_{};
  std::array<std::int64_t, N> slope_{};
  bool started_ = false;
};

}  // namespace posewire::recording
