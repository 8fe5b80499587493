#pragma once

#include <posewire.h>
#include <posewire/commands.h>

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "common/base/text.h"
#include "common/c/axes.h"
#include "common/c/boundary.h"
#include "common/c/command_layout.h"

namespace posewire::c {

class CommandReader;

// These are generated from commands.proto. The first gives nothing for an unknown kind.
std::optional<Command> read_command(const pw_command& in, CommandReader& reader);
template <typename Struct, typename Plain>
void read_struct(const Struct& in, Plain& out, CommandReader& reader);
template <>
void read_struct(const pw_joint_pose& in, JointPose& out, CommandReader& reader);

// Turns C commands into the SDK's. It checks only what is peculiar to C: sizes, pointers and
// constants. What it returns means nothing unless status() is then PW_OK.
class CommandReader {
 public:
  explicit CommandReader(Axes axes) : axes_(axes) {}

  pw_status status() const { return status_; }

  Command command(const pw_command* command);
  Batch batch(const pw_batch* batch);
  // Gives the start of `storage`, which it grows if need be.
  std::span<const JointPose> joint_poses(const pw_joint_pose* joints, std::uint32_t count,
                                         std::vector<JointPose>& storage);

  // The rest is for the generated functions.

  const Axes& axes() const { return axes_; }
  std::vector<std::uint8_t> bytes(const char* field, const std::uint8_t* data, std::uint32_t size);
  std::vector<std::string> names(const char* field, const pw_names& list);

  template <typename Plain, typename Struct>
  Plain read(const pw_command& command, const CommandLayout<Struct>& layout) {
    Struct whole;
    Plain result;
    status_ = layout.copy(command, whole);
    if (status_ == PW_OK) read_struct(whole, result, *this);
    return result;
  }

  template <typename Enum>
  Enum choice(const char* field, std::int32_t value, Enum last) {
    if (value >= 0 && value <= static_cast<std::int32_t>(last)) return static_cast<Enum>(value);
    if (status_ == PW_OK) status_ = unknown_choice(field, value);
    return last;
  }

  template <typename Plain, typename Struct>
  std::vector<Plain> records(const char* field, const Struct* first, std::uint32_t count) {
    std::vector<Plain> result;
    for (const Struct& each : array(field, first, count)) {
      read_struct(each, result.emplace_back(), *this);
    }
    return result;
  }

  template <typename Entry>
  std::map<std::string, double> map(const char* field, const Entry* first, std::uint32_t count) {
    std::map<std::string, double> result;
    for (const Entry& entry : array(field, first, count)) {
      if (result.emplace(text_in(entry.name), entry.value).second) continue;
      status_ = fail(PW_INVALID, "{} names {} twice", field, quote(text_in(entry.name)));
      break;
    }
    return result;
  }

 private:
  // The SDK's own limits are lower. This one keeps a wild count from being followed.
  static constexpr std::size_t kLongestList = 1 << 20;

  template <typename Element>
  std::span<const Element> array(const char* field, const Element* elements, std::uint32_t count,
                                 std::size_t most = kLongestList) {
    if (status_ != PW_OK || count == 0) return {};
    if (elements == nullptr) {
      status_ = fail(PW_NULL_ARGUMENT, "{} is null, but its count is {}", field, count);
    } else if (count > most) {
      status_ = fail(PW_LIMIT, "{} has a count of {}, over the limit of {}", field, count, most);
    }
    return {elements, status_ == PW_OK ? count : 0};
  }

  Axes axes_;
  pw_status status_ = PW_OK;
};

}  // namespace posewire::c
