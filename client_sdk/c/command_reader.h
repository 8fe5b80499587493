#pragma once

#include <posewire.h>
#include <posewire/commands.h>

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "client_sdk/c/axes.h"

namespace posewire::c {

// What pw_command::kind holds. Callers' programs store these, so none is ever renumbered.
enum class Kind : std::uint8_t {
  kSpawn = 1,
  kDespawn,
  kMove,
  kPlay,
  kStop,
  kStopAll,
  kAdjust,
  kSetPose,
  kDrive,
  kImpulse,
  kFocus,
  kHide,
  kShow,
  kLoad,
  kSetShapes,
  kRaycast,
};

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

 private:
  template <typename Struct>
  Command read_as(const pw_command& command);
  template <typename Element>
  std::span<const Element> array(const char* field, const Element* elements, std::uint32_t count,
                                 std::size_t most);
  template <typename Enum>
  Enum choice(const char* field, std::int32_t value, Enum last);
  std::vector<std::string> names(const char* field, const pw_names& list);

  Spawn read(const pw_spawn& spawn);
  static Despawn read(const pw_despawn& despawn);
  Move read(const pw_move& move) const;
  Play read(const pw_play& play);
  static Stop read(const pw_stop& stop);
  StopAll read(const pw_stop_all& stop_all);
  static Adjust read(const pw_adjust& adjust);
  SetPose read(const pw_set_pose& set_pose);
  Drive read(const pw_drive& drive);
  Impulse read(const pw_impulse& impulse) const;
  Focus read(const pw_focus& focus) const;
  static Hide read(const pw_hide& hide);
  static Show read(const pw_show& show);
  Load read(const pw_load& load);
  SetShapes read(const pw_set_shapes& set_shapes);
  Raycast read(const pw_raycast& raycast);

  Axes axes_;
  pw_status status_ = PW_OK;
};

}  // namespace posewire::c
