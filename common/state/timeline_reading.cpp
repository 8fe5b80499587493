// What a timeline says of one moment: its weights, times and parameters, and the layers they make.
#include <algorithm>

#include "common/state/timeline.h"

namespace posewire::state {
namespace {

// One track's layers at one moment.
class LayerMaker {
 public:
  LayerMaker(const Timeline& timeline, const Track& track, RoomTime now,
             std::vector<anim::Layer>& out)
      : timeline_(timeline), track_(track), now_(now), out_(out) {}

  // The replaced clips come just under the current one, at the same phase.
  void add_all() {
    const float weight = timeline_.weight_of(track_, now_);
    if (weight <= 0) return;
    const double time = timeline_.motion_of(track_, now_).time;
    const float replaced_share = track_.replaced_share_at(now_);
    float current_share = 1;
    for (const ReplacedClip& old : track_.replaced) {
      const double phase = track_.duration() > 0 ? time / track_.duration() : 0;
      add(old.clip, old.additive_base, phase * old.clip.info->duration,
          weight * replaced_share * old.share);
      current_share -= replaced_share * old.share;
    }
    add(track_.clip, track_.additive_base, time, weight * current_share);
  }

 private:
  void add(const Playable& clip, const Playable& base, double time, float weight) {
    const bool is_ready = clip.has_curves() && (!base || base.binding->bound);
    if (weight <= 0 || !is_ready || clip.info->machine() != nullptr) return;
    const anim::Layer layer{.clip = clip.binding->bound.get(),
                            .time = static_cast<float>(time),
                            .weight = weight,
                            .priority = track_.priority,
                            .mask = track_.mask.get(),
                            .additive_base = base ? base.binding->bound.get() : nullptr,
                            .model_space = track_.model_space};
    if (clip.info->space) return add_samples(clip, time, layer);
    out_.push_back(layer);
  }

  void add_samples(const Playable& blend, double phase, anim::Layer layer) {
    const std::size_t first = out_.size();
    const auto& samples = blend.binding->parts;
    layer.samples = static_cast<std::uint16_t>(samples.size());
    layer.share = 0;
    for (std::size_t sample = 0; sample < samples.size(); ++sample) {
      layer.clip = samples[sample]->bound.get();
      layer.time = static_cast<float>(blend.info->space->time_of(sample, phase));
      out_.push_back(layer);
    }
    for (const auto& [sample, share] : timeline_.mix_of(*blend.info, now_))
      out_[first + sample].share += static_cast<float>(share);
  }

  const Timeline& timeline_;
  const Track& track_;
  RoomTime now_;
  std::vector<anim::Layer>& out_;
};

}  // namespace

float Timeline::parameter(std::string_view name, RoomTime time) const {
  // On a viewer, those that the timeline has itself are predictions.
  const Parameter* own = parameters_.find(name);
  if (controls_ != nullptr && (own == nullptr || time < own->ramps.front().start))
    return read_parameter(*controls_, name, time);
  return own != nullptr ? own->at(time) : 0;
}

float Timeline::time_scale_at(RoomTime time) const {
  return controls_ != nullptr ? read_time_scale(*controls_, time) : time_scale_;
}

anim::Mix Timeline::mix_of(const ClipInfo& blend, RoomTime time) const {
  const std::vector<std::string>& names = blend.blend()->parameters;
  return blend.space->map().mix_at(
      {parameter(names[0], time), names.size() > 1 ? parameter(names[1], time) : 0});
}

const Track* Timeline::next_version(const Track& track) const {
  const PlayHistory& play = *find(track.id);
  const auto later = std::ranges::upper_bound(play, track.since, {}, &Track::since);
  return later == play.end() ? nullptr : &*later;
}

const Track* Timeline::machine_of(const Track& track, RoomTime time) const {
  const PlayHistory* play = find(track.machine);
  return play != nullptr ? version_at(*play, std::max(time, play->front().since)) : nullptr;
}

Motion Timeline::motion_of(const Track& track, RoomTime time) const {
  if (track.streamed.time && controls_ != nullptr)
    return read_motion(*controls_, track, next_version(track), time);
  return {track.time_at(time), track.playhead.speed};
}

float Timeline::own_weight_of(const Track& track, RoomTime time) const {
  if (track.streamed.weight && controls_ != nullptr)
    return read_weight(*controls_, track, next_version(track), time);
  return track.weight_at(time);
}

float Timeline::weight_of(const Track& track, RoomTime time) const {
  const float own = own_weight_of(track, time);
  if (track.machine == 0) return own;
  const Track* machine = machine_of(track, time);
  return machine != nullptr ? own * own_weight_of(*machine, time) : 0;
}

bool Timeline::is_weight_streamed(const Track& track, RoomTime time) const {
  const Track* machine = track.machine != 0 ? machine_of(track, time) : nullptr;
  return track.streamed.weight || (machine != nullptr && machine->streamed.weight);
}

Track Timeline::resolved(const Track& track, RoomTime time) const {
  Track plain = track;
  if (track.streamed.weight) {
    const float weight = own_weight_of(track, time);
    plain.weight = {time, Duration(0), weight, weight, track.time_scale()};
  }
  if (track.streamed.time) {
    const Motion motion = motion_of(track, time);
    plain.playhead = {time, motion.time, motion.speed, track.playhead.looped};
  }
  plain.streamed = {};
  return plain;
}

std::optional<Timeline> Timeline::resolved_at(RoomTime time) const {
  Timeline plain;
  plain.time_scale_ = time_scale_at(time);
  bool differs = plain.time_scale_ != time_scale_;
  for_each_at(time, [&](const Track& track) { differs = differs || track.streamed; });
  if (!differs) return std::nullopt;
  for_each_at(time, [&](const Track& track) { plain.plays_.push_back({resolved(track, time)}); });
  return plain;
}

bool Timeline::has_curves_at(RoomTime time) const {
  bool all = true;
  for_each_at(time, [&](const Track& track) {
    for_each_clip(track, [&](const Playable& clip) { all = all && clip.has_curves(); });
  });
  return all;
}

void Timeline::layers_at(RoomTime time, std::vector<anim::Layer>& out) const {
  out.clear();
  for_each_at(time, [&](const Track& track) { LayerMaker(*this, track, time, out).add_all(); });
}

void Timeline::states_at(RoomTime time, std::vector<TrackState>& out) const {
  out.clear();
  PlayId machine = 0;
  std::size_t machine_index = 0;
  for_each_at(time, [&](const Track& track) {
    if (track.clip.info->machine() != nullptr) {
      machine = track.id;
      machine_index = out.size();
    }
    // Its latest state is the one that it is in, and the others are fading out.
    if (machine != 0 && track.machine == machine) out[machine_index].state = track.state;
    const Motion motion = motion_of(track, time);
    out.push_back({.track = track.name,
                   .clip = track.clip.info->name,
                   .time = motion.time,
                   .duration = track.duration(),
                   .speed = motion.speed,
                   .weight = weight_of(track, time),
                   .priority = track.priority,
                   .looped = track.playhead.looped,
                   .additive = static_cast<bool>(track.additive_base),
                   .playing = track.is_playing_at(time)});
  });
}

}  // namespace posewire::state
