#include "common/state/track.h"

#include <algorithm>
#include <cmath>

namespace posewire::state {

double Track::cycles_at(RoomTime time) const {
  if (duration() == 0) return cycles;
  return cycles + std::abs(playhead.speed) * to_seconds(time - since) / duration();
}

float Track::weight_at(RoomTime time) const {
  const RoomTime stop = stops_at();
  if (stopped_at != kNever || time < stop) return weight.at(time);
  return weight.toward(0, stop, end_fade).at(time);
}

float Track::replaced_share_at(RoomTime time) const {
  return replaced.empty() ? 0 : Ramp{replaced_at, kReplaceFade, 1, 0}.at(time);
}

RoomTime Track::stops_at() const {
  // With its time streamed it cannot tell, so it is sent whole again when it runs out.
  if (stopped_at != kNever || hold || streamed.time) return stopped_at;
  return playhead.runs_out_at(duration());
}

RoomTime Track::ends_at() const {
  if (stopped_at != kNever) return std::max(stopped_at, weight.end());
  const RoomTime stop = stops_at();
  return stop == kNever ? kNever : weight.toward(0, stop, end_fade).end();
}

Track Track::changed_at(RoomTime now) const {
  Track next = *this;
  next.sought = sought && since == now;
  next.since = now;
  next.origin = {};
  if (machine != 0) next.cycles = cycles_at(now);
  if (replaced_share_at(now) == 0) next.replaced.clear();
  // A track that has run out stays stopped, whatever the change does to its playhead.
  if (stopped_at == kNever && !is_playing_at(now)) {
    next.stopped_at = stops_at();
    next.weight = weight.toward(0, next.stopped_at, end_fade);
  }
  return next;
}

Track Track::amended_at(RoomTime now) const {
  Track next = changed_at(now);
  if (since == now) next.origin = origin;
  return next;
}

Track Track::faded_out(RoomTime now, Duration fade) const {
  Track next = changed_at(now);
  if (next.stopped_at == kNever) next.stopped_at = now;
  next.weight = {now, fade, weight_at(now), 0, time_scale()};
  return next;
}

void Track::run_at(double speed) {
  const double top = clip.info->top_speed(playhead.looped);
  playhead = playhead.anchored_at(since, duration());
  playhead.speed = std::clamp(speed, -top, top);
}

void Track::set_own_speed(double speed) {
  own_speed = speed;
  run_at(leader == 0 ? own_speed * time_scale() : playhead.speed);
}

void Track::set_time_scale(float scale) {
  weight = weight.rescaled(since, scale);
  set_own_speed(own_speed);
}

}  // namespace posewire::state
