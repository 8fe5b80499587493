#include "common/state/pacing.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace posewire::state {
namespace {

// The last step's speed had to be chosen from the mix at its start. Now that its middle is known,
// this is the phase that it fell short by. Making that up keeps the error from a parameter's change
// to the second order.
double shortfall(const Timeline& timeline, const PlayHistory& blend, RoomTime now, Duration step) {
  const RoomTime start = now - step;
  const Track* track = version_at(blend, start);
  if (track == nullptr || track->leader != 0 || track->clip.info != blend.back().clip.info)
    return 0;

  const ClipInfo& info = *track->clip.info;
  const double seconds = to_seconds(step) * track->own_speed * track->time_scale();
  const auto advance_by_mix_at = [&](RoomTime time) {
    return info.space->advance(timeline.mix_of(info, time), track->time_at(start), seconds);
  };
  return advance_by_mix_at(start + step / 2) - advance_by_mix_at(start);
}

}  // namespace

std::optional<Track> pace(const Timeline& timeline, const PlayHistory& blend, RoomTime now,
                          Duration step) {
  const Track& track = blend.back();
  if (track.has_ended_at(now) || (track.stopped_at == kNever && !track.is_playing_at(now)))
    return std::nullopt;
  const ClipInfo& info = *track.clip.info;
  const anim::Mix mix = timeline.mix_of(info, now);
  const double phase = track.time_at(now);

  double speed = track.playhead.speed;
  if (track.leader == 0) {
    const double seconds = to_seconds(step) * track.own_speed * track.time_scale();
    const double ahead = info.space->advance(mix, phase, seconds);
    // Limited, so that a blend that is slowed or paused never runs backwards to make it up.
    const double owed =
        std::clamp(shortfall(timeline, blend, now, step), -std::abs(ahead), std::abs(ahead));
    const double top = info.top_speed(track.playhead.looped);
    speed = std::clamp((ahead + owed) / to_seconds(step), -top, top);
  }
  anim::MarkerChoice choice =
      info.space->choose_markers(mix, phase, track.playhead.looped, track.marker_choice);

  // Rounding alone must not make a change, or a blend whose parameters are still would never rest.
  constexpr double kNoise = 1e-9;
  if (std::abs(speed - track.playhead.speed) <= kNoise * std::abs(speed) &&
      choice == track.marker_choice) {
    return std::nullopt;
  }
  Track paced = track.amended_at(now);
  paced.run_at(speed);
  paced.marker_choice = std::move(choice);
  return paced;
}

}  // namespace posewire::state
