#include "server/room/rewind.h"

#include <algorithm>
#include <array>

#include "common/playout/interpolate.h"

namespace posewire::room {
namespace {

thread_local std::array<anim::Pose, 4> knot_poses;
thread_local anim::Pose between;
thread_local PlacedPose rewound;
thread_local std::vector<anim::ModelJoint> model_joints;

// A time, and the tick at or before it.
struct Place {
  RoomTime time;
  Tick tick = 0;
  double share = 0;  // Of the way to the next tick.
};

Place locate(const Character& character, RoomTime time) {
  const TickRate rate = character.rate();
  const History& history = character.history();
  time = std::clamp(time, rate.time_of(history.oldest()), rate.time_of(history.newest()));
  const Tick tick = rate.at_or_before(time);
  return {time, tick, to_seconds(time - rate.time_of(tick)) / to_seconds(rate.interval())};
}

// The poses of the ticks around a place, as far as they are not across a cut.
playout::Knots gather_knots(const Character& character, const Place& place, bool outer_too) {
  const History& history = character.history();
  const auto knot = [&](int offset) -> playout::Knot {
    const Tick tick = place.tick + offset;
    if (tick < history.oldest() || tick > history.newest()) return {};
    if (history.at(tick).jumps != history.at(place.tick).jumps) return {};
    anim::Pose& pose = knot_poses[static_cast<std::size_t>(offset) + 1];
    character.pose_at(tick, pose);
    return {character.rate().time_of(tick), &pose};
  };
  if (!outer_too) return {.from = knot(0), .to = knot(1)};
  return {knot(-1), knot(0), knot(1), knot(2)};
}

void rewind_pose(const Character& character, const Place& place, std::optional<Mode> as_drawn_in,
                 anim::Pose& out) {
  if (place.share == 0) return character.pose_at(place.tick, out);
  if (as_drawn_in == Mode::kJoints) {
    out = character.rig().rest_pose();
    return playout::interpolate(character.rig(), gather_knots(character, place, true), place.time,
                                out);
  }
  character.clip_pose_at(place.time, out);
  const Moment& from = character.history().at(place.tick);
  const Moment& to = character.history().at(place.tick + 1);
  if (from.departures.empty() && to.departures.empty()) return;
  between = out;
  playout::interpolate(character.rig(), gather_knots(character, place, as_drawn_in.has_value()),
                       place.time, between);
  for (const Moment::Departure& departure : from.departures) {
    out.set_joint(departure.joint, between.joint(departure.joint));
  }
  if (from.jumps != to.jumps) return;
  for (const Moment::Departure& departure : to.departures) {
    out.set_joint(departure.joint, between.joint(departure.joint));
  }
}

std::span<const anim::ModelJoint> to_model(const Character& character, const anim::Pose& pose) {
  model_joints.resize(pose.joint_count());
  anim::local_to_model(character.rig(), pose, model_joints);
  return model_joints;
}

// Whether a ray passes near the character at a tick. Many rays share one evaluation.
bool passes_near(const Character& character, Tick tick, const Ray& ray) {
  const Moment& moment = character.history().at(tick);
  if (moment.bounds.radius < 0) {
    character.pose_at(tick, between);
    moment.bounds = character.hit_shapes().bounds(to_model(character, between));
  }
  const double travel = glm::distance(character.history().at(tick - 1).root.position,
                                      character.history().at(tick + 1).root.position);
  const glm::dvec3 to_centre =
      moment.root.position + glm::dvec3(moment.root.rotation * moment.bounds.centre) - ray.origin;
  const double along = std::max(glm::dot(to_centre, ray.direction), 0.0);
  constexpr double kRoomToSwing = 1.5;  // For wherever limbs go between the ticks.
  return glm::length(to_centre - ray.direction * along) <=
         moment.bounds.radius * kRoomToSwing + travel;
}

}  // namespace

void rewind(const Character& character, RoomTime time, std::optional<Mode> as_drawn_in,
            PlacedPose& out) {
  const Place place = locate(character, time);
  const Moment& from = character.history().at(place.tick);
  const Moment& to = character.history().at(place.tick + 1);
  const bool slides = place.share > 0 && from.teleports == to.teleports;
  out.root = slides ? mix(from.root, to.root, place.share) : from.root;
  rewind_pose(character, place, as_drawn_in, out.pose);
}

std::optional<JointHit> cast_ray(const Character& character, RoomTime time,
                                 std::optional<Mode> as_drawn_in, const Ray& ray) {
  const Tick tick = locate(character, time).tick;
  if (!passes_near(character, tick, ray) && !passes_near(character, tick + 1, ray)) {
    return std::nullopt;
  }
  rewind(character, time, as_drawn_in, rewound);
  const glm::dquat back = glm::normalize(glm::dquat(glm::conjugate(rewound.root.rotation)));
  return character.hit_shapes().cast(
      {back * (ray.origin - rewound.root.position), back * ray.direction},
      to_model(character, rewound.pose));
}

}  // namespace posewire::room
