#pragma once

#include <cstddef>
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

  const std::string& name(std::size_t node) const { return names_[node]; }
  void mark_moving(std::size_t node) { moving_[node] = true; }

  // Skin joints, the marked nodes and their ancestors, with parents first. If there are none, the
  // file is a still prop and every node is a joint.
  std::vector<anim::Joint> joints(Warnings& warnings) const;

 private:
  void link_children();
  void sort_parents_first();
  std::vector<bool> choose_joints() const;
  void add_boxes(const std::vector<int>& joint_of, std::vector<anim::Joint>& joints) const;

  Json root_;
  Json nodes_;
  std::vector<std::string> names_;
  std::vector<std::optional<std::size_t>> parents_;
  std::vector<std::size_t> order_;
  std::vector<bool> moving_;
};

// The "name" of each item of an array, or empty.
std::vector<std::string> names_in(const Json& array);

}  // namespace posewire::formats::gltf
