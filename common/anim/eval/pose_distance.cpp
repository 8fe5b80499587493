#include "common/anim/eval/pose_distance.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "common/anim/eval/simd_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "common/anim/eval/pose_distance.cpp"
#include <hwy/foreach_target.h>

#include "common/anim/eval/simd_math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace posewire::anim::HWY_NAMESPACE {
namespace {

// A ModelJoint as floats: its position, its rotation, and its basis.
constexpr std::size_t kModelFloats = 16;
constexpr std::size_t kBasis = 7;
static_assert(sizeof(ModelJoint) == kModelFloats * sizeof(float) &&
              offsetof(ModelJoint, basis) == kBasis * sizeof(float));

HWY_INLINE Floats load_model(std::span<const ModelJoint> model, std::size_t joint,
                             std::size_t first) {
  return load(reinterpret_cast<const float*>(&model[joint]) + first);
}

HWY_INLINE Floats length_at(const Pose& pose, std::size_t joint) {
  const Vectors translation = load_vectors(pose.row(Pose::kTx) + joint, pose.stride());
  return hn::Sqrt(dot(translation, translation));
}

// What a joint adds to the bound, and then in the same places the bound's sums down to that joint.
enum Term : std::uint8_t { kGain, kTurn, kShift, kLength, kTerms };

HWY_INLINE void store_terms(const RigLayout& layout, const Pose& first, const Pose& second,
                            std::size_t joint, float* out) {
  const std::size_t stride = first.stride();
  const Vectors scale = load_vectors(first.row(Pose::kSx) + joint, stride);
  const Vectors other_scale = load_vectors(second.row(Pose::kSx) + joint, stride);
  const Floats gain = hn::Max(largest_magnitude(scale), largest_magnitude(other_scale));
  const Floats stretch = largest_magnitude(scale - other_scale) / hn::Max(gain, splat(1e-30F));

  const Quats rotation = load_quats(first.row(Pose::kQx) + joint, stride);
  const Quats other = load_quats(second.row(Pose::kQx) + joint, stride);
  const Quats apart =
      mul_add(other, hn::CopySign(splat(1), hn::Neg(dot(rotation, other))), rotation);
  const Floats turn = hn::MulAdd(hn::Sqrt(dot(apart, apart)), splat(2), stretch);

  const Vectors moved = load_vectors(first.row(Pose::kTx) + joint, stride) -
                        load_vectors(second.row(Pose::kTx) + joint, stride);
  Floats shift = hn::Sqrt(dot(moved, moved));
  Floats length = length_at(first, joint);
  if (layout.has_pre_or_post) {
    const Floats post = length_at(layout.post, joint) * gain;
    shift = hn::MulAdd(turn, post, shift);
    length = length + post + length_at(layout.pre, joint);
  }
  store(gain, out + kGain * stride);
  store(turn, out + kTurn * stride);
  store(shift, out + kShift * stride);
  store(length, out + kLength * stride);
}

}  // namespace

Furthest find_furthest(std::span<const ModelJoint> first, std::span<const ModelJoint> from,
                       std::span<const ModelJoint> to, float share) {
  Furthest furthest;
  for (std::size_t start = 0; start < first.size(); start += kWidth) {
    Floats moved = splat(0);
    Floats turned = splat(0);
    Floats size = splat(0);
    HWY_UNROLL(16)
    for (std::size_t word = 0; word < kModelFloats; word += kWidth) {
      Square values;
      Square differences;
      HWY_UNROLL(8)
      for (std::size_t lane = 0; lane < kWidth; ++lane) {
        const std::size_t joint = std::min(start + lane, first.size() - 1);
        const Floats early = load_model(from, joint, word);
        values[lane] = load_model(first, joint, word);
        differences[lane] =
            hn::MulAdd(load_model(to, joint, word) - early, splat(share), early) - values[lane];
      }
      transpose(values);
      transpose(differences);
      HWY_UNROLL(8)
      for (std::size_t index = 0; index < kWidth; ++index) {
        if (word + index < 3) moved = hn::MulAdd(differences[index], differences[index], moved);
        if (word + index < kBasis) continue;
        turned = hn::MulAdd(differences[index], differences[index], turned);
        size = hn::MulAdd(values[index], values[index], size);
      }
    }
    // The squares of a basis add up to 3 at a scale of 1, and those of its change under a small
    // turn to twice the angle's.
    const Floats probed = turned * splat(1.5F * kProbeDistance * kProbeDistance) /
                          hn::Min(hn::Max(size, splat(1e-12F)), splat(3));
    std::array<float, kWidth> squares{};
    store(hn::Max(moved, probed), squares.data());
    for (std::size_t lane = 0; lane < kWidth; ++lane) {
      if (squares[lane] > furthest.distance) furthest = {squares[lane], start + lane};
    }
  }
  furthest.distance = std::sqrt(furthest.distance);
  return furthest;
}

float find_bound(const Rig& rig, const Pose& first, const Pose& second, std::vector<float>& terms) {
  const std::size_t stride = first.stride();
  terms.resize(kTerms * stride);
  for (std::size_t joint = 0; joint < stride; joint += kWidth)
    store_terms(rig.layout(), first, second, joint, &terms[joint]);

  float* const gain = &terms[kGain * stride];
  float* const turn = &terms[kTurn * stride];
  float* const shift = &terms[kShift * stride];
  const float* const length = &terms[kLength * stride];
  const std::span<const std::int16_t> parents = rig.layout().parents;
  float most = 0;
  for (std::size_t joint = 0; joint < first.joint_count(); ++joint) {
    if (parents[joint] != kNoParent) {
      const auto parent = static_cast<std::size_t>(parents[joint]);
      shift[joint] = shift[parent] + gain[parent] * (shift[joint] + turn[parent] * length[joint]);
      turn[joint] += turn[parent];
      gain[joint] *= gain[parent];
    }
    most =
        std::max({most, shift[joint], turn[joint] * kProbeDistance * std::max(gain[joint], 1.0F)});
  }
  return most;
}

}  // namespace posewire::anim::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace posewire::anim {

HWY_EXPORT(find_furthest);
HWY_EXPORT(find_bound);

Furthest furthest_joint(std::span<const ModelJoint> first, std::span<const ModelJoint> from,
                        std::span<const ModelJoint> to, float share) {
  return HWY_DYNAMIC_DISPATCH(find_furthest)(first, from, to, share);
}

float distance_bound(const Rig& rig, const Pose& first, const Pose& second,
                     std::vector<float>& scratch) {
  return HWY_DYNAMIC_DISPATCH(find_bound)(rig, first, second, scratch);
}

}  // namespace posewire::anim
#endif
