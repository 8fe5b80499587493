#include "common/state/controls.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "common/base/limits.h"
#include "common/playout/interpolate.h"

namespace posewire::state {
namespace {

double slope(const ControlKey& from, const ControlKey& to) {
  return (to.value - from.value) / to_seconds(to.time - from.time);
}

// A straight line to the next key, or with none the last motion easing to a halt, as a root's does.
double value_at(const ControlKeys& keys, RoomTime time) {
  const ControlKey& from = *keys.from;
  const Duration elapsed = std::max(time - from.time, Duration(0));
  if (keys.at_rest || keys.steps) return from.value;
  if (keys.to) return from.value + slope(from, *keys.to) * to_seconds(elapsed);
  if (!keys.before) return from.value;
  return from.value + slope(*keys.before, from) * to_seconds(playout::coasting(elapsed));
}

// Leaves only the keys that lie within one version of a play.
ControlKeys keys_within(const ControlSource& source, ControlKind kind, const Track& track,
                        const Track* next, RoomTime time) {
  ControlKeys keys = source.keys_around(control_id(kind, track.id), time);
  if (keys.from && keys.from->time > time) keys = {.to = keys.from};
  if (keys.from && keys.from->time < track.since) keys.from.reset();
  if (!keys.from || (keys.before && keys.before->time < track.since)) keys.before.reset();
  if (keys.to && next != nullptr && keys.to->time >= next->since) keys.to.reset();
  keys.at_rest = keys.at_rest && keys.from;
  return keys;
}

// The value that is a whole number of periods from `value`, and nearest to `guess`.
double unwrap(double value, double period, double guess) {
  return value + period * std::round((guess - value) / period);
}

}  // namespace

float read_parameter(const ControlSource& source, std::string_view name, RoomTime time) {
  const std::optional<std::size_t> index = source.parameter_index(name);
  if (!index) return 0;
  const ControlKeys keys = source.keys_around(control_id(ControlKind::kParameter, *index), time);
  return keys.from ? static_cast<float>(value_at(keys, time)) : 0;
}

float read_time_scale(const ControlSource& source, RoomTime time) {
  const ControlKeys keys = source.keys_around(control_id(ControlKind::kTimeScale), time);
  return keys.from ? std::clamp(static_cast<float>(keys.from->value), 0.0F, limits::kTimeScale) : 1;
}

float read_weight(const ControlSource& source, const Track& track, const Track* next,
                  RoomTime time) {
  ControlKeys keys = keys_within(source, ControlKind::kWeight, track, next, time);
  if (!keys.from && !keys.to) return track.weight_at(time);
  if (!keys.from) keys.from = {track.since, track.weight_at(track.since)};
  if (!keys.to && next != nullptr) {
    const bool begins_there = next->weight.start == next->since;
    keys.to = {next->since, begins_there ? next->weight.from : next->weight_at(next->since)};
  }
  constexpr double kHeaviest = 1e4;  // Over what any room allows.
  return static_cast<float>(std::clamp(value_at(keys, time), 0.0, kHeaviest));
}

Motion read_motion(const ControlSource& source, const Track& track, const Track* next,
                   RoomTime time) {
  const double duration = track.duration();
  ControlKeys keys = keys_within(source, ControlKind::kPhase, track, next, time);
  if (duration == 0 || (!keys.from && !keys.to)) return {track.time_at(time), track.playhead.speed};

  // Keys are brought into one lap by where the phase would be at its last known rate.
  double rate = track.playhead.speed / duration;
  const auto align = [&](ControlKey& key, double period, const ControlKey& known) {
    const double guess = known.value + rate * to_seconds(key.time - known.time);
    if (track.playhead.looped) key.value = unwrap(key.value, period, guess);
  };
  constexpr double kModulus = 1 << kCycleBits;
  if (keys.before) {
    align(*keys.before, kModulus, *keys.from);
    rate = slope(*keys.before, *keys.from);
  }
  if (!keys.from) {
    keys.from = {track.since, track.time_at(track.since) / duration};
    align(*keys.to, 1, *keys.from);
  } else if (keys.to) {
    align(*keys.to, kModulus, *keys.from);
  } else if (next != nullptr && !next->sought && next->duration() > 0) {
    keys.to = {next->since, next->time_at(next->since) / next->duration()};
    align(*keys.to, 1, *keys.from);
  }
  if (keys.to) rate = slope(*keys.from, *keys.to);
  if (keys.at_rest) rate = 0;

  double phase = keys.from->value + rate * to_seconds(time - keys.from->time);
  phase = track.playhead.looped ? phase - std::floor(phase) : std::clamp(phase, 0.0, 1.0);
  return {phase * duration, rate * duration};
}

}  // namespace posewire::state
