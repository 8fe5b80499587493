#include "tools/view/model.h"

#include <algorithm>
#include <map>

#include "client_sdk/core/assets/remote_rig.h"
#include "common/anim/eval/model_pose.h"
#include "server/content/formats/property_names.h"

namespace posewire::view {
namespace {

using json::Json;

Json numbers(const Vec3& v) {
  return {v.x, v.y, v.z};
}

Json box_json(const JointBox& box) {
  const Quat& turn = box.offset.rotation;
  return {{"size", numbers(box.size)},
          {"position", numbers(box.offset.translation)},
          {"rotation", {turn.x, turn.y, turn.z, turn.w}},
          {"color", box.color}};
}

Json joints_json(std::span<const JointInfo> joints) {
  Json all = Json::array();
  std::vector<anim::ModelJoint> rest;
  for (const JointInfo& joint : joints) {
    const Trs local{to_glm(joint.rest.translation), to_glm(joint.rest.rotation),
                    to_glm(joint.rest.scale)};
    const anim::ModelJoint parent =
        joint.parent < 0 ? anim::ModelJoint() : rest[static_cast<std::size_t>(joint.parent)];
    rest.push_back(anim::child_of(parent, local));

    all.push_back({{"name", joint.name},
                   {"parent", joint.parent},
                   {"offset", numbers(joint.rest.translation)},
                   {"rest", numbers(to_plain(rest.back().position))}});
    if (joint.box) all.back()["box"] = box_json(*joint.box);
  }
  return all;
}

std::optional<std::size_t> value_set_by(std::string_view property) {
  namespace names = formats::property_names;
  if (property == anim::kVisible) return Look::kVisible;
  using Group = std::pair<std::size_t, std::span<const std::string_view>>;
  for (const auto& [first, group] :
       {Group(Look::kDeform, names::kDeform), Group(Look::kColor, names::kBaseColor),
        Group(Look::kEmissive, names::kEmissive)}) {
    const auto found = std::ranges::find(group, property);
    if (found != group.end()) return first + static_cast<std::size_t>(found - group.begin());
  }
  return std::nullopt;
}

}  // namespace

Model::Model(std::string_view name, std::span<const JointInfo> joints,
             std::span<const PropertyInfo> properties)
    : json_{{"name", name}, {"joints", joints_json(joints)}},
      hash_(std::hash<std::string>()(json::dump(json_))) {
  std::map<std::string_view, std::vector<Binding>> by_target;
  for (std::size_t index = 0; index < properties.size(); ++index) {
    if (const auto value = value_set_by(properties[index].name))
      by_target[properties[index].target].push_back({*value, index});
  }
  for (std::size_t index = 0; index < joints.size(); ++index) {
    const auto found = by_target.find(joints[index].name);
    if (found == by_target.end()) continue;
    Look rest;
    if (const auto& box = joints[index].box)
      std::ranges::copy(box->color, &rest.values[Look::kColor]);
    looks_.push_back({index, rest, std::move(found->second)});
  }
}

Model Model::of(std::string_view name, const anim::Rig& rig) {
  sdk::RemoteRig described({});
  described.set(rig);
  return {name, described.joints(), described.properties()};
}

std::vector<WorldTransform> world_pose(const anim::Rig& rig, const anim::Pose& pose,
                                       const Placement& root) {
  std::vector<anim::ModelJoint> model(rig.joints().size());
  anim::local_to_model(rig, pose, model);
  std::vector<WorldTransform> world;
  world.reserve(model.size());
  for (const anim::ModelJoint& joint : model) world.push_back(anim::to_world(root, joint));
  return world;
}

}  // namespace posewire::view
