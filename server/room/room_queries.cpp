// Rays and sweeps. Where characters were comes from the published ticks. Whether they can still be
// hit, and in what shapes, comes from the open one, so that a game's second shot misses what its
// first has despawned.
#include <algorithm>

#include "common/base/limits.h"
#include "common/base/text.h"
#include "server/room/blade.h"
#include "server/room/room.h"

namespace posewire::room {
namespace {

using Target = Targets::Target;

// What is attached to a character is ignored with it, as a shooter's gun must be.
bool is_ignored(const Character& character, std::span<const std::string> names) {
  return std::ranges::find(names, character.name()) != names.end() ||
         (character.parent() != nullptr && is_ignored(*character.parent(), names));
}

// Characters as one view has them.
class Sight {
 public:
  Sight(const TickState& state, const View& view, Rewinder& rewinder)
      : state_(state), view_(view), rewinder_(rewinder) {}

  std::optional<Drawing> drawing_of(const CharacterState& character, RoomTime time) const {
    if (state_.rate.time_of(character.info->first_tick) > time + TickRate::kSlack)
      return std::nullopt;
    return view_ ? view_(character.info->id, time) : Drawing{time};
  }
  const PlacedPose& pose_of(const CharacterState& character, const Drawing& drawing,
                            RoomTime time) const {
    return rewinder_.rewind(state_, character, drawing, view_, time);
  }
  // A viewer may have drawn from any tick that is kept.
  Tick oldest_tick(RoomTime time) const {
    return view_ ? state_.history.oldest() : state_.rate.at_or_before(time);
  }

 private:
  const TickState& state_;
  const View& view_;
  Rewinder& rewinder_;
};

double distance_to_line(const glm::dvec3& point, const glm::dvec3& start, const glm::dvec3& span) {
  const double length_squared = glm::dot(span, span);
  const double along = length_squared > 0 ? glm::dot(point - start, span) / length_squared : 0;
  return glm::distance(point, start + span * std::clamp(along, 0.0, 1.0));
}

// The stretch of a ray that is within some bounds; its start is past its end if there is none.
std::pair<double, double> stretch_within(const physics::Bounds& bounds, const Ray& ray) {
  double enter = 0;
  double leave = std::numeric_limits<double>::max();
  for (int axis = 0; axis < 3; ++axis) {
    if (bounds.low[axis] > bounds.high[axis]) return {1, 0};
    if (ray.direction[axis] == 0) continue;
    const double low = (bounds.low[axis] - ray.origin[axis]) / ray.direction[axis];
    const double high = (bounds.high[axis] - ray.origin[axis]) / ray.direction[axis];
    enter = std::max(enter, std::min(low, high));
    leave = std::min(leave, std::max(low, high));
  }
  return {enter, leave};
}

// A shot at what a far viewer drew is given the benefit of that viewer's rounding.
std::optional<JointHit> cast_at(const HitShapes& shapes, const Placement& root,
                                std::span<const anim::ModelJoint> joints, const Ray& ray,
                                float rounding) {
  const glm::dquat back = glm::normalize(glm::dquat(glm::conjugate(root.rotation)));
  const Ray local{back * (ray.origin - root.position), back * ray.direction};
  const std::optional<JointHit> hit = shapes.cast(local, joints);
  return hit || rounding == 0 ? hit : shapes.cast(local, joints, rounding);
}

// The blade at one of the times that a sweep stops at.
struct Swing {
  RoomTime time;
  Blade blade;
  std::uint8_t cuts = 0;
};

// Follows one character through a sweep.
class Victim {
 public:
  Victim(const Sight& sight, Targets& targets, double radius)
      : sight_(sight), targets_(targets), radius_(radius) {}

  std::optional<Strike> first_strike(const Target& target, std::span<const Swing> swings) {
    std::optional<std::size_t> placed;  // The swing that `later_` is for.
    for (std::size_t index = 0; index + 1 < swings.size(); ++index) {
      const Swing& from = swings[index];
      const Swing& to = swings[index + 1];
      const std::optional<Drawing> first = sight_.drawing_of(*target.past, from.time);
      const std::optional<Drawing> second = sight_.drawing_of(*target.past, to.time);
      if (!first || !second || !may_touch(target, *first, *second, from.blade, to.blade)) continue;
      if (placed != index) place(target, *first, from.time);
      std::swap(earlier_, later_);
      place(target, *second, to.time);
      placed = index + 1;
      if (auto strike = touch(target, from, to)) return strike;
    }
    return std::nullopt;
  }

 private:
  struct Shapes {
    std::vector<PlacedShape> shapes;
    std::uint8_t cuts = 0;
  };

  bool may_touch(const Target& target, const Drawing& first, const Drawing& second,
                 const Blade& from, const Blade& to) {
    const Targets::Ball was = targets_.bounds_of(target, first);
    const Targets::Ball is = targets_.bounds_of(target, second);
    const double closing =
        glm::distance(was.centre, is.centre) +
        std::max(glm::distance(from.start, to.start), glm::distance(from.end, to.end));
    return distance_to_line(was.centre, from.start, from.end - from.start) <=
           std::max(was.radius, is.radius) + radius_ + closing;
  }

  void place(const Target& target, const Drawing& drawing, RoomTime time) {
    const PlacedPose& then = sight_.pose_of(*target.past, drawing, time);
    target.present->shapes().resolved().place(then.root, targets_.joints_of(target, then.pose),
                                              later_.shapes);
    later_.cuts = then.cuts;
  }

  // Nothing moves across a cut, so there only the end of the step counts.
  std::optional<Strike> touch(const Target& target, const Swing& from, const Swing& to) const {
    const Blade& start = from.cuts == to.cuts ? from.blade : to.blade;
    const std::vector<PlacedShape>& were =
        earlier_.cuts == later_.cuts ? earlier_.shapes : later_.shapes;
    std::optional<Touch> first;
    std::size_t joint = 0;
    for (std::size_t shape = 0; shape < were.size(); ++shape) {
      const auto found = first_touch(start, to.blade, radius_, were[shape], later_.shapes[shape]);
      if (!found || (first && first->share <= found->share)) continue;
      first = found;
      joint = were[shape].joint;
    }
    if (!first) return std::nullopt;
    return Strike{target.present->name(), target.present->rig().joints()[joint].name,
                  std::lerp(to_seconds(from.time), to_seconds(to.time), first->share),
                  to_plain(first->position)};
  }

  const Sight& sight_;
  Targets& targets_;
  double radius_;
  Shapes earlier_;
  Shapes later_;
};

// Empty if the wielder was never seen.
std::vector<Swing> swings_of(const Sweep& sweep, const Sight& sight, const CharacterState& wielder,
                             int joint, RoomTime from, RoomTime to) {
  // A slash of 170 degrees in 60 ms then goes 6 degrees a step, and cuts its arc by under 2 mm.
  constexpr double kStepsPerSecond = 480;
  const int steps =
      std::max(1, static_cast<int>(std::ceil(to_seconds(to - from) * kStepsPerSecond - 0.01)));
  std::vector<Swing> swings;
  for (int step = 0; step <= steps; ++step) {
    const RoomTime time = from + (to - from) * step / steps;
    const RoomTime own_time = time + from_seconds(sweep.lead);
    const std::optional<Drawing> drawing = sight.drawing_of(wielder, own_time);
    if (!drawing) continue;
    const PlacedPose& then = sight.pose_of(wielder, *drawing, own_time);
    const auto [position, rotation] =
        anim::place_on(wielder.info->rig(), then.root, then.pose, joint);
    swings.push_back({time,
                      {position + glm::dvec3(rotation * to_glm(sweep.start)),
                       position + glm::dvec3(rotation * to_glm(sweep.end))},
                      then.cuts});
  }
  if (swings.size() == 1) swings.push_back(swings.front());
  return swings;
}

}  // namespace

Targets::Finder Room::target_finder() const {
  return [this](CharacterId id) -> Character* {
    const std::size_t index = index_of(id);
    if (index == characters_.size()) return nullptr;
    Character* found = characters_[index].get();
    return found->id() == id && !found->despawned() ? found : nullptr;
  };
}

std::optional<Hit> Room::raycast(const Raycast& ray, const View& view) {
  const RoomTime time = past_time(ray.drawn_at ? ray.drawn_at : ray.time);
  const Ray line{to_glm(ray.origin), glm::normalize(glm::dvec3(to_glm(ray.direction)))};
  const Sight sight(state_, view, rewinder_);
  auto [start, end] =
      stretch_within(targets_.begin(state_, sight.oldest_tick(time), target_finder()), line);
  if (const auto wall = scenery_.cast(line.origin, line.direction, std::max(end, 0.0)))
    end = wall->distance;

  const Character* nearest = nullptr;
  std::size_t joint = 0;
  // In stretches that double, so that a near hit spares the search of all that is beyond it.
  for (double length = 8; start <= end; start += std::exchange(length, 2 * length)) {
    const glm::dvec3 span = line.direction * std::min(length, end - start + 1e-3);
    for (const Target& target :
         targets_.find_near(physics::Segment{line.origin + line.direction * start, span})) {
      const std::optional<Drawing> drawing = sight.drawing_of(*target.past, time);
      if (!drawing || is_ignored(*target.present, ray.ignore)) continue;
      const Targets::Ball bounds = targets_.bounds_of(target, *drawing);
      if (distance_to_line(bounds.centre, line.origin, line.direction * end) > bounds.radius)
        continue;

      const PlacedPose& then = sight.pose_of(*target.past, *drawing, time);
      const auto hit = cast_at(target.present->shapes().resolved(), then.root,
                               targets_.joints_of(target, then.pose), line, drawing->rounding);
      // A tie goes to the older, whatever order the tree gives them in.
      if (!hit || hit->distance > end ||
          (hit->distance == end && nearest != nullptr && nearest->id() < target.present->id()))
        continue;
      nearest = target.present;
      joint = hit->joint;
      end = hit->distance;
    }
  }
  if (nearest == nullptr) return std::nullopt;
  return Hit{nearest->name(), nearest->rig().joints()[joint].name, end};
}

Result<std::vector<Strike>> Room::sweep(const Sweep& sweep, const View& view) {
  const Result<const Character*> found = require(sweep.character);
  if (!found) return found.error();
  const Character& wielder = **found;
  int joint = anim::kNoParent;
  if (!sweep.joint.empty()) {
    const Result<std::size_t> index = wielder.rig().require_joint(sweep.joint);
    if (!index) return index.error();
    joint = static_cast<int>(*index);
  }
  const RoomTime to = past_time(sweep.to);
  const RoomTime from =
      std::min(to, past_time(sweep.from.value_or(to_seconds(to - rate().interval()))));
  if (to - from > from_seconds(limits::kSweepSeconds) + TickRate::kSlack)
    return make_error(ErrorCode::kLimit, "it is over the limit of {:g} s", limits::kSweepSeconds);

  const Sight sight(state_, view, rewinder_);
  const CharacterState* past = state_.find(wielder.id());
  const std::vector<Swing> swings =
      past != nullptr ? swings_of(sweep, sight, *past, joint, from, to) : std::vector<Swing>();
  if (swings.empty()) {
    return make_error(ErrorCode::kUnavailable, "character {} {} at that time",
                      quote(sweep.character),
                      view ? "was not in the viewer's sight" : "had not spawned");
  }

  physics::Bounds region;
  for (const Swing& swing : swings) {
    region.add(swing.blade.start, sweep.radius);
    region.add(swing.blade.end, sweep.radius);
  }
  targets_.begin(state_, sight.oldest_tick(from), target_finder());
  Victim victim(sight, targets_, sweep.radius);
  std::vector<Strike> strikes;
  for (const Target& target : targets_.find_near(region)) {
    const Character& other = *target.present;
    const bool is_own =
        &other == &wielder || wielder.is_attached_to(other) || other.is_attached_to(wielder);
    if (is_own || is_ignored(other, sweep.ignore)) continue;
    if (auto strike = victim.first_strike(target, swings)) strikes.push_back(*std::move(strike));
  }
  std::ranges::sort(strikes, {},
                    [](const Strike& strike) { return std::tie(strike.time, strike.character); });
  return strikes;
}

}  // namespace posewire::room
