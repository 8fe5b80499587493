#include "tests/compat/bundle.h"

#include <fmt/format.h>

namespace posewire::compat {
namespace {

std::string exact(float value) {
  return fmt::to_string(value);
}

std::string exact(const glm::vec3& v) {
  return fmt::format("{} {} {}", v.x, v.y, v.z);
}

std::string exact(const glm::quat& q) {
  return fmt::format("{} {} {} {}", q.x, q.y, q.z, q.w);
}

std::string exact(const Rigid& rigid) {
  return exact(rigid.translation) + " " + exact(rigid.rotation);
}

void transcribe_joint(const anim::Joint& joint, Lines& out) {
  out.push_back(fmt::format("  joint {} parent {} rest {} {} {}", joint.name, joint.parent,
                            exact(joint.rest.translation), exact(joint.rest.rotation),
                            exact(joint.rest.scale)));
  out.push_back(fmt::format("    pre {} post {}", exact(joint.pre), exact(joint.post)));
  const anim::JointDrive& drive = joint.drive;
  out.push_back(fmt::format("    drive {} {} {} {} {} {} {}", drive.kinematic,
                            drive.linear_strength, drive.linear_damping, drive.angular_strength,
                            drive.angular_damping, drive.max_force, drive.max_torque));
  if (const std::optional<anim::Box>& box = joint.box) {
    out.push_back(fmt::format("    box {} offset {} color {} {} density {}", exact(box->size),
                              exact(box->offset), exact(glm::vec3(box->color)), box->color.w,
                              box->density));
  }
}

template <typename Value>
void transcribe_curve(const std::string& name, const anim::Curve<Value>& curve, Lines& out) {
  for (std::size_t key = 0; key < curve.times.size(); ++key) {
    std::string& line =
        out.emplace_back(fmt::format("    {} at {} is {} ease {}", name, curve.times[key],
                                     exact(curve.values[key]), static_cast<int>(curve.ease(key))));
    if (curve.handles.empty()) continue;
    const anim::Handles<Value>& handles = curve.handles[key];
    line += fmt::format(" in {} {} out {} {}", handles.in_time, exact(handles.in), handles.out_time,
                        exact(handles.out));
  }
}

void transcribe_axes(std::string_view name, const std::array<anim::ScalarCurve, 3>& curves,
                     Lines& out) {
  for (std::size_t axis = 0; axis < curves.size(); ++axis) {
    transcribe_curve(fmt::format("{}.{}", name, "xyz"[axis]), curves[axis], out);
  }
}

void transcribe_clip(const std::string& name, const anim::Clip& clip, Lines& out) {
  out.push_back(fmt::format("clip '{}' duration {} looped {} priority {}", name, clip.duration,
                            clip.looped, static_cast<int>(clip.priority)));
  for (const Marker& marker : clip.markers) {
    out.push_back(fmt::format("  marker {} at {} '{}'", marker.name, marker.time, marker.value));
  }
  for (const anim::JointCurves& curves : clip.joints) {
    out.push_back(fmt::format("  joint {} from {}", curves.joint, curves.keyed_from));
    transcribe_axes("translation", curves.translation, out);
    if (const auto* rotation = std::get_if<anim::QuatCurve>(&curves.rotation)) {
      transcribe_curve("rotation", *rotation, out);
    } else if (const auto* euler = std::get_if<anim::EulerCurve>(&curves.rotation)) {
      out.push_back(fmt::format("    order {}", fmt::join(euler->order, " ")));
      transcribe_axes("angle", euler->angles, out);
    }
    transcribe_axes("scale", curves.scale, out);
  }
  for (const anim::PropertyCurve& property : clip.properties) {
    out.push_back(fmt::format("  property {} {}", property.target, property.property));
    transcribe_curve("value", property.curve, out);
  }
}

}  // namespace

Lines transcribe_bundle(const anim::Bundle& bundle) {
  Lines out{fmt::format("bundle '{}'", bundle.name)};
  for (const auto& [name, rig] : bundle.rigs) {
    out.push_back(fmt::format("rig '{}'", name));
    for (const anim::Joint& joint : rig->joints()) transcribe_joint(joint, out);
    for (const anim::Property& property : rig->properties()) {
      out.push_back(
          fmt::format("  property {} {} rest {}", property.target, property.name, property.rest));
    }
  }
  for (const auto& [name, clip] : bundle.clips) transcribe_clip(name, *clip, out);
  return out;
}

}  // namespace posewire::compat
