#include "server/room/ray_caster.h"

#include <algorithm>

namespace posewire::room {

std::span<const anim::ModelJoint> RayCaster::to_model(const Target& target,
                                                      const anim::Pose& pose) {
  model_joints_.resize(pose.joint_count());
  anim::local_to_model(target.character.info->rig(), pose, model_joints_);
  return model_joints_;
}

const Sphere& RayCaster::bounds_at(const TickState& state, const Target& target, Tick tick) {
  tick = state.nearest_tick(target.character, tick);
  const std::span<const Sample> samples = state.history.at(tick);
  bounds_.resize(state.history.length());
  TickBounds& known = bounds_[static_cast<std::size_t>(tick) % bounds_.size()];
  if (known.tick != tick) {
    known.tick = tick;
    known.characters.assign(samples.size(), {});
  }
  const Sample& sample = state.sample_at(target.character, tick);
  Bounds& bounds = known.characters[static_cast<std::size_t>(&sample - samples.data())];
  if (bounds.shapes_revision != target.shapes.revision()) {
    const PlacedPose& then = rewinder_.rewind(state, target.character, state.rate.time_of(tick));
    bounds = {target.shapes.resolved().bounds(to_model(target, then.pose)),
              target.shapes.revision()};
  }
  return bounds.sphere;
}

bool RayCaster::passes_near(const TickState& state, const Target& target, Tick tick,
                            const Ray& ray) {
  const auto root_at = [&](Tick when) -> const Placement& {
    return state.sample_at(target.character, when).root;
  };
  const Sphere& bounds = bounds_at(state, target, tick);
  const Placement& root = root_at(tick);
  const double travel = glm::distance(root_at(tick - 1).position, root_at(tick + 1).position);
  const glm::dvec3 to_centre =
      root.position + glm::dvec3(root.rotation * bounds.centre) - ray.origin;
  const double along = std::max(glm::dot(to_centre, ray.direction), 0.0);
  constexpr double kRoomToSwing = 1.5;  // For wherever limbs go between the ticks.
  return glm::length(to_centre - ray.direction * along) <= bounds.radius * kRoomToSwing + travel;
}

std::optional<JointHit> RayCaster::cast(const TickState& state, const Target& target, RoomTime time,
                                        const Ray& ray) {
  const Tick tick = state.nearest_tick(target.character, state.rate.at_or_before(time));
  if (!passes_near(state, target, tick, ray) && !passes_near(state, target, tick + 1, ray)) {
    return std::nullopt;
  }
  const PlacedPose& then = rewinder_.rewind(state, target.character, time, target.drawn_in);
  const glm::dquat back = glm::normalize(glm::dquat(glm::conjugate(then.root.rotation)));
  return target.shapes.resolved().cast(
      {back * (ray.origin - then.root.position), back * ray.direction},
      to_model(target, then.pose));
}

}  // namespace posewire::room
