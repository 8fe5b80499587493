#include "server/content/formats/meshcraft/scene.h"

#include <algorithm>

#include "common/base/limits.h"
#include "common/base/text.h"
#include "server/content/formats/property_names.h"
#include "server/content/formats/unique_names.h"

namespace posewire::formats::meshcraft {
namespace {

constexpr std::size_t kMostObjects = 100'000;  // MeshCraft's own limit.

const Material* find_material(const Object& object, const Library& library, Warnings& warnings) {
  if (object.material.empty()) return nullptr;
  const auto found = library.materials.find(object.material);
  if (found != library.materials.end()) return &found->second;
  warnings.add(object.place, "the unknown material {} is ignored", quote(object.material));
  return nullptr;
}

std::optional<anim::Box> box_of(const Part& part, float metres) {
  if (!part.object->size) return std::nullopt;
  anim::Box box{.size = *part.object->size * metres};
  for (int axis = 0; axis < 3; ++axis) {
    // Viewers stretch the box by a deform that is a property, so it must not count twice.
    if (!part.properties.contains(property_names::kDeform[static_cast<std::size_t>(axis)])) {
      box.size[axis] *= part.object->deform[axis];
    }
  }
  box.size = glm::abs(box.size);
  if (part.material != nullptr) box.color = part.material->base_color;
  return box;
}

// MeshCraft's T(position + pivot) * R * S * T(-pivot), as pre * T * post.
anim::Joint joint_of(const Part& part, const Conventions& conventions) {
  const Object& object = *part.object;
  const glm::vec3 pivot = object.pivot * conventions.metres;
  const Rigid upright{.rotation =
                          part.parent == anim::kNoParent ? conventions.to_y_up : kNoRotation};
  return {.name = part.name,
          .rest = {object.position * conventions.metres,
                   anim::from_euler(object.angles * conventions.radians, conventions.order),
                   object.scale},
          .pre = upright * Rigid{pivot},
          .post = {glm::vec3(0) - pivot},
          .box = box_of(part, conventions.metres)};
}

}  // namespace

struct Scene::Surroundings {
  int parent = anim::kNoParent;
  std::size_t depth = 1;
  std::string prefix;                  // "Instance/", for the objects of a definition.
  const Material* material = nullptr;  // One that replaces each object's own.
};

Scene::Scene(const std::vector<Object>& objects, const Library& library, Warnings& warnings) {
  place(objects, {}, library, warnings);
  settle_names();
}

Scene::Scene(const std::vector<std::string>& targets) {
  static const Object kPlain;
  static const Material kGrey;
  for (const std::string& name : targets) {
    parts_.push_back({.name = name, .object = &kPlain, .material = &kGrey});
  }
  settle_names();
}

void Scene::place(const std::vector<Object>& objects, const Surroundings& around,
                  const Library& library, Warnings& warnings) {
  for (const Object& object : objects) {
    if (parts_.size() == kMostObjects) {
      fail_limit(object.place, "the scene is over the limit of {} objects", kMostObjects);
    }
    if (around.depth > limits::kNesting) {
      fail_limit(object.place, "objects are nested over the limit of {}", limits::kNesting);
    }
    std::string name = object.name.empty() ? "" : around.prefix + object.name;
    if (!around.prefix.empty() && name.size() > limits::kNameBytes / 2) name.clear();
    const Material* material =
        around.material != nullptr ? around.material : find_material(object, library, warnings);
    Surroundings inside{static_cast<int>(parts_.size()), around.depth + 1, around.prefix,
                        object.shares_material ? material : around.material};
    parts_.push_back({name, around.parent, &object, material});
    place(object.children, inside, library, warnings);
    if (object.definition.empty()) continue;

    const auto definition = library.definitions.find(object.definition);
    if (definition == library.definitions.end()) {
      warnings.add(object.place, "the unknown definition {} places nothing",
                   quote(object.definition));
      continue;
    }
    if (!open_definitions_.insert(object.definition).second) {
      fail(object.place, "the definition {} holds an instance of itself", quote(object.definition));
    }
    inside.prefix = (name.empty() ? fmt::format("#{}", inside.parent) : name) + "/";
    place(definition->second, inside, library, warnings);
    open_definitions_.erase(object.definition);
  }
}

void Scene::settle_names() {
  std::vector<std::string> wanted;
  for (const Part& part : parts_) {
    if (!part.name.empty()) by_name_.emplace(part.name, wanted.size());
    wanted.push_back(part.name);
  }
  const std::vector<std::string> names = unique_names(wanted);
  for (std::size_t index = 0; index < parts_.size(); ++index) parts_[index].name = names[index];
}

std::vector<Part*> Scene::parts_named(std::string_view name) {
  std::vector<Part*> parts;
  for (auto [at, end] = by_name_.equal_range(name); at != end; ++at) {
    parts.push_back(&parts_[at->second]);
  }
  return parts;
}

Error Scene::unknown_target(std::string_view name) const {
  std::vector<std::string_view> known;
  for (const auto& [written, index] : by_name_) known.emplace_back(written);
  return unknown_name("target", name, known);
}

std::vector<bool> Scene::choose_joints(Warnings& warnings) const {
  std::vector<bool> chosen(parts_.size(), parts_.size() <= limits::kJoints);
  if (parts_.size() <= limits::kJoints) return chosen;
  std::size_t count = 0;
  for (std::size_t index = parts_.size(); index-- > 0;) {
    const Part& part = parts_[index];
    if (!part.keyed && !chosen[index]) continue;
    ++count;
    chosen[index] = true;
    if (part.parent != anim::kNoParent) chosen[static_cast<std::size_t>(part.parent)] = true;
  }
  if (count == 0 || count > limits::kJoints) {
    fail_limit({}, "the rig would have {} joints; the limit is {}",
               count == 0 ? parts_.size() : count, limits::kJoints);
  }
  warnings.add({}, "{} objects that no action keys are left out, as a rig has at most {} joints",
               parts_.size() - count, limits::kJoints);
  return chosen;
}

Draft::Rig Scene::rig(const Conventions& conventions, Warnings& warnings) const {
  const std::vector<bool> chosen = choose_joints(warnings);
  std::vector<int> index_in_rig(parts_.size());
  Draft::Rig rig;
  for (std::size_t index = 0; index < parts_.size(); ++index) {
    if (!chosen[index]) continue;
    const Part& part = parts_[index];
    index_in_rig[index] = static_cast<int>(rig.joints.size());
    rig.joints.push_back(joint_of(part, conventions));
    if (part.parent != anim::kNoParent) {
      rig.joints.back().parent = index_in_rig[static_cast<std::size_t>(part.parent)];
    }
    rig.properties.push_back(
        {part.name, std::string(anim::kVisible), part.object->visible ? 1.0F : 0.0F});
    for (const auto& [name, rest] : part.properties) {
      if (name != anim::kVisible) rig.properties.push_back({part.name, std::string(name), rest});
    }
  }
  return rig;
}

}  // namespace posewire::formats::meshcraft
