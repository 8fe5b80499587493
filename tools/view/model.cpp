#include "tools/view/model.h"

#include <algorithm>
#include <glm/gtc/type_ptr.hpp>
#include <map>
#include <utility>

#include "common/anim/eval/model_pose.h"
#include "server/content/formats/property_names.h"
#include "tools/view/body.h"

namespace posewire::view {
namespace {

using json::Json;

Json numbers(const glm::vec3& v) {
  return {v.x, v.y, v.z};
}

Json numbers(const glm::quat& q) {
  return {q.x, q.y, q.z, q.w};
}

Json block_json(const glm::vec3& size, const Rigid& offset) {
  return {{"size", numbers(size)},
          {"position", numbers(offset.translation)},
          {"rotation", numbers(offset.rotation)}};
}

Json joints_json(const anim::Rig& rig, const Body& body) {
  const std::vector<WorldTransform> rest = world_pose(rig, rig.rest_pose());
  Json all = Json::array();
  for (std::size_t index = 0; index < rest.size(); ++index) {
    const anim::Joint& joint = rig.joints()[index];
    Json object{{"name", joint.name},
                {"parent", joint.parent},
                {"offset", numbers(anim::local_transform(joint, joint.rest).translation)},
                {"rest", numbers(glm::vec3(to_glm(rest[index].position)))},
                {"turn", numbers(to_glm(rest[index].rotation))},
                {"scale", numbers(to_glm(rest[index].scale))}};
    if (body.controls[index]) object["isControl"] = true;
    // Beside a body, boxes are only the bounds of its helmet and its weapons.
    if (joint.box && body.parts.empty()) {
      const glm::vec4& color = joint.box->color;
      object["box"] = block_json(joint.box->size, joint.box->offset);
      object["box"]["color"] = {color.r, color.g, color.b, color.a};
    }
    all.push_back(std::move(object));
  }
  return all;
}

Json rig_json(std::string_view name, const anim::Rig& rig, const Mesh* mesh) {
  const Body body = fit_body(rig);
  Json object{{"name", name}, {"joints", joints_json(rig, body)}, {"body", Json::array()}};
  for (const auto& [joint, offset, size, radius] : body.parts) {
    Json& part = object["body"].emplace_back(block_json(size, offset));
    part["joint"] = joint;
    part["radius"] = radius;
  }
  if (mesh == nullptr) return object;
  Json properties = Json::array();
  for (const anim::Property& property : rig.properties())
    properties.push_back({{"target", property.target}, {"name", property.name}});
  object["mesh"] = {{"id", mesh->id}, {"properties", std::move(properties)}};
  return object;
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

Model::Model(std::string_view name, std::shared_ptr<const anim::Rig> rig,
             std::shared_ptr<const Mesh> mesh)
    : name_(name),
      rig_(std::move(rig)),
      mesh_(std::move(mesh)),
      hit_shapes_(*room::HitShapes::create(*rig_, {})),
      json_(rig_json(name, *rig_, mesh_.get())),
      hash_(std::hash<std::string>()(json::dump(json_))) {
  const std::span<const anim::Joint> joints = rig_->joints();
  const std::span<const anim::Property> properties = rig_->properties();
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
      std::copy_n(glm::value_ptr(box->color), 4, &rest.values[Look::kColor]);
    looks_.push_back({index, rest, std::move(found->second)});
  }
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
