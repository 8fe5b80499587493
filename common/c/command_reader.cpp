#include "common/c/command_reader.h"

#include <utility>

#include "common/base/limits.h"

namespace posewire::c {

std::vector<std::uint8_t> CommandReader::bytes(const char* field, const std::uint8_t* data,
                                               std::uint32_t size) {
  const auto given = array(field, data, size, limits::kFileBytes);
  return {given.begin(), given.end()};
}

std::vector<std::string> CommandReader::names(const char* field, const pw_names& list) {
  std::vector<std::string> result;
  for (const char* name : array(field, list.names, list.count)) result.emplace_back(text_in(name));
  return result;
}

std::span<const JointPose> CommandReader::joint_poses(const pw_joint_pose* joints,
                                                      std::uint32_t count,
                                                      std::vector<JointPose>& storage) {
  const std::span<const pw_joint_pose> poses = array("joints", joints, count);
  if (storage.size() < poses.size()) storage.resize(poses.size());
  for (std::size_t index = 0; index < poses.size(); ++index) {
    read_struct(poses[index], storage[index], *this);
  }
  return std::span(storage).first(poses.size());
}

Command CommandReader::command(const pw_command* command) {
  if (status_ == PW_OK && command == nullptr) status_ = null_argument("a command");
  if (status_ != PW_OK) return {};
  if (std::optional<Command> known = read_command(*command, *this)) return *std::move(known);
  status_ = fail(PW_INVALID, "a command is of the unknown kind {}; start it with its init call",
                 command->kind);
  return {};
}

Batch CommandReader::batch(const pw_batch* batch) {
  status_ = batch == nullptr ? null_argument("batch")
                             : check_input(batch, batch->struct_size, sizeof(pw_batch));
  if (status_ != PW_OK) return {};
  Batch result{.key = std::string(text_in(batch->key))};
  if (batch->has_tick != 0) result.tick = batch->tick;
  for (const pw_command* each : array("commands", batch->commands, batch->command_count)) {
    result.commands.push_back(command(each));
    if (status_ == PW_OK) continue;
    fail(status_, "commands[{}]: {}", result.commands.size() - 1, last_error());
    break;
  }
  return result;
}

}  // namespace posewire::c
