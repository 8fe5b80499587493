#include "tools/view/model.h"

#include <algorithm>
#include <initializer_list>
#include <map>

#include "client_sdk/core/assets/remote_rig.h"
#include "common/anim/eval/model_pose.h"
#include "server/content/formats/property_names.h"
#include "server/content/json/json_text.h"

namespace posewire::view {
namespace {

std::string numbers(std::initializer_list<float> values) {
  json::JsonArray array;
  for (const float value : values) array.number(value);
  return array.str();
}

std::string numbers(const Vec3& v) {
  return numbers({v.x, v.y, v.z});
}

std::string box_json(const JointBox& box) {
  const Quat& turn = box.offset.rotation;
  return json::JsonObject()
      .raw("size", numbers(box.size))
      .raw("position", numbers(box.offset.translation))
      .raw("rotation", numbers({turn.x, turn.y, turn.z, turn.w}))
      .raw("color", numbers({box.color[0], box.color[1], box.color[2], box.color[3]}))
      .str();
}

std::string joints_json(std::span<const JointInfo> joints) {
  json::JsonArray all;
  std::vector<anim::ModelJoint> rest;
  for (const JointInfo& joint : joints) {
    const Trs local{to_glm(joint.rest.translation), to_glm(joint.rest.rotation),
                    to_glm(joint.rest.scale)};
    const anim::ModelJoint parent =
        joint.parent < 0 ? anim::ModelJoint() : rest[static_cast<std::size_t>(joint.parent)];
    rest.push_back(anim::child_of(parent, local));

    json::JsonObject one;
    one.text("name", joint.name)
        .number("parent", joint.parent)
        .raw("offset", numbers(joint.rest.translation))
        .raw("rest", numbers(to_plain(rest.back().position)));
    if (joint.box) one.raw("box", box_json(*joint.box));
    all.raw(one.str());
  }
  return all.str();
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
    : json_(json::JsonObject().text("name", name).raw("joints", joints_json(joints)).str()),
      hash_(std::hash<std::string>()(json_)) {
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
