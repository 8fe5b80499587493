// Quad as GCC's and Clang's own vectors, which inline into scalar code.
#pragma once

#include <cstdint>

namespace posewire::codec {

using Quad [[gnu::vector_size(16)]] = float;
using QuadMask [[gnu::vector_size(16)]] = std::int32_t;

template <int X, int Y, int Z, int W>
Quad pick(Quad quad) {
  return __builtin_shufflevector(quad, quad, X, Y, Z, W);
}

template <typename Lanes>
Lanes where(QuadMask mask, Lanes chosen, Lanes otherwise) {
  return mask ? chosen : otherwise;
}

// Written out, these become one instruction each.
inline Quad max(Quad a, Quad b) {
  return a > b ? a : b;
}

inline Quad min(Quad a, Quad b) {
  return a < b ? a : b;
}

inline Quad to_quad(QuadMask integers) {
  return __builtin_convertvector(integers, Quad);
}

inline QuadMask truncated(Quad quad) {
  return __builtin_convertvector(quad, QuadMask);
}

}  // namespace posewire::codec
