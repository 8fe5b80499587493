// Arithmetic and rounding with one character, or one joint, in each lane.
#if defined(POSEWIRE_CODEC_LANES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef POSEWIRE_CODEC_LANES_INL_H
#undef POSEWIRE_CODEC_LANES_INL_H
#else
#define POSEWIRE_CODEC_LANES_INL_H
#endif

#include <array>
#include <cstdint>

#include "common/anim/eval/simd_math-inl.h"
#include "common/codec/v1/grid.h"

HWY_BEFORE_NAMESPACE();
namespace posewire::codec::HWY_NAMESPACE {

using namespace anim::HWY_NAMESPACE;
using anim::HWY_NAMESPACE::load;  // Those of quad.h would hide these two.
using anim::HWY_NAMESPACE::store;

using IntTag = hn::RebindToSigned<Tag>;
using Ints = hn::Vec<IntTag>;

HWY_INLINE Ints splat_int(std::int32_t value) {
  return hn::Set(IntTag(), value);
}

HWY_INLINE Floats operator*(Floats values, float factor) {
  return values * splat(factor);
}

HWY_INLINE bool any(Flags flags) {
  return !hn::AllFalse(Tag(), flags);
}

HWY_INLINE Flags no_lanes() {
  return hn::FirstN(Tag(), 0);
}

HWY_INLINE Flags except(Flags flags, Flags others) {
  return hn::AndNot(others, flags);
}

HWY_INLINE Floats where(Flags flags, Floats yes, Floats no) {
  return hn::IfThenElse(flags, yes, no);
}

HWY_INLINE Vectors where(Flags flags, const Vectors& yes, const Vectors& no) {
  return {where(flags, yes.x, no.x), where(flags, yes.y, no.y), where(flags, yes.z, no.z)};
}

// Lanes in memory, for the rare work that is done on one at a time.
class Spilled {
 public:
  HWY_INLINE explicit Spilled(Floats values) { store(values, values_.data()); }
  HWY_INLINE explicit Spilled(Flags flags) : Spilled(hn::IfThenElseZero(flags, splat(1))) {}

  HWY_INLINE float& operator[](std::size_t lane) { return values_[lane]; }
  HWY_INLINE float operator[](std::size_t lane) const { return values_[lane]; }
  HWY_INLINE Floats lanes() const { return load(values_.data()); }
  HWY_INLINE Flags flags() const { return lanes() > splat(0); }

 private:
  std::array<float, kWidth> values_{};
};

HWY_INLINE Vectors splat_vector(Quad v) {
  return {splat(v[0]), splat(v[1]), splat(v[2])};
}

HWY_INLINE Vectors splat_vector(const glm::vec3& v) {
  return {splat(v.x), splat(v.y), splat(v.z)};
}

HWY_INLINE Quats splat_rotation(Quad q) {
  return {splat(q[0]), splat(q[1]), splat(q[2]), splat(q[3])};
}

HWY_INLINE Flags equal(const Vectors& a, const Vectors& b) {
  return hn::And(a.x == b.x, hn::And(a.y == b.y, a.z == b.z));
}

HWY_INLINE Vectors axis_of(const Quats& q) {
  return {q.x, q.y, q.z};
}

// Where a rotation takes a point, less the point. Precise for small rotations.
HWY_INLINE Vectors displacement(const Quats& rotation, const Vectors& point) {
  const Vectors across = cross(axis_of(rotation), point + point);
  return across * rotation.w + cross(axis_of(rotation), across);
}

// How far a rotation can move a point at a distance of 1.
HWY_INLINE Floats chord(const Quats& rotation) {
  return hn::Sqrt(dot(axis_of(rotation), axis_of(rotation))) * 2;
}

HWY_INLINE Floats row_times(const QuadMatrix& matrix, std::size_t row, const Vectors& v) {
  return dot({splat(matrix.x[row]), splat(matrix.y[row]), splat(matrix.z[row])}, v);
}

// Without the matrix's last column.
HWY_INLINE Vectors times(const QuadMatrix& matrix, const Vectors& v) {
  return {row_times(matrix, 0, v), row_times(matrix, 1, v), row_times(matrix, 2, v)};
}

HWY_INLINE Quats times(const QuadMatrix& matrix, const Quats& q) {
  const auto [x, y, z] = times(matrix, axis_of(q));
  return mul_add(splat_rotation(matrix.w), q.w, {x, y, z, row_times(matrix, 3, axis_of(q))});
}

// From here on, each is as its namesake in grid.h. Counts of steps are whole numbers in floats.

HWY_INLINE Floats power_of_two(Ints exponent) {
  return hn::BitCast(Tag(), hn::ShiftLeft<23>(exponent + splat_int(127)));
}

HWY_INLINE Ints halvings(Floats ratio, int least, int most) {
  const Ints magnitude = hn::BitCast(IntTag(), hn::Abs(ratio));
  const Ints exponent = hn::ShiftRight<23>(magnitude - splat_int(1)) - splat_int(126);
  return hn::Min(hn::Max(exponent, splat_int(least)), splat_int(most));
}

HWY_INLINE Floats nearest(Floats steps) {
  const Floats limit = splat(static_cast<float>(Cell::kMaxValue));
  return where(hn::Abs(steps) <= limit, hn::Round(steps), hn::CopySignToAbs(limit, steps));
}

// A RotationGrid, halved as often as each lane needs.
class Grids {
 public:
  struct Rounded {
    Vectors steps;  // The twist is y.
    Quats error;
  };

  HWY_INLINE Grids(Floats swing_step, Floats twist_step, Ints exponent)
      : swing_step_(power_of_two(splat_int(0) - exponent) * swing_step),
        twist_step_(power_of_two(splat_int(0) - exponent) * twist_step) {}
  HWY_INLINE Grids(const RotationGrid& coarse, Ints exponent)
      : Grids(splat(coarse.swing_step), splat(coarse.twist_step), exponent) {}

  HWY_INLINE Quats rotation(const Vectors& steps) const {
    const Floats x = within_range(steps.x * swing_step_);
    const Floats y = within_range(steps.y * twist_step_);
    const Floats z = within_range(steps.z * swing_step_);
    const Floats one = splat(1);
    const Floats swing = x * x + z * z;
    return twisted({x + x, splat(0), z + z, one - swing}, y) *
           (one / ((one + swing) * (one + y * y)));
  }

  // A bit set in `detours` takes the second nearest step: 1 and 2 for the swing, and 4 for the
  // twist.
  HWY_INLINE Rounded round(const Quats& q, unsigned detours = 0) const {
    const Floats one = splat(1);
    const Floats w = where(q.w * q.w + q.y * q.y < splat(1e-20F), splat(1e-10F), q.w);
    const Floats along = w * w + q.y * q.y;
    const Floats per_step = one / ((hn::Sqrt(along) + along) * swing_step_);
    const Floats x_steps = step_for((q.x * w + q.z * q.y) * per_step, (detours & 1) != 0);
    const Floats z_steps = step_for((q.z * w - q.x * q.y) * per_step, (detours & 2) != 0);

    const Floats x = x_steps * swing_step_;
    const Floats z = z_steps * swing_step_;
    const Floats squared = x * x + z * z;
    const Quats left = conjugate(q) * Quats{x + x, splat(0), z + z, one - squared};
    const Floats length = one + squared;
    const Floats y_steps =
        step_for(hn::Neg(left.y) / ((left.w + hn::CopySign(length, left.w)) * twist_step_),
                 (detours & 4) != 0);
    const Floats y = y_steps * twist_step_;
    return {{x_steps, y_steps, z_steps}, twisted(left, y) * (one / (length * (one + y * y)))};
  }

 private:
  static HWY_INLINE Floats within_range(Floats tangent) {
    return hn::Min(hn::Max(tangent, splat(-4)), splat(4));
  }

  static HWY_INLINE Floats step_for(Floats exact, bool detour) {
    const Floats best = nearest(exact);
    return detour ? best + where(exact > best, splat(1), splat(-1)) : best;
  }

  static HWY_INLINE Quats twisted(const Quats& q, Floats tangent) {
    return mul_add({hn::Neg(q.z), q.w, q.x, hn::Neg(q.y)}, tangent + tangent,
                   q * (splat(1) - tangent * tangent));
  }

  Floats swing_step_;
  Floats twist_step_;
};

}  // namespace posewire::codec::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
