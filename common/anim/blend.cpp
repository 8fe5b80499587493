// Samples and blends in one pass over the strips that some layer moves, with one joint in each
// lane.
#include "common/anim/blend.h"

#include <array>
#include <bit>
#include <cassert>
#include <cstring>

#include "common/anim/blend_plan.h"
#include "common/anim/simd_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "common/anim/blend.cpp"
#include <hwy/foreach_target.h>

#include "common/anim/simd_math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace posewire::anim::HWY_NAMESPACE {
namespace {

constexpr std::size_t kLanes = Pose::kLanes;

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
template <bool kMasks>
HWY_INLINE Floats weight_of(const Playhead& layer, const Lanes& at) {
  const Floats keyed_from = load(&layer.sources[at.strip].keyed_from.lanes[at.first]);
  Flags takes_part = keyed_from <= splat(layer.time);
  if (kMasks && layer.mask != nullptr) {
    static constexpr std::array<std::uint32_t, kLanes> kLaneBits{1, 2, 4, 8, 16, 32, 64, 128};
    const hn::RebindToUnsigned<Tag> words;
    const auto allowed = hn::TestBit(hn::Set(words, mask_bits(*layer.mask, at.rig, at.strip)),
                                     hn::LoadU(words, &kLaneBits[at.first]));
    takes_part = hn::And(takes_part, hn::RebindMask(Tag(), allowed));
  }
  return hn::IfThenElseZero(takes_part, splat(layer.weight));
}

// Hands out each lane's budget of 1 to the layers, which must ask in order.
template <Ties kTies, bool kMasks>
class Budget {
 public:
  HWY_INLINE Budget() : left_(splat(1)), fraction_(splat(1)) {}

  HWY_INLINE Floats take(std::span<const Playhead> layers, std::size_t index, const Lanes& at) {
    const Floats weight = weight_of<kMasks>(layers[index], at);
    if constexpr (kTies == Ties::kLatest) {
      const Floats share = hn::Min(weight, left_);
      left_ = left_ - share;
      return share;
    } else {
      if (index == tie_end_) {
        Floats asked = weight;
        while (++tie_end_ < layers.size() && layers[tie_end_].priority == layers[index].priority) {
          asked = asked + weight_of<kMasks>(layers[tie_end_], at);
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
template <Ties kTies, bool kMasks>
HWY_INLINE Floats blend_scalars(const BlendPlan& plan, const Lanes& at, Floats rest) {
  const std::span<const Playhead> layers = plan.visited();
  Budget<kTies, kMasks> budget;
  Floats result = rest;
  for (std::size_t index = 0; index < layers.size(); ++index) {
    const Floats share = budget.take(layers, index, at);
    result = hn::MulAdd(sample_scalars(layers[index], at) - rest, share, result);
  }
  for (const Playhead& layer : plan.added()) {
    const Floats change = sample_scalars(layer, at) - load(first_frame(*layer.additive_base, at));
    result = hn::MulAdd(change, weight_of<kMasks>(layer, at), result);
  }
  return result;
}

template <Ties kTies, bool kMasks>
HWY_INLINE Quats blend_rotations(std::span<const Playhead> layers, const Lanes& at,
                                 const Quats& rest) {
  if (layers.empty()) return rest;
  const Floats zero = splat(0);
  Budget<kTies, kMasks> budget;
  Floats share = budget.take(layers, 0, at);
  Quats first = sample_rotations(layers[0], at);  // Meaningless in a lane until it is claimed.
  Flags claimed = share > zero;
  Quats sum = first * (share * inverse_length(first));
  for (std::size_t index = 1; index < layers.size(); ++index) {
    share = budget.take(layers, index, at);
    const Quats sampled = sample_rotations(layers[index], at);
    first = choose(claimed, first, sampled);
    claimed = hn::Or(claimed, share > zero);
    const Floats factor = share * inverse_length(sampled);
    sum = mul_add(sampled, negated_if_negative(factor, dot(first, sampled)), sum);
  }
  sum = mul_add(rest, negated_if_negative(budget.left(), dot(first, rest)), sum);
  // Two that are each half a turn from the first can cancel.
  const Flags cancelled = dot(sum, sum) <= splat(1e-12F);
  if (HWY_UNLIKELY(!hn::AllFalse(Tag(), cancelled))) sum = choose(cancelled, first, sum);
  return choose(claimed, normalize(sum), rest);
}

template <bool kMasks>
HWY_INLINE Quats add_rotations(const Playhead& layer, const Lanes& at, const Quats& below) {
  const Floats one = splat(1);
  const Floats weight = weight_of<kMasks>(layer, at);
  const Quats base = load_quats(first_frame(*layer.additive_base, at), kLanes);
  Quats turn = conjugate(base) * sample_rotations(layer, at);
  turn = turn * negated_if_negative(one / hn::Sqrt(dot(turn, turn)), turn.w);
  turn = {turn.x * weight, turn.y * weight, turn.z * weight, hn::MulAdd(turn.w - one, weight, one)};
  return choose(weight > splat(0), normalize(below * turn), below);
}

template <Ties kTies, bool kMasks>
void blend_strips(const Rig& rig, const BlendPlan& plan, Pose& out) {
  const std::span<const float> rest = rig.rest_pose().values();
  float* const values = out.values().data();
  const std::size_t stride = out.stride();
  for (std::size_t word = 0; word * 64 * kLanes < rest.size(); ++word) {
    for (std::uint64_t bits = plan.departs(word); bits != 0; bits &= bits - 1) {
      const std::size_t strip = word * 64 + static_cast<std::size_t>(std::countr_zero(bits));
      for (std::size_t first = 0; first < kLanes; first += kWidth) {
        const Lanes at{rig, strip, first};
        const std::size_t index = strip * kLanes + first;
        if (index < Pose::kQx * stride || index >= Pose::kQy * stride) {
          store(blend_scalars<kTies, kMasks>(plan, at, load(&rest[index])), values + index);
          continue;
        }
        Quats result =
            blend_rotations<kTies, kMasks>(plan.visited(), at, load_quats(&rest[index], stride));
        for (const Playhead& layer : plan.added())
          result = add_rotations<kMasks>(layer, at, result);
        store(result, values + index, stride);
      }
    }
  }
}

}  // namespace

// Overwrites the strips that leave the rest pose.
void run_plan(const Rig& rig, const BlendPlan& plan, Ties ties, Pose& out) {
  if (ties == Ties::kMix) return blend_strips<Ties::kMix, true>(rig, plan, out);
  if (plan.has_masks()) return blend_strips<Ties::kLatest, true>(rig, plan, out);
  blend_strips<Ties::kLatest, false>(rig, plan, out);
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
