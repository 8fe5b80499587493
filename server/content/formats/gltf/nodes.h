#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "common/anim/data/rig.h"
#include "server/content/formats/json_reader.h"

namespace posewire::formats::gltf {

// A file's node tree, and the rig that is made from the part of it that can move.
class Nodes {
 public:
  // Refuses a cycle, or a node with two parents.
  explicit Nodes(Json root);

  // One that is shared is numbered here. If only one of its holders is a joint, that joint has the
  // plain name, and this one as its alias.
  const std::string& name(std::size_t node) const { return names_[node]; }
  const std::vector<std::size_t>& parents_first() const { return order_; }
  std::optional<std::size_t> parent(std::size_t node) const { return parents_[node]; }
  void mark_moving(std::size_t node) { moving_[node] = true; }
  // A matrix does not say which axis it mirrors, and a clip's key does.
  void note_scale(std::size_t node, const glm::vec3& key) { keyed_scales_.emplace(node, key); }
  void set_bones(std::map<std::size_t, std::string> bones);

  // Skin joints, the marked nodes and their ancestors, with parents first. If there are none, the
  // file is a still prop and every node is a joint.
  std::vector<anim::Joint> joints(Warnings& warnings) const;
  // By node: its place among those, or anim::kNoParent.
  std::vector<int> joint_numbers() const;
  // The names of a skinned character's rigid meshes that hang on its joints, and are not joints.
  std::vector<std::string> props() const;

 private:
  void link_children();
  void sort_parents_first();
  std::vector<bool> choose_joints() const;
  void restore_names(const std::vector<int>& joint_of, std::vector<anim::Joint>& joints) const;
  void add_boxes(const std::vector<int>& joint_of, std::vector<anim::Joint>& joints) const;

  Json root_;
  Json nodes_;
  std::vector<std::string> names_;
  std::vector<std::optional<std::size_t>> parents_;
  std::vector<std::size_t> order_;
  std::vector<bool> moving_;
  std::map<std::size_t, glm::vec3> keyed_scales_;
  std::map<std::size_t, std::string> bones_;
};

// Relative to its parent. `keyed_scale` says which axes a matrix mirrors.
Trs transform_of(const Json& node, const std::optional<glm::vec3>& keyed_scale = std::nullopt);

// The "name" of each item of an array, or empty.
std::vector<std::string> names_in(const Json& array);

}  // namespace posewire::formats::gltf
