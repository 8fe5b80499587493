#include "tools/view/drivers.h"

#include <algorithm>
#include <numeric>

#include "common/anim/eval/blend.h"
#include "common/state/evaluate.h"

namespace posewire::view {
namespace {

struct Claim {
  const Influence* influence = nullptr;
  const anim::JointCurves* curves = nullptr;
  Driver driver;
};

// Highest priority first, then latest first; and last the additive ones, in play order.
std::vector<std::size_t> visiting_order(std::span<const Influence> influences) {
  const auto rank = [&](std::size_t index) {
    const Influence& influence = influences[index];
    const auto place = static_cast<int>(index);
    return influence.additive ? std::pair(1, place)
                              : std::pair(-static_cast<int>(influence.priority), -place);
  };
  std::vector<std::size_t> order(influences.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, rank);
  return order;
}

// Shares out one channel's budget, as anim::blend does.
template <typename Keys>
void share_channel(std::span<Claim> claims, Ties ties, float Driver::* part, Keys keys) {
  float left = 1;
  while (!claims.empty()) {
    const Influence& first = *claims.front().influence;
    const auto is_tied = [&](const Claim& claim) {
      return ties == Ties::kMix && !claim.influence->additive &&
             claim.influence->priority == first.priority;
    };
    const std::span<Claim> tied(claims.begin(),
                                std::find_if_not(claims.begin() + 1, claims.end(), is_tied));
    float asked = 0;
    for (const Claim& claim : tied) asked += keys(*claim.curves) ? claim.influence->weight : 0;
    const float taken = first.additive ? asked : std::min(asked, left);
    for (Claim& claim : tied) {
      if (!keys(*claim.curves)) continue;
      const float share = asked > 0 ? taken * claim.influence->weight / asked : 0;
      claim.driver.*part = std::max(claim.driver.*part, share);
    }
    left -= taken;
    claims = claims.subspan(tied.size());
  }
}

std::vector<Driver> share_joint(std::span<Claim> claims, Ties ties) {
  using Curves = anim::JointCurves;
  share_channel(claims, ties, &Driver::rotation, [](const Curves& curves) {
    return !std::holds_alternative<std::monostate>(curves.rotation);
  });
  for (std::size_t axis = 0; axis < 3; ++axis) {
    share_channel(claims, ties, &Driver::translation,
                  [axis](const Curves& curves) { return !curves.translation[axis].empty(); });
    share_channel(claims, ties, &Driver::scale,
                  [axis](const Curves& curves) { return !curves.scale[axis].empty(); });
  }
  std::vector<Driver> drivers;
  for (const Claim& claim : claims) drivers.push_back(claim.driver);
  return drivers;
}

}  // namespace

std::vector<Influence> influences_at(const state::Timeline& timeline, RoomTime time) {
  std::vector<Influence> influences;
  timeline.for_each_at(time, [&](const state::Track& track) {
    const auto& [info, binding] = track.clip;
    if (info->machine() != nullptr || !track.clip.has_curves()) return;
    double clip_time = timeline.motion_of(track, time).time;
    const anim::BoundClip* bound = binding->bound.get();
    // A blend is shown as driving the joints that its heaviest sample keys.
    if (info->space) {
      const std::size_t sample = anim::heaviest(timeline.mix_of(*info, time));
      bound = binding->parts[sample]->bound.get();
      clip_time = info->space->time_of(sample, clip_time);
    }
    influences.push_back({track.name, &bound->clip(), static_cast<float>(clip_time),
                          timeline.weight_of(track, time), track.priority, track.mask.get(),
                          static_cast<bool>(track.additive_base)});
  });
  return influences;
}

std::vector<std::vector<Driver>> find_drivers(const anim::Rig& rig,
                                              std::span<const Influence> influences, Ties ties) {
  std::vector<std::vector<Claim>> claims(rig.joints().size());
  for (const std::size_t index : visiting_order(influences)) {
    const Influence& influence = influences[index];
    for (const anim::JointCurves& curves : influence.clip->joints) {
      const std::optional<std::size_t> joint = rig.find_joint(curves.joint);
      if (!joint || influence.time < curves.keyed_from) continue;
      if (influence.mask == nullptr || (*influence.mask)[*joint])
        claims[*joint].push_back({&influence, &curves, {index}});
    }
  }
  std::vector<std::vector<Driver>> drivers;
  drivers.reserve(claims.size());
  for (std::vector<Claim>& on_joint : claims) drivers.push_back(share_joint(on_joint, ties));
  return drivers;
}

anim::JointSet find_overridden(const anim::Rig& rig, const state::Timeline& timeline, RoomTime time,
                               Ties ties, const anim::Pose& pose) {
  constexpr float kLeastTurn = 1e-4F;
  constexpr float kLeastShift = 1e-4F;
  anim::JointSet overridden;
  if (!timeline.has_curves_at(time)) return overridden;
  state::PoseScratch scratch;
  anim::Pose of_clips;
  state::evaluate({rig, timeline, ties}, time, scratch, of_clips);
  for (std::size_t index = 0; index < pose.joint_count(); ++index) {
    const Trs actual = pose.joint(index);
    const Trs expected = of_clips.joint(index);
    overridden[index] = angle_between(actual.rotation, expected.rotation) > kLeastTurn ||
                        glm::distance(actual.translation, expected.translation) > kLeastShift;
  }
  return overridden;
}

}  // namespace posewire::view
