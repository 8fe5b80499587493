#include "client_sdk/core/assets/remote_rig.h"

#include <utility>

#include "common/anim/eval/model_pose.h"

namespace posewire::sdk {
namespace {

Transform to_transform(const Rigid& rigid) {
  return to_plain(Trs{rigid.translation, rigid.rotation});
}

JointInfo describe(const anim::Rig& rig, const anim::Joint& joint) {
  JointInfo info{.name = joint.name,
                 .parent = joint.parent,
                 .rest = to_plain(anim::local_transform(joint, joint.rest)),
                 .c0 = to_transform(joint.pre),
                 .c1 = to_transform(inverse(joint.post)),
                 .part1 = joint.name};
  if (joint.parent != anim::kNoParent)
    info.part0 = rig.joints()[static_cast<std::size_t>(joint.parent)].name;
  if (const auto& box = joint.box) {
    info.box = {to_plain(box->size),
                to_transform(box->offset),
                {box->color.r, box->color.g, box->color.b, box->color.a}};
  }
  return info;
}

}  // namespace

void RemoteRig::set(anim::Rig arrived) {
  target_->rig = std::make_shared<const anim::Rig>(std::move(arrived));
  for (const anim::Joint& joint : rig().joints()) joints_.push_back(describe(rig(), joint));
  for (const anim::Property& property : rig().properties()) {
    properties_.push_back({property.target, property.name});
  }
}

const codec::Lattice& RemoteRig::lattice(codec::Level level) {
  auto& lattice = lattices_.at(level);
  if (!lattice) lattice = std::make_unique<const codec::Lattice>(target_->rig, level);
  return *lattice;
}

}  // namespace posewire::sdk
