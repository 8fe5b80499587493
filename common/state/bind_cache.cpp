#include "common/state/bind_cache.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "common/anim/bake/conform.h"
#include "common/anim/eval/measure.h"
#include "common/anim/eval/model_pose.h"

namespace posewire::state {
namespace {

void measure_extent(const anim::Rig& rig, const anim::Clip& clip, Binding& binding) {
  constexpr int kSamples = 16;
  std::vector<anim::ModelJoint> rest(rig.joints().size());
  anim::local_to_model(rig, rig.rest_pose(), rest);
  std::vector<anim::ModelJoint> joints(rest.size());
  for (int step = 0; step <= kSamples; ++step) {
    anim::local_to_model(rig, anim::sample(clip, rig, clip.duration * step / kSamples), joints);
    for (std::size_t joint = 0; joint < joints.size(); ++joint) {
      binding.reach = std::max(binding.reach, glm::length(joints[joint].position));
      for (int axis = 0; axis < 3; ++axis) {
        const float growth =
            glm::length(joints[joint].basis[axis]) / glm::length(rest[joint].basis[axis]);
        binding.growth = std::max(binding.growth, growth);
      }
    }
  }
}

Result<Binding> bind_clip(const anim::Rig& rig, std::shared_ptr<const anim::Clip> clip,
                          anim::InPlace in_place) {
  Binding binding;
  const anim::Clip* const as_given = clip.get();
  clip = anim::conform(rig, clip);
  const bool turns = in_place == anim::InPlace::kTurn;
  binding.differs_in_first_release = clip.get() != as_given || turns;
  if (in_place != anim::InPlace::kNo) {
    binding.differs_in_first_release |=
        anim::root_joint_of(rig, *clip) != anim::topmost_traveller(rig, *clip);
    Result<anim::RootMotionSplit> split =
        turns ? anim::split_root_turn(rig, *clip) : anim::split_root_motion(rig, *clip);
    if (!split) return split.error();
    clip = std::make_shared<const anim::Clip>(std::move(split->in_place));
    binding.travel = std::move(split->travel);
  }
  measure_extent(rig, *clip, binding);
  auto bound = anim::BoundClip::bind(rig, std::move(clip));
  if (!bound) return bound.error();
  binding.bound = *std::move(bound);
  binding.sweep = anim::top_joint_speed(rig, *binding.bound) *
                  static_cast<float>(binding.bound->clip().duration);
  return binding;
}

}  // namespace

void BindCache::Entry::settle(Result<Binding> result) {
  baked = result ? Status() : result.error();
  if (result) *binding = *std::move(result);
}

BindCache::Entry& BindCache::entry_for(const Target& target, anim::InPlace in_place) {
  std::erase_if(entries_, [](const Entry& entry) { return entry.target.expired(); });
  const auto known = std::ranges::find_if(
      entries_, [&](const Entry& entry) { return entry.is_for(target, in_place); });
  return known != entries_.end() ? *known : entries_.emplace_back(Entry{target, in_place});
}

Result<std::shared_ptr<const Binding>> BindCache::bind(const Target& target,
                                                       anim::InPlace in_place) {
  std::unique_lock lock(mutex_);
  Entry* entry = &entry_for(target, in_place);
  if (!entry->baked) {
    // Other rooms must be able to play this clip meanwhile. If two bake it, the first one's stays.
    lock.unlock();
    Result<Binding> result = bind_clip(*target->rig, curves_, in_place);
    lock.lock();
    entry = &entry_for(target, in_place);
    if (!entry->baked) entry->settle(std::move(result));
  }
  if (!*entry->baked) return entry->baked->error();
  return std::shared_ptr<const Binding>(entry->binding);
}

std::shared_ptr<const Binding> BindCache::reserve(const Target& target, anim::InPlace in_place) {
  return entry_for(target, in_place).binding;
}

bool BindCache::is_baked(const Target& target, anim::InPlace in_place) const {
  const std::scoped_lock lock(mutex_);
  return std::ranges::any_of(
      entries_, [&](const Entry& entry) { return entry.baked && entry.is_for(target, in_place); });
}

void BindCache::bake_like(const BindCache& other) {
  std::vector<std::pair<Target, anim::InPlace>> uses;
  {
    const std::scoped_lock lock(other.mutex_);
    for (const Entry& entry : other.entries_)
      uses.emplace_back(entry.target.lock(), entry.in_place);
  }
  // A failure is remembered for whoever needs the binding.
  for (const auto& [target, in_place] : uses) {
    if (target) std::ignore = bind(target, in_place);
  }
}

std::size_t BindCache::bake_reserved(const std::function<bool()>& may_bake, const Launch& launch) {
  std::size_t filled = 0;
  for (Entry& entry : entries_) {
    const Target target = entry.baked || !curves_ ? nullptr : entry.target.lock();
    if (!target || !target->rig) continue;
    const auto bake = [rig = target->rig, curves = curves_, in_place = entry.in_place] {
      return bind_clip(*rig, curves, in_place);
    };
    if (entry.baking.valid()) {
      if (!launch || entry.baking.wait_for(std::chrono::seconds(0)) != std::future_status::timeout)
        entry.settle(entry.baking.get());
    } else if (!may_bake()) {
      entry.settle(Error{ErrorCode::kLimit, "there is no memory left for baked clips"});
    } else if (launch) {
      entry.baking = launch(bake);
    } else {
      entry.settle(bake());
    }
    if (entry.baked && *entry.baked) ++filled;
  }
  return filled;
}

bool BindCache::is_baking() const {
  return std::ranges::any_of(
      entries_, [](const Entry& entry) { return entry.baking.valid() && !entry.target.expired(); });
}

bool BindCache::contains(const Target& target, anim::InPlace in_place) const {
  const std::scoped_lock lock(mutex_);
  return std::ranges::any_of(entries_,
                             [&](const Entry& entry) { return entry.is_for(target, in_place); });
}

std::size_t BindCache::baked_bytes() const {
  const std::scoped_lock lock(mutex_);
  std::size_t total = 0;
  for (const Entry& entry : entries_) {
    if (entry.binding->bound) total += entry.binding->bound->baked_bytes();
  }
  return total;
}

}  // namespace posewire::state
