#include "server/room/policy.h"

#include <algorithm>
#include <cmath>

#include "common/base/error.h"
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

Status authorize_owner(const Sender& sender, std::string_view name, const Character* character) {
  if (sender.role == Role::kViewer)
    return make_error(ErrorCode::kForbidden, "a viewer may only watch");
  if (character != nullptr && sender.owns(character->info())) return {};
  return make_error(ErrorCode::kForbidden, "{} does not own a character named {}",
                    quote(sender.name), quote(name));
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

Status check_owner_limits(const state::Timeline& timeline, RoomTime now, const state::Track& change,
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
  // The rest are kept for the game, so that an owner cannot crowd out, say, a stun.
  constexpr std::size_t kOwnerTracks = limits::kTracks * 3 / 4;
  std::size_t playing = 0;
  timeline.for_each_at(
      now, [&](const state::Track& track) { playing += track.is_playing_at(now) ? 1 : 0; });
  if (before != nullptr || playing < kOwnerTracks) return {};
  return make_error(ErrorCode::kLimit, "the character is at an owner's limit of {} tracks",
                    kOwnerTracks);
}

}  // namespace

Status authorize(const Sender& sender, const Command& command, const Character* character) {
  if (sender.is_controller()) return {};
  return std::visit(
      [&]<typename Kind>(const Kind& specific) -> Status {
        if constexpr (Description<Kind>::kSender == Role::kViewer) {
          // No one rule suits these, so each needs an overload of its own.
          return authorize_viewer(sender, specific, character);
        } else if constexpr (Description<Kind>::kSender == Role::kOwner) {
          return authorize_owner(sender, specific.character, character);
        } else {
          return make_error(ErrorCode::kForbidden, "only a controller may send this command");
        }
      },
      command);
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
    return before != nullptr && !before->back().is_playing_at(now) &&
           !character.info().allows_clip(change.clip.info->name);
  });
  for (const state::Track& change : changes) {
    if (change.machine != 0) continue;  // A machine that is allowed may play all its states.
    Status allowed = authorize_clip(sender, character, change.clip.info->name);
    if (allowed) allowed = check_owner_limits(character.timeline(), now, change, options);
    if (!allowed) return allowed;
  }
  return {};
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
