// The characters that are quantised together: their poses and memories in lanes, and what has been
// found out about each joint.
#if defined(POSEWIRE_CODEC_BATCH_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef POSEWIRE_CODEC_BATCH_INL_H
#undef POSEWIRE_CODEC_BATCH_INL_H
#else
#define POSEWIRE_CODEC_BATCH_INL_H
#endif

#include <algorithm>
#include <bit>

#include "common/codec/quantiser/quantiser.h"
#include "common/codec/v1/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace posewire::codec::HWY_NAMESPACE {

// As a Drift.
struct Drifts {
  Vectors offset;
  Quats turn;
};

// Lengths are metres of model space.
struct JointPlan {
  // Of a joint by itself.
  Floats unevenness;   // Of its scale, as a part of its largest axis.
  Floats scale_error;  // If its scale is left at rest, likewise.
  Floats shift;        // Of its translation from rest, in its own units.

  // From the root down.
  Floats gain;      // How much it and the joints above enlarge it; negative where they mirror.
  Floats distance;  // From the parent's pivot to its own, at most.
  Floats radius;    // From its pivot to its own probes, at most.
  Vectors pivot;    // In the parent's bone space, scaled as the parent is.

  // From the leaves up.
  Floats reach;    // From its pivot to any probe of its subtree, at most.
  Floats lever;    // From its pivot to the points that no joint here or below can put right.
  Floats slack;    // The error that held rotations already give those points.
  Floats reserve;  // How far held translations and scales below it can move a point.

  Drifts drift;

  Flags rigid;    // Its scale and all above are uniform, and not near zero.
  Flags carried;  // By the frame.
  Flags steered;  // Its rotation is.
  Flags slides;   // Its translation is steered.
  Flags leads;    // It or a joint below is steered.
};

// As MotionMemory::Turn, word for word.
struct Turns {
  HWY_INLINE Ints exponent() const { return hn::ShiftRight<24>(hn::ShiftLeft<8>(ints(heading))); }
  HWY_INLINE Flags is_identity() const {
    return hn::RebindMask(Tag(), hn::ShiftRight<24>(ints(heading)) == splat_int(Cell::kIdentity));
  }
  HWY_INLINE Vectors steps() const {
    return {hn::ConvertTo(Tag(), ints(swing_x)), hn::ConvertTo(Tag(), ints(twist)),
            hn::ConvertTo(Tag(), ints(swing_z))};
  }

  HWY_INLINE void set_cells(Flags lanes, std::size_t joint, Ints exponents, Cell::State state,
                            const Vectors& counts) {
    const Ints rest = splat_int(static_cast<std::int32_t>(joint) | state << 24);
    heading = where(lanes, words(hn::Or(rest, hn::ShiftLeft<16>(exponents))), heading);
    swing_x = where(lanes, words(hn::NearestInt(counts.x)), swing_x);
    swing_z = where(lanes, words(hn::NearestInt(counts.z)), swing_z);
    twist = where(lanes, words(hn::NearestInt(counts.y)), twist);
  }

  static HWY_INLINE Ints ints(Floats words) { return hn::BitCast(IntTag(), words); }
  static HWY_INLINE Floats words(Ints ints) { return hn::BitCast(Tag(), ints); }

  Quats input;
  Floats error;
  Floats moving;
  Floats heading;  // The cell's channel, its exponent, which is not negative, and its state.
  Floats swing_x;
  Floats swing_z;
  Floats twist;
};

class Batch {
 public:
  using CacheLine = QuantiserScratch::Workspace::CacheLine;

  // Spare lanes repeat the last draft, and carry no joint.
  Batch(const Geometry& geometry, std::span<FrameDraft> drafts, std::vector<CacheLine>& memory)
      : geometry_(geometry), drafts_(drafts), stride_(geometry.rig->rest_pose().stride()) {
    const std::size_t bytes = (stride_ * (anim::Pose::kRowCount * sizeof(Floats) + sizeof(Turns))) +
                              (joint_count() + 1) * sizeof(JointPlan);
    memory.resize(std::max(memory.size(), bytes / sizeof(CacheLine) + 1));
    void* next = memory.data();
    poses_ = take<Floats>(next, stride_ * anim::Pose::kRowCount);
    turns_ = take<Turns>(next, stride_);
    plans_ = take<JointPlan>(next, joint_count() + 1);

    std::array<const float*, kWidth> poses{};
    std::array<const float*, kWidth> turns{};
    for (std::size_t lane = 0; lane < kWidth; ++lane) {
      FrameDraft& draft = drafts[std::min(lane, drafts.size() - 1)];
      poses[lane] = draft.pose().values().data();
      turns[lane] = reinterpret_cast<const float*>(draft.turns().data());
      has_partial_frames_ = has_partial_frames_ || !draft.is_complete();
    }
    gather(poses, stride_ * anim::Pose::kRowCount, poses_);
    gather(turns, stride_ * kTurnWords, reinterpret_cast<Floats*>(turns_));
  }

  // Hands the turns back to the drafts.
  void remember() const {
    const auto* words = reinterpret_cast<const Floats*>(turns_);
    for (std::size_t first = 0; first < stride_ * kTurnWords; first += kWidth) {
      Square square;
      HWY_UNROLL(8)
      for (std::size_t word = 0; word < kWidth; ++word) square[word] = words[first + word];
      transpose(square);
      HWY_UNROLL(8)
      for (std::size_t lane = 0; lane < kWidth; ++lane) {
        if (lane < drafts_.size())
          store(square[lane], reinterpret_cast<float*>(drafts_[lane].turns().data()) + first);
      }
    }
  }

  const Geometry& geometry() const { return geometry_; }
  std::span<FrameDraft> drafts() const { return drafts_; }
  std::size_t joint_count() const { return geometry_.bones.size(); }

  JointPlan& plan(std::size_t joint) const { return plans_[joint]; }
  JointPlan& root() const { return plans_[joint_count()]; }
  JointPlan& parent(std::size_t joint) const {
    return plans_[std::min(geometry_.bones[joint].parent, joint_count())];
  }
  Turns& turns(std::size_t joint) const { return turns_[joint]; }

  HWY_INLINE Vectors translation(std::size_t joint) const { return rows(anim::Pose::kTx, joint); }
  HWY_INLINE Vectors scale(std::size_t joint) const { return rows(anim::Pose::kSx, joint); }
  HWY_INLINE Quats rotation(std::size_t joint) const {
    const auto [x, y, z] = rows(anim::Pose::kQx, joint);
    return {x, y, z, poses_[anim::Pose::kQw * stride_ + joint]};
  }
  // From rest, in bone space.
  HWY_INLINE Quats turn(std::size_t joint) const {
    return times(geometry_.bones[joint].to_bone, rotation(joint));
  }

  HWY_INLINE Flags carries(std::size_t joint) const {
    if (!has_partial_frames_) return hn::FirstN(Tag(), drafts_.size());
    Spilled flags(no_lanes());
    for (std::size_t lane = 0; lane < drafts_.size(); ++lane)
      flags[lane] = drafts_[lane].carries(joint) ? 1 : 0;
    return flags.flags();
  }

 private:
  static constexpr std::size_t kTurnWords = sizeof(Turns) / sizeof(Floats);
  static_assert(kTurnWords * sizeof(float) == sizeof(MotionMemory::Turn) &&
                std::endian::native == std::endian::little);

  template <typename T>
  static T* take(void*& memory, std::size_t count) {
    T* const first = static_cast<T*>(memory);
    memory = first + count;
    return first;
  }

  static void gather(const std::array<const float*, kWidth>& from, std::size_t count, Floats* out) {
    for (std::size_t first = 0; first < count; first += kWidth) {
      Square square;
      HWY_UNROLL(8)
      for (std::size_t lane = 0; lane < kWidth; ++lane) square[lane] = load(from[lane] + first);
      transpose(square);
      HWY_UNROLL(8)
      for (std::size_t word = 0; word < kWidth; ++word) out[first + word] = square[word];
    }
  }

  HWY_INLINE Vectors rows(anim::Pose::Row first, std::size_t joint) const {
    const Floats* column = poses_ + first * stride_ + joint;
    return {column[0], column[stride_], column[2 * stride_]};
  }

  const Geometry& geometry_;
  std::span<FrameDraft> drafts_;
  std::size_t stride_;
  bool has_partial_frames_ = false;
  Floats* poses_;
  Turns* turns_;
  JointPlan* plans_;  // And then the root's.
};

}  // namespace posewire::codec::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
