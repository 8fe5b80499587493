#include "server/physics/settings.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <string_view>

#include "common/base/error.h"

namespace posewire::physics {
namespace {

struct Field {
  std::string_view name;
  std::optional<float> Drive::* given;
  float anim::JointDrive::* kept;
};

constexpr std::array kFields = {
    Field{"linear_strength", &Drive::linear_strength, &anim::JointDrive::linear_strength},
    Field{"linear_damping", &Drive::linear_damping, &anim::JointDrive::linear_damping},
    Field{"angular_strength", &Drive::angular_strength, &anim::JointDrive::angular_strength},
    Field{"angular_damping", &Drive::angular_damping, &anim::JointDrive::angular_damping},
    Field{"max_force", &Drive::max_force, &anim::JointDrive::max_force},
    Field{"max_torque", &Drive::max_torque, &anim::JointDrive::max_torque}};

Status check_setting(std::string_view name, std::optional<float> value) {
  if (!value || (std::isfinite(*value) && *value >= 0)) return {};
  return invalid("{} is {}; it must be finite and not negative", name, *value);
}

Drive to_command(const JointSettings& settings) {
  Drive command{.kinematic = settings.drive.kinematic,
                .mass = settings.mass,
                .swing_limit = settings.swing_limit,
                .fade = 0,
                .twist_limit = settings.twist_limit};
  for (const Field& field : kFields) command.*field.given = settings.drive.*field.kept;
  return command;
}

}  // namespace

anim::JointSet body_joints(const anim::Rig& rig) {
  anim::JointSet body;
  for (std::size_t index = rig.joints().size(); index-- > 0;) {
    const anim::Joint& joint = rig.joints()[index];
    if (joint.flesh) body.set(index);
    if (body[index] && joint.parent != anim::kNoParent) body.set(joint.parent);
  }
  return body.any() ? body : rig.all_joints();
}

Result<anim::JointSet> check_drive(const anim::Rig& rig, const Drive& command) {
  for (const Field& field : kFields) {
    if (const Status valid = check_setting(field.name, command.*field.given); !valid) {
      return valid.error();
    }
  }
  if (const Status valid = check_setting("swing_limit", command.swing_limit); !valid) {
    return valid.error();
  }
  if (const Status valid = check_setting("twist_limit", command.twist_limit); !valid) {
    return valid.error();
  }
  if (command.mass && !(std::isfinite(*command.mass) && *command.mass > 0)) {
    return invalid("mass is {}; it must be finite and above 0", *command.mass);
  }
  if (!(command.fade >= 0 && command.fade <= limits::kSeconds)) {
    return invalid("fade is {}; it must be from 0 to {} seconds", command.fade, limits::kSeconds);
  }
  if (command.joints.empty()) return rig.all_joints();
  return rig.require_joints(command.joints);
}

JointSettings with_changes(JointSettings settings, const Drive& command) {
  settings.drive.kinematic = command.kinematic.value_or(settings.drive.kinematic);
  for (const Field& field : kFields) {
    if (const std::optional<float> value = command.*field.given)
      settings.drive.*field.kept = *value;
  }
  if (command.mass) settings.mass = command.mass;
  if (command.swing_limit) settings.swing_limit = command.swing_limit;
  if (command.twist_limit) settings.twist_limit = command.twist_limit;
  return settings;
}

std::vector<Drive> to_commands(const anim::Rig& rig, std::span<const JointSettings> settings) {
  std::vector<JointSettings> distinct;
  std::vector<Drive> commands;
  for (std::size_t index = 0; index < settings.size(); ++index) {
    const anim::Joint& joint = rig.joints()[index];
    if (settings[index] == JointSettings{joint.drive}) continue;
    const auto group =
        static_cast<std::size_t>(std::ranges::find(distinct, settings[index]) - distinct.begin());
    if (group == distinct.size()) {
      distinct.push_back(settings[index]);
      commands.push_back(to_command(settings[index]));
    }
    commands[group].joints.push_back(joint.name);
  }
  if (commands.size() == 1 && commands[0].joints.size() == settings.size() && !rig.has_flesh()) {
    commands[0].joints.clear();
  }
  return commands;
}

}  // namespace posewire::physics
