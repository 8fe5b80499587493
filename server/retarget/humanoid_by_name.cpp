// Names alone are ambiguous: "LeftShoulder" is a collarbone to Mixamo and an upper arm to
// OptiTrack, and "LeftLeg" a shin or a thigh. Hands and feet are not, so each limb is found from
// its end upward, and the trunk is then whatever joins the limbs.
#include <algorithm>
#include <initializer_list>

#include "server/retarget/bones.h"
#include "server/retarget/joint_names.h"

namespace posewire::retarget {
namespace {

using Stems = std::initializer_list<std::string_view>;  // The likeliest first.

class NameSearch {
 public:
  NameSearch(const anim::Rig& rig, const Humanoid& known) : rig_(rig), map_(known) {
    names_.reserve(rig.joints().size());
    for (const anim::Joint& joint : rig.joints()) names_.emplace_back(joint.name);
  }

  Humanoid run() {
    for (const Side side : kSides) {
      find_limb(side, Part::kUpperArm,
                {"upperarm", "uparm", "humerus", "shldr", "shldrbend", "arm", "shoulder"},
                {"forearm", "lowerarm", "lowarm", "forearmbend", "radius", "elbow"},
                {"hand", "wrist"});
      find_limb(side, Part::kUpperLeg,
                {"upperleg", "upleg", "thigh", "thighbend", "femur", "leg", "hip"},
                {"lowerleg", "lowleg", "calf", "shin", "tibia", "knee", "leg"}, {"foot", "ankle"});
      fill(map_.at(side, Part::kShoulder),
           above(map_.at(side, Part::kUpperArm), side, {"clavicle", "collar", "shoulder"}));
      fill(map_.at(side, Part::kToes),
           below(map_.at(side, Part::kFoot), side, {"toe", "toes", "ball", "footthumb"}));
      for (int finger = 0; finger < kFingers; ++finger) find_finger(side, finger);
    }
    find_trunk();
    fill(map_[Bone::kJaw], below(map_[Bone::kHead], std::nullopt, {"jaw"}));
    for (const Side side : kSides)
      fill(map_.at(side, Part::kEye), below(map_[Bone::kHead], side, {"eye"}));
    return map_;
  }

 private:
  static void fill(JointIndex& bone, JointIndex joint) {
    if (!bone) bone = joint;
  }

  // The topmost with the likeliest stem, and one that moves the skin if there is a choice.
  template <typename Test>
  JointIndex find(std::optional<Side> side, Stems stems, Test passes) const {
    for (const std::string_view stem : stems) {
      JointIndex best;
      for (std::size_t joint = 0; joint < names_.size(); ++joint) {
        const JointName& name = names_[joint];
        if (name.stem != stem || name.side != side || name.is_control || !passes(joint)) continue;
        if (!best || (name.is_deforming && !names_[*best].is_deforming)) best = joint;
      }
      if (best) return best;
    }
    return std::nullopt;
  }
  JointIndex above(JointIndex lower, std::optional<Side> side, Stems stems) const {
    return find(side, stems,
                [&](std::size_t joint) { return lower && is_below(rig_, *lower, joint); });
  }
  JointIndex below(JointIndex upper, std::optional<Side> side, Stems stems) const {
    return find(side, stems,
                [&](std::size_t joint) { return upper && is_below(rig_, joint, *upper); });
  }

  void find_limb(Side side, Part top, Stems upper_stems, Stems lower_stems, Stems end_stems) {
    const auto bone = [&](int step) -> JointIndex& {
      return map_.at(side, static_cast<Part>(static_cast<int>(top) + step));
    };
    const auto has_upper = [&](std::size_t joint) {
      return above(joint, side, upper_stems).has_value();
    };
    const auto lower_above = [&](std::size_t end) {
      return find(side, lower_stems, [&](std::size_t joint) {
        return is_below(rig_, end, joint) && (bone(0) || has_upper(joint));
      });
    };
    fill(bone(2), find(side, end_stems, [&](std::size_t joint) {
           return bone(1) ? is_below(rig_, joint, *bone(1)) : lower_above(joint).has_value();
         }));
    fill(bone(1), bone(2) ? lower_above(*bone(2)) : find(side, lower_stems, has_upper));
    fill(bone(0), above(bone(1), side, upper_stems));
  }

  bool is_finger(const JointName& name, int finger) const {
    constexpr auto kStems = std::to_array<std::array<std::string_view, 2>>({{"thumb", "thumb"},
                                                                            {"index", "index"},
                                                                            {"middle", "mid"},
                                                                            {"ring", "ring"},
                                                                            {"pinky", "little"}});
    const auto holds = [&](std::string_view part) {
      return name.stem.find(part) != std::string::npos;
    };
    const bool in_palm = holds("inhand") || holds("palm") || holds("carpal");
    if (name.is_control || (in_palm && finger > 0) || name.stem.ends_with("end") || holds("leaf") ||
        holds("nub"))
      return false;
    // Biped numbers them: Finger1, Finger11 and Finger12 are the index finger.
    if (name.stem == "finger") return name.number.starts_with(static_cast<char>('0' + finger));
    return std::ranges::any_of(kStems[static_cast<std::size_t>(finger)], holds);
  }

  void find_finger(Side side, int finger) {
    JointIndex last = map_.at(side, Part::kHand);
    std::vector<std::size_t> chain;
    for (std::size_t joint = 0; last && joint < names_.size() && chain.size() < kFingerBones;
         ++joint) {
      if (is_finger(names_[joint], finger) && is_below(rig_, joint, *last))
        last = chain.emplace_back(joint);
    }
    if (chain.size() < 2) return;  // One joint is a marker on the hand.
    for (std::size_t segment = 0; segment < chain.size(); ++segment)
      fill(map_[finger_bone(side, finger, static_cast<int>(segment))], chain[segment]);
  }

  JointIndex common_ancestor(JointIndex first, JointIndex second) const {
    if (!first || !second) return std::nullopt;
    auto one = static_cast<int>(*first);
    auto other = static_cast<int>(*second);
    while (one != other) {
      int& later = one > other ? one : other;
      later = rig_.joints()[static_cast<std::size_t>(later)].parent;
    }
    return one == anim::kNoParent ? JointIndex() : static_cast<std::size_t>(one);
  }

  // Biped hangs the thighs from the spine and the collarbones from the neck.
  JointIndex parent_if_named(JointIndex joint, std::string_view stem) const {
    if (!joint || names_[*joint].stem != stem || rig_.joints()[*joint].parent == anim::kNoParent)
      return joint;
    return static_cast<std::size_t>(rig_.joints()[*joint].parent);
  }

  void find_trunk() {
    const auto fork_of = [this](Part part) {
      return common_ancestor(map_.at(Side::kLeft, part), map_.at(Side::kRight, part));
    };
    const JointIndex top = parent_if_named(fork_of(Part::kUpperArm), "neck");
    const JointIndex fork = common_ancestor(fork_of(Part::kUpperLeg), top);
    if (fork && names_[*fork].stem == "spine")
      fill(map_[Bone::kHips], above(fork, std::nullopt, {"pelvis", "hips"}));
    fill(map_[Bone::kHips], fork);
    fill(map_[Bone::kHips],
         find(std::nullopt, {"hips", "pelvis", "hip"}, [](std::size_t) { return true; }));
    if (map_[Bone::kHips] && top && !map_[Bone::kSpine]) {
      const std::vector<std::size_t> spine = chain_between(rig_, *map_[Bone::kHips], *top);
      if (!spine.empty()) map_[Bone::kSpine] = spine.front();
      if (spine.size() > 1) fill(map_[Bone::kChest], spine[spine.size() / 2]);
      if (spine.size() > 2 && map_[Bone::kChest] != top) fill(map_[Bone::kUpperChest], top);
    }
    find_head(top ? top : map_[Bone::kHips]);
  }

  void find_head(JointIndex chest) {
    fill(map_[Bone::kHead], below(chest, std::nullopt, {"head"}));
    // Rigify's neck and head are the spine's last joints.
    for (JointIndex next = chest; !map_[Bone::kHead] && next;) {
      const JointIndex last = std::exchange(next, below(next, std::nullopt, {"spine"}));
      if (!next && last != chest && map_.missing().empty()) map_[Bone::kHead] = last;
    }
    if (!chest || !map_[Bone::kHead]) return;
    const std::vector<std::size_t> neck = chain_between(rig_, *chest, *map_[Bone::kHead]);
    fill(map_[Bone::kNeck], above(map_[Bone::kHead], std::nullopt, {"neck"}));
    if (neck.size() > 1 && map_.missing().empty()) fill(map_[Bone::kNeck], neck.front());
  }

  const anim::Rig& rig_;
  Humanoid map_;
  std::vector<JointName> names_;
};

}  // namespace

Humanoid complete_by_name(const anim::Rig& rig, Humanoid known) {
  return NameSearch(rig, known).run();
}

}  // namespace posewire::retarget
