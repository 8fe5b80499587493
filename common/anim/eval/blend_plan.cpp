#include "common/anim/eval/blend_plan.h"

#include <algorithm>
#include <cassert>

#include "common/base/prefetch.h"

namespace posewire::anim {
namespace {

// The last frame at or before a time within the clip.
std::size_t frame_at(const BakedClip& clip, float time) {
  const std::vector<float>& times = clip.times;
  std::size_t count = times.size() - 1;
  const std::size_t guess =
      std::min<std::size_t>(static_cast<std::uint32_t>(time * clip.frames_per_second), count - 1);
  if (times[guess] <= time && time < times[guess + 1]) return guess;
  // Unlike std::upper_bound this has no branch to mispredict.
  std::size_t frame = 0;
  while (count > 1) {
    const std::size_t half = count / 2;
    frame += times[frame + half] <= time ? half : 0;
    count -= half;
  }
  return frame;
}

Playhead playhead_of(const Layer& layer) {
  const BakedClip& clip = layer.clip->baked();
  const float time = layer.time > 0 ? std::min(layer.time, clip.duration) : 0;
  const std::size_t frame = frame_at(clip, time);
  // A crowd's frames are rarely in the cache.
  prefetch_all(std::span(clip.strips.data() + clip.first_frame + frame * clip.frame_size,
                         std::size_t{2} * clip.frame_size));
  const float since = time - clip.times[frame];
  return {.clip = &clip,
          .additive_base = layer.additive_base != nullptr ? &layer.additive_base->baked() : nullptr,
          .sources = clip.sources.data(),
          .strips = clip.strips.data(),
          .mask = layer.mask,
          .frame = static_cast<std::uint32_t>(frame),
          .elapsed = since > 0 ? since / (clip.times[frame + 1] - clip.times[frame]) : 0,
          .time = time,
          .weight = layer.weight,
          .priority = layer.priority};
}

}  // namespace

BlendPlan::BlendPlan(std::span<const Layer> layers) {
  assert(layers.size() <= kMaxLayers);
  layers = layers.last(std::min(layers.size(), kMaxLayers));
  for (std::size_t index = layers.size(); index-- > 0;) {
    const Layer& layer = layers[index];
    if (layer.weight <= 0) continue;
    if (layer.additive_base != nullptr) {
      playheads_[kMaxLayers - ++added_count_] = playhead_of(layer);
      continue;
    }
    std::size_t place = visited_count_++;
    for (; place > 0 && playheads_[place - 1].priority < layer.priority; --place) {
      playheads_[place] = playheads_[place - 1];
    }
    playheads_[place] = playhead_of(layer);
  }
}

}  // namespace posewire::anim
