#include "server/room/targets.h"

#include <algorithm>

#include "common/base/limits.h"
#include "server/room/character.h"

namespace posewire::room {
namespace {

constexpr double kRoomToSwing = 1.5;  // For wherever limbs go between the poses that are known.

}  // namespace

std::span<const anim::ModelJoint> Targets::joints_of(const Target& target, const anim::Pose& pose) {
  model_joints_.resize(pose.joint_count());
  anim::local_to_model(target.past->info->rig(), pose, model_joints_);
  return model_joints_;
}

const Sphere& Targets::bounds_at(const Target& target, Tick tick) {
  const TickState& state = *state_;
  tick = state.nearest_tick(*target.past, tick);
  const std::span<const Sample> samples = state.history.at(tick);
  bounds_.resize(state.history.length());
  TickBounds& known = bounds_[static_cast<std::size_t>(tick) % bounds_.size()];
  if (known.tick != tick) {
    known.tick = tick;
    known.characters.assign(samples.size(), {});
  }

  CharacterShapes& shapes = target.present->shapes();
  const Sample& sample = state.sample_at(*target.past, tick);
  KnownBounds& bounds = known.characters[static_cast<std::size_t>(&sample - samples.data())];
  if (bounds.shapes_revision != shapes.revision()) {
    const PlacedPose& then = rewinder_.rewind(state, *target.past, state.rate.time_of(tick));
    bounds = {shapes.resolved().bounds(joints_of(target, then.pose)), shapes.revision()};
  }
  return bounds.sphere;
}

Targets::Ball Targets::bounds_of(const Target& target, const Drawing& drawing) {
  const Stretch stretch(*state_, *target.past, drawing);
  const Placement root = stretch.root();
  const Tick tick = state_->rate.at_or_before(stretch.time);
  const bool every_tick = stretch.frames.to == stretch.frames.from + 1;
  if (stretch.from->mount() && !every_tick)
    return {root.position, std::numeric_limits<double>::infinity()};

  // Joints are drawn between its frames, and clips at the time itself.
  const bool from_frames = drawing.mode == Mode::kJoints || !stretch.from->overrides.empty();
  const Sphere first = bounds_at(target, from_frames ? stretch.frames.from : tick);
  const Sphere second = bounds_at(target, from_frames ? stretch.frames.to : tick + 1);
  double radius = kRoomToSwing * std::max(first.radius, second.radius) +
                  glm::distance(first.centre, second.centre);
  if (stretch.from->mount())
    radius += glm::distance(stretch.from->root.position, stretch.to->root.position);
  return {root.position + glm::dvec3(root.rotation * first.centre), radius + drawing.rounding};
}

// How far from its root its clips can take any of its shapes. Tracks may add up, so their travel
// does.
double Targets::radius_of(const Target& target) const {
  const float rest = target.present->shapes().rest_radius();
  double growth = 1;
  double further = 0;
  for (const state::PlayHistory& play : target.past->timeline->plays()) {
    const state::Track& track = play.back();
    const float gain =
        track.additive_base ? std::max({1.0F, track.weight.from, track.weight.to}) : 1;
    state::for_each_clip(track, [&](const state::Playable& clip) {
      growth = std::max(growth, 1.0 + gain * (clip.binding->growth - 1.0));
      further += std::max(gain * clip.binding->reach - rest, 0.0F);
    });
  }
  return kRoomToSwing * growth * rest + further;
}

physics::Bounds Targets::ground_covered(const Target& target, Tick oldest) {
  const TickState& state = *state_;
  const double usual = radius_of(target);
  physics::Bounds covered;
  const Sample* last = nullptr;
  for (Tick tick = state.nearest_tick(*target.past, oldest); tick <= state.tick; ++tick) {
    const Sample& sample = state.sample_at(*target.past, tick);
    double radius = usual;
    if (!sample.overrides.empty()) {
      const Sphere& bounds = bounds_at(target, tick);
      radius = std::max(radius, glm::length(bounds.centre) + kRoomToSwing * bounds.radius);
    }
    // It swings through an arc, on a parent that a far viewer draws only roughly.
    constexpr double kRoughly = 1;
    if (sample.mount() && last != nullptr && last->teleports == sample.teleports)
      radius += kRoughly + glm::distance(last->root.position, sample.root.position);
    covered.add(sample.root.position, std::min(limits::kWorldExtent, radius));
    last = &sample;
  }
  return covered;
}

void Targets::build_index(Tick oldest) {
  entries_.clear();
  boxes_.clear();
  for (const CharacterState& past : state_->characters) {
    Character* present = finder_(past.info->id);
    if (present == nullptr) continue;
    entries_.push_back({past.info->id, &past});
    boxes_.push_back(ground_covered({&past, present}, oldest));
  }
  tree_.reset();
  if (!boxes_.empty()) tree_.emplace(boxes_);
  indexed_tick_ = state_->tick;
  indexed_from_ = oldest;
}

physics::Bounds Targets::begin(const TickState& state, Tick oldest, const Finder& finder) {
  state_ = &state;
  finder_ = finder;
  ++search_;
  // Shooters' delays differ by about this much, and one tree should serve them all.
  const Tick slack = state.rate.per_second() / 5;
  oldest = std::max(oldest, state.history.oldest());
  if (indexed_tick_ != state.tick || entries_.empty()) {
    build_index(oldest - slack);
  } else if (oldest < indexed_from_) {
    build_index(state.history.oldest());
  }
  return tree_ ? tree_->bounds() : physics::Bounds();
}

std::span<const Targets::Target> Targets::find(const auto& shape) {
  found_.clear();
  const auto add = [this](std::size_t index) {
    Entry& entry = entries_[index];
    if (std::exchange(entry.search, search_) == search_) return;
    if (Character* present = finder_(entry.id)) found_.push_back({entry.past, present});
  };
  if (tree_) tree_->find(shape, add);
  return found_;
}

std::span<const Targets::Target> Targets::find_near(const physics::Segment& line) {
  return find(line);
}

std::span<const Targets::Target> Targets::find_near(const physics::Bounds& region) {
  return find(region);
}

}  // namespace posewire::room
