#include "server/replication/streams/control_sampler.h"

#include <algorithm>
#include <array>

#include "common/base/limits.h"

namespace posewire::replication {
namespace {

using state::ControlKind;
using wire::Control;

// The most that one step may move a joint, as a share of the tolerance. Rounding is off by half a
// step at worst, the effect of each control is itself an upper bound, and the errors of several
// seldom point the same way.
constexpr double kStepShare = 0.5;

// What a game reads must stay of use however little it moves the pose.
constexpr double kCoarsestStep = 1.0 / 32;
constexpr double kUnusedParameterStep = 1.0 / 1024;
constexpr double kTimeScaleStep = 1.0 / 4096;

double step_for(double metres_per_unit, double tolerance) {
  return std::min(kCoarsestStep, kStepShare * tolerance / std::max(metres_per_unit, 1e-9));
}

// An additive track's weight multiplies its effect. Whole numbers keep the steps from changing
// often.
float gain_of(const state::Track& track) {
  return track.additive_base ? std::max(1.0F, std::ceil(track.weight.to)) : 1;
}

void sample_parameters(const state::Timeline& timeline, RoomTime now, ControlTerms terms,
                       wire::Controls& out) {
  const std::span<const state::Parameter> parameters = timeline.parameters().all();
  if (parameters.empty()) return;
  std::array<float, limits::kParameters> sensitivities;  // Negative where no blend needs it.
  std::fill_n(sensitivities.begin(), parameters.size(), -1.0F);
  timeline.for_each_at(now, [&](const state::Track& track) {
    const anim::Blend* blend = track.clip.info->blend();
    if (blend == nullptr || !(terms.draws_clips || track.root_motion)) return;
    for (std::size_t axis = 0; axis < blend->parameters.size(); ++axis) {
      const state::Parameter* parameter = timeline.parameters().find(blend->parameters[axis]);
      if (parameter == nullptr) continue;
      float& most = sensitivities[static_cast<std::size_t>(parameter - parameters.data())];
      most = std::max(most, blend->sensitivity[axis] * gain_of(track));
    }
  });

  for (std::size_t index = 0; index < parameters.size(); ++index) {
    const bool is_used = sensitivities[index] >= 0;
    if (!is_used && !terms.draws_clips) continue;
    out.push_back(Control::quantise(
        control_id(ControlKind::kParameter, index), parameters[index].at(now),
        is_used ? step_for(sensitivities[index], terms.tolerance) : kUnusedParameterStep));
  }
}

void sample_tracks(const state::Timeline& timeline, const TrackPublisher& publisher, RoomTime now,
                   double tolerance, wire::Controls& out) {
  // Phases share one step, so that those that keep together can be coded as one.
  float sweep = 0;
  for (const TrackPublisher::BusyPlay& busy : publisher.busy_plays()) {
    if (!busy.streamed.time) continue;
    const state::Track& track = timeline.find(busy.id)->back();
    sweep = std::max(sweep, track.clip.binding->sweep * gain_of(track));
  }

  for (const TrackPublisher::BusyPlay& busy : publisher.busy_plays()) {
    if (!busy.streamed) continue;
    const state::Track& track = timeline.find(busy.id)->back();
    if (busy.streamed.weight) {
      // A property has no reach, and its tolerance is in its own units.
      const double reach = std::max(1.0F, track.clip.binding->reach);
      out.push_back(Control::quantise(control_id(ControlKind::kWeight, busy.id),
                                      track.weight_at(now), step_for(reach, tolerance)));
    }
    if (busy.streamed.time && track.duration() > 0) {
      const std::int64_t laps = track.playhead.looped ? busy.laps % (1 << state::kCycleBits) : 0;
      out.push_back(
          Control::quantise(control_id(ControlKind::kPhase, busy.id),
                            static_cast<double>(laps) + track.time_at(now) / track.duration(),
                            step_for(sweep, tolerance)));
    }
  }
}

}  // namespace

void sample_controls(const state::Timeline& timeline, const TrackPublisher& publisher, RoomTime now,
                     ControlTerms terms, wire::Controls& out) {
  out.clear();
  sample_parameters(timeline, now, terms, out);
  const auto sorted = std::ssize(out);
  sample_tracks(timeline, publisher, now, terms.tolerance, out);
  std::ranges::sort(out.begin() + sorted, out.end(), {}, &Control::id);
  if (timeline.time_scale() != 1) {
    out.push_back(Control::quantise(control_id(ControlKind::kTimeScale), timeline.time_scale(),
                                    kTimeScaleStep));
  }
}

}  // namespace posewire::replication
