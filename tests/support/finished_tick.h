// What a room's latest finished tick says of a character, by name.
#pragma once

#include <string_view>

#include "server/room/room.h"

namespace posewire::test {

inline anim::Pose final_pose(const room::TickState& state, const room::CharacterState& character) {
  state::PoseScratch scratch;
  anim::Pose pose;
  state.pose_at(character, state.tick, scratch, pose);
  return pose;
}

inline anim::Pose final_pose(const room::Room& room, std::string_view name) {
  return final_pose(room.state(), *room.state_of(name));
}

// Without its overrides.
inline anim::Pose clip_pose(const room::Room& room, std::string_view name, RoomTime time) {
  state::PoseScratch scratch;
  anim::Pose pose;
  state::evaluate(room.state_of(name)->pose_state(), time, scratch, pose);
  return pose;
}

inline anim::JointSet overridden_joints(const room::Room& room, std::string_view name) {
  const room::TickState& state = room.state();
  return state::joints_of(state.sample_at(*room.state_of(name), state.tick).overrides);
}

}  // namespace posewire::test
