#pragma once

#include <cstddef>
#include <map>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "server/content/formats/draft.h"
#include "server/content/formats/meshcraft/conventions.h"
#include "server/content/formats/meshcraft/library.h"

namespace posewire::formats::meshcraft {

// An object where it stands in the scene. Each copy that an instance makes is one.
struct Part {
  std::string name;
  int parent = anim::kNoParent;
  const Object* object = nullptr;
  const Material* material = nullptr;
  bool keyed = false;
  std::map<std::string_view, float> properties;  // Those that the rig declares, at rest.
};

// The objects with their instances expanded, and the rig that they make.
class Scene {
 public:
  // The arguments must outlive the scene.
  Scene(const std::vector<Object>& objects, const Library& library, Warnings& warnings);
  // For actions that come without objects: a root for each target.
  explicit Scene(const std::vector<std::string>& targets);

  std::span<Part> parts() { return parts_; }
  // Every part that was given this name.
  std::vector<Part*> parts_named(std::string_view name);
  Error unknown_target(std::string_view name) const;

  // Call it after the actions have marked what they key.
  Draft::Rig rig(const Conventions& conventions, Warnings& warnings) const;

 private:
  struct Surroundings;

  void place(const std::vector<Object>& objects, const Surroundings& around, const Library& library,
             Warnings& warnings);
  void settle_names();
  std::vector<bool> choose_joints(Warnings& warnings) const;

  std::vector<Part> parts_;
  std::multimap<std::string, std::size_t, std::less<>> by_name_;
  std::set<std::string_view> open_definitions_;
};

}  // namespace posewire::formats::meshcraft
