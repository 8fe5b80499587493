#include "server/embed/snapshot.h"

#include <algorithm>
#include <cmath>

#include "common/anim/eval/model_pose.h"
#include "common/base/error.h"
#include "common/base/text.h"
#include "server/room/rewind.h"

namespace posewire {

const Snapshot::Joint* Snapshot::find_joint(std::string_view name) const {
  const auto found = std::ranges::find(joints, name, &Joint::name);
  return found == joints.end() ? nullptr : &*found;
}

namespace embed {
namespace {

thread_local room::PlacedPose placed;
thread_local std::vector<anim::ModelJoint> model_joints;

Result<Mode> mode_drawn_in(const host::RoomHost& host, std::string_view viewer_name,
                           const room::Character& character) {
  const replication::Viewer* viewer = host.find_viewer(viewer_name);
  if (viewer == nullptr) {
    return make_error(ErrorCode::kNotFound, "viewer {} is not connected", quote(viewer_name));
  }
  if (const std::optional<Mode> mode = viewer->sight().mode_of(character)) return *mode;
  return make_error(ErrorCode::kNotFound, "viewer {} does not see character {}", quote(viewer_name),
                    quote(character.name()));
}

void describe(const anim::Rig& rig, const room::PlacedPose& from, Snapshot& out) {
  out.root = {to_plain(from.root.position), to_plain(from.root.rotation)};
  model_joints.resize(rig.joints().size());
  anim::local_to_model(rig, from.pose, model_joints);
  out.joints.resize(rig.joints().size());
  for (std::size_t index = 0; index < out.joints.size(); ++index) {
    const anim::Joint& joint = rig.joints()[index];
    out.joints[index] = {joint.name, joint.parent,
                         to_plain(anim::local_transform(joint, from.pose.joint(index))),
                         anim::to_world(from.root, model_joints[index])};
  }
  out.properties.resize(rig.properties().size());
  for (std::size_t index = 0; index < out.properties.size(); ++index) {
    const anim::Property& property = rig.properties()[index];
    out.properties[index] = {property.target, property.name, from.pose.properties()[index]};
  }
}

}  // namespace

Status take_snapshot(const host::RoomHost& host, std::string_view name, const Rewind& rewind,
                     Snapshot& out) {
  if (!std::isfinite(rewind.time.value_or(0))) return invalid("time is not a finite number");
  const Result<const room::Character*> found = host.room().require(name);
  if (!found) return found.error();
  const room::Character& character = **found;
  if (character.history().empty()) {
    return make_error(ErrorCode::kUnavailable, "character {} has no pose until the next tick",
                      quote(name));
  }
  std::optional<Mode> mode;
  if (!rewind.viewer.empty()) {
    const Result<Mode> drawn_in = mode_drawn_in(host, rewind.viewer, character);
    if (!drawn_in) return drawn_in.error();
    mode = *drawn_in;
  }

  const RoomTime time = std::max(host.room().past_time(rewind.time),
                                 character.rate().time_of(character.first_tick()));
  room::rewind(character, time, mode, placed);
  out.time = to_seconds(time);
  describe(character.rig(), placed, out);
  character.timeline().states_at(time, out.tracks);
  return {};
}

}  // namespace embed
}  // namespace posewire
