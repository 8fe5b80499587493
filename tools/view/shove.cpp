#include "tools/view/shove.h"

#include <algorithm>
#include <vector>

#include "common/base/error.h"
#include "server/physics/solid.h"

namespace posewire::view {
namespace {

constexpr double kSpin = 9;  // Radians a second that the blow gives to all that the joint carries.
constexpr float kLooseStrength = 0.04F;
constexpr float kLooseDamping = 0.5F;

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

Drive drive_of(const std::string& character, const anim::Joint& joint,
               const anim::JointDrive& settings) {
  return {.character = character,
          .joints = {joint.name},
          .kinematic = settings.kinematic,
          .angular_strength = settings.angular_strength,
          .angular_damping = settings.angular_damping,
          .max_force = settings.max_force,
          .max_torque = settings.max_torque};
}

}  // namespace

Result<ShovePlan> plan_shove(const Shove& shove, const anim::Rig& rig,
                             const anim::JointSet& overridden) {
  const glm::dvec3 direction(to_glm(shove.direction));
  if (glm::length(direction) == 0) return invalid("a shove needs a direction");
  const std::vector<Limb> limbs = weigh_limbs(rig);
  const Result<std::size_t> index =
      shove.joint.empty() ? Result(find_waist(limbs)) : rig.require_joint(shove.joint);
  if (!index) return index.error();
  const anim::Joint& joint = rig.joints()[*index];
  const Limb& limb = limbs[*index];

  ShovePlan plan;
  if (!overridden[*index] && joint.drive.kinematic) {
    plan.strike.commands.emplace_back(drive_of(shove.character, joint,
                                               {.kinematic = false,
                                                .angular_strength = kLooseStrength,
                                                .angular_damping = kLooseDamping,
                                                .max_force = limits::kMagnitude,
                                                .max_torque = limits::kMagnitude}));
    plan.restore = drive_of(shove.character, joint, joint.drive);
  }
  const double blow = std::min<double>(kSpin * glm::length(limb.moment - limb.mass * limb.pivot),
                                       limits::kMagnitude);
  plan.strike.commands.emplace_back(
      Impulse{shove.character, joint.name, to_plain(glm::vec3(glm::normalize(direction) * blow))});
  return plan;
}

}  // namespace posewire::view
