#include "server/retarget/bones.h"

#include <algorithm>

#include "common/base/text.h"

namespace posewire::retarget {
namespace {

const std::vector<std::string>& bone_names() {
  static const auto names = [] {
    std::vector<std::string> all{"hips", "spine", "chest", "upperChest", "neck", "head", "jaw"};
    for (const std::string side : {"left", "right"}) {
      for (const char* part :
           {"Eye", "Shoulder", "UpperArm", "LowerArm", "Hand", "UpperLeg", "LowerLeg", "Foot",
            "Toes", "ThumbMetacarpal", "ThumbProximal", "ThumbDistal"})
        all.push_back(side + part);
      for (const char* finger : {"Index", "Middle", "Ring", "Little"}) {
        for (const char* segment : {"Proximal", "Intermediate", "Distal"})
          all.push_back(side + finger + segment);
      }
    }
    return all;
  }();
  return names;
}

Humanoid declared_in(const anim::Rig& rig) {
  Humanoid map;
  for (std::size_t joint = 0; joint < rig.joints().size(); ++joint) {
    const auto name = std::ranges::find(bone_names(), rig.joints()[joint].bone);
    if (name != bone_names().end()) map[static_cast<Bone>(name - bone_names().begin())] = joint;
  }
  map.is_declared = map.size() > 0;
  return map;
}

}  // namespace

std::string_view name_of(Bone bone) {
  return bone_names()[static_cast<std::size_t>(bone)];
}

Result<Bone> find_bone(std::string_view name) {
  const std::vector<std::string_view> known(bone_names().begin(), bone_names().end());
  const auto found = std::ranges::find(known, name);
  if (found == known.end()) return unknown_name("bone", name, known);
  return static_cast<Bone>(found - known.begin());
}

std::optional<Bone> parent_of(Bone bone) {
  if (bone == Bone::kHips) return std::nullopt;
  const auto previous = static_cast<Bone>(static_cast<int>(bone) - 1);
  const int sided = static_cast<int>(bone) - kFirstSided;
  if (sided < 0) return previous;
  const auto part = static_cast<Part>(sided % kPartCount);
  if (part == Part::kEye) return Bone::kHead;
  if (part == Part::kShoulder) return Bone::kUpperChest;
  if (part == Part::kUpperLeg) return Bone::kHips;
  const int in_fingers = static_cast<int>(part) - static_cast<int>(Part::kThumb);
  if (in_fingers >= 0 && in_fingers % kFingerBones == 0)
    return bone_of(static_cast<Side>(sided / kPartCount), Part::kHand);
  return previous;
}

Bone opposite_of(Bone bone) {
  const int sided = static_cast<int>(bone) - kFirstSided;
  return sided < 0 ? bone
                   : static_cast<Bone>(kFirstSided + (sided + kPartCount) % (2 * kPartCount));
}

std::size_t Humanoid::size() const {
  return kBoneCount - static_cast<std::size_t>(std::ranges::count(joints_, JointIndex()));
}

std::vector<Bone> Humanoid::missing() const {
  std::vector<Bone> needed{Bone::kHips, Bone::kSpine};
  for (const Side side : kSides) {
    for (const Part part : {Part::kUpperArm, Part::kLowerArm, Part::kHand, Part::kUpperLeg,
                            Part::kLowerLeg, Part::kFoot})
      needed.push_back(bone_of(side, part));
  }
  std::erase_if(needed, [this](Bone bone) { return (*this)[bone].has_value(); });
  return needed;
}

bool Humanoid::has_legs() const {
  return std::ranges::all_of(kSides, [this](Side side) {
    return at(side, Part::kUpperLeg) && at(side, Part::kLowerLeg) && at(side, Part::kFoot);
  });
}

std::vector<std::size_t> chain_between(const anim::Rig& rig, std::size_t top, std::size_t bottom) {
  std::vector<std::size_t> chain;
  if (!is_below(rig, bottom, top)) return chain;
  for (std::size_t joint = bottom; joint != top;
       joint = static_cast<std::size_t>(rig.joints()[joint].parent))
    chain.push_back(joint);
  std::ranges::reverse(chain);
  return chain;
}

std::optional<Bone> first_misplaced(const anim::Rig& rig, const Humanoid& map) {
  anim::JointSet taken;
  for (const Bone bone : kBones) {
    if (!map[bone]) continue;
    std::optional<Bone> parent = parent_of(bone);
    while (parent && !map[*parent]) parent = parent_of(*parent);
    if (taken[*map[bone]] || (parent && !is_below(rig, *map[bone], *map[*parent]))) return bone;
    taken.set(*map[bone]);
  }
  return std::nullopt;
}

Humanoid humanoid_of(const anim::Rig& rig) {
  Humanoid map = declared_in(rig);
  if (!map.is_declared) map = complete_by_name(rig, {});
  if (!map.is_declared && !map.missing().empty()) {
    const Humanoid shaped = complete_by_name(rig, limbs_by_shape(rig));
    if (shaped.missing().empty()) map = shaped;
  }
  while (const std::optional<Bone> bone = first_misplaced(rig, map)) map[*bone].reset();
  return map;
}

}  // namespace posewire::retarget
