#include "server/room/in_between_fitter.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "common/anim/eval/pose_distance.h"

namespace posewire::room {
namespace {

using anim::ModelJoint;
using playout::Channel;
using playout::InBetween;
using playout::kSlots;

// The first sample is off centre, where an error that changes sign half way shows too. It sees only
// a part of the worst error, so it is held to a part of the budget; or to the second part, by a
// bound that is usually twice the error. With more, a few in a thousand of the humanoid's stretches
// stray unnoticed.
constexpr int kFirstSlot = 112;
constexpr float kFirstShare = 0.6F;
constexpr float kBoundShare = 1.2F;
// A gap is sampled again if the truth bends by more than this part of the budget across it and its
// neighbour. On a smooth curve, that leaves a quarter of it.
constexpr float kStraightEnough = 0.7F;
// Enough to find two steps, each of which takes eight.
constexpr std::size_t kMostSamples = 26;

// A weight or a colour may be out by this much, as a part of its size if that is over 1.
constexpr float kPropertyAllowance = 1.0F / 32;
// A key's rounding moves no point by more than about this part of the budget.
constexpr float kKeyRounding = 0.5F;

float squared(const glm::vec3& v) {
  return glm::dot(v, v);
}

float squared(const glm::mat3& m) {
  return squared(m[0]) + squared(m[1]) + squared(m[2]);
}

// How much the joints above enlarge what is in a joint's space.
float gain_of(const ModelJoint& joint) {
  return std::sqrt(squared(joint.basis) / 3);
}

float probe_of(const ModelJoint& joint) {
  return anim::kProbeDistance * std::max(gain_of(joint), 1.0F);
}

float property_distance(float truth, float other) {
  return std::abs(other - truth) / (kPropertyAllowance * std::max(std::abs(truth), 1.0F));
}

}  // namespace

const playout::InBetweens& InBetweenFitter::fit(const Stretch& stretch, float budget,
                                                const Truth& truth) {
  stretch_ = &stretch;
  budget_ = budget;
  prepare(stretch.ends.rig);
  Sample& first = add_sample(kFirstSlot, truth);

  // Toward a cut a viewer coasts, and is right until the cut comes, however soon that is.
  const bool is_cut = !stretch.knots.to;
  if (!is_cut && is_plainly_near(first)) return keys_;

  locate(first);
  measure(first);
  if (!is_cut && first.miss.distance <= kFirstShare * budget) return keys_;

  sample_bends(truth);
  // The ends are the second and the third, and are drawn as they are.
  const auto inner = std::span(samples_).first(count_);
  for (Sample& sample : inner.subspan(3)) measure(sample);
  measure_reach(first);
  for (;;) {
    Sample& worst =
        *std::ranges::max_element(inner, {}, [](const Sample& one) { return one.miss.distance; });
    if (!add_key(worst)) return keys_;
    do {
      measure(worst);
    } while (add_key(worst));
    for (Sample& sample : inner) {
      if (&sample != &worst && sample.slot % kSlots != 0) measure(sample);
    }
  }
}

// All the memory at once, so that the first wild stretch does not allocate in a steady tick.
void InBetweenFitter::prepare(const anim::Rig& rig) {
  keys_.clear();
  gaps_.clear();
  count_ = 0;
  const std::size_t joints = rig.joints().size();
  if (joints > model_.capacity()) {
    samples_.assign(kMostSamples,
                    {0, rig.rest_pose(), rig.rest_pose(), std::vector<ModelJoint>(joints)});
    keys_.reserve(InBetween::kMost);
    gaps_.reserve(kMostSamples);
  }
  model_.resize(joints);
  reach_.resize(joints);
}

InBetweenFitter::Sample& InBetweenFitter::add_sample(int slot, const Truth& truth) {
  const RoomTime start = stretch_->knots.from.time;
  const RoomTime time = start + (stretch_->end - start) * slot / kSlots;
  Sample& sample = samples_[count_++];
  sample.slot = slot;
  truth(time, sample.truth);
  if (sample.drawn.joint_count() != sample.truth.joint_count() ||
      sample.drawn.properties().size() != sample.truth.properties().size())
    sample.drawn = sample.truth;
  playout::interpolate(stretch_->ends.rig, stretch_->knots, time, sample.drawn);
  return sample;
}

void InBetweenFitter::add_end(int slot, const anim::Pose& pose) {
  Sample& sample = samples_[count_++];
  sample.slot = slot;
  sample.miss = {};
  sample.truth = pose;
  locate(sample);
}

void InBetweenFitter::locate(Sample& sample) const {
  sample.model.resize(model_.size());
  anim::local_to_model(stretch_->ends.rig, sample.truth, sample.model);
}

bool InBetweenFitter::is_plainly_near(const Sample& sample) {
  return anim::distance_bound(stretch_->ends.rig, sample.truth, sample.drawn, terms_) <=
             kBoundShare * budget_ &&
         furthest_property(sample).distance <= kFirstShare * budget_;
}

InBetweenFitter::Miss InBetweenFitter::furthest_property(const Sample& sample) const {
  Miss miss{.is_property = true};
  const std::span<const float> values = sample.truth.properties();
  for (std::size_t index = 0; index < values.size(); ++index) {
    const float distance =
        budget_ * property_distance(values[index], sample.drawn.properties()[index]);
    if (distance > miss.distance) miss = {distance, index, true};
  }
  return miss;
}

// The sharpest bends come first, in case the samples run out.
void InBetweenFitter::sample_bends(const Truth& truth) {
  add_end(0, stretch_->ends.from);
  add_end(kSlots, stretch_->ends.to);
  gaps_.push_back({kInfinity, 1, 0});
  gaps_.push_back({kInfinity, 0, 2});
  while (!gaps_.empty() && count_ < kMostSamples) {
    std::iter_swap(std::ranges::max_element(gaps_, {}, &Gap::bend), gaps_.end() - 1);
    const auto [bend, early, late] = gaps_.back();
    gaps_.pop_back();
    locate(add_sample((samples_[early].slot + samples_[late].slot) / 2, truth));
    split(early, count_ - 1, late);
  }
}

void InBetweenFitter::split(std::size_t early, std::size_t middle, std::size_t late) {
  const Sample& before = samples_[early];
  const Sample& sample = samples_[middle];
  const Sample& after = samples_[late];
  const float share =
      static_cast<float>(sample.slot - before.slot) / static_cast<float>(after.slot - before.slot);
  float bend = anim::furthest_joint(sample.model, before.model, after.model, share).distance;
  const std::span<const float> values = sample.truth.properties();
  for (std::size_t index = 0; index < values.size(); ++index) {
    const float straight =
        std::lerp(before.truth.properties()[index], after.truth.properties()[index], share);
    bend = std::max(bend, budget_ * property_distance(values[index], straight));
  }
  if (bend <= kStraightEnough * budget_) return;
  if (sample.slot - before.slot > 1) gaps_.push_back({bend, early, middle});
  if (after.slot - sample.slot > 1) gaps_.push_back({bend, middle, late});
}

void InBetweenFitter::measure_reach(const Sample& sample) {
  const std::vector<std::int16_t>& parents = stretch_->ends.rig.layout().parents;
  std::ranges::transform(sample.model, reach_.begin(), probe_of);
  for (std::size_t joint = reach_.size(); joint-- > 0;) {
    if (parents[joint] == anim::kNoParent) continue;
    const auto parent = static_cast<std::size_t>(parents[joint]);
    const float length = glm::distance(sample.model[joint].position, sample.model[parent].position);
    reach_[parent] = std::max(reach_[parent], length + reach_[joint]);
  }
}

void InBetweenFitter::measure(Sample& sample) {
  playout::apply_in_betweens(stretch_->ends, keys_, static_cast<float>(sample.slot), sample.drawn);
  anim::local_to_model(stretch_->ends.rig, sample.drawn, model_);

  const auto [distance, joint] = anim::furthest_joint(sample.model, model_);
  sample.miss =
      std::ranges::max(Miss{distance, joint}, furthest_property(sample), {}, &Miss::distance);
}

// False if the sample needs no key, or none can help.
bool InBetweenFitter::add_key(Sample& sample) {
  if (!(sample.miss.distance > budget_) || keys_.size() == InBetween::kMost) return false;
  const std::optional<Channel> channel = culprit(sample);
  if (!channel) return false;
  keys_.insert(place_of(*channel, sample.slot),
               playout::make_in_between(stretch_->ends, *channel, sample.slot, sample.truth,
                                        step_for(*channel, sample)));
  return true;
}

// Of the channels above the joint that is furthest out, the one that moves it most.
std::optional<Channel> InBetweenFitter::culprit(const Sample& sample) const {
  std::optional<Channel> worst;
  float most = 0;
  const auto consider = [&](Channel channel, float distance) {
    if (distance <= most || has_key(channel, sample.slot)) return;
    worst = channel;
    most = distance;
  };
  if (sample.miss.is_property) {
    consider({Channel::kProperty, sample.miss.index}, sample.miss.distance);
    return worst;
  }
  const std::vector<std::int16_t>& parents = stretch_->ends.rig.layout().parents;
  const ModelJoint& moved = sample.model[sample.miss.index];
  const float probe = probe_of(moved);
  for (auto above = static_cast<int>(sample.miss.index); above != anim::kNoParent;) {
    const auto joint = static_cast<std::size_t>(above);
    above = parents[joint];
    const Trs truth = sample.truth.joint(joint);
    const Trs drawn = sample.drawn.joint(joint);
    const glm::vec3 lever = moved.position - sample.model[joint].position;
    const glm::quat turn = glm::conjugate(truth.rotation) * drawn.rotation;
    const glm::vec3 axis = sample.model[joint].rotation * glm::vec3(turn.x, turn.y, turn.z) * 2.0F;
    consider({Channel::kRotation, joint},
             std::sqrt(std::max(squared(glm::cross(axis, lever)), squared(axis * probe))));
    if (drawn.translation != truth.translation) {
      const float gain =
          above != anim::kNoParent ? gain_of(sample.model[static_cast<std::size_t>(above)]) : 1;
      consider({Channel::kTranslation, joint},
               glm::distance(drawn.translation, truth.translation) * gain);
    }
    if (drawn.scale != truth.scale) {
      const float size = std::max(glm::length(drawn.scale), glm::length(truth.scale));
      consider({Channel::kScale, joint},
               glm::distance(drawn.scale, truth.scale) / size * (glm::length(lever) + probe));
    }
  }
  return worst;
}

float InBetweenFitter::step_for(Channel channel, const Sample& sample) const {
  const float allowed = kKeyRounding * budget_;
  if (channel.kind == Channel::kProperty) return kKeyRounding * kPropertyAllowance;
  if (channel.kind == Channel::kRotation) return allowed / (4 * reach_[channel.index]);
  if (channel.kind == Channel::kScale)
    return allowed * glm::length(sample.truth.joint(channel.index).scale) / reach_[channel.index];
  const int parent = stretch_->ends.rig.layout().parents[channel.index];
  if (parent == anim::kNoParent) return allowed;
  return allowed / std::max(gain_of(sample.model[static_cast<std::size_t>(parent)]), 1e-6F);
}

playout::InBetweens::const_iterator InBetweenFitter::place_of(Channel channel, int slot) const {
  return std::ranges::lower_bound(
      keys_, std::pair<int, int>(channel.number(stretch_->ends.rig), slot), {},
      [](const InBetween& key) { return std::pair<int, int>(key.channel, key.slot); });
}

bool InBetweenFitter::has_key(Channel channel, int slot) const {
  const auto place = place_of(channel, slot);
  return place != keys_.end() && place->channel == channel.number(stretch_->ends.rig) &&
         place->slot == slot;
}

}  // namespace posewire::room
