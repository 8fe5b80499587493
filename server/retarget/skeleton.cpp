#include "server/retarget/skeleton.h"

#include <algorithm>

#include "common/anim/bake/baked_clip.h"
#include "common/anim/eval/blend.h"
#include "common/base/error.h"

namespace posewire::retarget {
namespace {

// The same rotation seen from other axes. A mirror reverses the way round.
glm::quat seen_through(const glm::mat3& axes, const glm::quat& turn) {
  const glm::vec3 axis = axes * glm::vec3(turn.x, turn.y, turn.z);
  return {turn.w, glm::determinant(axes) < 0 ? -axis : axis};
}

glm::vec3 pivot_of(const anim::Joint& joint, const glm::vec3& translation,
                   std::span<const anim::ModelJoint> model) {
  const glm::vec3 inside = joint.pre.translation + joint.pre.rotation * translation;
  if (joint.parent == anim::kNoParent) return inside;
  const anim::ModelJoint& parent = model[static_cast<std::size_t>(joint.parent)];
  return parent.position + parent.basis * inside;
}

// Rounding must not make a still channel cost as much as a moving one.
template <typename Value>
void settle(anim::Curve<Value>& curve, std::span<const float> times, float noise) {
  const bool is_still = std::ranges::all_of(curve.values, [&](const Value& value) {
    return glm::length(value - curve.values[0]) <= noise;
  });
  if (is_still) curve.values = {curve.values[0]};
  curve.times.assign(times.begin(), times.begin() + std::ssize(curve.values));
}

void add_key(const Trs& local, bool turned, bool shifted, anim::JointCurves& curves) {
  for (int axis = 0; shifted && axis < 3; ++axis)
    curves.translation[static_cast<std::size_t>(axis)].values.push_back(local.translation[axis]);
  if (!turned) return;
  if (curves.rotation.index() == 0) curves.rotation = anim::QuatCurve();
  auto& keys = std::get<anim::QuatCurve>(curves.rotation).values;
  keys.push_back(!keys.empty() && glm::dot(keys.back(), local.rotation) < 0 ? -local.rotation
                                                                            : local.rotation);
}

}  // namespace

Skeleton::Skeleton(const anim::Rig& rig) : rig_(&rig) {
  const std::span<const anim::Joint> joints = rig.joints();
  std::vector<anim::ModelJoint> model(joints.size());
  anim::local_to_model(rig, rig.rest_pose(), model);
  std::vector<glm::mat3> own_axes;
  for (const anim::Joint& joint : joints) {
    const bool is_top = joint.parent == anim::kNoParent;
    const auto parent = static_cast<std::size_t>(joint.parent);
    const glm::mat3 pre = glm::mat3_cast(joint.pre.rotation);
    bases_.push_back(is_top ? pre : model[parent].basis * pre);
    axes_.push_back(is_top ? pre : own_axes[parent] * pre);
    glm::mat3& own = own_axes.emplace_back(
        axes_.back() * glm::mat3_cast(joint.rest.rotation * joint.post.rotation));
    for (int axis = 0; axis < 3; ++axis) own[axis] *= std::copysign(1.0F, joint.rest.scale[axis]);
    rest_.pivots.push_back(pivot_of(joint, joint.rest.translation, model));
  }
  rest_.turns.resize(joints.size(), kNoRotation);
  rest_.shifts.resize(joints.size(), glm::vec3(0));
}

glm::quat Skeleton::parent_turn(const Stance& stance, std::size_t joint) const {
  const int parent = rig_->joints()[joint].parent;
  return parent == anim::kNoParent ? kNoRotation : stance.turns[static_cast<std::size_t>(parent)];
}

void Skeleton::read(const anim::Pose& pose, std::vector<anim::ModelJoint>& scratch,
                    Stance& out) const {
  if (out.turns.size() != size()) out = rest_;
  scratch.resize(size());
  anim::local_to_model(*rig_, pose, scratch);
  for (std::size_t index = 0; index < size(); ++index) {
    const anim::Joint& joint = rig_->joints()[index];
    const Trs animated = pose.joint(index);
    const glm::quat own =
        seen_through(axes_[index], animated.rotation * glm::conjugate(joint.rest.rotation));
    out.turns[index] = glm::normalize(parent_turn(out, index) * own);
    out.shifts[index] = bases_[index] * (animated.translation - joint.rest.translation);
    out.pivots[index] = pivot_of(joint, animated.translation, scratch);
  }
}

Trs Skeleton::local(const Stance& stance, std::size_t joint) const {
  Trs result = rig_->joints()[joint].rest;
  const glm::quat own = glm::conjugate(parent_turn(stance, joint)) * stance.turns[joint];
  result.rotation =
      glm::normalize(seen_through(glm::transpose(axes_[joint]), own) * result.rotation);
  // Below a joint that is scaled to nothing, no shift has any effect.
  if (std::isnormal(glm::determinant(bases_[joint])))
    result.translation += glm::inverse(bases_[joint]) * stance.shifts[joint];
  return result;
}

void Skeleton::place(Stance& stance, std::size_t joint) const {
  const glm::vec3 at_rest = rest_.pivots[joint] + stance.shifts[joint];
  const int parent = rig_->joints()[joint].parent;
  const auto above = static_cast<std::size_t>(parent);
  stance.pivots[joint] =
      parent == anim::kNoParent
          ? at_rest
          : stance.pivots[above] + stance.turns[above] * (at_rest - rest_.pivots[above]);
}

void Skeleton::place(Stance& stance) const {
  for (std::size_t joint = 0; joint < size(); ++joint) place(stance, joint);
}

void Skeleton::move_to(Stance& stance, std::size_t joint, const glm::vec3& pivot) const {
  place(stance, joint);
  stance.shifts[joint] +=
      glm::conjugate(parent_turn(stance, joint)) * (pivot - stance.pivots[joint]);
  stance.pivots[joint] = pivot;
}

Result<Take> Take::of(const Skeleton& skeleton, const anim::Clip& clip) {
  // The clip outlives the take, so it is shared without an owner.
  auto bound = anim::BoundClip::bind(skeleton.rig(), {std::shared_ptr<void>(), &clip});
  if (!bound) return bound.error();
  return Take(skeleton, *std::move(bound));
}

bool Take::turns(std::size_t joint) const {
  return curves(joint) != nullptr && curves(joint)->rotation.index() != 0;
}

bool Take::shifts(std::size_t joint) const {
  return curves(joint) != nullptr &&
         !std::ranges::all_of(curves(joint)->translation, &anim::ScalarCurve::empty);
}

std::span<const float> Take::times() const {
  const std::vector<float>& frames = bound_->baked().times;
  return std::span(frames).first(frames.size() - 1);
}

const Stance& Take::at(float time) {
  const anim::Layer layer{.clip = bound_.get(), .time = time};
  anim::blend(skeleton_->rig(), {&layer, 1}, Ties::kLatest, pose_);
  skeleton_->read(pose_, scratch_, stance_);
  return stance_;
}

Result<std::vector<anim::JointCurves>> write_curves(
    Take& take, const Skeleton& skeleton, const Keyed& keyed,
    const std::function<void(const Stance& from, Stance& to)>& pose) {
  const std::size_t frame_bytes =
      sizeof(float) * (5 * keyed.turned.count() + 6 * keyed.shifted.count());
  if (take.times().size() * frame_bytes > limits::kFileBytes)
    return make_error(ErrorCode::kLimit, "the new clip would pass the limit of {} bytes",
                      limits::kFileBytes);

  std::vector<anim::JointCurves> joints(skeleton.size());
  Stance stance;
  for (const float time : take.times()) {
    stance = skeleton.rest();
    pose(take.at(time), stance);
    for (std::size_t joint = 0; joint < joints.size(); ++joint) {
      if (keyed.turned[joint] || keyed.shifted[joint])
        add_key(skeleton.local(stance, joint), keyed.turned[joint], keyed.shifted[joint],
                joints[joint]);
    }
  }

  constexpr float kNoise = 2e-6F;
  for (std::size_t joint = 0; joint < joints.size(); ++joint) {
    anim::JointCurves& curves = joints[joint];
    if (keyed.turned[joint] || keyed.shifted[joint])
      curves.joint = skeleton.rig().joints()[joint].name;
    if (auto* keys = std::get_if<anim::QuatCurve>(&curves.rotation))
      settle(*keys, take.times(), kNoise);
    for (anim::ScalarCurve& axis : curves.translation) {
      if (!axis.values.empty())
        settle(axis, take.times(), kNoise * std::max(std::abs(axis.values[0]), 1.0F));
    }
  }
  std::erase_if(joints, [](const anim::JointCurves& curves) { return curves.joint.empty(); });
  return joints;
}

anim::JointCurves& curves_for(std::vector<anim::JointCurves>& joints, const std::string& name) {
  const auto found = std::ranges::find(joints, name, &anim::JointCurves::joint);
  return found != joints.end() ? *found : joints.emplace_back(anim::JointCurves{name});
}

void multiply(anim::ScalarCurve& curve, float factor) {
  for (float& value : curve.values) value *= factor;
  for (anim::Handles<float>& handles : curve.handles) {
    handles.in *= factor;
    handles.out *= factor;
  }
}

}  // namespace posewire::retarget
