#include "common/state/parameters.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace posewire::state {

float Parameter::at(RoomTime time) const {
  const auto later = std::ranges::upper_bound(ramps, time, {}, &Ramp::start);
  return later == ramps.begin() ? 0 : std::prev(later)->at(time);
}

bool Parameter::steps_within(RoomTime from, RoomTime to) const {
  auto ramp = std::ranges::upper_bound(ramps, from, {}, &Ramp::start);
  for (; ramp != ramps.end() && ramp->start <= to; ++ramp) {
    const float before = ramp == ramps.begin() ? 0 : std::prev(ramp)->at(ramp->start);
    if (ramp->at(ramp->start) != before) return true;
  }
  return false;
}

void Parameter::record(const Ramp& ramp) {
  while (!ramps.empty() && ramps.back().start >= ramp.start) ramps.pop_back();
  ramps.push_back(ramp);
}

const Parameter* Parameters::find(std::string_view name) const {
  const auto found = std::ranges::find(parameters_, name, &Parameter::name);
  return found == parameters_.end() ? nullptr : &*found;
}

Parameter& Parameters::find_or_add(std::string_view name) {
  const auto found = std::ranges::find(parameters_, name, &Parameter::name);
  return found != parameters_.end() ? *found
                                    : parameters_.emplace_back(Parameter{std::string(name)});
}

void Parameters::erase(std::string_view name) {
  std::erase_if(parameters_, [name](const Parameter& parameter) { return parameter.name == name; });
}

void Parameters::set(std::string_view name, float value, Duration fade, const Moment& moment) {
  const auto& [previous, now, time_scale, by_owner] = moment;
  Parameter& parameter = find_or_add(name);
  if (parameter.set_at != now) parameter.set_before = std::exchange(parameter.set_at, now);

  const bool is_streamed = by_owner && parameter.set_before >= now - kLongestInputGap;
  const bool in_motion = fade == Duration(0) && (is_streamed || parameter.set_before == previous);
  const bool smooths = in_motion && is_streamed && value != std::round(value);
  if (!parameter.ramps.empty() && parameter.ramps.back().to == value &&
      (parameter.ramps.back().end() <= previous || (smooths && parameter.is_smoothed)))
    return;
  const Duration step = (smooths ? 2 : 1) * (now - previous);
  parameter.record(in_motion ? Ramp{previous, step, parameter.at(previous), value}
                             : Ramp{now, fade, parameter.at(now), value, time_scale});
  parameter.is_smoothed = smooths;
  parameter.changed_at = now;
}

void Parameters::hurry(RoomTime now) {
  for (Parameter& parameter : parameters_) {
    if (!parameter.is_smoothed || parameter.ramps.back().end() <= now) continue;
    Ramp& ramp = parameter.ramps.back();
    ramp = {ramp.start, now - ramp.start, ramp.from, ramp.to};
  }
}

void Parameters::rescale(RoomTime now, float time_scale) {
  for (Parameter& parameter : parameters_) {
    if (parameter.ramps.empty() || parameter.ramps.back().end() <= now) continue;
    parameter.record(parameter.ramps.back().rescaled(now, time_scale));
    parameter.changed_at = now;
  }
}

void Parameters::forget_before(RoomTime time) {
  for (Parameter& parameter : parameters_) {
    std::vector<Ramp>& ramps = parameter.ramps;
    const auto begun = std::ranges::lower_bound(ramps, time, {}, &Ramp::start) - ramps.begin();
    if (begun > 1) drop_stale(ramps, begun - 1);
  }
}

RoomTime Parameters::first_forgettable() const {
  RoomTime first = kNever;
  for (const Parameter& parameter : parameters_) {
    if (parameter.ramps.size() > 1) first = std::min(first, parameter.ramps[1].start);
  }
  return first;
}

}  // namespace posewire::state
