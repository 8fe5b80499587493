#include "common/anim/blend_space/blend_space.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <glm/geometric.hpp>
#include <map>
#include <numeric>

#include "common/base/error.h"
#include "common/base/limits.h"
#include "common/base/text.h"

namespace posewire::anim {
namespace {

constexpr std::size_t kMostStrides = 64;
constexpr std::size_t kMostMarkerNames = 256;

std::vector<glm::dvec2> places_of(const Blend& blend) {
  std::vector<glm::dvec2> places;
  places.reserve(blend.samples.size());
  for (const Blend::Sample& sample : blend.samples) places.push_back(sample.at);
  return places;
}

// The times of a sample's sync markers in the order that it passes them, starting at one with the
// first name and unwrapped from there. None if it has none.
Result<std::vector<double>> sync_times(const Blend& blend, const ClipTiming& clip, bool backwards) {
  const std::vector<std::string>& names = blend.sync_markers;
  std::vector<const Marker*> found;
  for (const Marker& marker : clip.markers) {
    if (std::ranges::count(names, marker.name) > 0) found.push_back(&marker);
  }
  if (found.empty()) return std::vector<double>();
  // A loop is often marked at both of its ends, which are one moment.
  if (blend.looped && found.size() > 1 && found.front()->name == found.back()->name &&
      found.back()->time - found.front()->time == clip.duration) {
    found.pop_back();
  }
  if (backwards) std::ranges::reverse(found);

  const auto first = static_cast<std::size_t>(
      blend.looped ? std::ranges::find(found, names[0], &Marker::name) - found.begin() : 0);
  bool in_order = blend.looped ? found.size() % names.size() == 0 : found.size() == names.size();
  const double lap = backwards ? -clip.duration : clip.duration;
  std::vector<double> times;
  for (std::size_t count = 0; count < found.size(); ++count) {
    const Marker& marker = *found[(first + count) % found.size()];
    times.push_back(marker.time + (first + count >= found.size() ? lap : 0));
    in_order = in_order && marker.name == names[count % names.size()];
  }
  if (!in_order) {
    return invalid("its clip needs the markers {} in that order, or none of them",
                   quote(fmt::format("{}", fmt::join(names, ", "))));
  }
  if (std::ranges::adjacent_find(times) != times.end() ||
      (blend.looped && times.back() == times.front() + lap)) {
    return invalid("two of its clip's sync markers are at the same time");
  }
  return times;
}

std::vector<double> knots_of(const std::vector<double>& sync, double duration, bool backwards,
                             bool looped, std::size_t segments) {
  const double start = backwards ? duration : 0;
  const double lap = backwards ? -duration : duration;
  std::vector<double> knots;
  for (std::size_t knot = 0; knot <= segments; ++knot) {
    if (looped && !sync.empty()) {
      const std::size_t laps = knot / sync.size();
      knots.push_back(sync[knot % sync.size()] + lap * static_cast<double>(laps));
    } else if (sync.empty() || knot == 0 || knot == segments) {
      knots.push_back(start + lap * (static_cast<double>(knot) / static_cast<double>(segments)));
    } else {
      knots.push_back(sync[knot - 1]);
    }
  }
  return knots;
}

// Each phase at which a sample is at `time`. A clip with fewer strides than others has several.
std::vector<double> phases_of(double time, std::span<const double> knots, double duration,
                              bool wraps) {
  const std::size_t segments = knots.size() - 1;
  const double direction = knots.back() < knots.front() ? -1 : 1;
  std::vector<double> phases;
  for (std::size_t segment = 0; segment < segments; ++segment) {
    const double length = (knots[segment + 1] - knots[segment]) * direction;
    double into = (time - knots[segment]) * direction;
    // Keeps a sync marker on its knot, whatever unwrapping did to the last bit.
    const double slack = duration * 1e-12;
    if (wraps) into -= std::floor((into + slack) / duration) * duration;
    const bool is_last = !wraps && segment + 1 == segments;
    if (into < -slack || (is_last ? into > length + slack : into >= length - slack)) continue;
    const double share = into > slack ? std::min(into / length, 1.0) : 0;
    phases.push_back((static_cast<double>(segment) + share) / static_cast<double>(segments));
  }
  return phases;
}

}  // namespace

BlendSpace::BlendSpace(const Blend& blend) : map_(places_of(blend)), looped_(blend.looped) {}

Result<BlendSpace> BlendSpace::create(const Blend& blend, std::span<const ClipTiming> timings) {
  std::vector<std::vector<double>> syncs;
  std::size_t strides = 1;  // In a cycle: enough for every clip to come round.
  for (std::size_t index = 0; index < timings.size(); ++index) {
    auto times = sync_times(blend, timings[index], blend.samples[index].speed < 0);
    if (!times) return located(fmt::format("samples[{}]", index), times.error());
    if (!times->empty()) strides = std::lcm(strides, times->size() / blend.sync_markers.size());
    if (strides > kMostStrides) {
      return make_error(ErrorCode::kLimit,
                        "samples[{}]: the clips come round together only after {} strides; the "
                        "limit is {}",
                        index, strides, kMostStrides);
    }
    syncs.push_back(*std::move(times));
  }
  const std::size_t names = blend.sync_markers.size();
  const std::size_t segments = blend.looped ? std::max<std::size_t>(strides * names, 1) : names + 1;

  BlendSpace space(blend);
  for (std::size_t index = 0; index < timings.size(); ++index) {
    const auto& [at, speed] = blend.samples[index];
    const double duration = timings[index].duration;
    // A mix covers the mean of its strides in a cycle. For that to be at the mean of its speeds, so
    // that the feet stay planted, each length must count in proportion to its speed.
    constexpr double kLeastSay = 1e-4;
    const double say = blend.by_velocity ? std::max(glm::length(at), kLeastSay) : 1;
    space.samples_.push_back({duration, std::abs(speed), duration > 0 ? say : 0,
                              knots_of(syncs[index], duration, speed < 0, blend.looped, segments)});
  }
  if (const Status gathered = space.gather_markers(timings); !gathered) return gathered.error();
  return space;
}

Status BlendSpace::gather_markers(std::span<const ClipTiming> timings) {
  std::map<std::string_view, std::uint16_t> names;
  std::multimap<double, std::pair<const Marker*, MarkerSource>> in_order;
  for (std::size_t index = 0; index < samples_.size(); ++index) {
    const Sample& sample = samples_[index];
    if (sample.duration == 0) continue;
    const bool wraps = looped_ && segments() > 1;
    for (const Marker& marker : timings[index].markers) {
      const std::uint16_t name = names.try_emplace(marker.name, names.size()).first->second;
      for (const double phase : phases_of(marker.time, sample.knots, sample.duration, wraps))
        in_order.insert({phase, {&marker, {static_cast<std::uint8_t>(index), name}}});
      if (in_order.size() > limits::kMarkers || names.size() > kMostMarkerNames) {
        return make_error(ErrorCode::kLimit,
                          "samples: their markers are over the limit of {}, with {} names",
                          limits::kMarkers, kMostMarkerNames);
      }
    }
  }
  by_name_.resize(names.size());
  for (const auto& [phase, entry] : in_order) {
    const auto& [marker, source] = entry;
    std::vector<std::uint16_t>& namesakes = by_name_[source.name];
    const bool is_repeat = std::ranges::any_of(namesakes, [&](std::uint16_t other) {
      return sources_[other].sample == source.sample && markers_[other].time == phase &&
             markers_[other].value == marker->value;
    });
    if (is_repeat) continue;
    namesakes.push_back(static_cast<std::uint16_t>(markers_.size()));
    markers_.push_back({marker->name, phase, marker->value});
    sources_.push_back(source);
  }
  return {};
}

double BlendSpace::length(const Mix& mix, std::size_t first_knot, std::size_t last_knot) const {
  double sum = 0;
  double total = 0;
  for (const auto& [index, weight] : mix) {
    const Sample& sample = samples_[index];
    sum += weight * sample.say * std::abs(sample.knots[last_knot] - sample.knots[first_knot]) /
           sample.speed;
    total += weight * sample.say;
  }
  return total > 0 ? sum / total : 0;
}

double BlendSpace::cycle(const Mix& mix) const {
  return length(mix, 0, segments());
}

double BlendSpace::advance(const Mix& mix, double phase, double seconds) const {
  const double whole = cycle(mix);
  if (whole == 0) return 0;
  if (segments() == 1) return seconds / whole;

  const double cycles = std::trunc(seconds / whole);
  double left = std::abs(seconds - cycles * whole);
  const auto count = static_cast<std::int64_t>(segments());
  const std::int64_t step = seconds < 0 ? -1 : 1;
  const double start = phase * static_cast<double>(count);
  double place = start;  // In segments.
  auto segment = static_cast<std::int64_t>(step < 0 ? std::ceil(place) - 1 : std::floor(place));
  for (std::int64_t passed = 0; left > 0 && passed <= count; ++passed, segment += step) {
    const auto knot = static_cast<std::size_t>((segment % count + count) % count);
    const double span = length(mix, knot, knot + 1);
    const auto edge = static_cast<double>(step < 0 ? segment : segment + 1);
    const double to_edge = std::abs(edge - place) * span;
    place = to_edge <= left ? edge : place + static_cast<double>(step) * left / span;
    left -= to_edge;
  }
  return cycles + (place - start) / static_cast<double>(count);
}

double BlendSpace::unwrapped_time(std::size_t sample, double phase) const {
  const std::vector<double>& knots = samples_[sample].knots;
  const double cycles = phase >= 0 && phase <= 1 ? 0 : std::floor(phase);
  const double place = (phase - cycles) * static_cast<double>(segments());
  const std::size_t segment = std::min(static_cast<std::size_t>(place), segments() - 1);
  return cycles * (knots.back() - knots.front()) +
         std::lerp(knots[segment], knots[segment + 1], place - static_cast<double>(segment));
}

double BlendSpace::time_of(std::size_t sample, double phase) const {
  const double duration = samples_[sample].duration;
  const double time = unwrapped_time(sample, phase);
  if (time >= 0 && time <= duration) return time;
  return duration > 0 ? time - std::floor(time / duration) * duration : 0;
}

bool BlendSpace::fires(std::size_t marker, const MarkerChoice& choice) const {
  const auto [sample, name] = sources_[marker];
  return name < choice.size() && static_cast<std::uint8_t>(choice[name]) == sample;
}

// Whether one sample's nearest marker of that name has been passed, and the other's has not.
bool BlendSpace::is_between(std::size_t name, std::uint8_t first, std::uint8_t second, double phase,
                            bool looped) const {
  std::array<double, 2> nearest{2, 2};
  std::array<int, 2> counts{};
  for (const std::uint16_t marker : by_name_[name]) {
    const std::uint8_t sample = sources_[marker].sample;
    if (sample != first && sample != second) continue;
    const std::size_t which = sample == first ? 0 : 1;
    double past = phase - markers_[marker].time;
    if (looped) past -= std::round(past);
    if (std::abs(past) < std::abs(nearest[which])) nearest[which] = past;
    ++counts[which];
  }
  if (counts[0] == 0 || counts[1] == 0 || (nearest[0] >= 0) == (nearest[1] >= 0)) return false;
  // Further apart than half their spacing, the two belong to different steps.
  const double spacing = (looped ? 1.0 : 2.0) / std::max(counts[0], counts[1]);
  return std::abs(nearest[0] - nearest[1]) <= spacing / 2;
}

MarkerChoice BlendSpace::choose_markers(const Mix& mix, double phase, bool looped,
                                        MarkerChoice present) const {
  const std::uint8_t wanted = heaviest(mix);
  present.resize(by_name_.size(), static_cast<char>(wanted));
  for (std::size_t name = 0; name < present.size(); ++name) {
    const auto chosen = static_cast<std::uint8_t>(present[name]);
    if (chosen != wanted && !is_between(name, chosen, wanted, phase, looped))
      present[name] = static_cast<char>(wanted);
  }
  return present;
}

}  // namespace posewire::anim
