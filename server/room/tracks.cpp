#include "server/room/tracks.h"

#include <algorithm>
#include <utility>

#include "common/state/sync.h"

namespace posewire::room {

void Tracks::record(state::Changes changes, state::Origin origin, RoomTime now) {
  state::Timeline& timeline = timeline_.edit();
  for (state::Track& change : changes) {
    last_play_ = std::max(last_play_, change.id);
    change.origin = origin;
    timeline.record(std::move(change));
  }
  state::resync(timeline, now);
  ++revision_;
  update_digest();
}

// These two look before they edit, since editing a published timeline copies it.

void Tracks::advance_followers(RoomTime from, RoomTime to) {
  if (!digest_.has_followers || state::next_handover(*timeline_, from) > to + TickRate::kSlack)
    return;
  state::advance_followers(timeline_.edit(), from, to);
  update_digest();
}

void Tracks::forget_before(RoomTime time) {
  if (time < digest_.first_forgettable) return;
  timeline_.edit().forget_before(time);
  update_digest();
}

bool Tracks::jump_within(RoomTime from, RoomTime to) const {
  return (digest_.may_cut || digest_.changed_at > from) && timeline_->jumps(from, to);
}

void Tracks::publish(RoomTime previous, CharacterState& out) const {
  out.timeline = timeline_;
  out.timeline_revision = revision_;
  out.reach = digest_.reach;
  out.tracks_changed = digest_.changed_at > previous;
}

void Tracks::update_digest() {
  digest_ = {.first_forgettable = timeline_->first_forgettable()};
  for (const state::PlayHistory& play : timeline_->plays()) {
    digest_.changed_at = std::max(digest_.changed_at, play.back().since);
    digest_.reach = std::max(digest_.reach, play.back().clip.binding->reach);
    for (const state::Track& track : play) {
      digest_.may_cut |=
          track.end_fade == Duration(0) || track.clip.binding->bound->jumps_at_wrap();
      digest_.has_followers |= track.leader != 0;
    }
  }
}

}  // namespace posewire::room
