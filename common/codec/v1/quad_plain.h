// Quad in standard C++, for compilers without GNU's vectors. It rounds exactly as those do.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>

namespace posewire::codec {

template <typename T>
class Four {
 public:
  using Mask = Four<std::int32_t>;

  Four() = default;
  Four(T each) : lanes_{each, each, each, each} {}
  Four(T x, T y, T z, T w) : lanes_{x, y, z, w} {}

  T& operator[](std::size_t lane) { return lanes_[lane]; }
  T operator[](std::size_t lane) const { return lanes_[lane]; }

  friend Four operator-(Four a) { return {-a[0], -a[1], -a[2], -a[3]}; }
  friend Four operator+(Four a, Four b) { return zip(a, b, std::plus()); }
  friend Four operator-(Four a, Four b) { return zip(a, b, std::minus()); }
  friend Four operator*(Four a, Four b) { return zip(a, b, std::multiplies()); }
  friend Four operator/(Four a, Four b) { return zip(a, b, std::divides()); }
  Four& operator+=(Four other) { return *this = *this + other; }
  Four& operator-=(Four other) { return *this = *this - other; }
  Four& operator*=(Four other) { return *this = *this * other; }

  friend Four operator~(Four a) { return a ^ -1; }
  friend Four operator&(Four a, Four b) { return zip(a, b, std::bit_and()); }
  friend Four operator|(Four a, Four b) { return zip(a, b, std::bit_or()); }
  friend Four operator^(Four a, Four b) { return zip(a, b, std::bit_xor()); }
  friend Four operator>>(Four a, int bits) {
    return {a[0] >> bits, a[1] >> bits, a[2] >> bits, a[3] >> bits};
  }
  Four& operator&=(Four other) { return *this = *this & other; }

  friend Mask operator==(Four a, Four b) { return compare(a, b, std::equal_to()); }
  friend Mask operator!=(Four a, Four b) { return compare(a, b, std::not_equal_to()); }
  friend Mask operator<(Four a, Four b) { return compare(a, b, std::less()); }
  friend Mask operator<=(Four a, Four b) { return compare(a, b, std::less_equal()); }
  friend Mask operator>(Four a, Four b) { return b < a; }
  friend Mask operator>=(Four a, Four b) { return b <= a; }

 private:
  template <typename Result = Four, typename Operation>
  static Result zip(Four a, Four b, Operation apply) {
    return {apply(a[0], b[0]), apply(a[1], b[1]), apply(a[2], b[2]), apply(a[3], b[3])};
  }

  template <typename Comparison>
  static Mask compare(Four a, Four b, Comparison holds) {
    return zip<Mask>(a, b, [&](T x, T y) { return holds(x, y) ? -1 : 0; });
  }

  std::array<T, 4> lanes_;
};

using Quad = Four<float>;
using QuadMask = Four<std::int32_t>;

template <int X, int Y, int Z, int W>
Quad pick(Quad quad) {
  return {quad[X], quad[Y], quad[Z], quad[W]};
}

template <typename Lanes>
Lanes where(QuadMask mask, Lanes chosen, Lanes otherwise) {
  for (std::size_t lane = 0; lane < 4; ++lane) {
    if (mask[lane] == 0) chosen[lane] = otherwise[lane];
  }
  return chosen;
}

inline Quad max(Quad a, Quad b) {
  return where(a > b, a, b);
}

inline Quad min(Quad a, Quad b) {
  return where(a < b, a, b);
}

inline Quad to_quad(QuadMask integers) {
  const auto lane = [&](std::size_t index) { return static_cast<float>(integers[index]); };
  return {lane(0), lane(1), lane(2), lane(3)};
}

inline QuadMask truncated(Quad quad) {
  const auto lane = [&](std::size_t index) { return static_cast<std::int32_t>(quad[index]); };
  return {lane(0), lane(1), lane(2), lane(3)};
}

}  // namespace posewire::codec
