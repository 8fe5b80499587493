// A room's life from tick to tick, and questions about it. Commands are in room_commands.cpp.
#include "server/room/room.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "common/base/error.h"
#include "common/base/text.h"
#include "server/content/formats/roblox/built_in_rigs.h"
#include "server/room/rewind.h"

namespace posewire::room {
namespace {

const std::vector<std::shared_ptr<const AssetPack>>& built_in_packs() {
  static const auto packs = [] {
    std::vector<std::shared_ptr<const AssetPack>> result;
    result.reserve(formats::kBuiltInRigs.size());
    for (const std::string_view name : formats::kBuiltInRigs) {
      result.push_back(*prepare(*formats::built_in_rig(name)));
    }
    return result;
  }();
  return packs;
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
       {"owner_max_reach", options.owner_max_reach, 0, kExtent}});
}

Room::Room(RoomOptions options, Tick first_tick, Duration extra_history)
    : options_(std::move(options)),
      tick_(first_tick),
      first_tick_(first_tick),
      finished_tick_(first_tick),
      // Rewinding to the oldest time takes the tick before it, and the cubic through that one more.
      history_ticks_(static_cast<std::size_t>(std::ceil(
                         (options_.history + to_seconds(extra_history)) * options_.tick_rate)) +
                     3) {
  for (const auto& pack : built_in_packs()) library_.commit(library_.stage(pack));
}

void Room::finish_tick() {
  const physics::Environment environment{to_glm(options_.gravity), options_.ground};
  for (const auto& character : characters_) character->finish_tick(environment);
  for (auto& [viewer, focus] : foci_) {
    if (const Character* followed = find(focus.character))
      focus.position = followed->root().position;
  }
  finished_tick_ = tick_;
}

void Room::open_next_tick() {
  std::erase_if(characters_, [](const auto& character) { return character->despawned(); });
  for (const auto& character : characters_) character->open_next_tick();
  library_.take_freed(freed_assets_);
  ++tick_;
}

const Character* Room::find(std::string_view name) const {
  const auto found = by_name_.find(name);
  return found == by_name_.end() ? nullptr : found->second;
}

Result<const Character*> Room::require(std::string_view name) const {
  if (const Character* character = find(name)) return character;
  std::vector<std::string_view> known;
  known.reserve(by_name_.size());
  for (const auto& entry : by_name_) known.push_back(entry.first);

  return unknown_name("character", name, known);
}

void Room::for_each_event(const std::function<void(const Event&)>& visit) const {
  const state::Window window = state::window_of(rate(), finished_tick_);
  for (const auto& character : characters_) {
    state::find_events(character->timeline(), window, scratch_events_);
    for (const state::TrackEvent& event : scratch_events_) {
      visit(event.to_event(character->name(), rate().time_of(finished_tick_)));
    }
  }
}

RoomTime Room::past_time(std::optional<double> seconds) const {
  const RoomTime newest = rate().time_of(finished_tick_);
  if (!seconds || !(*seconds < to_seconds(newest))) return newest;
  const RoomTime oldest =
      std::max(newest - from_seconds(options_.history), rate().time_of(first_tick_));
  return *seconds > to_seconds(oldest) ? RoomTime(from_seconds(*seconds)) : oldest;
}

std::optional<Hit> Room::raycast(const Raycast& ray, const Sight& sight) const {
  const RoomTime time = past_time(ray.time);
  const Ray line{to_glm(ray.origin), glm::normalize(glm::dvec3(to_glm(ray.direction)))};
  std::optional<Hit> nearest;
  for (const auto& character : characters_) {
    const bool existed = !character->history().empty() && !character->despawned() &&
                         rate().time_of(character->first_tick()) <= time + TickRate::kSlack;
    if (!existed || std::ranges::find(ray.ignore, character->name()) != ray.ignore.end()) continue;
    const std::optional<Mode> drawn_in = sight ? sight(*character) : std::nullopt;
    if (sight && !drawn_in) continue;
    const std::optional<JointHit> hit = cast_ray(*character, time, drawn_in, line);
    if (hit && (!nearest || hit->distance < nearest->distance)) {
      nearest = Hit{character->name(), character->rig().joints()[hit->joint].name, hit->distance};
    }
  }
  return nearest;
}

}  // namespace posewire::room
