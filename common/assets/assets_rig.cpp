#include <algorithm>
#include <utility>

#include "common/assets/assets.h"
#include "common/assets/assets_message.h"
#include "common/base/limits.h"
#include "common/base/text.h"
#include "posewire/v1/assets.pb.h"

namespace posewire::wire {
namespace {

using Floats = google::protobuf::RepeatedField<float>;

template <typename Vector>
void write(const Vector& value, const Vector& unwritten, Floats& out) {
  if (value == unwritten) return;
  for (int component = 0; component < Vector::length(); ++component) out.Add(value[component]);
}

// An empty list leaves `out` as it is.
template <typename Vector>
bool read(const Floats& list, Vector& out) {
  if (list.size() != Vector::length()) return list.empty();
  for (int component = 0; component < Vector::length(); ++component) {
    out[component] = list[component];
  }
  return true;
}

void write(const Trs& transform, v1::RigAsset::Transform& out) {
  const Trs identity;
  write(transform.translation, identity.translation, *out.mutable_translation());
  write(transform.rotation, identity.rotation, *out.mutable_rotation());
  write(transform.scale, identity.scale, *out.mutable_scale());
}

bool read(const v1::RigAsset::Transform& message, Rigid& out) {
  return read(message.translation(), out.translation) && read(message.rotation(), out.rotation);
}

bool read(const v1::RigAsset::Transform& message, Trs& out) {
  return read(message.translation(), out.translation) && read(message.rotation(), out.rotation) &&
         read(message.scale(), out.scale);
}

void write(const anim::Box& box, v1::RigAsset::Box& out) {
  write({box.offset.translation, box.offset.rotation, box.size}, *out.mutable_shape());
  write(box.color, anim::Box().color, *out.mutable_color());
  out.set_density(box.density);
}

bool read(const v1::RigAsset::Box& message, anim::Box& out) {
  out.density = message.density();
  return read(message.shape(), out.offset) && read(message.shape().scale(), out.size) &&
         read(message.color(), out.color);
}

void write(const anim::Flesh& flesh, v1::RigAsset::Flesh& out) {
  write({flesh.offset.translation, flesh.offset.rotation, flesh.size}, *out.mutable_shape());
  out.set_radius(flesh.radius);
  out.set_density(flesh.density);
}

bool read(const v1::RigAsset::Flesh& message, anim::Flesh& out) {
  out = {.size = Trs().scale, .radius = message.radius(), .density = message.density()};
  return read(message.shape(), out.offset) && read(message.shape().scale(), out.size);
}

void write(const anim::JointDrive& drive, v1::RigAsset::Drive& out) {
  out.set_kinematic(drive.kinematic);
  out.set_linear_strength(drive.linear_strength);
  out.set_linear_damping(drive.linear_damping);
  out.set_angular_strength(drive.angular_strength);
  out.set_angular_damping(drive.angular_damping);
  out.set_max_force(drive.max_force);
  out.set_max_torque(drive.max_torque);
}

anim::JointDrive drive_of(const v1::RigAsset::Drive& message) {
  return {.kinematic = message.kinematic(),
          .linear_strength = message.linear_strength(),
          .linear_damping = message.linear_damping(),
          .angular_strength = message.angular_strength(),
          .angular_damping = message.angular_damping(),
          .max_force = message.max_force(),
          .max_torque = message.max_torque()};
}

void write(const anim::Joint& joint, v1::RigAsset::Joint& out) {
  out.set_name(joint.name);
  out.set_bone(joint.bone);
  out.set_alias(joint.alias);
  out.set_parent(static_cast<std::uint32_t>(joint.parent + 1));
  if (joint.rest != Trs()) write(joint.rest, *out.mutable_rest());
  if (joint.pre != Rigid()) write({joint.pre.translation, joint.pre.rotation}, *out.mutable_pre());
  if (joint.post != Rigid()) {
    write({joint.post.translation, joint.post.rotation}, *out.mutable_post());
  }
  if (joint.box) write(*joint.box, *out.mutable_box());
  if (joint.flesh) write(*joint.flesh, *out.mutable_flesh());
  if (joint.drive != anim::JointDrive()) write(joint.drive, *out.mutable_drive());
}

bool read(const v1::RigAsset::Joint& message, anim::Joint& out) {
  out.name = message.name();
  out.bone = message.bone();
  out.alias = message.alias();
  out.parent = static_cast<int>(std::min<std::size_t>(message.parent(), limits::kJoints + 1)) - 1;
  if (message.has_drive()) out.drive = drive_of(message.drive());
  return read(message.rest(), out.rest) && read(message.pre(), out.pre) &&
         read(message.post(), out.post) &&
         (!message.has_box() || read(message.box(), out.box.emplace(anim::Box()))) &&
         (!message.has_flesh() || read(message.flesh(), out.flesh.emplace(anim::Flesh())));
}

}  // namespace

Bytes encode(const anim::Rig& rig) {
  v1::RigAsset message;
  message.set_version(kAssetVersion);
  for (const anim::Joint& joint : rig.joints()) write(joint, *message.add_joints());
  for (const anim::Property& property : rig.properties()) {
    v1::RigAsset::Property& out = *message.add_properties();
    out.set_target(property.target);
    out.set_name(property.name);
    out.set_rest(property.rest);
    for (const auto& [driven, weight] : property.drives) {
      out.add_driven(driven);
      out.add_weights(weight);
    }
  }
  return serialize_asset(message);
}

Result<anim::Rig> decode_rig(ByteView bytes) {
  v1::RigAsset message;
  const Status parsed =
      parse_asset(bytes,
                  {{v1::RigAsset::kJointsFieldNumber, "joints", limits::kJoints},
                   {v1::RigAsset::kPropertiesFieldNumber, "properties", limits::kProperties}},
                  "rig", message);
  if (!parsed) return parsed.error();

  std::vector<anim::Joint> joints;
  for (const v1::RigAsset::Joint& joint : message.joints()) {
    if (!read(joint, joints.emplace_back())) {
      return invalid("joint {}: a vector has the wrong length", quote(joint.name()));
    }
  }
  std::vector<anim::Property> properties;
  for (const v1::RigAsset::Property& property : message.properties()) {
    properties.push_back({property.target(), property.name(), property.rest()});
    for (int index = 0; index < std::min(property.driven_size(), property.weights_size()); ++index)
      properties.back().drives.emplace_back(property.driven(index), property.weights(index));
  }
  return anim::Rig::create(std::move(joints), std::move(properties));
}

}  // namespace posewire::wire
