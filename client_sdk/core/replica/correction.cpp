#include "client_sdk/core/replica/correction.h"

namespace posewire::sdk {

void Correction::absorb(const DrawnPose& shown, const DrawnPose& revised, RoomTime time) {
  const bool root_differs = shown.teleports == revised.teleports && shown.root != revised.root;
  const bool pose_differs = shown.jumps == revised.jumps && shown.pose != revised.pose;
  remaining_ = {time, kLength, root_differs || pose_differs ? 1.0F : 0.0F, 0};

  root_ = {};
  if (root_differs) {
    root_ = {shown.root.position - revised.root.position,
             shown.root.rotation * glm::conjugate(revised.root.rotation)};
  }
  joints_.resize(pose_differs ? shown.pose.joint_count() : 0);
  for (std::size_t joint = 0; joint < joints_.size(); ++joint) {
    const Trs was = shown.pose.joint(joint);
    const Trs is = revised.pose.joint(joint);
    joints_[joint] = {was.translation - is.translation, was.rotation * glm::conjugate(is.rotation),
                      was.scale - is.scale};
  }
}

void Correction::apply(RoomTime time, Placement& root) const {
  const float share = remaining_.at(time);
  if (share == 0) return;
  root.position += root_.position * static_cast<double>(share);
  root.rotation = nlerp(kNoRotation, root_.rotation, share) * root.rotation;
}

void Correction::apply(RoomTime time, anim::Pose& pose) const {
  const float share = remaining_.at(time);
  if (share == 0) return;
  for (std::size_t joint = 0; joint < joints_.size(); ++joint) {
    const Trs& difference = joints_[joint];
    const Trs now = pose.joint(joint);
    pose.set_joint(joint, {now.translation + difference.translation * share,
                           nlerp(kNoRotation, difference.rotation, share) * now.rotation,
                           now.scale + difference.scale * share});
  }
}

}  // namespace posewire::sdk
