#include "common/state/track.h"

#include <algorithm>

namespace posewire::state {

bool ClipInfo::answers_to(std::string_view candidate) const {
  return name == candidate || std::ranges::find(aliases, candidate) != aliases.end();
}

double ClipInfo::top_speed(bool when_looped) const {
  constexpr double kTopSpeed = 1e6;
  constexpr double kEventsPerSecond = 10'000;
  if (!when_looped || duration == 0) return kTopSpeed;
  return std::min(kTopSpeed, kEventsPerSecond * duration / static_cast<double>(markers.size() + 1));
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
  if (stopped_at != kNever || hold) return stopped_at;
  return playhead.runs_out_at(duration());
}

RoomTime Track::ends_at() const {
  if (stopped_at != kNever) return std::max(stopped_at, weight.end());
  const RoomTime stop = stops_at();
  return stop == kNever ? kNever : stop + end_fade;
}

Track Track::changed_at(RoomTime now) const {
  Track next = *this;
  next.sought = sought && since == now;
  next.since = now;
  next.origin = {};
  if (replaced_share_at(now) == 0) next.replaced.clear();
  // A track that has run out stays stopped, whatever the change does to its playhead.
  if (stopped_at == kNever && !is_playing_at(now)) {
    next.stopped_at = stops_at();
    next.weight = weight.toward(0, next.stopped_at, end_fade);
  }
  return next;
}

Track Track::faded_out(RoomTime now, Duration fade) const {
  Track next = changed_at(now);
  if (next.stopped_at == kNever) next.stopped_at = now;
  next.weight = {now, fade, weight_at(now), 0};
  return next;
}

}  // namespace posewire::state
