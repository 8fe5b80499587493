#include "common/state/track_edit.h"

namespace posewire::state {

Track TrackEdit::applied_to(const Track& before, RoomTime now) const {
  Track next = before.changed_at(now);
  if (time_scale) next.set_time_scale(*time_scale);
  if (own_speed) next.set_own_speed(*own_speed);
  if (speed) next.run_at(*speed);
  if (seek) {
    next.playhead = {now, *seek, next.playhead.speed, next.playhead.looped};
    next.sought = true;
  }
  if (weight) next.weight = next.weight.toward(*weight, now, fade);
  return stop ? next.faded_out(now, fade) : next;
}

// It guesses, and then checks by applying the guess, so no rule can make the two sides disagree.
std::optional<TrackEdit> TrackEdit::between(const Track& before, const Track& after) {
  const RoomTime now = after.since;
  TrackEdit edit;
  if (after.time_scale() != before.time_scale()) edit.time_scale = after.time_scale();
  if (after.own_speed != before.own_speed) edit.own_speed = after.own_speed;
  if (after.sought) edit.seek = after.playhead.time;

  const Track rest = edit.applied_to(before, now);
  if (after.playhead != rest.playhead) edit.speed = after.playhead.speed;
  if (after.weight != rest.weight || after.stopped_at != rest.stopped_at) {
    edit.stop = after.stopped_at != kNever;
    if (!edit.stop) edit.weight = after.weight.to;
    edit.fade = after.weight.length;
  }

  Track result = edit.applied_to(before, now);
  result.origin = after.origin;
  return result == after ? std::optional(edit) : std::nullopt;
}

}  // namespace posewire::state
