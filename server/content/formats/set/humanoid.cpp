// A set's `humanoid`.
#include <algorithm>

#include "server/content/formats/set/set_draft.h"
#include "server/retarget/bones.h"

namespace posewire::formats::set {

std::shared_ptr<const anim::Rig> with_humanoid(const std::shared_ptr<const anim::Rig>& rig,
                                               const Json& bones) {
  if (!bones) return rig;
  if (!rig) fail(bones.place(), "there is no rig for it to describe");
  retarget::Humanoid map = retarget::humanoid_of(*rig);
  const bool was_whole = map.missing().empty();
  if (!map.is_declared) map = {};
  for (const auto& [name, value] : bones.members()) {
    const retarget::Bone bone = require(retarget::find_bone(name), bones.place());
    map[bone] = require(rig->require_joint(value.text()), value.place());
  }
  const retarget::Humanoid given = map;

  if (const auto bone = retarget::first_misplaced(*rig, given)) {
    fail(bones.place(), "{} cannot be {}, which is another bone or is not below this one's parent",
         retarget::name_of(*bone), quote(rig->joints()[*given[*bone]].name));
  }

  // What is found by itself gives way to what was said.
  if (!map.is_declared) map = retarget::complete_by_name(*rig, map);
  while (std::optional<retarget::Bone> bone = retarget::first_misplaced(*rig, map)) {
    if (given[*bone]) {
      const auto* const rival = std::ranges::find_if(retarget::kBones, [&](retarget::Bone other) {
        return !given[other] && map[other] == map[*bone];
      });
      if (rival != retarget::kBones.end()) bone = *rival;
    }
    while (bone && (given[*bone] || !map[*bone])) bone = retarget::parent_of(*bone);
    if (!bone) break;
    map[*bone].reset();
  }

  if (was_whole && !map.missing().empty()) {
    fail(bones.place(),
         "these bones do not fit the rest of the rig, which would be left with no {}",
         retarget::name_of(map.missing().front()));
  }

  std::vector<anim::Joint> joints(rig->joints().begin(), rig->joints().end());
  for (anim::Joint& joint : joints) joint.bone.clear();
  for (const retarget::Bone bone : retarget::kBones) {
    if (map[bone]) joints[*map[bone]].bone = retarget::name_of(bone);
  }
  return std::make_shared<const anim::Rig>(require(
      anim::Rig::create(std::move(joints), {rig->properties().begin(), rig->properties().end()}),
      bones.place()));
}

}  // namespace posewire::formats::set
