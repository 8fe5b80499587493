// The bones of a humanoid, as VRM 1.0 names them, and which joints of a rig they are.
#pragma once

#include <posewire/result.h>

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/anim/data/rig.h"
#include "common/anim/eval/model_pose.h"

namespace posewire::retarget {

enum class Side : std::uint8_t { kLeft, kRight };
inline constexpr std::array kSides{Side::kLeft, Side::kRight};

// What each side has one of. The fingers' three bones each follow kThumb, from thumb to little.
enum class Part : std::uint8_t {
  kEye,
  kShoulder,
  kUpperArm,
  kLowerArm,
  kHand,
  kUpperLeg,
  kLowerLeg,
  kFoot,
  kToes,
  kThumb,
};
inline constexpr int kFingers = 5;
inline constexpr int kFingerBones = 3;
inline constexpr int kPartCount = static_cast<int>(Part::kThumb) + kFingers * kFingerBones;

// The left side's parts follow kJaw, and then the right's. A bone comes after its parent.
enum class Bone : std::uint8_t { kHips, kSpine, kChest, kUpperChest, kNeck, kHead, kJaw };
inline constexpr int kFirstSided = static_cast<int>(Bone::kJaw) + 1;
inline constexpr std::size_t kBoneCount = kFirstSided + 2 * kPartCount;

constexpr Bone bone_of(Side side, Part part) {
  return static_cast<Bone>(kFirstSided + static_cast<int>(side) * kPartCount +
                           static_cast<int>(part));
}
constexpr Bone finger_bone(Side side, int finger, int segment) {
  return static_cast<Bone>(static_cast<int>(bone_of(side, Part::kThumb)) + finger * kFingerBones +
                           segment);
}

inline constexpr auto kBones = [] {
  std::array<Bone, kBoneCount> all{};
  for (std::size_t index = 0; index < kBoneCount; ++index) all[index] = static_cast<Bone>(index);
  return all;
}();

std::string_view name_of(Bone bone);
Result<Bone> find_bone(std::string_view name);
std::optional<Bone> parent_of(Bone bone);
Bone opposite_of(Bone bone);

using JointIndex = std::optional<std::size_t>;

class Humanoid {
 public:
  JointIndex& operator[](Bone bone) { return joints_[static_cast<std::size_t>(bone)]; }
  JointIndex operator[](Bone bone) const { return joints_[static_cast<std::size_t>(bone)]; }
  JointIndex& at(Side side, Part part) { return (*this)[bone_of(side, part)]; }
  JointIndex at(Side side, Part part) const { return (*this)[bone_of(side, part)]; }

  std::size_t size() const;
  // Of the hips, the spine and three bones for each limb, which retargeting needs.
  std::vector<Bone> missing() const;
  bool has_legs() const;

  // A file or a set said so. Such a map is used even if it is not complete.
  bool is_declared = false;

 private:
  std::array<JointIndex, kBoneCount> joints_;
};

using anim::is_below;
// The joints under `top`, down to and including `bottom`.
std::vector<std::size_t> chain_between(const anim::Rig& rig, std::size_t top, std::size_t bottom);

// The first bone that shares its joint with another, or whose joint is not below its parent's.
std::optional<Bone> first_misplaced(const anim::Rig& rig, const Humanoid& map);

// The rig's declared bones if it has any, and otherwise those that its names or its shape show.
Humanoid humanoid_of(const anim::Rig& rig);

// Fills in what `known` lacks.
Humanoid complete_by_name(const anim::Rig& rig, Humanoid known);
// For a rig whose names say nothing: its limbs and head, if at rest it stands as people do.
Humanoid limbs_by_shape(const anim::Rig& rig);

}  // namespace posewire::retarget
