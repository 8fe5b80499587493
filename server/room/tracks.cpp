#include "server/room/tracks.h"

#include <algorithm>
#include <utility>

#include "common/state/machines.h"
#include "common/state/pacing.h"
#include "common/state/sync.h"

namespace posewire::room {

// An edit changes no answer about a finished tick, so the room's own state may see it. A copy of
// that state may be on another thread, and may not. Copying for both would cost a character that is
// steered in every tick its whole history each time.
state::Timeline& Tracks::edit() {
  const state::Timeline* before = &*timeline_;
  state::Timeline& timeline = timeline_.edit(is_published_ ? 1 : 0);
  is_published_ = is_published_ && &timeline == before;
  return timeline;
}

void Tracks::record(state::Changes changes, state::Origin origin, RoomTime now) {
  state::Timeline& timeline = edit();
  for (state::Track& change : changes) {
    last_play_ = std::max(last_play_, change.id);
    // A play that is stopped in its first tick has only the one version by which to confirm it.
    const state::PlayHistory* play = timeline.find(change.id);
    const bool ends_new_play =
        play != nullptr && play->back().played_at == now && change.stopped_at != kNever;
    change.origin = ends_new_play ? play->back().origin : origin;
    timeline.record(std::move(change));
  }
  state::propagate(timeline, now);
  ++revision_;
  update_digest();
}

void Tracks::set(const SetParameters& set, const Sender& sender, RoomTime previous, RoomTime now) {
  state::Timeline& timeline = edit();
  for (const auto& [name, value] : set.parameters) {
    timeline.parameters().set(name, static_cast<float>(value), from_seconds(set.fade),
                              {previous, now, timeline.time_scale(), !sender.is_controller()});
  }
  digest_.first_forgettable = std::min(digest_.first_forgettable, now);
  controls_changed_ = true;
  last_input_ = sender.origin;
}

void Tracks::trigger(const std::string& name, state::Origin origin) {
  if (std::ranges::count(triggers_, name) == 0) triggers_.push_back(name);
  controls_changed_ = true;
  last_input_ = origin;
}

void Tracks::set_time_scale(float scale, RoomTime now) {
  if (scale == timeline_->time_scale()) return;
  state::Timeline& timeline = edit();
  timeline.set_time_scale(now, scale);
  state::propagate(timeline, now);
  controls_changed_ = true;
  update_digest();
}

// By index, since a transition adds a play and an edit may move them all.
void Tracks::step_graphs(RoomTime previous, RoomTime now) {
  // A trigger counts only now, so it must meet the values that its sender had.
  if (!triggers_.empty()) edit().parameters().hurry(now);
  for (std::size_t index = 0; index < timeline_->plays().size(); ++index) {
    const state::Track& track = timeline_->plays()[index].back();
    if (track.clip.info->machine() == nullptr) continue;
    state::Changes changes = plan_transition(*timeline_, now, track, triggers_, next_play_id());
    if (!changes.empty()) record(std::move(changes), last_input_, now);
  }

  bool paced = false;
  for (std::size_t index = 0; index < timeline_->plays().size(); ++index) {
    const state::PlayHistory& play = timeline_->plays()[index];
    if (!play.back().clip.info->space) continue;
    if (std::optional<state::Track> change = pace(*timeline_, play, now, now - previous)) {
      edit().record(*std::move(change));
      paced = true;
    }
  }
  if (!paced) return;
  if (digest_.has_followers) state::resync(edit(), now);
  digest_.changed_at = now;
  digest_.first_forgettable = std::min(digest_.first_forgettable, now);
}

// These two look before they edit, since editing a timeline may copy it.
void Tracks::advance_followers(RoomTime from, RoomTime to) {
  if (!digest_.has_followers || state::next_handover(*timeline_, from) > to + TickRate::kSlack)
    return;
  state::advance_followers(edit(), from, to);
  update_digest();
}

void Tracks::forget_before(RoomTime time) {
  if (time < digest_.first_forgettable) return;
  edit().forget_before(time);
  update_digest();
}

bool Tracks::jump_within(RoomTime from, RoomTime to) const {
  const bool may_cut =
      digest_.may_cut || digest_.changed_at > from || (controls_changed_ && digest_.has_graphs);
  return may_cut && timeline_->jumps(from, to);
}

void Tracks::publish(RoomTime previous, CharacterState& out) {
  out.timeline = timeline_;
  is_published_ = true;
  out.timeline_revision = revision_;
  out.reach = digest_.reach;
  out.tracks_changed = digest_.changed_at > previous;
  out.controls_changed = std::exchange(controls_changed_, false);
  if (!out.controls_changed) return;
  triggers_.clear();
  last_input_ = {};
}

// The latest versions are enough: a tick that has earlier ones has changed, and is looked at
// anyway.
void Tracks::update_digest() {
  digest_ = {.first_forgettable = timeline_->first_forgettable()};
  for (const state::PlayHistory& play : timeline_->plays()) {
    const state::Track& track = play.back();
    const auto& [info, binding] = track.clip;
    digest_.changed_at = std::max(digest_.changed_at, track.since);
    digest_.reach = std::max(digest_.reach, binding->reach);
    digest_.may_cut |=
        track.end_fade == Duration(0) || (binding->bound && binding->bound->jumps_at_wrap());
    digest_.has_followers |= track.leader != 0;
    digest_.has_graphs |= info->graph != nullptr;
  }
}

}  // namespace posewire::room
