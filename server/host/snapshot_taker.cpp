#include "server/host/snapshot_taker.h"

#include <algorithm>
#include <cmath>

#include "common/anim/eval/model_pose.h"
#include "common/base/error.h"
#include "common/base/text.h"
#include "server/host/room_host.h"

namespace posewire::host {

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
  if (!std::isfinite(rewind.drawn_at.value_or(0)))
    return invalid("drawn_at is not a finite number");
  if (rewind.drawn_at && (rewind.time || rewind.viewer.empty()))
    return invalid("drawn_at needs a viewer, and takes the place of time");
  const Result<const room::Character*> found = host.room().require(name);
  if (!found) return found.error();
  const room::Character& character = **found;
  const room::CharacterState* past = host.room().state_of(name);
  if (past == nullptr) {
    return make_error(ErrorCode::kUnavailable, "character {} has no pose until the next tick",
                      quote(name));
  }
  const Result<room::View> view = host.view_of(rewind.viewer, rewind.drawn_at.has_value());
  if (!view) return view.error();

  const room::TickState& state = host.room().state();
  const RoomTime asked = host.room().past_time(rewind.drawn_at ? rewind.drawn_at : rewind.time);
  std::optional<room::Drawing> drawing =
      *view ? (*view)(character.id(), asked) : room::Drawing{asked};
  if (!drawing) {
    return make_error(ErrorCode::kNotFound, "viewer {} does not see character {}",
                      quote(rewind.viewer), quote(name));
  }
  drawing->time = std::max(drawing->time, state.rate.time_of(state.oldest_tick(*past)));
  drawing->clips_only = rewind.clips_only;
  out.time = to_seconds(drawing->time);
  describe(character.rig(), rewinder_.rewind(state, *past, *drawing, *view, asked), out);
  past->timeline->states_at(drawing->time, out.tracks);
  return {};
}

}  // namespace posewire::host
