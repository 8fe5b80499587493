#include "common/state/track.h"

#include <algorithm>
#include <utility>

#include "common/anim/eval/model_pose.h"

namespace posewire::state {
namespace {

float reach_of(const anim::Rig& rig, const anim::Clip& clip) {
  constexpr int kSamples = 16;
  std::vector<anim::ModelJoint> joints(rig.joints().size());
  float reach = 0;
  for (int step = 0; step <= kSamples; ++step) {
    anim::local_to_model(rig, anim::sample(clip, rig, clip.duration * step / kSamples), joints);
    for (const anim::ModelJoint& joint : joints)
      reach = std::max(reach, glm::length(joint.position));
  }
  return reach;
}

}  // namespace

bool ClipInfo::answers_to(std::string_view candidate) const {
  return name == candidate || std::ranges::find(aliases, candidate) != aliases.end();
}

double ClipInfo::top_speed(bool when_looped) const {
  constexpr double kTopSpeed = 1e6;
  constexpr double kEventsPerSecond = 10'000;
  if (!when_looped || duration == 0) return kTopSpeed;
  return std::min(kTopSpeed, kEventsPerSecond * duration / static_cast<double>(markers.size() + 1));
}

Result<Binding> bind_clip(const anim::Rig& rig, std::shared_ptr<const anim::Clip> clip,
                          bool in_place) {
  Binding binding;
  if (in_place) {
    Result<anim::RootMotionSplit> split = anim::split_root_motion(rig, *clip);
    if (!split) return split.error();
    clip = std::make_shared<const anim::Clip>(std::move(split->in_place));
    binding.travel = std::move(split->travel);
  }
  binding.reach = reach_of(rig, *clip);
  auto bound = anim::BoundClip::bind(rig, std::move(clip));
  if (!bound) return bound.error();
  binding.bound = *std::move(bound);
  return binding;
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
