// Turns a rig and its settings into bodies and springs.
#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "server/physics/assembly.h"

namespace posewire::physics {
namespace {

// Beyond these, double precision could not tell a light body's terms from a heavy one's rounding.
constexpr double kLeastMass = 1e-9;
constexpr double kMostMass = 1e15;
constexpr double kLeastMassShare = 1e-6;     // Of the whole character's.
constexpr double kLeastInertiaShare = 1e-8;  // Of its mass times its size squared.
constexpr double kLeastGyration = 1e-5;      // A body's thinnest axis against the sum of all three.

std::vector<anim::ModelJoint> to_model(const anim::Rig& rig, const anim::Pose& pose) {
  std::vector<anim::ModelJoint> model(rig.joints().size());
  anim::local_to_model(rig, pose, model);
  return model;
}

Matrix inertia_about(const Body& body, const Vector& point) {
  return body.inertia + point_inertia(point) * body.mass;
}

// Bounds how many times less a body resists at a joint than that joint's two springs assume.
double crowding_at(const Body& body, const Vector& point) {
  return 2 * (1 + body.mass * trace(point_inertia(point) * body.inverse_inertia));
}

}  // namespace

Assembly::Assembly(const anim::Rig& rig, std::span<const JointSettings> settings,
                   const Stance& before, const Stance& now, double tick, const Assembly* previous)
    : rig_(&rig),
      tick_(tick),
      origin_(now.root.position),
      owners_(rig.joints().size(), kWorld),
      joints_(rig.joints().size()),
      dynamics_({}, 0, tick) {
  std::vector<Body> bodies = make_bodies(settings, before, now, previous);
  double total_mass = 0;
  for (const Body& body : bodies) total_mass += body.mass;
  for (Body& body : bodies) {
    body.mass = std::max(body.mass, total_mass * kLeastMassShare);
    body.inertia += Matrix(std::max(total_mass * size_ * size_ * kLeastInertiaShare,
                                    trace(body.inertia) * kLeastGyration));
    body.inverse_inertia = glm::inverse(body.inertia);
  }
  dynamics_ = Dynamics(std::move(bodies), size_, tick);
}

std::vector<Body> Assembly::make_bodies(std::span<const JointSettings> settings,
                                        const Stance& before, const Stance& now,
                                        const Assembly* previous) {
  const std::vector<anim::ModelJoint> model_before = to_model(*rig_, before.pose);
  const std::vector<anim::ModelJoint> model = to_model(*rig_, now.pose);
  std::vector<Solid> solids = make_solids(*rig_, model, settings);
  std::vector<Body> bodies;
  for (std::size_t joint = 0; joint < owners_.size(); ++joint) {
    const int parent = rig_->joints()[joint].parent;
    owners_[joint] = parent == anim::kNoParent ? kWorld : owners_[parent];
    if (!settings[joint].drive.kinematic) {
      bodies.push_back({.parent = std::exchange(owners_[joint], static_cast<int>(parts_.size()))});
      parts_.push_back({.joint = joint});
    }
    if (owners_[joint] == kWorld) continue;
    parts_[owners_[joint]].members.push_back({joint, std::move(solids[joint])});
  }
  locate_joints(now.pose);

  std::vector<double> reach(bodies.size());  // Along the bodies, from the top of its tree.
  for (std::size_t index = 0; index < bodies.size(); ++index) {
    Part& part = parts_[index];
    Body& body = bodies[index];
    weigh(settings, part, body);
    reach[index] = (body.parent == kWorld ? 0 : reach[body.parent]) +
                   2 * std::sqrt(trace(body.inertia) / body.mass);
    size_ = std::max(size_, reach[index]);

    const Frame centre{part.centre};
    const Frame earlier = to_frame(before.root) * frame_of(model_before[part.joint]) * centre;
    body.frame = to_frame(now.root) * frame_of(model[part.joint]) * centre;
    body.motion = {(body.frame.position - earlier.position) / tick_,
                   turn_between(earlier.rotation, body.frame.rotation) / tick_};
    const int was = previous != nullptr ? previous->owners_[part.joint] : kWorld;
    if (was != kWorld && previous->parts_[was].joint == part.joint) {
      const Vector shift = body.frame.rotation * (part.centre - previous->parts_[was].centre);
      body.motion = motion_at(previous->dynamics_.bodies()[was].motion, shift);
    }
  }
  return bodies;
}

void Assembly::weigh(std::span<const JointSettings> settings, Part& part, Body& body) const {
  Matrix about_joint(0);
  Vector moment(0);
  for (const auto& [joint, solid] : part.members) {
    const std::optional<float> given = settings[joint].mass;
    const double mass = std::clamp(given ? *given : solid.mass, kLeastMass, kMostMass);
    const Frame frame = frame_of(joints_[joint]);
    const Vector centre = frame * solid.centre;
    body.mass += mass;
    moment += centre * mass;
    about_joint +=
        (rotated(solid.gyration, glm::mat3_cast(frame.rotation)) + point_inertia(centre)) * mass;
    body.contacts.resize(body.contacts.size() + solid.points.size(), {.radius = solid.radius});
    if (!solid.points.empty()) body.colliders.push_back({solid.hull});
  }
  body.carrier = part.members.front().solid.carrier;
  part.centre = moment / body.mass;
  // The last term keeps a box of no size from having no inertia.
  body.inertia = about_joint - point_inertia(part.centre) * body.mass + Matrix(body.mass * 1e-12);
}

void Assembly::tune(std::span<const JointSettings> settings, const Stance& shown,
                    const anim::Pose& animated) {
  for (std::size_t index = 0; index < parts_.size(); ++index) {
    Part& part = parts_[index];
    choose_hold(index, settings[part.joint].drive);
    const Trs transform = shown.pose.joint(part.joint);
    part.shown = {transform.translation, transform.rotation};
    part.socket = transform.translation;
  }
  aim(shown.root, animated);
  for (std::size_t index = 0; index < parts_.size(); ++index) place_contacts(index);
  tune_springs(settings);
  dynamics_.loosen();
  stay_awake();
}

// A limp joint stays attached by a socket, except where the body is let go: at the highest joint
// whose linear spring has been turned down.
void Assembly::choose_hold(std::size_t index, const anim::JointDrive& drive) {
  constexpr anim::JointDrive kDefault;
  Part& part = parts_[index];
  Body& body = dynamics_.bodies()[index];
  const int parent = body.parent;
  const bool parent_loose = parent != kWorld && dynamics_.bodies()[parent].link.loose;
  const bool pulls = drive.linear_strength > 0 && drive.max_force > 0;
  const bool weakened =
      drive.linear_strength < kDefault.linear_strength || drive.max_force < kDefault.max_force;
  const bool falling = parent_loose && !parts_[parent].members.front().solid.carrier;
  const bool dangling = parent != kWorld && parts_[parent].limp && !weakened;

  part.limp = is_limp(drive);
  if (part.limp && (falling || dangling)) {
    part.hold = pulls ? Hold::kSocket : Hold::kFixedSocket;
  } else {
    part.hold = pulls ? Hold::kSpring : Hold::kNone;
  }
  body.link.loose = part.hold == Hold::kNone || parent_loose;
}

void Assembly::tune_springs(std::span<const JointSettings> settings) {
  const std::span<Body> bodies = dynamics_.bodies();
  std::vector<double> crowding(bodies.size());
  for (std::size_t index = 0; index < bodies.size(); ++index) {
    const Body& body = bodies[index];
    crowding[index] += crowding_at(body, body.link.pivot);
    if (body.parent == kWorld) continue;
    crowding[body.parent] += crowding_at(bodies[body.parent], body.link.to.goal.position);
  }
  for (std::size_t index = 0; index < bodies.size(); ++index) {
    Body& body = bodies[index];
    Link& link = body.link;
    const Part& part = parts_[index];
    const anim::JointDrive& drive = settings[part.joint].drive;
    link.mass = body.mass;
    link.inertia = inertia_about(body, link.pivot);
    double most_crowded = crowding[index];
    if (body.parent != kWorld) {
      const Body& parent = bodies[body.parent];
      const Matrix parent_inertia = rotated(inertia_about(parent, link.to.goal.position),
                                            glm::mat3_cast(glm::conjugate(link.to.neutral)));
      link.mass = 1 / (1 / body.mass + 1 / parent.mass);
      link.inertia = glm::inverse(glm::inverse(link.inertia) + glm::inverse(parent_inertia));
      most_crowded = std::max(most_crowded, crowding[body.parent]);
    }
    link.linear = make_spring(part.hold == Hold::kSpring ? drive.linear_strength : 0,
                              drive.linear_damping, dynamics_.substep(), most_crowded);
    link.angular = make_spring(part.limp ? 0 : drive.angular_strength, drive.angular_damping,
                               dynamics_.substep(), most_crowded);
    link.max_force = drive.max_force;
    link.max_torque = drive.max_torque;
    link.socket = part.hold == Hold::kSocket || part.hold == Hold::kFixedSocket;
  }
}

void Assembly::limit(std::span<const JointSettings> settings,
                     std::span<const std::optional<JointRange>> natural) {
  for (std::size_t index = 0; index < parts_.size(); ++index) {
    const std::size_t joint = parts_[index].joint;
    const JointSettings& given = settings[joint];
    Link& link = dynamics_.bodies()[index].link;
    link.swing_limit.reset();
    link.range.reset();
    // A limit on the joint that lets a body go would keep that body from lying down.
    if (parts_[index].hold == Hold::kNone) continue;
    if (given.swing_limit && *given.swing_limit < std::numbers::pi)
      link.swing_limit = *given.swing_limit;
    if (wants_natural_range(given)) link.range = natural[joint];
    if (!given.twist_limit) continue;
    if (!link.range) link.range = open_range(bone_of(*rig_, joint));
    link.range->most.x = *given.twist_limit;
  }
}

}  // namespace posewire::physics
