// What a room keeps under viewers' names, and for how long: foci, hiding and ownership.
#include <algorithm>

#include "common/base/error.h"
#include "common/base/limits.h"
#include "common/base/text.h"
#include "server/room/policy.h"
#include "server/room/room.h"

namespace posewire::room {
namespace {

constexpr std::size_t kMostNames = 4 * limits::kViewers;

// Leaving and coming back must not be a way to see what is hidden.
constexpr Tick kSecondsRemembered = 600;

}  // namespace

Status Room::focus(const Focus& focus, const Sender& sender) {
  const std::string viewer(focus.viewer.empty() ? sender.name : focus.viewer);
  if (viewer.empty()) return invalid("the viewer name is empty");
  const auto current = foci_.find(viewer);
  if (current != foci_.end() && current->second.locked && !sender.is_controller()) {
    return make_error(ErrorCode::kForbidden, "a controller has set this viewer's focus");
  }
  if (!focus.position && focus.character.empty()) {
    if (current != foci_.end()) foci_.erase(current);
    return {};
  }
  if (current == foci_.end() && foci_.size() >= kMostNames) {
    return make_error(ErrorCode::kLimit, "the room is at its limit of {} foci", kMostNames);
  }
  if (!focus.character.empty()) {
    if (const auto followed = require(focus.character); !followed) return followed.error();
  }
  roster_.mentioned(viewer, tick_);
  foci_[viewer] = {to_glm(focus.position.value_or(Position())), focus.character,
                   sender.is_controller() && viewer != sender.name, tick_};
  return {};
}

void Room::publish_foci() {
  state_.foci.resize(foci_.size());
  auto out = state_.foci.begin();
  for (auto& [viewer, focus] : foci_) {
    const Character* followed = find(focus.character);
    // What comes into sight would give its place away, so it is lost as if it had despawned.
    if (followed != nullptr && !focus.locked && followed->is_hidden_from(viewer))
      followed = nullptr;
    if (followed != nullptr) focus.position = followed->world_root().position;
    out->viewer = viewer;
    out->position = focus.position;
    out->jumped = focus.set_at == tick_ ||
                  (followed != nullptr && state_.find(followed->id())->relevancy_changed);
    ++out;
  }
}

Status Room::act(Character& character, const Hide& hide, const Sender& /*sender*/) {
  const auto& hidden_from = character.hidden_from();
  if (hidden_from.size() >= kMostNames && !hidden_from.contains(hide.viewer)) {
    return make_error(ErrorCode::kLimit, "{} is hidden from the limit of {} viewers already",
                      quote(character.name()), kMostNames);
  }
  roster_.mentioned(hide.viewer, tick_);
  character.set_hidden(hide.viewer, true);
  return {};
}

Status Room::act(Character& character, const Assign& assign, const Sender& /*sender*/) {
  if (assign.owner == character.spawn().owner) return {};
  unindex(character);
  character.assign(assign.owner);
  index(character);
  return {};
}

Status Room::kick(const Kick& kick) {
  if (!roster_.is_present(kick.viewer))
    return make_error(ErrorCode::kNotFound, "viewer {} is not connected", quote(kick.viewer));
  kicks_.push_back(kick);
  return {};
}

void Room::viewer_left(const std::string& name) {
  roster_.left(name, tick_);
  if (const auto focus = foci_.find(name); focus != foci_.end() && !focus->second.locked) {
    foci_.erase(focus);
  }
  auto next = by_owner_.lower_bound({name, 0});
  while (next != by_owner_.end() && next->first.first == name) {
    Character& character = *(next++)->second;
    const WhenOwnerLeaves fate = character.spawn().when_owner_leaves;
    if (fate == WhenOwnerLeaves::kDespawn) despawn(character);
    if (fate == WhenOwnerLeaves::kStop) {
      const StopAll stop;
      state::Changes changes = *plan(character.timeline(), time(), stop);
      hurry_fades(character, stop, time(), changes);
      character.record(std::move(changes));
      character.release_pose(from_seconds(stop.fade));
    }
  }
}

void Room::review_viewers() {
  const Tick second = options_.tick_rate;
  if (tick_ % second != 0) return;
  for (const std::string& name : roster_.take_overdue(tick_)) viewer_left(name);

  if (tick_ % (60 * second) != 0) return;
  const ViewerNames gone =
      roster_.take_forgotten(tick_ - kSecondsRemembered * second, options_.max_viewers);
  if (gone.empty()) return;
  for (const std::string& name : gone) foci_.erase(name);
  for (const auto& character : characters_) character->forget_viewers(gone);
}

}  // namespace posewire::room
