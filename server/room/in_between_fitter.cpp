#include "server/room/in_between_fitter.h"

#include <algorithm>
#include <array>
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
constexpr int kMostRounds = 4;  // Few stretches need a third.

// What is attached to a joint is taken to reach this many metres from it, as a sword does.
constexpr float kCarriedReach = 1;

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

float carried_distance(const ModelJoint& a, const ModelJoint& b) {
  return glm::distance(a.position, b.position) +
         angle_between(a.rotation, b.rotation) * kCarriedReach;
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
  if (!is_cut && stretch.carriers.empty() && is_plainly_near(first)) return keys_;
  locate(first);
  measure(first);
  if (!is_cut && first.miss.distance <= kFirstShare * budget) return keys_;

  sample_bends(truth);
  measure_reach(first);
  add_keys();
  return keys_;
}

// A key bends its channel at the other samples too, so those that were mended are looked at again.
void InBetweenFitter::add_keys() {
  std::array<Sample*, kMostSamples> listed{};
  std::size_t count = 0;
  for (Sample& sample : std::span(samples_).first(count_)) {
    if (sample.slot % kSlots == 0) continue;  // The ends are drawn as they are.
    if (sample.slot != kFirstSlot) measure(sample);
    listed[count++] = &sample;
  }
  const auto inner = std::span(listed).first(count);
  for (int round = 0; round < kMostRounds; ++round) {
    std::ranges::sort(inner, {},
                      [](const Sample* one) { return std::pair(-one->miss.distance, one->slot); });
    const std::size_t before = keys_.size();
    for (Sample* sample : inner) {
      do {
        if (keys_.size() == InBetween::kMost) return;
        if (sample->keys_seen < keyed_.size()) measure(*sample);
      } while (add_key(*sample));
    }
    if (keys_.size() == before) return;
  }
}

// All the memory at once, so that the first wild stretch does not allocate in a steady tick.
void InBetweenFitter::prepare(const anim::Rig& rig) {
  keys_.clear();
  keyed_.clear();
  gaps_.clear();
  count_ = 0;
  const std::size_t joints = rig.joints().size();
  if (joints > model_.capacity()) {
    samples_.assign(kMostSamples,
                    {0, rig.rest_pose(), rig.rest_pose(), std::vector<ModelJoint>(joints)});
    keys_.reserve(InBetween::kMost);
    keyed_.reserve(InBetween::kMost);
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
  sample.keys_seen = 0;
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
  for (const std::size_t carrier : stretch_->carriers) {
    const ModelJoint& from = before.model[carrier];
    const ModelJoint& to = after.model[carrier];
    const ModelJoint straight{glm::mix(from.position, to.position, share),
                              nlerp(from.rotation, to.rotation, share)};
    bend = std::max(bend, carried_distance(sample.model[carrier], straight));
  }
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

float InBetweenFitter::probe_of(std::size_t joint, const Sample& sample) const {
  const bool carries = std::ranges::find(stretch_->carriers, joint) != stretch_->carriers.end();
  return std::max(anim::kProbeDistance * std::max(gain_of(sample.model[joint]), 1.0F),
                  carries ? kCarriedReach : 0);
}

void InBetweenFitter::measure_reach(const Sample& sample) {
  const std::vector<std::int16_t>& parents = stretch_->ends.rig.layout().parents;
  for (std::size_t joint = 0; joint < reach_.size(); ++joint)
    reach_[joint] = probe_of(joint, sample);
  for (std::size_t joint = reach_.size(); joint-- > 0;) {
    if (parents[joint] == anim::kNoParent) continue;
    const auto parent = static_cast<std::size_t>(parents[joint]);
    const float length = glm::distance(sample.model[joint].position, sample.model[parent].position);
    reach_[parent] = std::max(reach_[parent], length + reach_[joint]);
  }
}

void InBetweenFitter::measure(Sample& sample) {
  const auto fresh = std::span(keyed_).subspan(std::exchange(sample.keys_seen, keyed_.size()));
  for (auto channel = fresh.begin(); channel != fresh.end(); ++channel) {
    if (std::find(fresh.begin(), channel, *channel) != channel) continue;
    playout::apply_in_betweens(stretch_->ends,
                               std::ranges::equal_range(keys_, *channel, {}, &InBetween::channel),
                               static_cast<float>(sample.slot), sample.drawn);
  }
  anim::local_to_model(stretch_->ends.rig, sample.drawn, model_);

  const auto [distance, joint] = anim::furthest_joint(sample.model, model_);
  sample.miss =
      std::ranges::max(Miss{distance, joint}, furthest_property(sample), {}, &Miss::distance);
  for (const std::size_t carrier : stretch_->carriers) {
    const float furthest = carried_distance(sample.model[carrier], model_[carrier]);
    if (furthest > sample.miss.distance) sample.miss = {furthest, carrier};
  }
}

// False if the sample needs no key, or none can help.
bool InBetweenFitter::add_key(Sample& sample) {
  if (!(sample.miss.distance > budget_)) return false;
  const std::optional<Channel> channel = culprit(sample);
  if (!channel) return false;
  keyed_.push_back(channel->number(stretch_->ends.rig));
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
  const float probe = probe_of(sample.miss.index, sample);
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
