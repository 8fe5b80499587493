// A room's life from tick to tick, and who is in it. Commands are in room_commands.cpp.
#include "server/room/room.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "common/base/error.h"
#include "common/base/text.h"

namespace posewire::room {
namespace {

// Rewinding to the oldest time takes the tick before it, and the cubic through that one more. The
// slowest tier is drawn a frame later still, from a frame that may be as old again.
std::size_t ticks_to_keep(const RoomOptions& options, Duration extra) {
  const double slowest = std::ranges::min(options.tiers, {}, &InterestTier::rate).rate;
  const double gap = std::ceil(options.tick_rate / slowest) - 1;
  const double seconds = options.history + to_seconds(extra);
  return static_cast<std::size_t>(std::ceil(seconds * options.tick_rate) + 2 * gap) + 3;
}

struct Setting {
  std::string_view name;
  double value;
  double least;
  double most;
};

Status check(std::initializer_list<Setting> settings) {
  for (const auto& [name, value, least, most] : settings) {
    if (!(value >= least && value <= most)) {
      return invalid("{} is {:g}, outside its limits of {:g} to {:g}", name, value, least, most);
    }
  }
  return {};
}

}  // namespace

Status check(const RoomOptions& options) {
  constexpr double kExtent = limits::kWorldExtent;
  constexpr double kMostThreads = 64;
  if (options.tiers.empty() || options.tiers.size() > 8)
    return invalid("tiers needs 1 to 8 entries");
  double nearer = 0;
  for (const InterestTier& tier : options.tiers) {
    Status valid = check({{"a tier's range", tier.range, nearer + 0.01, kExtent},
                          {"a tier's rate", tier.rate, 1, 1000},
                          {"a tier's tolerance_scale", tier.tolerance_scale, 1, 1e4}});
    if (!valid) return valid;
    nearer = tier.range;
  }
  return check(
      {{"tick_rate", static_cast<double>(options.tick_rate), 1, TickRate::kMax},
       {"gravity", glm::length(to_glm(options.gravity)), 0, 1e4},
       {"ground", options.ground.value_or(0), -kExtent, kExtent},
       {"history", options.history, 0, 60},
       {"max_characters", static_cast<double>(options.max_characters), 1, limits::kCharacters},
       {"max_viewers", static_cast<double>(options.max_viewers), 1, limits::kViewers},
       {"max_viewer_budget", static_cast<double>(options.max_viewer_budget), 2000, 1e9},
       {"owner_commands_per_second", options.owner_commands_per_second, 1, 1e6},
       {"owner_live_poses_per_second", options.owner_live_poses_per_second, 1, 1e6},
       {"owner_max_speed", options.owner_max_speed, 1, 1e6},
       {"owner_max_reach", options.owner_max_reach, 0, kExtent},
       {"owner_max_move_speed", options.owner_max_move_speed, 0.01, kExtent},
       {"owner_max_fade", options.owner_max_fade, 1, limits::kSeconds},
       {"owner_max_additive", options.owner_max_additive, 1, limits::kTracks},
       {"owner_bytes_per_second", options.owner_bytes_per_second, 1000, 1e9},
       {"threads", static_cast<double>(options.threads), 1, kMostThreads}});
}

Room::Room(RoomOptions options, Tick first_tick, Duration extra_history)
    : options_(std::move(options)),
      tick_(first_tick),
      first_tick_(first_tick),
      state_{.rate = rate(),
             .tick = first_tick,
             .history = {first_tick, ticks_to_keep(options_, extra_history)},
             .catalog = library_.publish()} {}

void Room::finish_tick(const ParallelFor& parallel_for) {
  const physics::Environment environment{to_glm(options_.gravity), options_.ground, &scenery_};
  state_.tick = tick_;
  // So each character keeps its own place, and no worker lets go of another's timeline.
  std::erase_if(state_.characters, [](const CharacterState& gone) { return gone.despawned; });
  state_.characters.resize(characters_.size());
  const std::span<Sample> samples = state_.history.extend(characters_.size());
  scratch_.resize(parallel_for.workers);
  finish_characters(environment, samples, parallel_for);
  publish_foci();
  state_.catalog = library_.publish();
  // Last, since the tick before may have been all that held a version.
  library_.take_freed(state_.freed_assets);
}

void Room::open_next_tick() {
  std::erase_if(characters_, [](const auto& character) { return character->despawned(); });
  const RoomTime horizon = rate().time_of(state_.history.oldest());
  for (const auto& character : characters_) character->open_next_tick(horizon);
  ++tick_;
  review_viewers();
}

const CharacterState* Room::state_of(std::string_view name) const {
  const Character* character = find(name);
  return character != nullptr ? state_.find(character->id()) : nullptr;
}

Character* Room::named(std::string_view name) const {
  const auto found = by_name_.find(name);
  return found == by_name_.end() ? nullptr : found->second;
}

Result<const Character*> Room::require(std::string_view name) const {
  if (const Character* character = find(name)) return character;
  // In a crowd, names are a program's and not typed, and a search would make each refusal dear.
  constexpr std::size_t kMostSearched = 128;
  std::vector<std::string_view> known;
  if (by_name_.size() <= kMostSearched) {
    for (const auto& entry : by_name_) known.push_back(entry.first);
  }
  return unknown_name("character", name, known);
}

RoomTime Room::past_time(std::optional<double> seconds) const {
  const RoomTime newest = state_.time();
  if (!seconds || !(*seconds < to_seconds(newest))) return newest;
  const RoomTime oldest =
      std::max(newest - from_seconds(options_.history), rate().time_of(first_tick_));
  return *seconds > to_seconds(oldest) ? RoomTime(from_seconds(*seconds)) : oldest;
}

std::size_t Room::index_of(CharacterId id) const {
  return static_cast<std::size_t>(std::ranges::lower_bound(characters_, id, {}, &Character::id) -
                                  characters_.begin());
}

}  // namespace posewire::room
