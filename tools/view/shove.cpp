#include "tools/view/shove.h"

#include <algorithm>
#include <array>
#include <vector>

#include "common/base/error.h"
#include "server/physics/solid.h"

namespace posewire::view {
namespace {

constexpr double kSpin = 9;  // Radians a second that the blow gives to all that the joint carries.
// Soft, firmly attached and uncapped. No game would pick just these numbers, so a setting that
// still has its number is known to be the view's.
constexpr anim::JointDrive kLoose{.kinematic = false,
                                  .linear_strength = 1.00123F,
                                  .linear_damping = 1.00123F,
                                  .angular_strength = 0.0400123F,
                                  .angular_damping = 0.500123F,
                                  .max_force = 900'123'000.0F,
                                  .max_torque = 900'123'000.0F};

using Setting = std::pair<float anim::JointDrive::*, std::optional<float> Drive::*>;
constexpr std::array kSettings{
    Setting(&anim::JointDrive::linear_strength, &Drive::linear_strength),
    Setting(&anim::JointDrive::linear_damping, &Drive::linear_damping),
    Setting(&anim::JointDrive::angular_strength, &Drive::angular_strength),
    Setting(&anim::JointDrive::angular_damping, &Drive::angular_damping),
    Setting(&anim::JointDrive::max_force, &Drive::max_force),
    Setting(&anim::JointDrive::max_torque, &Drive::max_torque)};

// A joint with all that hangs from it.
struct Limb {
  double mass = 0;
  glm::dvec3 moment{0};  // Mass times place, in model space.
  glm::dvec3 pivot{0};
};

std::vector<Limb> weigh_limbs(const anim::Rig& rig) {
  const std::span<const anim::Joint> joints = rig.joints();
  std::vector<anim::ModelJoint> model(joints.size());
  anim::local_to_model(rig, rig.rest_pose(), model);
  const std::vector<physics::Solid> solids =
      physics::make_solids(rig, model, std::vector<physics::JointSettings>(joints.size()));

  std::vector<Limb> limbs(joints.size());
  for (std::size_t index = joints.size(); index-- > 0;) {
    const anim::ModelJoint& joint = model[index];
    const double mass = solids[index].carrier ? 0 : solids[index].mass;
    Limb& limb = limbs[index];
    limb.pivot = joint.position + joint.basis * glm::vec3(physics::pivot_of(joints[index]));
    limb.mass += mass;
    limb.moment +=
        mass * glm::dvec3(joint.position + joint.rotation * glm::vec3(solids[index].centre));
    if (joints[index].parent == anim::kNoParent) continue;
    Limb& parent = limbs[static_cast<std::size_t>(joints[index].parent)];
    parent.mass += limb.mass;
    parent.moment += limb.moment;
  }
  return limbs;
}

// The heaviest limb that stands on its joint and leaves something to stand on.
std::size_t find_waist(std::span<const Limb> limbs) {
  const double whole = std::ranges::max(limbs, {}, &Limb::mass).mass;
  const auto fitness = [whole](const Limb& limb) {
    const bool upright = limb.moment.y > limb.mass * limb.pivot.y;
    return std::pair(upright && limb.mass < 0.9 * whole, limb.mass);
  };
  return static_cast<std::size_t>(std::ranges::max_element(limbs, {}, fitness) - limbs.begin());
}

anim::JointDrive present_settings(const anim::Joint& joint, std::span<const Drive> drives) {
  physics::JointSettings settings{joint.drive};
  for (const Drive& drive : drives) {
    if (drive.joints.empty() || std::ranges::count(drive.joints, joint.name) > 0)
      settings = physics::with_changes(settings, drive);
  }
  return settings.drive;
}

}  // namespace

Result<ShovePlan> plan_shove(const Shove& shove, const anim::Rig& rig,
                             std::span<const Drive> drives) {
  const glm::dvec3 direction(to_glm(shove.direction));
  if (glm::length(direction) == 0) return invalid("a shove needs a direction");
  const std::vector<Limb> limbs = weigh_limbs(rig);
  const Result<std::size_t> index =
      shove.joint.empty() ? Result(find_waist(limbs)) : rig.require_joint(shove.joint);
  if (!index) return index.error();
  const anim::Joint& joint = rig.joints()[*index];
  const Limb& limb = limbs[*index];

  ShovePlan plan{*index};
  if (const anim::JointDrive before = present_settings(joint, drives); before.kinematic) {
    Drive loosen{.character = shove.character, .joints = {joint.name}, .kinematic = false};
    for (const auto& [kept, given] : kSettings) loosen.*given = kLoose.*kept;
    plan.strike.commands.emplace_back(std::move(loosen));
    plan.before = before;
  }
  const double blow = std::min<double>(kSpin * glm::length(limb.moment - limb.mass * limb.pivot),
                                       limits::kMagnitude);
  plan.strike.commands.emplace_back(
      Impulse{shove.character, joint.name, to_plain(glm::vec3(glm::normalize(direction) * blow))});
  return plan;
}

std::optional<Drive> plan_restore(const std::string& character, const anim::Joint& joint,
                                  const anim::JointDrive& before, std::span<const Drive> drives) {
  const anim::JointDrive present = present_settings(joint, drives);
  Drive undo{.character = character, .joints = {joint.name}};
  bool undoes_any = false;
  for (const auto& [kept, given] : kSettings) {
    if (present.*kept != kLoose.*kept) continue;
    undo.*given = before.*kept;
    undoes_any = true;
  }
  // A game that has set a strength since, as for a stagger or a ragdoll, wants a body there.
  if (undo.linear_strength && undo.angular_strength) undo.kinematic = true;
  return undoes_any ? std::optional(undo) : std::nullopt;
}

}  // namespace posewire::view
