#include "client_sdk/core/link/live_poses.h"

#include <algorithm>

#include "common/base/error.h"
#include "common/commands/check_command.h"

namespace posewire::sdk {

Status LivePoses::set(const RemoteCharacter& character, std::span<const JointPose> joints,
                      const codec::PoseCodec& codec) {
  if (Status valid = check_joint_poses(joints); !valid) return valid;
  const anim::Rig& rig = character.rig()->rig();
  pose_ = rig.rest_pose();
  anim::JointSet carried;
  for (const JointPose& given : joints) {
    const Result<std::size_t> joint = rig.require_joint(given.joint);
    if (!joint) return joint.error();
    Trs transform = pose_.joint(*joint);
    if (given.position) transform.translation = to_glm(*given.position);
    if (given.rotation) transform.rotation = glm::normalize(to_glm(*given.rotation));
    pose_.set_joint(*joint, transform);
    carried.set(*joint);
  }
  // Each stands alone: the newest is all that matters, so none may depend on one that was lost.
  const codec::Lattice& lattice = character.rig()->lattice(wire::kLivePoseLevel);
  lattice.quantise(quantiser_, {}, pose_, carried, frame_);
  codec.encode(lattice, frame_, nullptr, coded_);
  if (coded_.count() > 1) {
    return make_error(ErrorCode::kLimit,
                      "the live pose is over the limit of {} bytes; stream fewer joints",
                      codec::kMaxPartBytes);
  }

  const wire::Slot slot = character.entry().slot;
  std::size_t index = 0;
  while (index < count_ && samples_[index].slot != slot) ++index;
  if (index == samples_.size()) samples_.emplace_back();
  count_ = std::max(count_, index + 1);
  samples_[index].slot = slot;
  samples_[index].coded = coded_;
  return {};
}

void LivePoses::write(RoomTime stamp, net::Channel& channel) {
  entries_.clear();
  entries_.add_stamp(stamp);
  const std::size_t waiting = count_;
  for (; count_ > 0; --count_) {
    const Sample& sample = samples_[count_ - 1];
    const wire::PoseEntry entry{
        .slot = sample.slot, .level = wire::kLivePoseLevel, .bytes = sample.coded.bytes};
    if (!entries_.add(entry, channel.room())) break;
  }
  if (count_ < waiting) channel.add_poses(entries_.bytes());
}

}  // namespace posewire::sdk
