// Samples and blends in one pass over the strips that some layer moves, with one joint in each
// lane.
#include "common/anim/eval/blend.h"

#include <array>
#include <bit>
#include <cassert>
#include <cstring>

#include "common/anim/eval/blend_plan.h"
#include "common/anim/eval/simd_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "common/anim/eval/blend.cpp"
#include <hwy/foreach_target.h>

#include "common/anim/eval/simd_math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace posewire::anim::HWY_NAMESPACE {
namespace {

constexpr std::size_t kLanes = Pose::kLanes;

// Whether every layer reaches every lane of a strip, which is the usual case and a cheaper one.
enum class Coverage : std::uint8_t { kFull, kPartial };

// The lanes being blended: a whole strip, or part of one where vectors are narrower.
struct Lanes {
  const Rig& rig;
  std::size_t strip;
  std::size_t first;
};

// A bit for each lane of a strip, set where the mask lets a layer through.
unsigned mask_bits(const JointSet& mask, const Rig& rig, std::size_t strip) {
  const std::size_t strips_per_row = rig.rest_pose().stride() / kLanes;
  if (strip < Pose::kRowCount * strips_per_row) {
    // std::bitset offers no way to read eight bits at once, but every library stores plain words.
    static_assert(sizeof(JointSet) * 8 == limits::kJoints && kLanes == 8 &&
                  std::endian::native == std::endian::little);
    return reinterpret_cast<const std::uint8_t*>(&mask)[strip % strips_per_row];
  }
  const std::vector<std::int16_t>& joints = rig.layout().property_joints;
  const std::size_t first = (strip - Pose::kRowCount * strips_per_row) * kLanes;
  unsigned bits = 0;
  for (std::size_t lane = 0; lane < kLanes && first + lane < joints.size(); ++lane) {
    const int joint = joints[first + lane];
    if (joint >= 0 && mask[static_cast<std::size_t>(joint)]) bits |= 1U << lane;
  }
  return bits;
}

// The layer's weight in the lanes that it keys at this time and may touch, and 0 in the others.
template <Coverage kCoverage>
HWY_INLINE Floats weight_of(const Playhead& layer, const Lanes& at) {
  if constexpr (kCoverage == Coverage::kFull) return splat(layer.weight);
  Flags takes_part = load(&layer.clip->keyed_from[at.strip].lanes[at.first]) <= splat(layer.time);
  if (layer.mask != nullptr) {
    static constexpr std::array<std::uint32_t, kLanes> kLaneBits{1, 2, 4, 8, 16, 32, 64, 128};
    const hn::RebindToUnsigned<Tag> words;
    const auto allowed = hn::TestBit(hn::Set(words, mask_bits(*layer.mask, at.rig, at.strip)),
                                     hn::LoadU(words, &kLaneBits[at.first]));
    takes_part = hn::And(takes_part, hn::RebindMask(Tag(), allowed));
  }
  return hn::IfThenElseZero(takes_part, splat(layer.weight));
}

// Hands out each lane's budget of 1 to the layers, which must ask in order.
template <Ties kTies, Coverage kCoverage>
class Budget {
 public:
  HWY_INLINE Budget() : left_(splat(1)), fraction_(splat(1)) {}

  HWY_INLINE Floats take(std::span<const Playhead> layers, std::size_t index, const Lanes& at) {
    const Floats weight = weight_of<kCoverage>(layers[index], at);
    if constexpr (kTies == Ties::kLatest) {
      const Floats share = hn::Min(weight, left_);
      left_ = left_ - share;
      return share;
    } else {
      if (index == tie_end_) {
        Floats asked = weight;
        for (++tie_end_; tie_end_ < layers.size(); ++tie_end_) {
          if (layers[tie_end_].priority != layers[index].priority) break;
          asked = asked + weight_of<kCoverage>(layers[tie_end_], at);
        }
        const Floats taken = hn::Min(asked, left_);
        fraction_ = taken / hn::Max(asked, splat(1e-30F));
        left_ = left_ - taken;
      }
      return weight * fraction_;
    }
  }

  HWY_INLINE Floats left() const { return left_; }

 private:
  Floats left_;
  Floats fraction_;  // Of their weights, what the layers before `tie_end_` get.
  std::size_t tie_end_ = 0;
};

HWY_INLINE Floats interpolate(const float* from, const float* to, Floats elapsed) {
  const Floats start = load(from);
  return hn::MulAdd(load(to) - start, elapsed, start);
}

HWY_INLINE const float* first_frame(const BakedClip& clip, const Lanes& at) {
  return &clip.strips[clip.sources[at.strip].first].lanes[at.first];
}

HWY_INLINE Floats sample_scalars(const Playhead& layer, const Lanes& at) {
  const StripSource& source = layer.sources[at.strip];
  const Strip* from = layer.strips + source.first + layer.frame * source.stride;
  return interpolate(&from->lanes[at.first], &from[source.stride].lanes[at.first],
                     splat(layer.elapsed));
}

// A little short of unit length between frames.
HWY_INLINE Quats sample_rotations(const Playhead& layer, const Lanes& at) {
  const StripSource& source = layer.sources[at.strip];
  const Strip* from = layer.strips + source.first + layer.frame * source.stride;
  const Strip* to = from + source.stride;
  const Floats elapsed = splat(layer.elapsed);
  return {interpolate(&from[0].lanes[at.first], &to[0].lanes[at.first], elapsed),
          interpolate(&from[1].lanes[at.first], &to[1].lanes[at.first], elapsed),
          interpolate(&from[2].lanes[at.first], &to[2].lanes[at.first], elapsed),
          interpolate(&from[3].lanes[at.first], &to[3].lanes[at.first], elapsed)};
}

// Baked frames are so close together that one Newton step from 1 is enough.
HWY_INLINE Floats inverse_length(const Quats& sampled) {
  return hn::MulAdd(dot(sampled, sampled), splat(-0.5F), splat(1.5F));
}

HWY_INLINE Floats negated_if_negative(Floats value, Floats test) {
  return hn::Xor(value, hn::And(test, hn::SignBit(Tag())));
}

// Sums differences from the rest pose, so that a lane at rest in every clip stays exactly there.
template <Ties kTies, Coverage kCoverage>
HWY_INLINE void blend_scalars(const BlendPlan& plan, const Lanes& at, const float* rest_values,
                              float* out) {
  const std::span<const Playhead> layers = plan.visited();
  Budget<kTies, kCoverage> budget;
  const Floats rest = load(rest_values);
  Floats result = rest;
  for (std::size_t index = 0; index < layers.size(); ++index) {
    const Floats share = budget.take(layers, index, at);
    result = hn::MulAdd(sample_scalars(layers[index], at) - rest, share, result);
  }
  for (const Playhead& layer : plan.added()) {
    const Floats change = sample_scalars(layer, at) - load(first_frame(*layer.additive_base, at));
    result = hn::MulAdd(change, weight_of<Coverage::kPartial>(layer, at), result);
  }
  store(result, out);
}

// Needs at least one layer.
template <Ties kTies, Coverage kCoverage>
HWY_INLINE void blend_rotations(std::span<const Playhead> layers, const Lanes& at,
                                const float* rest_values, float* out, std::size_t stride) {
  const Floats zero = splat(0);
  Budget<kTies, kCoverage> budget;
  Floats share = budget.take(layers, 0, at);
  Quats first = sample_rotations(layers[0], at);  // Meaningless in a lane until it is claimed.
  Flags claimed = share > zero;
  Quats sum = first * (share * inverse_length(first));
  for (std::size_t index = 1; index < layers.size(); ++index) {
    share = budget.take(layers, index, at);
    const Quats sampled = sample_rotations(layers[index], at);
    if constexpr (kCoverage == Coverage::kPartial) {
      first = choose(claimed, first, sampled);
      claimed = hn::Or(claimed, share > zero);
    }
    const Floats factor = share * inverse_length(sampled);
    sum = mul_add(sampled, negated_if_negative(factor, dot(first, sampled)), sum);
  }
  const Quats rest = load_quats(rest_values, stride);
  sum = mul_add(rest, negated_if_negative(budget.left(), dot(first, rest)), sum);
  // Two that are each half a turn from the first can cancel.
  const Flags cancelled = dot(sum, sum) <= splat(1e-12F);
  if (HWY_UNLIKELY(!hn::AllFalse(Tag(), cancelled))) {
    return store(choose(claimed, normalize(choose(cancelled, first, sum)), rest), out, stride);
  }
  sum = normalize(sum);
  store(kCoverage == Coverage::kFull ? sum : choose(claimed, sum, rest), out, stride);
}

void add_rotations(const Playhead& layer, const Lanes& at, float* out, std::size_t stride) {
  const Floats one = splat(1);
  const Floats weight = weight_of<Coverage::kPartial>(layer, at);
  const Quats base = load_quats(first_frame(*layer.additive_base, at), kLanes);
  Quats turn = conjugate(base) * sample_rotations(layer, at);
  turn = turn * negated_if_negative(one / hn::Sqrt(dot(turn, turn)), turn.w);
  turn = {turn.x * weight, turn.y * weight, turn.z * weight, hn::MulAdd(turn.w - one, weight, one)};
  const Quats below = load_quats(out, stride);
  store(choose(weight > splat(0), normalize(below * turn), below), out, stride);
}

// Blends the strips that `bits` names, counting from number `base`.
template <Ties kTies, Coverage kCoverage>
void blend_strips(const Rig& rig, const BlendPlan& plan, std::size_t base, std::uint64_t bits,
                  float* out) {
  const float* const rest = rig.rest_pose().values().data();
  const std::size_t stride = rig.rest_pose().stride();
  for (; bits != 0; bits &= bits - 1) {
    const std::size_t strip = base + static_cast<std::size_t>(std::countr_zero(bits));
    for (std::size_t first = 0; first < kLanes; first += kWidth) {
      const Lanes at{rig, strip, first};
      const std::size_t index = strip * kLanes + first;
      if (index < Pose::kQx * stride || index >= Pose::kQy * stride) {
        blend_scalars<kTies, kCoverage>(plan, at, rest + index, out + index);
        continue;
      }
      if (!plan.visited().empty()) {
        blend_rotations<kTies, kCoverage>(plan.visited(), at, rest + index, out + index, stride);
      }
      for (const Playhead& layer : plan.added()) add_rotations(layer, at, out + index, stride);
    }
  }
}

template <Ties kTies>
void blend_all(const Rig& rig, const BlendPlan& plan, std::span<float> out) {
  for (std::size_t base = 0; base * kLanes < out.size(); base += 64) {
    const auto [departs, partial] = plan.flags(base / 64);
    blend_strips<kTies, Coverage::kFull>(rig, plan, base, departs & ~partial, out.data());
    blend_strips<kTies, Coverage::kPartial>(rig, plan, base, departs & partial, out.data());
  }
}

}  // namespace

// Given the rest pose, overwrites the strips that leave it.
void run_plan(const Rig& rig, const BlendPlan& plan, Ties ties, Pose& out) {
  if (ties == Ties::kMix) return blend_all<Ties::kMix>(rig, plan, out.values());
  blend_all<Ties::kLatest>(rig, plan, out.values());
}

}  // namespace posewire::anim::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace posewire::anim {

HWY_EXPORT(run_plan);

void blend(const Rig& rig, std::span<const Layer> layers, Ties ties, Pose& out) {
  assert(out.stride() == rig.rest_pose().stride() &&
         out.values().size() == rig.rest_pose().values().size());
  const BlendPlan plan(layers);
  std::memcpy(out.values().data(), rig.rest_pose().values().data(), out.values().size_bytes());
  HWY_DYNAMIC_DISPATCH(run_plan)(rig, plan, ties, out);
  for (const std::uint16_t index : rig.layout().visible_properties) {
    float& visible = out.properties()[index];
    visible = visible >= 0.5F ? 1 : 0;
  }
}

}  // namespace posewire::anim
#endif
