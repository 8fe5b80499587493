#include "server/host/snapshot_taker.h"

#include <algorithm>
#include <cmath>

#include "common/anim/eval/model_pose.h"
#include "common/base/error.h"
#include "common/base/text.h"
#include "server/host/room_host.h"

namespace posewire::host {
namespace {

Result<Mode> mode_drawn_in(const RoomHost& host, std::string_view viewer_name,
                           const room::Character& character) {
  const replication::Viewer* viewer = host.find_viewer(viewer_name);
  if (viewer == nullptr) {
    return make_error(ErrorCode::kNotFound, "viewer {} is not connected", quote(viewer_name));
  }
  if (const std::optional<Mode> mode = viewer->interest().mode_of(character.id())) return *mode;
  return make_error(ErrorCode::kNotFound, "viewer {} does not see character {}", quote(viewer_name),
                    quote(character.name()));
}

}  // namespace

void SnapshotTaker::describe(const anim::Rig& rig, const room::PlacedPose& from, Snapshot& out) {
  out.root = {to_plain(from.root.position), to_plain(from.root.rotation)};
  model_joints_.resize(rig.joints().size());
  anim::local_to_model(rig, from.pose, model_joints_);
  out.joints.resize(rig.joints().size());
  for (std::size_t index = 0; index < out.joints.size(); ++index) {
    const anim::Joint& joint = rig.joints()[index];
    out.joints[index] = {joint.name, joint.parent,
                         to_plain(anim::local_transform(joint, from.pose.joint(index))),
                         anim::to_world(from.root, model_joints_[index])};
  }
  out.properties.resize(rig.properties().size());
  for (std::size_t index = 0; index < out.properties.size(); ++index) {
    const anim::Property& property = rig.properties()[index];
    out.properties[index] = {property.target, property.name, from.pose.properties()[index]};
  }
}

Status SnapshotTaker::take(const RoomHost& host, std::string_view name, const Rewind& rewind,
                           Snapshot& out) {
  if (!std::isfinite(rewind.time.value_or(0))) return invalid("time is not a finite number");
  const Result<const room::Character*> found = host.room().require(name);
  if (!found) return found.error();
  const room::Character& character = **found;
  const room::CharacterState* past = host.room().state_of(name);
  if (past == nullptr) {
    return make_error(ErrorCode::kUnavailable, "character {} has no pose until the next tick",
                      quote(name));
  }
  std::optional<Mode> mode;
  if (!rewind.viewer.empty()) {
    const Result<Mode> drawn_in = mode_drawn_in(host, rewind.viewer, character);
    if (!drawn_in) return drawn_in.error();
    mode = *drawn_in;
  }

  const room::TickState& state = host.room().state();
  const RoomTime time =
      std::max(host.room().past_time(rewind.time), state.rate.time_of(past->info->first_tick));
  out.time = to_seconds(time);
  describe(character.rig(), rewinder_.rewind(state, *past, time, mode), out);
  past->timeline->states_at(time, out.tracks);
  return {};
}

}  // namespace posewire::host
