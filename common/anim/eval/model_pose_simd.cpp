// local_to_model: local matrices with one joint in each lane, then down the tree a joint at a time.
#include <hwy/cache_control.h>

#include <algorithm>
#include <array>
#include <cassert>
#include <cstddef>

#include "common/anim/eval/model_pose.h"
#include "common/anim/eval/simd_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "common/anim/eval/model_pose_simd.cpp"
#include <hwy/foreach_target.h>

#include "common/anim/eval/simd_math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace posewire::anim::HWY_NAMESPACE {

#if HWY_TARGET == HWY_SCALAR

void resolve_tree(const Rig& rig, const Pose& pose, std::span<ModelJoint> out) {
  const ModelJoint origin;
  for (std::size_t index = 0; index < out.size(); ++index) {
    const Joint& joint = rig.joints()[index];
    const ModelJoint& parent =
        joint.parent == kNoParent ? origin : out[static_cast<std::size_t>(joint.parent)];
    out[index] = child_of(parent, local_transform(joint, pose.joint(index)));
  }
}

#else

namespace {

// Where the parts of a ModelJoint start, in floats.
enum Part : std::uint8_t { kPosition = 0, kRotation = 3, kX = 7, kY = 10, kZ = 13, kSize = 16 };
static_assert(offsetof(ModelJoint, rotation) == kRotation * sizeof(float) &&
              offsetof(glm::quat, w) == 3 * sizeof(float) &&
              offsetof(ModelJoint, basis) == kX * sizeof(float) &&
              sizeof(ModelJoint) == kSize * sizeof(float));

// The joints whose local transforms are worked out together, as kSize rows of this many floats.
constexpr std::size_t kBatch = 64;

HWY_INLINE void store_locals(const RigLayout& layout, const Pose& pose, std::size_t joint,
                             float* to) {
  const std::size_t stride = pose.stride();
  Vectors translation = load_vectors(pose.row(Pose::kTx) + joint, stride);
  Quats q = load_quats(pose.row(Pose::kQx) + joint, stride);
  const Vectors scale = load_vectors(pose.row(Pose::kSx) + joint, stride);
  if (layout.has_pre_or_post) {
    const Quats pre = load_quats(layout.pre.row(Pose::kQx) + joint, stride);
    const Vectors post = load_vectors(layout.post.row(Pose::kTx) + joint, stride);
    translation = load_vectors(layout.pre.row(Pose::kTx) + joint, stride) +
                  rotate(pre, translation + rotate(q, scale * post));
    q = pre * q * load_quats(layout.post.row(Pose::kQx) + joint, stride);
  }
  store(translation, to + kPosition * kBatch, kBatch);
  store(q, to + kRotation * kBatch, kBatch);

  using hn::MulAdd;
  using hn::NegMulAdd;
  const Floats one = splat(1);
  const Vectors twice{q.x + q.x, q.y + q.y, q.z + q.z};
  const Floats xy = q.x * twice.y;
  const Floats yz = q.y * twice.z;
  const Floats zx = q.z * twice.x;
  const Floats without_x = NegMulAdd(q.x, twice.x, one);
  const Floats without_y = NegMulAdd(q.y, twice.y, one);
  const Vectors x{NegMulAdd(q.z, twice.z, without_y), MulAdd(q.w, twice.z, xy),
                  NegMulAdd(q.w, twice.y, zx)};
  const Vectors y{NegMulAdd(q.w, twice.z, xy), NegMulAdd(q.z, twice.z, without_x),
                  MulAdd(q.w, twice.x, yz)};
  const Vectors z{MulAdd(q.w, twice.y, zx), NegMulAdd(q.w, twice.x, yz),
                  NegMulAdd(q.y, twice.y, without_x)};
  store(x * scale.x, to + kX * kBatch, kBatch);
  store(y * scale.y, to + kY * kBatch, kBatch);
  store(z * scale.z, to + kZ * kBatch, kBatch);
}

using FourTag = hn::FixedTag<float, 4>;
using Four = hn::Vec<FourTag>;

// One joint in registers. Only the rotation's fourth lane means anything.
struct Frame {
  Four position, rotation, x, y, z;
};

HWY_INLINE Frame load_frame(const ModelJoint& joint) {
  const FourTag four;
  const auto* from = reinterpret_cast<const float*>(&joint);
  return {hn::LoadU(four, from + kPosition), hn::LoadU(four, from + kRotation),
          hn::LoadU(four, from + kX), hn::LoadU(four, from + kY),
          hn::Shuffle0321(hn::LoadU(four, from + kZ - 1))};
}

// Each store's spare lane is overwritten by the next, and the last is moved back to end in bounds.
HWY_INLINE void store_frame(const Frame& frame, ModelJoint& joint) {
  const FourTag four;
  auto* to = reinterpret_cast<float*>(&joint);
  hn::StoreU(frame.position, four, to + kPosition);
  hn::StoreU(frame.rotation, four, to + kRotation);
  hn::StoreU(frame.x, four, to + kX);
  hn::StoreU(frame.y, four, to + kY);
  hn::StoreU(hn::CombineShiftRightBytes<12>(four, frame.z, hn::Shuffle2103(frame.y)), four,
             to + kZ - 1);
}

HWY_INLINE Four component(const float* local, std::size_t row) {
  return hn::Set(FourTag(), local[row * kBatch]);
}

// The parent's basis times the local vector that starts at `row`.
HWY_INLINE Four in_basis(const Frame& parent, const float* local, std::size_t row) {
  return hn::MulAdd(
      parent.z, component(local, row + 2),
      hn::MulAdd(parent.y, component(local, row + 1), parent.x * component(local, row)));
}

HWY_INLINE Four with_signs(Four value, const std::array<float, 4>& signs) {
  return hn::Xor(value, hn::LoadU(FourTag(), signs.data()));
}

HWY_INLINE Frame child_frame(const Frame& parent, const float* local) {
  // The products of a quaternion with i, j and k are its components shuffled, and two negated.
  static constexpr std::array<float, 4> kSignsI{0.0F, 0.0F, -0.0F, -0.0F};
  static constexpr std::array<float, 4> kSignsJ{-0.0F, 0.0F, 0.0F, -0.0F};
  static constexpr std::array<float, 4> kSignsK{0.0F, -0.0F, 0.0F, -0.0F};
  const Four q = parent.rotation;
  const Four by_i = with_signs(hn::Shuffle0123(q), kSignsI);
  const Four by_j = with_signs(hn::Shuffle1032(q), kSignsJ);
  const Four by_k = with_signs(hn::Shuffle2301(q), kSignsK);
  const Four rotation =
      hn::MulAdd(by_i, component(local, kRotation), q * component(local, kRotation + 3)) +
      hn::MulAdd(by_j, component(local, kRotation + 1), by_k * component(local, kRotation + 2));
  return {parent.position + in_basis(parent, local, kPosition), rotation,
          in_basis(parent, local, kX), in_basis(parent, local, kY), in_basis(parent, local, kZ)};
}

}  // namespace

void resolve_tree(const Rig& rig, const Pose& pose, std::span<ModelJoint> out) {
  static constexpr ModelJoint kOrigin;
  const RigLayout& layout = rig.layout();
  const std::int16_t* const parents = layout.parents.data();
  HWY_ALIGN std::array<float, kSize * kBatch> locals;
  Frame frame = load_frame(kOrigin);
  for (std::size_t start = 0; start < out.size(); start += kBatch) {
    const std::size_t count = std::min(kBatch, out.size() - start);
    for (std::size_t lane = 0; lane < count; lane += kWidth) {
      // A crowd's results are rarely in cache, and there is work to do while they are fetched.
      for (std::size_t ahead = lane; ahead < std::min(lane + kWidth, count); ++ahead) {
        hwy::Prefetch(&out[start + ahead]);
      }
      store_locals(layout, pose, start + lane, &locals[lane]);
    }
    for (std::size_t lane = 0; lane < count; ++lane) {
      const std::size_t index = start + lane;
      // Along a limb the parent is the joint just done, which is still in registers.
      if (const int parent = parents[index]; parent + 1 != static_cast<int>(index)) {
        frame = load_frame(parent == kNoParent ? kOrigin : out[static_cast<std::size_t>(parent)]);
      }
      frame = child_frame(frame, &locals[lane]);
      store_frame(frame, out[index]);
    }
  }
}

#endif

}  // namespace posewire::anim::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace posewire::anim {

HWY_EXPORT(resolve_tree);

void local_to_model(const Rig& rig, const Pose& pose, std::span<ModelJoint> out) {
  assert(pose.joint_count() == rig.joints().size() && out.size() == rig.joints().size());
  HWY_DYNAMIC_DISPATCH(resolve_tree)(rig, pose, out);
}

}  // namespace posewire::anim
#endif
