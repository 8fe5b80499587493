#include "common/playout/combine.h"

#include <hwy/cache_control.h>

#include "common/anim/eval/simd_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "common/playout/combine.cpp"
#include <hwy/foreach_target.h>

#include "common/anim/eval/simd_math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace posewire::playout::HWY_NAMESPACE {
namespace {

using namespace anim::HWY_NAMESPACE;
using anim::Pose;

// Both sum differences from `from`, so that what does not move comes out the same in every frame.
HWY_INLINE Floats combine_scalars(const Poses& poses, const Weights& weights, std::size_t index) {
  const Floats from = load(&poses[1]->values()[index]);
  Floats sum = from;
  for (const std::size_t knot : {0U, 2U, 3U})
    sum = hn::MulAdd(load(&poses[knot]->values()[index]) - from, splat(weights[knot]), sum);
  return sum;
}

HWY_INLINE Quats aligned_with(const Quats& neighbour, const Quats& rotations) {
  return rotations * hn::CopySign(splat(1), dot(neighbour, rotations));
}

HWY_INLINE Quats combine_rotations(const Poses& poses, const Weights& weights, std::size_t index,
                                   std::size_t stride) {
  const Quats from = load_quats(&poses[1]->values()[index], stride);
  const Quats before = aligned_with(from, load_quats(&poses[0]->values()[index], stride));
  const Quats to = aligned_with(from, load_quats(&poses[2]->values()[index], stride));
  const Quats after = aligned_with(to, load_quats(&poses[3]->values()[index], stride));
  Quats sum = from;
  sum = mul_add(mul_add(from, splat(-1), before), splat(weights[0]), sum);
  sum = mul_add(mul_add(from, splat(-1), to), splat(weights[2]), sum);
  sum = mul_add(mul_add(from, splat(-1), after), splat(weights[3]), sum);
  // Some weights are negative, so the sum can cancel, and then has no direction to normalise.
  constexpr float kLeastSquaredLength = 1e-12F;
  return choose(dot(sum, sum) > splat(kLeastSquaredLength), normalize(sum), from);
}

}  // namespace

void combine_blocks(const Pose& rest, const Poses& poses, const Weights& weights,
                    std::uint64_t shifted, Pose& out) {
  const std::size_t stride = out.stride();
  float* const values = out.values().data();
  // A frame of a game pushes the knots out of the cache. Asking for all at once overlaps the
  // misses.
  constexpr std::size_t kFloatsPerCacheLine = 16;
  for (std::size_t index = 0; index < 4 * stride; index += kFloatsPerCacheLine) {
    for (const Pose* pose : poses) hwy::Prefetch(pose->row(Pose::kQx) + index);
  }
  for (std::size_t first = 0; first < stride; first += kWidth) {
    const bool at_rest = (shifted & bit_of_block(first)) == 0;
    for (const Pose::Row row : {Pose::kTx, Pose::kTy, Pose::kTz, Pose::kSx, Pose::kSy, Pose::kSz}) {
      const std::size_t index = row * stride + first;
      store(at_rest ? load(&rest.values()[index]) : combine_scalars(poses, weights, index),
            values + index);
    }
    const std::size_t index = Pose::kQx * stride + first;
    store(combine_rotations(poses, weights, index, stride), values + index, stride);
  }
}

}  // namespace posewire::playout::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace posewire::playout {

HWY_EXPORT(combine_blocks);

void combine(const anim::Pose& rest, const Poses& poses, const Weights& weights,
             std::uint64_t shifted, anim::Pose& out) {
  HWY_DYNAMIC_DISPATCH(combine_blocks)(rest, poses, weights, shifted, out);
}

}  // namespace posewire::playout
#endif
