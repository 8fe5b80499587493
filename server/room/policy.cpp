#include "server/room/policy.h"

#include <algorithm>
#include <cmath>

#include "common/base/error.h"
#include "common/base/overloaded.h"
#include "common/base/text.h"
#include "common/commands/description.h"
#include "common/state/sync.h"

namespace posewire::room {
namespace {

Status authorize_viewer(const Sender& sender, const Focus& focus, const Character* character) {
  if (!focus.viewer.empty() && focus.viewer != sender.name) {
    return make_error(ErrorCode::kForbidden, "only a controller may set another viewer's focus");
  }
  // A hidden character must not be told from one that does not exist.
  const bool visible = character != nullptr && !character->hidden_from().contains(sender.name);
  if (focus.character.empty() || visible) return {};
  return make_error(ErrorCode::kNotFound, "unknown character {}", quote(focus.character));
}

Status authorize_move(const Move& move, const Character& character) {
  if (!character.spawn().owner_moves) {
    return make_error(ErrorCode::kForbidden,
                      "only a controller may move {}, which was spawned without owner_moves",
                      quote(character.name()));
  }
  return move.teleport ? make_error(ErrorCode::kForbidden, "only a controller may teleport")
                       : Status();
}

double longest_fade(const Command& command) {
  return std::visit(Overloaded{
                        [](const Play& play) { return std::max(play.fade, play.end_fade); },
                        [](const auto& other) {
                          if constexpr (requires { other.fade; }) {
                            return other.fade;
                          } else {
                            return 0.0;
                          }
                        },
                    },
                    command);
}

// The fastest that a change makes its track go, or any track that follows it. The time scale is
// the game's doing, so it is left out.
double top_speed_of(const state::Timeline& timeline, RoomTime now, state::Track change) {
  const float scale = change.time_scale();
  change.playhead.speed =
      change.leader != 0 && scale > 0 ? change.playhead.speed / scale : change.own_speed;
  double fastest = std::max(std::abs(change.own_speed), std::abs(change.playhead.speed));
  const auto is_changed = [&](const state::Track& link) { return link.id == change.id; };
  timeline.for_each_at(now, [&](const state::Track& track) {
    if (track.leader == 0 || !any_in_chain(timeline, track, now, is_changed)) return;
    fastest = std::max(fastest, std::abs(following(track, change, now).speed));
  });
  return fastest;
}

Status check_track_limits(const state::Timeline& timeline, RoomTime now, const state::Track& change,
                          const RoomOptions& options) {
  const state::PlayHistory* history = timeline.find(change.id);
  const state::Track* before = history != nullptr ? &history->back() : nullptr;
  if (before == nullptr || before->own_speed != change.own_speed || change.sought) {
    if (const double speed = top_speed_of(timeline, now, change); speed > options.owner_max_speed) {
      return make_error(ErrorCode::kLimit, "speed {:g} is over an owner's limit of {:g}", speed,
                        options.owner_max_speed);
    }
  }
  if (change.additive_base &&
      change.weight.to > std::max(1.0F, before != nullptr ? before->weight.to : 0)) {
    return make_error(ErrorCode::kLimit, "an additive weight is over an owner's limit of 1");
  }
  return {};
}

// A blend or a machine goes on changing by itself, so its cost cannot be paid when it is played.
Status check_graph_count(const Character& character, RoomTime now, const state::Changes& changes) {
  constexpr std::size_t kMostGraphs = 6;
  const auto starts_graph = [&](const state::Track& change) {
    return change.clip.info->graph && change.machine == 0 && change.id >= character.next_play_id();
  };
  if (std::ranges::none_of(changes, starts_graph)) return {};
  std::size_t playing = 0;
  character.timeline().for_each_at(now, [&](const state::Track& track) {
    const bool stays =
        track.is_playing_at(now) && std::ranges::count(changes, track.id, &state::Track::id) == 0;
    playing +=
        track.clip.info->graph && stays && character.owner_ledger()->has_started(track.id) ? 1 : 0;
  });
  if (playing < kMostGraphs) return {};
  return make_error(ErrorCode::kLimit,
                    "the character is at an owner's limit of {} blends and machines", kMostGraphs);
}

// Weights go in straight lines, so their sum is greatest now or where one of those lines ends.
float peak_weight(std::span<const state::Track* const> tracks, RoomTime now) {
  const auto sum_at = [&](RoomTime time) {
    float sum = 0;
    for (const state::Track* track : tracks) sum += track->weight_at(time);
    return sum;
  };
  float peak = sum_at(now);
  for (const state::Track* track : tracks) {
    // In a pause no fade ends, so it is only known that each could.
    if (track->weight.end() == kNever)
      peak += std::max(track->weight.to - track->weight_at(now), 0.0F);
  }
  for (const state::Track* track : tracks) {
    const RoomTime end = track->weight.end();
    if (end > now && end != kNever) peak = std::max(peak, sum_at(end));
  }
  return peak;
}

Status check_additive_sum(const Character& character, RoomTime now, const state::Changes& changes,
                          const RoomOptions& options) {
  const auto is_additive = [](const state::Track& track) {
    return track.additive_base && track.machine == 0;
  };
  if (std::ranges::none_of(changes, is_additive)) return {};
  const OwnerLedger& ledger = *character.owner_ledger();
  std::vector<const state::Track*> before;
  std::vector<const state::Track*> after;
  character.timeline().for_each_at(now, [&](const state::Track& track) {
    if (!ledger.has_weighted(track.id)) return;
    before.push_back(&track);
    if (std::ranges::count(changes, track.id, &state::Track::id) == 0) after.push_back(&track);
  });
  for (const state::Track& change : changes) {
    const state::PlayHistory* play = character.timeline().find(change.id);
    const bool gains = change.weight.to > (play != nullptr ? play->back().weight.to : 0);
    if (is_additive(change) && (gains || ledger.has_weighted(change.id))) after.push_back(&change);
  }
  // The game may have taken the sum past the limit, and the owner may still bring it down.
  constexpr double kRounding = 1e-3;
  const double peak = peak_weight(after, now) - kRounding;
  if (peak <= options.owner_max_additive || peak <= peak_weight(before, now)) return {};
  return make_error(ErrorCode::kLimit,
                    "additive weights would add up to over an owner's limit of {:g}",
                    options.owner_max_additive);
}

}  // namespace

Status authorize_owner(const Sender& sender, std::string_view name, const Character* character) {
  if (sender.role == Role::kViewer)
    return make_error(ErrorCode::kForbidden, "a viewer may only watch");
  if (character == nullptr || !(sender.is_controller() || sender.owns(character->info()))) {
    return make_error(ErrorCode::kForbidden, "{} does not own a character named {}",
                      quote(sender.name), quote(name));
  }
  if (sender.is_controller() || character->spawn().owner_commands) return {};
  return make_error(ErrorCode::kForbidden, "{} was spawned without owner_commands", quote(name));
}

Status authorize(const Sender& sender, const Command& command, const Character* character) {
  if (sender.is_controller()) return {};
  return std::visit(
      [&]<typename Kind>(const Kind& specific) -> Status {
        if constexpr (Description<Kind>::kSender == Role::kViewer) {
          // No one rule suits these, so each needs an overload of its own.
          return authorize_viewer(sender, specific, character);
        } else if constexpr (Description<Kind>::kSender == Role::kOwner) {
          Status allowed = authorize_owner(sender, specific.character, character);
          if constexpr (std::is_same_v<Kind, Move>) {
            if (allowed) allowed = authorize_move(specific, *character);
          }
          return allowed;
        } else {
          return make_error(ErrorCode::kForbidden, "only a controller may send this command");
        }
      },
      command);
}

Status check_owner_limits(const Command& command, Character& character, RoomTime now,
                          const RoomOptions& options) {
  OwnerLedger& ledger = character.owner(options).ledger;
  if (const double fade = longest_fade(command); fade > options.owner_max_fade) {
    return make_error(ErrorCode::kLimit, "a fade of {:g} s is over an owner's limit of {:g} s",
                      fade, options.owner_max_fade);
  }
  // A stop only ends what has been paid for. Adjustments must leave enough for a play.
  const bool has_allowance =
      std::visit(Overloaded{
                     [&](const Adjust& /*adjust*/) { return ledger.has_allowance(now, 0.25); },
                     [&](const Play& /*play*/) { return ledger.has_allowance(now); },
                     [&](const Trigger& /*trigger*/) { return ledger.has_allowance(now); },
                     [&](const SetParameters& /*set*/) { return ledger.has_allowance(now); },
                     [](const auto& /*other*/) { return true; },
                 },
                 command);
  if (has_allowance) return {};
  return make_error(ErrorCode::kRateLimited,
                    "the character's changes are over an owner's limit of {:g} bytes a second",
                    options.owner_bytes_per_second);
}

bool may_evict(const Sender& sender, const Character& character, const state::Track& track,
               RoomTime now) {
  if (!sender.is_controller()) {
    return state::is_faint(track, now) &&
           (track.machine != 0 || character.info().allows_clip(track.clip.info->name));
  }
  // An owner may have drawn out any fade, and not only those of its own plays.
  const OwnerLedger* ledger = character.owner_ledger();
  return ledger != nullptr ? !track.is_playing_at(now) || ledger->has_started(track.id)
                           : state::is_faint(track, now);
}

void hurry_fades(const Character& character, const StopAll& stop, RoomTime now,
                 state::Changes& changes) {
  if (character.owner_ledger() == nullptr) return;
  const Duration fade = from_seconds(stop.fade);
  character.timeline().for_each_at(now, [&](const state::Track& track) {
    if (track.is_playing_at(now) || track.machine != 0 ||
        std::ranges::count(stop.except, track.name) > 0)
      return;
    if (track.changed_at(now).weight.left_at(now) > fade)
      changes.push_back(track.faded_out(now, fade));
  });
}

Status authorize_clip(const Sender& sender, const Character& character, std::string_view clip) {
  if (sender.is_controller() || character.info().allows_clip(clip)) return {};
  return make_error(ErrorCode::kForbidden, "clip {} is not allowed for the owner of {}",
                    quote(clip), quote(character.name()));
}

Status authorize_parameter(const Sender& sender, std::string_view name, const Catalog& catalog) {
  const std::span<const std::string_view> known = catalog.parameters();
  if (std::ranges::binary_search(known, name)) return {};
  const bool misspelt = std::ranges::any_of(
      known, [name](std::string_view other) { return is_near_miss(name, other); });
  return sender.is_controller() && !misspelt ? Status() : unknown_name("parameter", name, known);
}

Status authorize_changes(const Sender& sender, const Character& character, RoomTime now,
                         state::Changes& changes, const RoomOptions& options) {
  if (sender.is_controller()) return {};
  std::erase_if(changes, [&](const state::Track& change) {
    const state::PlayHistory* before = character.timeline().find(change.id);
    return before != nullptr && change.machine == 0 && !before->back().is_playing_at(now) &&
           !character.info().allows_clip(change.clip.info->name);
  });
  for (const state::Track& change : changes) {
    if (change.machine != 0) continue;  // A machine that is allowed may play all its states.
    Status allowed = authorize_clip(sender, character, change.clip.info->name);
    if (allowed) allowed = check_track_limits(character.timeline(), now, change, options);
    if (!allowed) return allowed;
  }
  if (Status few = check_graph_count(character, now, changes); !few) return few;
  return check_additive_sum(character, now, changes, options);
}

Status authorize_joint(const Sender& sender, const Character& character, std::size_t joint,
                       const std::optional<glm::vec3>& position, const RoomOptions& options) {
  if (sender.is_controller()) return {};
  const anim::Joint& definition = character.rig().joints()[joint];
  if (!character.info().allowed_joints[joint]) {
    return make_error(ErrorCode::kForbidden, "joint {} is not allowed for the owner of {}",
                      quote(definition.name), quote(character.name()));
  }
  if (position &&
      !(glm::distance(*position, definition.rest.translation) <= options.owner_max_reach)) {
    return make_error(ErrorCode::kLimit, "joint {} is over an owner's limit of {:g} m from rest",
                      quote(definition.name), options.owner_max_reach);
  }
  return {};
}

}  // namespace posewire::room
