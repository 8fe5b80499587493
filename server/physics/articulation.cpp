#include "server/physics/articulation.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "common/base/error.h"

namespace posewire::physics {
namespace {

bool is_finite(const Vec3& vector) {
  return std::isfinite(vector.x) && std::isfinite(vector.y) && std::isfinite(vector.z);
}

// Where each joint would be a tick after `now`, had it kept its velocity.
void extrapolate(const anim::Pose& before, const anim::Pose& now, anim::Pose& next) {
  for (std::size_t joint = 0; joint < now.joint_count(); ++joint) {
    const Trs from = before.joint(joint);
    const Trs to = now.joint(joint);
    next.set_joint(
        joint,
        {to.translation + (to.translation - from.translation),
         glm::normalize(to.rotation * glm::conjugate(from.rotation) * to.rotation), to.scale});
  }
}

// Where a root that moved as from `before` to `now`, in its own frame, came from to be at `end`.
Placement step_back(const Placement& end, const Placement& before, const Placement& now) {
  const Rotation turn = widen(end.rotation) * glm::conjugate(widen(now.rotation));
  return {end.position - turn * (now.position - before.position),
          glm::quat(turn * widen(before.rotation))};
}

}  // namespace

bool Articulation::needed_by(const anim::Rig& rig) {
  return std::ranges::any_of(rig.joints(),
                             [](const anim::Joint& joint) { return !joint.drive.kinematic; });
}

Articulation::Articulation(std::shared_ptr<const anim::Rig> rig, const Target& before,
                           const Target& now, Duration tick)
    : rig_(std::move(rig)),
      unscaled_tick_(to_seconds(tick)),
      tick_(unscaled_tick_),
      active_(rig_->joints().size()),
      fades_(rig_->joints().size()),
      changed_(needed_by(*rig_)),
      scratch_(rig_->rest_pose()) {
  requested_.reserve(active_.size());
  for (const anim::Joint& joint : rig_->joints()) requested_.push_back({joint.drive});
  resume(before, now);
}

void Articulation::resume(const Target& before, const Target& now) {
  animated_before_ = now.jumped ? *now.pose : *before.pose;
  animated_ = *now.pose;
  shown_before_ = {now.teleported ? now.root : before.root, animated_before_};
  shown_ = {now.root, animated_};
  teleported_ = false;
}

Status Articulation::drive(const Drive& command) {
  const Result<anim::JointSet> joints = check_drive(*rig_, command);
  if (!joints) return joints.error();
  std::vector<std::pair<std::size_t, JointPose>> starts;
  for (const JointPose& start : command.start) {
    const Result<std::size_t> joint = rig_->require_joint(start.joint);
    if (!joint) return located("start", joint.error());
    starts.emplace_back(*joint, start);
  }
  if (!starts.empty()) {
    starts_ = std::move(starts);
    changed_ = true;
  }
  // A prop, a cape or a control bone becomes a body only by name.
  const anim::JointSet may_become_body = command.joints.empty() ? body_joints(*rig_) : *joints;
  for (std::size_t joint = 0; joint < requested_.size(); ++joint) {
    if (!(*joints)[joint] || (requested_[joint].drive.kinematic && !may_become_body[joint]))
      continue;
    const JointSettings next = with_changes(requested_[joint], command);
    if (next.drive.kinematic && !requested_[joint].drive.kinematic) fades_[joint] = command.fade;
    changed_ |= std::exchange(requested_[joint], next) != next;
  }
  return {};
}

Status Articulation::impulse(const Impulse& command) {
  const Result<std::size_t> joint = rig_->require_joint(command.joint);
  if (!joint) return joint.error();
  if (!is_finite(command.linear)) return invalid("the linear impulse is not finite");
  if (!is_finite(command.angular)) return invalid("the angular impulse is not finite");
  if (requested_[*joint].drive.kinematic) return {};
  auto blow = std::ranges::find(blows_, *joint, &Blow::joint);
  if (blow == blows_.end()) blow = blows_.insert(blow, {*joint});
  blow->impulse.linear += to_glm(command.linear);
  blow->impulse.angular += to_glm(command.angular);
  return {};
}

void Articulation::step(const Environment& environment, const Target& target, anim::Pose& pose) {
  // In a shorter step, rounding in the animation would pass for a great speed.
  constexpr float kSlowestClock = 1.0F / 128;
  if (target.time_scale < kSlowestClock) return hold_still(target, pose);
  tick_ = unscaled_tick_ * target.time_scale;
  if (assembly_) assembly_->set_tick(tick_);
  // Whatever the animation did meanwhile is no motion of the bodies'.
  if (std::exchange(moved_while_held_, false) && !target.jumped) {
    Target resumed = target;
    resumed.jumped = true;
    return step(environment, resumed, pose);
  }

  for (Blend& blend : blends_) blend.curve.advance(tick_);
  std::erase_if(blends_, [](const Blend& blend) { return blend.curve.finished(); });
  advance_root(target);
  advance_pose(environment, target, pose);

  moved_.reset();
  for (const Blend& blend : blends_) moved_.set(blend.joint);
  for (std::size_t joint = 0; joint < active_.size(); ++joint) {
    if (!active_[joint].drive.kinematic) moved_.set(joint);
  }

  if (!starts_.empty()) {
    place_bodies(pose);
    shown_.pose = pose;
    shown_before_ = shown_;
    starts_.clear();
    // With no bodies left to carry on from, they are all made anew where they are shown.
    assembly_.reset();
    for (JointSettings& settings : active_) settings.drive.kinematic = true;
  }
  if (std::exchange(changed_, false)) apply_settings();
  if (assembly_) {
    for (const Blow& blow : blows_) assembly_->strike(blow.joint, blow.impulse);
  }
  blows_.clear();
}

bool Articulation::asleep() const {
  return assembly_ && assembly_->asleep() && blends_.empty() && !changed_ && blows_.empty();
}

std::vector<JointPose> Articulation::waiting_starts() const {
  std::vector<JointPose> poses;
  poses.reserve(starts_.size());
  for (const auto& [joint, start] : starts_) poses.push_back(start);
  return poses;
}

void Articulation::place_bodies(anim::Pose& pose) {
  for (const auto& [joint, start] : starts_) {
    if (requested_[joint].drive.kinematic) continue;
    Trs transform = pose.joint(joint);
    if (start.position) transform.translation = to_glm(*start.position);
    if (start.rotation) transform.rotation = glm::normalize(to_glm(*start.rotation));
    pose.set_joint(joint, transform);
    moved_.set(joint);
  }
}

// Bodies keep their velocities for later, and go wherever the root is put.
void Articulation::hold_still(const Target& target, anim::Pose& pose) {
  if (target.root != shown_.root) {
    if (assembly_) assembly_->teleport(shown_.root, target.root);
    shown_before_.root = step_back(target.root, shown_before_.root, shown_.root);
    shown_.root = target.root;
  }
  moved_while_held_ = moved_while_held_ || *target.pose != animated_;
  apply_blends(pose);
  if (assembly_) assembly_->write(pose);
  place_bodies(pose);
}

// Through a teleport the root is taken to keep its velocity, so that a runner feels no jolt.
void Articulation::advance_root(const Target& target) {
  Placement from = shown_.root;
  if (target.teleported) {
    from = teleported_ ? target.root : step_back(target.root, shown_before_.root, shown_.root);
    if (assembly_) assembly_->teleport(shown_.root, from);
  }
  teleported_ = target.teleported;
  shown_before_.root = from;
  shown_.root = target.root;
}

// A cut falls at the end of the tick. Until then the animation is taken to carry on as it was.
void Articulation::advance_pose(const Environment& environment, const Target& target,
                                anim::Pose& pose) {
  if (assembly_ && target.jumped) {
    extrapolate(animated_before_, animated_, scratch_);
    apply_blends(scratch_);
  }
  std::swap(animated_before_, animated_);
  animated_ = *target.pose;
  lift_blends(environment, target, pose);
  if (assembly_) {
    assembly_->advance(environment, target.root, target.jumped ? scratch_ : pose);
    if (target.jumped) assembly_->cut(target.root, pose);
    assembly_->write(pose);
  }
  std::swap(shown_before_.pose, shown_.pose);
  shown_.pose = pose;
  if (target.jumped) {
    animated_before_ = animated_;
    shown_before_.pose = pose;
  }
}

void Articulation::apply_blends(anim::Pose& pose) const {
  for (const Blend& blend : blends_) {
    Trs transform = blend.curve.apply(pose.joint(blend.joint));
    transform.translation += blend.lift;
    pose.set_joint(blend.joint, transform);
  }
}

// Applies the blends, and raises the highest of those that had fallen clear of the ground.
void Articulation::lift_blends(const Environment& environment, const Target& target,
                               anim::Pose& pose) {
  anim::JointSet fallen;
  for (Blend& blend : blends_) {
    blend.lift = glm::vec3(0);
    fallen.set(blend.joint, blend.fallen);
  }
  apply_blends(pose);
  if (fallen.none()) return;
  fallen = rig_->with_subtrees(fallen);
  for (Blend& blend : blends_) {
    const int parent = rig_->joints()[blend.joint].parent;
    if (!blend.fallen || (parent != anim::kNoParent && fallen[parent])) continue;
    blend.lift = headroom_->lift(environment, target.root, blend.joint, *target.pose, pose);
    Trs transform = pose.joint(blend.joint);
    transform.translation += blend.lift;
    pose.set_joint(blend.joint, transform);
  }
}

void Articulation::apply_settings() {
  bool same_bodies = true;
  bool any_body = false;
  for (std::size_t joint = 0; joint < active_.size(); ++joint) {
    const bool was_kinematic = active_[joint].drive.kinematic;
    const bool kinematic = requested_[joint].drive.kinematic;
    if (kinematic && !was_kinematic) begin_blend(joint);
    same_bodies &= same_body(active_[joint], requested_[joint]);
    any_body |= !kinematic;
  }
  active_ = requested_;
  std::erase_if(blends_, [&](const Blend& blend) { return !active_[blend.joint].drive.kinematic; });

  if (std::ranges::any_of(blends_, &Blend::fallen)) headroom_.emplace(*rig_, active_, animated_);

  if (!any_body) {
    assembly_.reset();
    return;
  }
  if (!same_bodies) {
    assembly_ =
        Assembly(*rig_, active_, shown_before_, shown_, tick_, assembly_ ? &*assembly_ : nullptr);
  }
  scratch_ = animated_;
  apply_blends(scratch_);
  if (natural_ranges_.empty() && std::ranges::any_of(active_, wants_natural_range))
    natural_ranges_ = humanoid_ranges(*rig_);
  assembly_->tune(active_, shown_, scratch_);
  assembly_->limit(active_, natural_ranges_);
}

void Articulation::begin_blend(std::size_t joint) {
  const ReturnBlend::Path animated{animated_before_.joint(joint), animated_.joint(joint)};
  ReturnBlend::Path shown{shown_before_.pose.joint(joint), shown_.pose.joint(joint)};
  // A game moves the root to a fallen body as it gets up. That is no motion of the body's.
  if (assembly_->lies_still(joint)) shown.before = shown.now;

  const ReturnBlend curve(shown, animated, tick_, fades_[joint]);
  if (curve.finished()) {
    shown_before_.pose.set_joint(joint, animated.before);
    shown_.pose.set_joint(joint, animated.now);
  } else {
    blends_.push_back({joint, curve, assembly_->is_let_go(joint)});
  }
}

}  // namespace posewire::physics
