#include "server/physics/dynamics.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

namespace posewire::physics {
namespace {

constexpr double kSubstepRate = 120;
constexpr int kMostSolves = 6;  // In one sub-step. What is left over, the next one mends.
constexpr double kRigidRatio = 1e3;
constexpr double kCapTolerance = 0.005;

constexpr double kFriction = 0.8;
constexpr double kRollingFriction = 0.2;  // Times the radius.

// A socket resists turning, as if its load acted on a lever of so many character lengths. The lever
// grows once a body has had time to collapse, or limbs would creep for many seconds.
constexpr double kSocketDrag = 6;  // Per second.
constexpr double kSocketLever = 0.001;
constexpr double kLongestSocketLever = 0.2;
constexpr double kLeverGrowth = 0.01;
constexpr double kCollapseTime = 4;

// On landing, sockets bear their load off centre, or a symmetric body would balance on its legs.
constexpr double kBuckleTime = 1;
constexpr double kBuckleSpin = 3;  // The push fades out here, or it would whirl a light body.
constexpr Vector kBuckleLever{0.008, 0.001, 0.003};

// An overlap with the ground or a limit closes at this rate, but never fast enough to throw a body.
constexpr double kRecoveryRate = 30;
constexpr double kRecoverySpeed = 0.25;  // Character lengths a second.
constexpr double kRecoverySpin = 3;

// A contact or a limit that is off by less than this is not worth another solve.
constexpr double kNegligibleSpeed = 0.03;  // Character lengths a second.
constexpr double kNegligibleSpin = 0.5;
constexpr double kNegligibleLoad = 5e-3;  // As the speed that it would give the whole character.

// The cosine within which a touch is the last sub-step's, and starts from its load.
constexpr double kSameNormal = 0.9;

// How far under a mesh a root may start, in character lengths, and still be put on top of it.
constexpr double kDeepestCarrier = 0.25;

constexpr double kStuckSpeed = 1e-4;
constexpr double kTopSpeed = 1e4;
constexpr double kTopTurn = 1.5;  // Radians a sub-step.

// The spin after a sub-step of free tumbling, in the body's frame. The explicit step alone would
// gain energy.
Vector tumble(const Body& body, const Vector& spin, double time) {
  const Vector momentum = body.inertia * spin;
  const Vector next_momentum = momentum - glm::cross(spin, momentum) * time;
  const Vector next = body.inverse_inertia * next_momentum;
  const double energy = glm::dot(next, next_momentum);
  return energy > 0 ? next * std::sqrt(glm::dot(spin, momentum) / energy) : spin;
}

// The fastest that a gap may close, which for an overlap is negative.
double closing_speed(double gap, double substep, double most_recovery) {
  return gap > 0 ? gap / substep : std::max(gap * kRecoveryRate, -most_recovery);
}

// Takes over the state of the same contact a sub-step earlier, which no other may then take.
void carry_on(std::span<Contact> earlier, Contact& contact) {
  for (Contact& last : earlier) {
    if (last.feature != contact.feature || glm::dot(last.normal, contact.normal) < kSameNormal)
      continue;
    contact.touching = last.touching;
    contact.push = last.push;
    last.normal = Vector(0);
    return;
  }
}

}  // namespace

void Dynamics::Cap::begin(double demand, double limit) {
  demand_at_rest = demand;
  if (share < 1) share = demand > limit ? limit / demand : 1;
}

bool Dynamics::Cap::fit(double demand, double limit) {
  if (share == 1 && demand <= limit) return false;
  const double applied = share * demand;
  // A stiff spring hides how far past its cap it is, so the first guess comes from below.
  if (share == 1) demand = std::max(demand, demand_at_rest);
  share = demand > limit ? limit / demand : 1;
  return std::abs(applied - std::min(demand, limit)) > kCapTolerance * limit;
}

void Dynamics::set_tick(double tick) {
  tick_ = tick;
  substeps_ = std::max(1, static_cast<int>(std::ceil(tick * kSubstepRate - 1e-3)));
  substep_ = tick / substeps_;
}

Dynamics::Dynamics(std::vector<Body> bodies, double size, double tick)
    : bodies_(std::move(bodies)), work_(bodies_.size()), nodes_(bodies_.size()), size_(size) {
  set_tick(tick);
  for (const Body& body : bodies_) total_mass_ += body.mass;
  rigid_mass_ = kRigidRatio * total_mass_;
  rigid_inertia_ = rigid_mass_ * size_ * size_ / 16;
}

bool Dynamics::on_ground() const {
  return std::ranges::any_of(bodies_, [](const Body& body) {
    return std::ranges::any_of(body.contacts, &Contact::touching) ||
           std::ranges::any_of(body.touches, &Contact::touching);
  });
}

void Dynamics::strike(std::size_t index, const Spatial& impulse) {
  Body& body = bodies_[index];
  const Vector linear = at_most(impulse.linear, total_mass_ * kTopSpeed);
  const Vector angular = at_most(impulse.angular, total_mass_ * kTopSpeed * size_);
  // A tied body takes the blow inside the solve, which shares it out before anything has moved.
  const bool tied = body.link.socket || body.link.linear.stiffness > 0 ||
                    std::ranges::count(bodies_, static_cast<int>(index), &Body::parent) > 0;
  if (tied) {
    body.blow.linear += linear;
  } else {
    body.motion.linear = at_most(body.motion.linear + linear / body.mass, kTopSpeed);
  }
  body.blow.angular += angular;
  loosen();
}

// Flattened, as vectors passed through memory between these small functions cost more than they do.
[[gnu::flatten]] void Dynamics::advance(const Surroundings& around) {
  for (std::size_t index = 0; index < bodies_.size(); ++index) {
    const Link& link = bodies_[index].link;
    work_[index].goal_motion = {
        (link.to.goal.position - link.from.goal.position) / tick_,
        turn_between(link.from.goal.rotation, link.to.goal.rotation) / tick_};
    work_[index].neutral_spin = turn_between(link.from.neutral, link.to.neutral) / tick_;
  }
  if (on_ground()) landed_ += tick_ * std::sqrt(glm::length(around.gravity) / size_);
  // Kicks fall in the middle of sub-steps, so a change at a tick starts to act exactly there.
  drift(substep_ / 2);
  for (int step = 0; step < substeps_; ++step) {
    kick((step + 0.5) * substep_, around);
    drift(step + 1 < substeps_ ? substep_ : substep_ / 2);
  }
}

const Body& Dynamics::parent_of(const Body& body) const {
  return body.parent == kWorld ? world_ : bodies_[body.parent];
}

void Dynamics::drift(double time) {
  for (Body& body : bodies_) {
    body.frame = {body.frame.position + body.motion.linear * time,
                  turned(body.frame.rotation, body.motion.angular * time)};
  }
}

void Dynamics::kick(double time, const Surroundings& around) {
  const std::size_t count = bodies_.size();
  for (std::size_t index = 0; index < count; ++index) {
    prepare_body(index, around.gravity);
    prepare_springs(index, time);
    prepare_limit(index, time);
    prepare_stops(index, time);
    prepare_contacts(index, around.ground);
    prepare_touches(index, around);
  }
  bool again = true;
  for (int solve = 0; again && solve < kMostSolves; ++solve) {
    for (std::size_t index = 0; index < count; ++index) assemble(index);
    solve_tree(nodes_);
    again = false;
    // Children first, as a body's leverage includes their joints.
    for (std::size_t index = count; index-- > 0;) {
      again |= review_joint(index);
      again |= review_limits(index);
      if (work_[index].near_ground) again |= review_contacts(index, bodies_[index].contacts);
      again |= review_contacts(index, bodies_[index].touches);
    }
  }
  if (again) solve_without_gain();
  for (std::size_t index = 0; index < count; ++index) {
    const Spatial motion = motion_at(nodes_[index].velocity, -work_[index].arm);
    bodies_[index].motion = {at_most(motion.linear, kTopSpeed),
                             at_most(motion.angular, kTopTurn / substep_)};
  }
}

// A contact or a limit that is wrongly taken to be reached drags its gap shut within the sub-step,
// and that can throw a whole body. So when the solves run out, those that are in hand only stop.
void Dynamics::solve_without_gain() {
  bool any_drags = false;
  const auto hold_limit = [&](Limit& limit) {
    if (limit.reached && limit.most_speed > 0)
      any_drags |= std::exchange(limit.most_speed, 0) > kNegligibleSpin;
  };
  const auto hold_contact = [&](Contact& contact) {
    if (contact.touching && contact.least_speed < 0)
      any_drags |= std::exchange(contact.least_speed, 0) < -kNegligibleSpeed * size_;
  };
  for (std::size_t index = 0; index < bodies_.size(); ++index) {
    hold_limit(work_[index].limit);
    std::ranges::for_each(work_[index].stops, hold_limit);
    std::ranges::for_each(bodies_[index].contacts, hold_contact);
    std::ranges::for_each(bodies_[index].touches, hold_contact);
  }
  if (!any_drags) return;
  for (std::size_t index = 0; index < bodies_.size(); ++index) assemble(index);
  solve_tree(nodes_);
  for (std::size_t index = bodies_.size(); index-- > 0;) review_joint(index);
}

void Dynamics::prepare_body(std::size_t index, const Vector& gravity) {
  Body& body = bodies_[index];
  Work& work = work_[index];
  TreeNode& node = nodes_[index];
  const Body& parent = parent_of(body);
  const Matrix axes = glm::mat3_cast(body.frame.rotation);

  work.arm = axes * body.link.pivot;
  work.parent_arm = body.frame.position + work.arm - parent.frame.position;
  work.inertia = rotated(body.inertia, axes);
  const Vector spin = tumble(body, body.motion.angular * axes, substep_);
  work.momentum = {body.mass * (body.motion.linear + gravity * substep_) + body.blow.linear,
                   axes * (body.inertia * spin) + body.blow.angular};
  work.angular_gain = rotated(body.link.inertia, axes);
  body.blow = {};

  node.parent = body.parent;
  if (body.parent != kWorld) node.offset = work.parent_arm - work_[body.parent].arm;
  node.velocity = motion_at(body.motion, work.arm);
  const Spatial carried = motion_at(parent.motion, work.parent_arm);
  node.relative = {node.velocity.linear - carried.linear, node.velocity.angular - carried.angular};
}

void Dynamics::prepare_springs(std::size_t index, double time) {
  const Body& body = bodies_[index];
  const Link& link = body.link;
  const Rotation& parent = parent_of(body).frame.rotation;
  const Spatial& relative = nodes_[index].relative;
  Work& work = work_[index];
  const auto bias = [](const Spring& spring, const Vector& error, const Vector& wanted,
                       const Vector& actual) {
    return spring.after * wanted - spring.before * (actual - wanted) - spring.stiffness * error;
  };

  const Vector velocity = parent * work.goal_motion.linear;
  const Vector gap = work.parent_arm - parent * link.from.goal.position - velocity * time;
  if (link.socket) {
    work.linear_gain = rigid_mass_;
    work.bias.linear = rigid_mass_ * (velocity - gap / substep_);
    work.force.share = 1;
  } else {
    work.linear_gain = link.mass * link.linear.after;
    work.bias.linear = link.mass * bias(link.linear, gap, velocity, relative.linear);
    work.force.begin(glm::length(work.bias.linear - work.linear_gain * relative.linear),
                     link.max_force * substep_);
  }

  if (link.angular.stiffness == 0) {
    work.angular_gain *= link.socket ? kSocketDrag * substep_ : 0;
    work.bias.angular = Vector(0);
    work.torque.share = 1;
    if (link.socket) prepare_socket_friction(index);
    return;
  }
  const Rotation goal = parent * turned(link.from.goal.rotation, work.goal_motion.angular * time);
  work.bias.angular =
      work.angular_gain * bias(link.angular, turn_between(goal, body.frame.rotation),
                               parent * work.goal_motion.angular, relative.angular);
  work.angular_gain *= link.angular.after;
  work.torque.begin(glm::length(work.bias.angular - work.angular_gain * relative.angular),
                    link.max_torque * substep_);
}

void Dynamics::prepare_socket_friction(std::size_t index) {
  const Body& body = bodies_[index];
  Work& work = work_[index];
  const double landed = body.link.loose ? landed_ : 0;
  const double moment = work.load * size_;
  const double lever =
      std::clamp((landed - kCollapseTime) * kLeverGrowth, kSocketLever, kLongestSocketLever);
  const double spin = glm::length(nodes_[index].relative.angular) + kStuckSpeed;
  work.angular_gain += Matrix(std::min(moment * lever / spin, rigid_inertia_));
  if (landed > 0 && landed < kBuckleTime) {
    work.bias.angular = body.frame.rotation * kBuckleLever * (index % 2 == 0 ? moment : -moment);
    work.angular_gain += Matrix(moment * kBuckleLever.x / kBuckleSpin);
  }
}

void Dynamics::prepare_limit(std::size_t index, double time) {
  const Body& body = bodies_[index];
  Work& work = work_[index];
  Limit& limit = work.limit;
  if (!body.link.swing_limit) {
    limit = {};
    return;
  }
  const Rotation& parent = parent_of(body).frame.rotation;
  const Vector swing = turn_between(
      parent * turned(body.link.from.neutral, work.neutral_spin * time), body.frame.rotation);
  limit.angle = glm::length(swing);
  limit.axis = limit.angle > 1e-9 ? swing / limit.angle : Vector(1, 0, 0);
  limit.most_speed = closing_speed(*body.link.swing_limit - limit.angle, substep_, kRecoverySpin) +
                     glm::dot(limit.axis, parent * work.neutral_spin);
  limit.reached |= glm::dot(limit.axis, nodes_[index].relative.angular) > limit.most_speed;
}

void Dynamics::prepare_stops(std::size_t index, double time) {
  const Body& body = bodies_[index];
  Work& work = work_[index];
  if (!body.link.range) {
    for (Limit& stop : work.stops) stop.reached = false;
    return;
  }
  const Rotation& parent = parent_of(body).frame.rotation;
  const std::array<JointAngle, 3> angles =
      measure(*body.link.range, parent * turned(body.link.from.neutral, work.neutral_spin * time),
              body.frame.rotation);
  for (int axis = 0; axis < 3; ++axis) {
    const auto& [angle, gradient] = angles[axis];
    Limit& stop = work.stops[axis];
    const double rate = std::max(glm::length(gradient), 1e-3);
    const double most = body.link.range->most[axis];
    const double gap = most < std::numbers::pi ? (most - std::abs(angle)) / rate : 2 * kTopTurn;
    stop.axis = gradient / std::copysign(rate, angle);
    stop.most_speed = closing_speed(gap, substep_, kRecoverySpin) +
                      glm::dot(stop.axis, parent * work.neutral_spin);
    // One that was reached at the other end is now far from this one.
    const double speed = glm::dot(stop.axis, nodes_[index].relative.angular);
    stop.reached = (stop.reached && gap < most / 2) || speed > stop.most_speed;
  }
}

// A limb that starts through a triangle belongs on the side that the trunk is on. So this follows
// the skeleton down to the body, and stays behind wherever the way is barred.
Vector Dynamics::find_anchor(std::size_t index, Survey survey) const {
  const Body& body = bodies_[index];
  const Vector& centre = body.frame.position;
  if (body.carrier) return centre + Vector(0, kDeepestCarrier * size_, 0);
  const bool tied = body.link.socket || body.link.linear.stiffness > 0;
  if (!tied || body.parent == kWorld || bodies_[body.parent].carrier) return centre;
  survey.anchor = work_[body.parent].anchor;
  survey.anchor = advance_anchor(survey, centre + work_[index].arm);
  return advance_anchor(survey, centre);
}

void Dynamics::prepare_touches(std::size_t index, const Surroundings& around) {
  Body& body = bodies_[index];
  if (around.scenery == nullptr) {
    for (Collider& collider : body.colliders) collider.has_footholds = false;
    body.touches.clear();
    return;
  }
  if (body.touches.capacity() == 0) {
    std::size_t most = 0;
    for (const Collider& collider : body.colliders) most += collider.hull.most_touches();
    body.touches.reserve(most);
    last_touches_.reserve(most);
  }
  last_touches_ = body.touches;
  body.touches.clear();

  // It looks two sub-steps ahead, since the solve may speed it up. The momentum includes any blow.
  Work& work = work_[index];
  Survey survey{.scenery = around.scenery,
                .origin = around.origin,
                .size = size_,
                .frame = body.frame,
                .travel = work.momentum.linear * (2 * substep_ / body.mass),
                .turn = body.motion.angular * (2 * substep_)};
  if (!std::ranges::all_of(body.colliders, &Collider::has_footholds))
    survey.anchor = work.anchor = find_anchor(index, survey);
  std::size_t first_feature = 0;
  for (Collider& collider : body.colliders) {
    find_touches(survey, collider, [&](const Touch& touch) {
      const Vector offset = touch.place - body.frame.position;
      Contact contact{.radius = collider.hull.radius,
                      .lever = offset - work.arm,
                      .least_speed = -closing_speed(touch.gap, substep_, kRecoverySpeed * size_),
                      .normal = touch.normal,
                      .feature = first_feature + static_cast<std::size_t>(touch.feature)};
      carry_on(last_touches_, contact);
      contact.touching |=
          glm::dot(motion_at(body.motion, offset).linear, touch.normal) < contact.least_speed;
      body.touches.push_back(contact);
    });
    first_feature += Hull::kFeatures;
  }
}

void Dynamics::prepare_contacts(std::size_t index, std::optional<double> ground) {
  Body& body = bodies_[index];
  Work& work = work_[index];
  work.near_ground = ground.has_value();
  if (!ground) {
    for (Contact& contact : body.contacts) contact.touching = false;
    return;
  }
  const Matrix axes = glm::mat3_cast(body.frame.rotation);
  for (Contact& contact : body.contacts) {
    const Vector lowest = axes * contact.centre - Vector(0, contact.radius, 0);
    contact.lever = lowest - work.arm;
    contact.least_speed = -closing_speed(body.frame.position.y + lowest.y - *ground, substep_,
                                         kRecoverySpeed * size_);
    contact.touching |= motion_at(body.motion, lowest).linear.y < contact.least_speed;
  }
}

// A light body between heavy loads swings faster than a sub-step can follow. Treating that
// stiffness implicitly steadies it; the weight vanishes for bodies that do not need it.
double Dynamics::steadying_for(std::size_t index) const {
  const double stiffness = work_[index].leverage * substep_;
  return stiffness * stiffness / (stiffness + trace(bodies_[index].inertia) / 3);
}

void Dynamics::assemble(std::size_t index) {
  Work& work = work_[index];
  TreeNode& node = nodes_[index];
  node.set_body(bodies_[index].mass, work.inertia, -work.arm, work.momentum);
  work.steadying = steadying_for(index);
  work.leverage = 0;
  node.resist_spin(work.steadying);

  node.linear_gain = work.linear_gain * work.force.share;
  node.angular_gain = work.angular_gain * work.torque.share;
  node.bias = {work.bias.linear * work.force.share, work.bias.angular * work.torque.share};
  if (const Limit& limit = work.limit; limit.reached) {
    // The limit is curved, so pressing on it also stiffens the joint across the axis.
    const double across =
        std::min(limit.push * substep_ / std::max(limit.angle, 1e-4), rigid_inertia_);
    node.angular_gain +=
        Matrix(across) + glm::outerProduct(limit.axis, limit.axis) * (rigid_inertia_ - across);
    node.bias.angular += limit.axis * (rigid_inertia_ * limit.most_speed);
  }
  for (const Limit& stop : work.stops) {
    if (!stop.reached) continue;
    node.angular_gain += glm::outerProduct(stop.axis, stop.axis) * rigid_inertia_;
    node.bias.angular += stop.axis * (rigid_inertia_ * stop.most_speed);
  }
  if (work.near_ground) assemble_contacts(index, bodies_[index].contacts);
  assemble_contacts(index, bodies_[index].touches);
}

void Dynamics::assemble_contacts(std::size_t index, std::span<const Contact> contacts) {
  TreeNode& node = nodes_[index];
  for (const Contact& contact : contacts) {
    if (!contact.touching) continue;
    node.pull(contact.lever, contact.normal, rigid_mass_, contact.least_speed);
    // Coulomb friction, as the drag that gives its force at the last known speed.
    const Spatial motion = motion_at(node.velocity, contact.lever);
    const Vector along = perpendicular_to(contact.normal);
    const Vector across = glm::cross(along, contact.normal);
    const double slip =
        glm::length(Vector(glm::dot(motion.linear, along), 0, glm::dot(motion.linear, across)));
    const double grip =
        std::min(kFriction * contact.push / (slip + kStuckSpeed * size_), rigid_mass_);
    node.pull(contact.lever, along, grip, 0);
    node.pull(contact.lever, across, grip, 0);
    node.resist_spin(kRollingFriction * contact.radius * contact.push /
                     (glm::length(motion.angular) + kStuckSpeed));
  }
}

bool Dynamics::review_joint(std::size_t index) {
  const Body& body = bodies_[index];
  const Spatial& relative = nodes_[index].relative;
  Work& work = work_[index];

  const double demand = glm::length(work.bias.linear - work.linear_gain * relative.linear);
  bool again = !body.link.socket && work.force.fit(demand, body.link.max_force * substep_);
  if (body.link.angular.stiffness > 0) {
    again |= work.torque.fit(glm::length(work.bias.angular - work.angular_gain * relative.angular),
                             body.link.max_torque * substep_);
  }

  work.load = demand * work.force.share;
  work.leverage += work.load * glm::length(work.arm);
  if (body.parent != kWorld)
    work_[body.parent].leverage += work.load * glm::length(work.parent_arm);
  return again || steadying_for(index) > 2 * work.steadying + trace(body.inertia);
}

bool Dynamics::review_limits(std::size_t index) {
  const Link& link = bodies_[index].link;
  bool again = link.swing_limit && review_limit(index, work_[index].limit);
  if (!link.range) return again;
  for (Limit& stop : work_[index].stops) again |= review_limit(index, stop);
  return again;
}

bool Dynamics::review_limit(std::size_t index, Limit& limit) {
  const double excess = glm::dot(limit.axis, nodes_[index].relative.angular) - limit.most_speed;
  const bool was_reached = std::exchange(limit.reached, excess > 0);
  limit.push = was_reached ? std::max(0.0, rigid_inertia_ * excess) : 0;
  if (!was_reached) return excess > kNegligibleSpin;
  return -excess * rigid_inertia_ > kNegligibleSpin * trace(bodies_[index].inertia);
}

bool Dynamics::review_contacts(std::size_t index, std::span<Contact> contacts) {
  const Body& body = bodies_[index];
  const double negligible = kNegligibleSpeed * size_;
  bool again = false;
  for (Contact& contact : contacts) {
    const Vector velocity = motion_at(nodes_[index].velocity, contact.lever).linear;
    const double sinking = contact.least_speed - glm::dot(velocity, contact.normal);
    if (!std::exchange(contact.touching, sinking > 0)) {
      again |= sinking > negligible;
      continue;
    }
    // Either it held the body down, or its friction was far too weak for the load.
    const double push = rigid_mass_ * sinking;
    again |= push < -negligible * body.mass ||
             push > 2 * contact.push + kNegligibleLoad * size_ * total_mass_;
    contact.push = std::max(0.0, push);
  }
  return again;
}

}  // namespace posewire::physics
