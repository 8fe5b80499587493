// Vectors and quaternions with one joint, or one character, in each lane. Highway compiles this
// once for each target.
#if defined(POSEWIRE_ANIM_SIMD_MATH_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef POSEWIRE_ANIM_SIMD_MATH_INL_H
#undef POSEWIRE_ANIM_SIMD_MATH_INL_H
#else
#define POSEWIRE_ANIM_SIMD_MATH_INL_H
#endif

#include <hwy/highway.h>

#include <cstddef>

#include "common/anim/data/pose.h"

HWY_BEFORE_NAMESPACE();
namespace posewire::anim::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using Tag = hn::CappedTag<float, Pose::kLanes>;
using Floats = hn::Vec<Tag>;
using Flags = hn::Mask<Tag>;
inline constexpr std::size_t kWidth = hn::MaxLanes(Tag());

struct Vectors {
  Floats x, y, z;
};

struct Quats {
  Floats x, y, z, w;
};

HWY_INLINE Floats splat(float value) {
  return hn::Set(Tag(), value);
}

HWY_INLINE Floats load(const float* from) {
  return hn::LoadU(Tag(), from);
}

HWY_INLINE void store(Floats values, float* to) {
  hn::StoreU(values, Tag(), to);
}

// `stride` is the number of floats from one component's row to the next.
HWY_INLINE Vectors load_vectors(const float* from, std::size_t stride) {
  return {load(from), load(from + stride), load(from + 2 * stride)};
}

HWY_INLINE Quats load_quats(const float* from, std::size_t stride) {
  return {load(from), load(from + stride), load(from + 2 * stride), load(from + 3 * stride)};
}

HWY_INLINE void store(const Vectors& v, float* to, std::size_t stride) {
  store(v.x, to);
  store(v.y, to + stride);
  store(v.z, to + 2 * stride);
}

HWY_INLINE void store(const Quats& q, float* to, std::size_t stride) {
  store(Vectors{q.x, q.y, q.z}, to, stride);
  store(q.w, to + 3 * stride);
}

HWY_INLINE Vectors operator+(const Vectors& a, const Vectors& b) {
  return {a.x + b.x, a.y + b.y, a.z + b.z};
}

HWY_INLINE Vectors operator*(const Vectors& a, const Vectors& b) {
  return {a.x * b.x, a.y * b.y, a.z * b.z};
}

HWY_INLINE Vectors operator*(const Vectors& v, Floats factor) {
  return {v.x * factor, v.y * factor, v.z * factor};
}

HWY_INLINE Vectors cross(const Vectors& a, const Vectors& b) {
  return {hn::NegMulAdd(a.z, b.y, a.y * b.z), hn::NegMulAdd(a.x, b.z, a.z * b.x),
          hn::NegMulAdd(a.y, b.x, a.x * b.y)};
}

HWY_INLINE Vectors rotate(const Quats& q, const Vectors& v) {
  const Vectors axis{q.x, q.y, q.z};
  const Vectors sideways = cross(axis, v + v);
  return v + sideways * q.w + cross(axis, sideways);
}

HWY_INLINE Quats operator*(const Quats& q, Floats factor) {
  return {q.x * factor, q.y * factor, q.z * factor, q.w * factor};
}

HWY_INLINE Quats operator*(const Quats& a, const Quats& b) {
  using hn::MulAdd;
  using hn::NegMulAdd;
  return {NegMulAdd(a.z, b.y, MulAdd(a.y, b.z, MulAdd(a.x, b.w, a.w * b.x))),
          NegMulAdd(a.x, b.z, MulAdd(a.z, b.x, MulAdd(a.y, b.w, a.w * b.y))),
          NegMulAdd(a.y, b.x, MulAdd(a.x, b.y, MulAdd(a.z, b.w, a.w * b.z))),
          NegMulAdd(a.z, b.z, NegMulAdd(a.y, b.y, NegMulAdd(a.x, b.x, a.w * b.w)))};
}

// q * factor + sum
HWY_INLINE Quats mul_add(const Quats& q, Floats factor, const Quats& sum) {
  return {hn::MulAdd(q.x, factor, sum.x), hn::MulAdd(q.y, factor, sum.y),
          hn::MulAdd(q.z, factor, sum.z), hn::MulAdd(q.w, factor, sum.w)};
}

HWY_INLINE Floats dot(const Quats& a, const Quats& b) {
  return hn::MulAdd(a.x, b.x, a.y * b.y) + hn::MulAdd(a.z, b.z, a.w * b.w);
}

HWY_INLINE Quats conjugate(const Quats& q) {
  return {hn::Neg(q.x), hn::Neg(q.y), hn::Neg(q.z), q.w};
}

// Not by the reciprocal square root instruction, whose result differs from one maker to the next.
HWY_INLINE Quats normalize(const Quats& q) {
  return q * (splat(1) / hn::Sqrt(dot(q, q)));
}

HWY_INLINE Quats choose(Flags flags, const Quats& yes, const Quats& no) {
  return {hn::IfThenElse(flags, yes.x, no.x), hn::IfThenElse(flags, yes.y, no.y),
          hn::IfThenElse(flags, yes.z, no.z), hn::IfThenElse(flags, yes.w, no.w)};
}

// Not a std::array, whose constructor would be compiled for no target in particular.
using Square = Floats[kWidth];  // NOLINT(*-avoid-c-arrays)

// Swaps lanes with vectors. Each round moves one bit of a lane's number into its vector's number.
HWY_INLINE void transpose([[maybe_unused]] Square& square) {
#if HWY_TARGET != HWY_SCALAR
  HWY_UNROLL(4)
  for (std::size_t bit = 1; bit < kWidth; bit *= 2) {
    Square before;
    HWY_UNROLL(8)
    for (std::size_t index = 0; index < kWidth; ++index) before[index] = square[index];
    HWY_UNROLL(8)
    for (std::size_t pair = 0; pair < kWidth / 2; ++pair) {
      square[pair] = hn::ConcatEven(Tag(), before[2 * pair + 1], before[2 * pair]);
      square[kWidth / 2 + pair] = hn::ConcatOdd(Tag(), before[2 * pair + 1], before[2 * pair]);
    }
  }
#endif
}

HWY_INLINE Vectors operator-(const Vectors& a, const Vectors& b) {
  return {a.x - b.x, a.y - b.y, a.z - b.z};
}

HWY_INLINE Floats dot(const Vectors& a, const Vectors& b) {
  return hn::MulAdd(a.x, b.x, hn::MulAdd(a.y, b.y, a.z * b.z));
}

HWY_INLINE Floats largest_magnitude(const Vectors& v) {
  return hn::Max(hn::Max(hn::Abs(v.x), hn::Abs(v.y)), hn::Abs(v.z));
}

}  // namespace posewire::anim::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
