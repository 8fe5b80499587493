#include "server/physics/assembly.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace posewire::physics {
namespace {

constexpr double kSocketRate = 30;  // Per second, at which a socket takes up a new translation.

// It sleeps after this long without moving by more than a share of its size, or as many radians.
constexpr double kSleepSeconds = 0.5;
constexpr double kStillOnGround = 1e-3;
constexpr double kStillInAir = 1e-5;  // Tighter, so that a slow spring gets to finish.
constexpr double kStillAim = 1e-5;
constexpr double kLyingSpeed = 0.25;  // Character lengths a second.
constexpr double kBedDepth = 0.01;    // Character lengths. A solid within this may be bearing it.

bool moved(const Vector& from, const Vector& to, double distance) {
  return glm::dot(to - from, to - from) > distance * distance;
}

bool moved(const Rotation& from, const Rotation& to, double angle) {
  return moved(Vector(0), turn_between(from, to), angle);
}

bool has_solids(const Environment& environment) {
  return environment.scenery != nullptr && !environment.scenery->empty();
}

bool has_finite_state(const Body& body) {
  return std::isfinite(glm::length(body.frame.position + body.motion.linear + body.motion.angular) +
                       body.frame.rotation.w);
}

}  // namespace

void Assembly::strike(std::size_t joint, const Spatial& impulse) {
  const int owner = owners_[joint];
  if (owner == kWorld || parts_[owner].joint != joint) return;
  dynamics_.strike(static_cast<std::size_t>(owner), impulse);
  stay_awake();
}

void Assembly::teleport(const Placement& from, const Placement& to) {
  const Frame departure = to_frame(from);
  origin_ = to.position;
  const Frame by = to_frame(to) * inverse(departure);
  for (std::size_t index = 0; index < parts_.size(); ++index) {
    carry(index, by);
    if (Body& body = dynamics_.bodies()[index]; body.parent == kWorld) {
      body.link.to = {by * body.link.to.goal, by.rotation * body.link.to.neutral};
    }
  }
  stay_awake();
}

void Assembly::advance(const Environment& environment, const Placement& root,
                       const anim::Pose& animated) {
  const auto taken_up = static_cast<float>(-std::expm1(-kSocketRate * tick_));
  for (std::size_t index = 0; index < parts_.size(); ++index) {
    Link& link = dynamics_.bodies()[index].link;
    link.from = link.to;
    if (Part& part = parts_[index]; part.hold == Hold::kSocket) {
      part.socket += (animated.joint(part.joint).translation - part.socket) * taken_up;
    }
  }
  const bool changed = std::exchange(environment_, environment) != environment;
  aim(root, animated);
  if (scenery_changed_nearby() || changed || aims_moved()) stay_awake();
  for (std::size_t index = 0; index < parts_.size(); ++index) {
    if (parts_[index].members.size() > 1) place_contacts(index);
  }
  if (asleep()) return;

  Surroundings around{.gravity = environment.gravity, .origin = origin_};
  if (environment.ground) around.ground = *environment.ground - origin_.y;
  if (has_solids(environment)) around.scenery = environment.scenery;
  dynamics_.advance(around);
  if (!std::ranges::all_of(dynamics_.bodies(), has_finite_state)) restart_from_aims();
  read_bodies();
  if (bodies_moved()) {
    stay_awake();
  } else {
    still_time_ += tick_;
  }
  if (asleep()) {
    for (Body& body : dynamics_.bodies()) body.motion = {};
    bed_ = stamp_scenery();
  }
}

void Assembly::cut(const Placement& root, const anim::Pose& animated) {
  for (Part& part : parts_) part.carry = inverse(part.seat);
  aim(root, animated);
  if (!aims_moved()) return;
  for (std::size_t index = 0; index < parts_.size(); ++index) {
    Part& part = parts_[index];
    const Body& body = dynamics_.bodies()[index];
    const Frame parent = parent_frame(body);  // Carried already.
    const Frame inherited = body.parent == kWorld ? Frame{} : parts_[body.parent].carry;
    part.carry = part.hold == Hold::kNone
                     ? Frame{}
                     : parent * part.seat * part.carry * inverse(parent) * inherited;
    carry(index, part.carry);
  }
  read_bodies();
  stay_awake();
}

void Assembly::write(anim::Pose& pose) const {
  for (const Part& part : parts_) {
    pose.set_joint(part.joint,
                   {part.shown.translation, part.shown.rotation, pose.joint(part.joint).scale});
  }
}

bool Assembly::asleep() const {
  return still_time_ >= kSleepSeconds;
}

bool Assembly::has_loose_body() const {
  anim::JointSet loose;
  for (const Part& part : parts_) loose[part.joint] = part.hold == Hold::kNone;
  // A third, since props and control bones may be half of a rig.
  return 3 * rig_->with_subtrees(loose).count() > rig_->joints().size();
}

bool Assembly::lies_still(std::size_t joint) const {
  const Spatial& motion = dynamics_.bodies()[owners_[joint]].motion;
  return is_let_go(joint) &&
         glm::length(motion.linear) / size_ + glm::length(motion.angular) / 4 < kLyingSpeed;
}

void Assembly::locate_joints(const anim::Pose& pose) {
  const anim::ModelJoint root;
  for (std::size_t index = 0; index < joints_.size(); ++index) {
    const anim::Joint& joint = rig_->joints()[index];
    anim::ModelJoint& located = joints_[index];
    located = anim::child_of(joint.parent == anim::kNoParent ? root : joints_[joint.parent],
                             anim::local_transform(joint, pose.joint(index)));
    if (owners_[index] != kWorld && parts_[owners_[index]].joint == index) {
      located = {.basis = glm::mat3_cast(glm::conjugate(located.rotation)) * located.basis};
    }
  }
}

void Assembly::aim(const Placement& root, const anim::Pose& animated) {
  locate_joints(animated);
  const Frame root_frame = to_frame(root);
  for (std::size_t index = 0; index < parts_.size(); ++index) {
    Part& part = parts_[index];
    Body& body = dynamics_.bodies()[index];
    const anim::Joint& joint = rig_->joints()[part.joint];
    const anim::ModelJoint seat =
        anim::child_of(joint.parent == anim::kNoParent ? anim::ModelJoint{} : joints_[joint.parent],
                       {joint.pre.translation, joint.pre.rotation});
    part.seat =
        (body.parent == kWorld ? root_frame : Frame{-parts_[body.parent].centre}) * frame_of(seat);
    part.seat_stretch = stretch_of(seat);

    const Trs wanted = animated.joint(part.joint);
    const bool socket = part.hold == Hold::kSocket || part.hold == Hold::kFixedSocket;
    const Vector place = part.seat_stretch * Vector(socket ? part.socket : wanted.translation);
    body.link.pivot = Matrix(joints_[part.joint].basis) * pivot_of(joint) - part.centre;
    body.link.to = {part.seat * Frame{place, widen(wanted.rotation * joint.post.rotation)},
                    part.seat.rotation * widen(joint.rest.rotation * joint.post.rotation)};
  }
}

// Wakes the character if the animation moves a rider that is on the ground, or into it.
void Assembly::place_contacts(std::size_t index) {
  const Part& part = parts_[index];
  Body& body = dynamics_.bodies()[index];
  auto contact = body.contacts.begin();
  for (const auto& [joint, solid] : part.members) {
    const Frame frame = frame_of(joints_[joint]);
    for (const Vector& point : solid.points) {
      const Vector centre = frame * point - part.centre;
      if (asleep() && environment_.ground && moved(contact->centre, centre, kStillAim * size_)) {
        const double height = origin_.y + (body.frame * centre).y - solid.radius;
        if (contact->touching || height < *environment_.ground) stay_awake();
      }
      (contact++)->centre = centre;
    }
  }
  place_colliders(index);
}

// The same for the scenery.
void Assembly::place_colliders(std::size_t index) {
  const Part& part = parts_[index];
  Body& body = dynamics_.bodies()[index];
  std::size_t next = 0;
  for (const auto& [joint, solid] : part.members) {
    if (solid.points.empty()) continue;
    const Hull hull = Frame{-part.centre} * frame_of(joints_[joint]) * solid.hull;
    if (asleep() && has_solids(environment_) && meets_scenery(body, next, hull)) stay_awake();
    body.colliders[next++].hull = hull;
  }
}

bool Assembly::meets_scenery(const Body& body, std::size_t collider, const Hull& next) const {
  const bool rests = std::ranges::any_of(body.touches, [collider](const Contact& touch) {
    return touch.touching && touch.feature / Hull::kFeatures == collider;
  });
  for (int corner = 0; corner < next.corner_count(); ++corner) {
    const Vector from = body.frame * body.colliders[collider].hull.corner(corner);
    const Vector to = body.frame * next.corner(corner);
    if (!moved(from, to, kStillAim * size_)) continue;
    if (rests || environment_.scenery->cast(origin_ + from, glm::normalize(to - from),
                                            glm::distance(from, to) + next.radius))
      return true;
  }
  return false;
}

bool Assembly::scenery_changed_nearby() {
  if (environment_.scenery == nullptr) return false;
  const std::uint64_t revision = environment_.scenery->revision();
  return std::exchange(scenery_revision_, revision) != revision && asleep() &&
         stamp_scenery() != bed_;
}

Scenery::Stamp Assembly::stamp_scenery() const {
  if (!has_solids(environment_)) return {};
  Bounds region;
  for (const Body& body : dynamics_.bodies()) {
    for (const Collider& collider : body.colliders) {
      const Hull& hull = collider.hull;
      region.add(origin_ + body.frame * hull.centre,
                 hull.extent() + hull.radius + kBedDepth * size_);
    }
  }
  return environment_.scenery->stamp(region);
}

void Assembly::carry(std::size_t index, const Frame& by) {
  Body& body = dynamics_.bodies()[index];
  body.frame = by * body.frame;
  body.motion = {by.rotation * body.motion.linear, by.rotation * body.motion.angular};
  for (Collider& collider : body.colliders) collider.has_footholds = false;
}

// For animations that no solver can follow, such as scales that overflow.
void Assembly::restart_from_aims() {
  std::vector<Body> bodies(dynamics_.bodies().begin(), dynamics_.bodies().end());
  for (Body& body : bodies) {
    const Frame parent = body.parent == kWorld ? Frame{} : bodies[body.parent].frame;
    body.frame = parent * body.link.to.goal * Frame{-body.link.pivot};
    body.motion = {};
    for (Contact& contact : body.contacts) contact = {contact.centre, contact.radius};
    for (Collider& collider : body.colliders) collider.has_footholds = false;
    body.touches.clear();
  }
  dynamics_ = Dynamics(std::move(bodies), size_, tick_);
}

void Assembly::read_bodies() {
  for (std::size_t index = 0; index < parts_.size(); ++index) {
    Part& part = parts_[index];
    const Body& body = dynamics_.bodies()[index];
    const Frame local =
        inverse(parent_frame(body) * part.seat) * body.frame * Frame{body.link.pivot};
    // A socket's own translation is exact, so it costs nothing to replicate.
    const glm::vec3 translation = body.link.socket
                                      ? part.socket
                                      : glm::vec3(glm::inverse(part.seat_stretch) * local.position);
    const glm::quat rotation(glm::normalize(
        local.rotation * glm::conjugate(Rotation(rig_->joints()[part.joint].post.rotation))));
    // Under a scale of zero no translation reaches the body, and the last one stands.
    if (in_range(translation)) part.shown.translation = translation;
    if (is_unit(rotation)) {
      part.shown.rotation = glm::dot(rotation, part.shown.rotation) < 0 ? -rotation : rotation;
    }
  }
}

bool Assembly::aims_moved() const {
  const double distance = kStillAim * size_;
  for (std::size_t index = 0; index < parts_.size(); ++index) {
    const Part& part = parts_[index];
    const Frame& goal = dynamics_.bodies()[index].link.to.goal;
    if (moved(part.settled_seat.position, part.seat.position, distance) ||
        moved(part.settled_seat.rotation, part.seat.rotation, kStillAim) ||
        (part.hold != Hold::kNone && moved(part.settled_goal.position, goal.position, distance)) ||
        (!part.limp && moved(part.settled_goal.rotation, goal.rotation, kStillAim))) {
      return true;
    }
  }
  return false;
}

bool Assembly::bodies_moved() const {
  const double still = dynamics_.on_ground() ? kStillOnGround : kStillInAir;
  for (std::size_t index = 0; index < parts_.size(); ++index) {
    const Frame& settled = parts_[index].settled;
    const Frame& frame = dynamics_.bodies()[index].frame;
    // A turn of ten times as many radians moves a limb's end about as far.
    if (moved(settled.position, frame.position, still * size_) ||
        moved(settled.rotation, frame.rotation, still * 10)) {
      return true;
    }
  }
  return false;
}

void Assembly::stay_awake() {
  still_time_ = 0;
  for (std::size_t index = 0; index < parts_.size(); ++index) {
    Part& part = parts_[index];
    const Body& body = dynamics_.bodies()[index];
    part.settled = body.frame;
    part.settled_seat = part.seat;
    part.settled_goal = body.link.to.goal;
  }
}

Frame Assembly::to_frame(const Placement& root) const {
  return {root.position - origin_, widen(root.rotation)};
}

Frame Assembly::parent_frame(const Body& body) const {
  return body.parent == kWorld ? Frame{} : dynamics_.bodies()[body.parent].frame;
}

}  // namespace posewire::physics
