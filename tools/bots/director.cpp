#include "tools/bots/director.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <utility>

#include "common/assets/assets.h"
#include "tools/bots/circle.h"

namespace posewire::bots {
namespace {

constexpr double kBeat = 2;
constexpr double kFade = 0.25;
constexpr double kLayerStarts = 0.3;  // Into a beat.
constexpr double kLayerStops = 1.8;

constexpr double kAcceleration = 10;

constexpr double kShoveEvery = 3;
constexpr double kShove = 80;  // Newton seconds.
constexpr double kFallEvery = 4 * kBeat;
constexpr double kFallsAt = kBeat + 0.5;
constexpr double kRisesAt = 2 * kBeat + 0.8;

constexpr double kReplaceEvery = 3;
constexpr double kReloadEvery = 5;

// Whether a clock that has just gained `elapsed` has passed `offset` in a cycle.
bool passed(double clock, double elapsed, double cycle, double offset = 0) {
  return std::floor((clock - offset) / cycle) != std::floor((clock - elapsed - offset) / cycle);
}

// Every part comes once before any comes twice, and as often as it has gaits.
std::vector<std::size_t> casting_order(const std::vector<Part>& parts) {
  std::vector<std::size_t> order;
  for (std::size_t round = 0; round < parts.front().gaits.size(); ++round) {
    for (std::size_t part = 0; part < parts.size(); ++part) {
      if (round < parts[part].gaits.size()) order.push_back(part);
    }
  }
  return order;
}

}  // namespace

Director::Director(const Settings& settings, std::vector<Part> parts)
    : settings_(&settings),
      parts_(std::move(parts)),
      decks_(parts_.size()),
      random_(settings.seed) {
  const std::vector<std::size_t> order = casting_order(parts_);
  std::vector<Stunt> stunts;
  if (settings.physics || parts_.front().does_stunts) stunts = {Stunt::kFalls, Stunt::kShoved};
  for (std::size_t place = 0; place < settings.characters; ++place) {
    Actor& actor = actors_.emplace_back(Actor{order[place % order.size()], place, ++last_number_});
    actor.clock = kBeat * static_cast<double>(place) / static_cast<double>(settings.characters);
    actor.angle = static_cast<double>(pick(360)) * std::numbers::pi / 180;
    if (actor.part == 0 && !stunts.empty()) {
      actor.stunt = stunts.back();
      stunts.pop_back();
    }
    choose_gait(actor);
  }
}

std::string Director::name_of(const Actor& actor) const {
  return fmt::format("{}{}", prefix_, actor.number);
}

// In random order, but each as often as any other, so that no figure hangs on the luck of the draw.
std::size_t Director::deal(std::vector<std::size_t>& deck, std::size_t count) {
  if (deck.empty()) {
    deck.resize(count);
    std::iota(deck.begin(), deck.end(), 0);
  }
  std::swap(deck[pick(deck.size())], deck.back());
  const std::size_t dealt = deck.back();
  deck.pop_back();
  return dealt;
}

bool Director::is_down(const Actor& actor) {
  const double time = std::fmod(actor.clock, kFallEvery);
  return actor.stunt == Stunt::kFalls && time >= kBeat && time < 3 * kBeat;
}

Move Director::placement(const Actor& actor) const {
  const Placement place = Circle(actor.place, *settings_).at(actor.angle);
  return {name_of(actor), to_plain(place.position), to_plain(place.rotation)};
}

Play Director::gait_of(const Actor& actor) const {
  const Act& gait = parts_[actor.part].gaits[actor.gait];
  return {.character = name_of(actor),
          .clip = gait.name,
          .fade = kFade,
          .time = std::min(actor.clip_time, limits::kSeconds),
          .looped = gait.loops,
          .priority = Priority::kMovement,
          .group = "gait",
          .restart = true,
          .hold = !gait.loops};
}

// A new version of one clip. Its marker tells the bots which version is playing.
Load Director::reload() {
  Act& gait = parts_.front().gaits.back();
  auto clip = std::make_shared<anim::Clip>(*gait.clip);
  clip->markers = {{"version", clip->duration / 2, std::to_string(++reloads_)}};
  gait.name = settings_->own_assets_name();
  return {.name = gait.name, .data = wire::encode(anim::Bundle{.clips = {{"", std::move(clip)}}})};
}

void Director::bring_on(const Actor& actor, std::vector<Command>& out) const {
  const Part& part = parts_[actor.part];
  const Move place = placement(actor);
  // Owning them clears the room of a controller that is killed; hiding them spares it their poses.
  out.emplace_back(Spawn{.character = place.character,
                         .rig = part.rig,
                         .owner = owner_,
                         .position = *place.position,
                         .rotation = *place.rotation,
                         .when_owner_leaves = WhenOwnerLeaves::kDespawn});
  out.emplace_back(Hide{owner_, place.character});
  out.emplace_back(gait_of(actor));
  if (actor.stunt != Stunt::kShoved) return;
  out.emplace_back(Drive{.character = place.character,
                         .joints = part.soft_joints,
                         .kinematic = false,
                         .angular_strength = 0.2F,
                         .angular_damping = 2});
}

std::vector<Command> Director::open(std::vector<Part> parts, std::string owner,
                                    std::string prefix) {
  parts_ = std::move(parts);
  owner_ = std::move(owner);
  prefix_ = std::move(prefix);
  std::vector<Command> commands;
  if (settings_->churn) commands.emplace_back(reload());
  for (const Actor& actor : actors_) bring_on(actor, commands);
  return commands;
}

void Director::choose_gait(Actor& actor) {
  const std::vector<Act>& gaits = parts_[actor.part].gaits;
  const std::size_t dealt = deal(decks_[actor.part].gaits, gaits.size());
  const std::size_t other = dealt == actor.gait ? (dealt + 1) % gaits.size() : dealt;
  actor.gait = is_down(actor) ? 0 : other;
  // A long take starts anywhere, or all but its first seconds would go untried.
  const double spare = std::max(gaits[actor.gait].clip->duration - kBeat, 0.0);
  actor.clip_time = spare * static_cast<double>(pick(100)) / 100;
}

void Director::do_stunt(const Actor& actor, double seconds, std::vector<Command>& out) const {
  const Part& part = parts_[actor.part];
  if (actor.stunt == Stunt::kShoved && passed(actor.clock, seconds, kShoveEvery, 1)) {
    const Vec3 backwards{static_cast<float>(-kShove * std::cos(actor.angle)), 0,
                         static_cast<float>(kShove * std::sin(actor.angle))};
    out.emplace_back(Impulse{name_of(actor), part.struck_joint, backwards});
  }
  if (actor.stunt != Stunt::kFalls) return;
  if (passed(actor.clock, seconds, kFallEvery, kFallsAt)) {
    // With no ground to land on, it keeps its legs and slumps from the waist.
    const bool lands = settings_->ground.has_value();
    out.emplace_back(Drive{.character = name_of(actor),
                           .joints = lands ? part.body_joints : part.upper_body_joints,
                           .kinematic = false,
                           .linear_strength = lands ? 0.0F : 1.0F,
                           .angular_strength = 0,
                           .swing_limit = lands ? 1.0F : 0.5F});
  }
  if (passed(actor.clock, seconds, kFallEvery, kRisesAt)) {
    out.emplace_back(Drive{.character = name_of(actor),
                           .kinematic = true,
                           .linear_strength = 1,
                           .angular_strength = 1,
                           .fade = 1});
  }
}

void Director::act(Actor& actor, double seconds, std::vector<Command>& out) {
  const Part& part = parts_[actor.part];
  actor.clock += seconds;
  actor.clip_time += seconds;
  if (passed(actor.clock, seconds, kBeat)) {
    choose_gait(actor);
    out.emplace_back(gait_of(actor));
  }
  if (passed(actor.clock, seconds, kBeat, kLayerStarts) && !is_down(actor) && pick(2) == 0) {
    const Act& layer = part.layers[deal(decks_[actor.part].layers, part.layers.size())];
    out.emplace_back(Play{.character = name_of(actor),
                          .clip = layer.name,
                          .track = "layer",
                          .fade = kFade,
                          .looped = false,
                          .priority = Priority::kAction,
                          .mask = layer.mask,
                          .restart = true,
                          .end_fade = kFade});
  }
  if (passed(actor.clock, seconds, kBeat, kLayerStops)) {
    out.emplace_back(Stop{name_of(actor), "layer", kFade});
  }
  do_stunt(actor, seconds, out);

  const double wanted = is_down(actor) ? 0 : part.gaits[actor.gait].ground_speed;
  const double change = kAcceleration * seconds;
  actor.speed = std::clamp(wanted, actor.speed - change, actor.speed + change);
  actor.angle += actor.speed * seconds / Circle::kRadius;
  if (actor.speed > 0) out.emplace_back(placement(actor));
}

void Director::churn(double seconds, std::vector<Command>& out) {
  if (passed(clock_, seconds, kReloadEvery)) out.emplace_back(reload());
  if (!passed(clock_, seconds, kReplaceEvery)) return;
  Actor& actor = actors_[pick(actors_.size())];
  out.emplace_back(Despawn{name_of(actor)});
  actor.number = ++last_number_;
  bring_on(actor, out);
}

std::vector<Command> Director::step(double seconds) {
  std::vector<Command> commands;
  clock_ += seconds;
  if (settings_->churn) churn(seconds, commands);
  for (Actor& actor : actors_) act(actor, seconds, commands);
  return commands;
}

std::vector<Command> Director::close() const {
  std::vector<Command> commands;
  commands.reserve(actors_.size());
  for (const Actor& actor : actors_) commands.emplace_back(Despawn{name_of(actor)});
  return commands;
}

}  // namespace posewire::bots
