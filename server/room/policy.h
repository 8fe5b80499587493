// Who may do what. Controllers may do anything; owners may animate their own characters within
// their allow-lists and limits; anyone may move their own focus.
#pragma once

#include <posewire/commands.h>
#include <posewire/room_options.h>

#include <string_view>

#include "common/state/rules.h"
#include "server/room/character.h"
#include "server/room/sender.h"

namespace posewire::room {

// Whether the sender may use this kind of command, going by its `sender` in commands.proto.
// `character` is the one it names, if that exists.
Status authorize(const Sender& sender, const Command& command, const Character* character);

// Whether the sender may act on the character of that name at all.
Status authorize_owner(const Sender& sender, std::string_view name, const Character* character);

// For a command that authorize() has passed: an owner's fades, and its allowance of bytes.
Status check_owner_limits(const Command& command, Character& character, RoomTime now,
                          const RoomOptions& options);

// Which tracks a sender's play may end, if the character has no room for it.
bool may_evict(const Sender& sender, const Character& character, const state::Track& track,
               RoomTime now);

// An owner may have left tracks to fade slowly, and they must not outlast a stop of everything.
void hurry_fades(const Character& character, const StopAll& stop, RoomTime now,
                 state::Changes& changes);

Status authorize_clip(const Sender& sender, const Character& character, std::string_view clip);

// A controller may use any name that does not look like a misspelling. An owner may use only those
// that a blend or a machine reads, so that it cannot fill the character's list.
Status authorize_parameter(const Sender& sender, std::string_view name, const Catalog& catalog);

// An owner may not start, stop or change, even through a group, a track whose clip is not allowed.
// One of those that is fading out already is dropped from `changes`, and left to its own fade.
Status authorize_changes(const Sender& sender, const Character& character, RoomTime now,
                         state::Changes& changes, const RoomOptions& options);

Status authorize_joint(const Sender& sender, const Character& character, std::size_t joint,
                       const std::optional<glm::vec3>& position, const RoomOptions& options);

}  // namespace posewire::room
