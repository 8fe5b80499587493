#include "server/retarget/retarget.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "common/anim/bake/conform.h"
#include "common/base/error.h"
#include "server/retarget/fit.h"
#include "server/retarget/transfer.h"

namespace posewire::retarget {
namespace {

bool is_usable(const Humanoid& map) {
  return map[Bone::kHips] && (map.is_declared || map.missing().empty());
}

Error cannot_map(const Humanoid& from, const Humanoid& to) {
  std::vector<std::string> faults;
  for (const auto& [whose, map] :
       {std::pair("the clip's rig", &from), std::pair("the target rig", &to)}) {
    if (is_usable(*map)) continue;
    std::vector<std::string_view> bones;
    for (const Bone bone : map->missing()) bones.push_back(name_of(bone));
    faults.push_back(fmt::format("{} lacks the humanoid bones {}", whose, fmt::join(bones, ", ")));
  }
  return invalid(
      R"(the rigs share too few joint names, and {}; name them in a set, as "humanoid": {{"BONE": "JOINT"}})",
      fmt::join(faults, ", and "));
}

// By name it must carry most of what is keyed. Two bodies that only both call something "Head"
// would otherwise pass, and stand still.
bool shares_enough_names(const Transfer& transfer) {
  std::size_t shared = 0;
  for (const JointIndex& namesake : transfer.namesakes)
    shared += namesake && transfer.take.curves(*namesake) != nullptr ? 1 : 0;
  const std::size_t keyed = transfer.take.clip().joints.size();
  return 2 * shared >= std::min(keyed, transfer.target.size());
}

// Weights add up where several expressions drive one morph target.
anim::ScalarCurve sum_of(const anim::ScalarCurve& first, const anim::ScalarCurve& second) {
  if (first.empty()) return second;
  std::set<float> times;
  for (const anim::ScalarCurve* curve : {&first, &second}) {
    for (std::size_t key = 0; key < curve->times.size(); ++key) {
      times.insert(curve->times[key]);
      if (key == 0 || curve->ease(key - 1) == anim::Ease::kLinear) continue;
      // Straight lines between these follow a step exactly, and a smooth ease closely.
      for (const float share : {0.25F, 0.5F, 0.75F})
        times.insert(std::lerp(curve->times[key - 1], curve->times[key], share));
      times.insert(std::nextafter(curve->times[key], -kInfinity));
    }
  }
  anim::ScalarCurve sum{.times = {times.begin(), times.end()}};
  for (const float time : sum.times)
    sum.values.push_back(sample(first, time) + sample(second, time));
  return sum;
}

Result<std::vector<anim::PropertyCurve>> carry_properties(const anim::Clip& clip,
                                                          const anim::Rig& target) {
  std::map<std::size_t, anim::ScalarCurve> curves;
  std::map<std::size_t, anim::ScalarCurve> driven;
  std::size_t keys = 0;
  for (const anim::PropertyCurve& keyed : clip.properties) {
    const std::optional<std::size_t> index = target.find_property(keyed.target, keyed.property);
    if (!index) continue;
    curves[*index] = keyed.curve;
    for (const auto& [property, weight] : target.properties()[*index].drives) {
      anim::ScalarCurve part = keyed.curve;
      multiply(part, weight);
      driven[property] = sum_of(driven[property], part);
      keys += driven[property].times.size();
      if (keys > limits::kFileBytes / 64)
        return make_error(ErrorCode::kLimit, "its expressions need too many keys");
    }
  }
  curves.merge(driven);
  std::vector<anim::PropertyCurve> properties;
  properties.reserve(curves.size());
  for (auto& [index, curve] : curves)
    properties.push_back(
        {target.properties()[index].target, target.properties()[index].name, std::move(curve)});
  return properties;
}

Result<Transferred> carry_joints(const Performer& source, const Performer& target) {
  if (source.clip->joints.empty()) return Transferred();
  const Skeleton from(source.rig);
  const Skeleton to(target.rig);
  const auto own = anim::conform(source.rig, source.clip);
  Result<Take> take = Take::of(from, *own);
  if (!take) return take.error();
  const Transfer transfer{from, *take, to, namesakes_in(source.rig, target.rig)};
  const Humanoid source_map = humanoid_of(source.rig);
  const Humanoid target_map = humanoid_of(target.rig);
  if (is_usable(source_map) && is_usable(target_map)) {
    Result<Take> own_take = target.clip ? Take::of(to, *target.clip) : Error();
    return transfer_humanoid(transfer, source_map, target_map, own_take ? &*own_take : nullptr);
  }
  if (!shares_enough_names(transfer)) return cannot_map(source_map, target_map);
  return transfer_by_name(transfer);
}

}  // namespace

Result<Retargeted> retarget(const Performer& source, const Performer& target) {
  const anim::Clip& original = *source.clip;
  const auto conformed = anim::conform(target.rig, source.clip);
  if (plays_as_it_is(original, source.rig, target.rig)) return Retargeted{conformed};

  Result<Transferred> joints = carry_joints(source, target);
  if (!joints) return joints.error();
  Result<std::vector<anim::PropertyCurve>> properties = carry_properties(*conformed, target.rig);
  if (!properties) return properties.error();
  anim::Clip clip{.duration = original.duration,
                  .looped = original.looped,
                  .priority = original.priority,
                  .markers = original.markers,
                  .joints = std::move(joints->joints),
                  .properties = *std::move(properties)};
  if (clip.joints.empty() && clip.properties.empty())
    return invalid("the target rig has nothing that the clip moves");
  if (const Status valid = anim::validate(clip); !valid)
    return located("the retargeted clip", valid.error());
  return Retargeted{std::make_shared<const anim::Clip>(std::move(clip)), joints->travel};
}

}  // namespace posewire::retarget
