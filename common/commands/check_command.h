#pragma once

#include <posewire/commands.h>
#include <posewire/result.h>

#include <span>
#include <string_view>

namespace posewire {

// The command's name in JSON and in messages, such as "stop_all".
std::string_view name_of(const Command& command);

// The character that a command acts on or names; empty if there is none.
std::string_view character_of(const Command& command);

// Refuses what is wrong with a command whatever state the room is in: numbers that are not finite
// or out of range, and names that are missing, too long or not UTF-8.
Status check_command(const Command& command);
Status check_joint_poses(std::span<const JointPose> joints);

// The least role that may send it.
Role sender_of(const Command& command);

}  // namespace posewire
