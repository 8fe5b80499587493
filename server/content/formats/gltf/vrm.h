// What VRM 0.x, VRM 1.0 and VRM Animation add to glTF, all in the terms of VRM 1.0.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "server/content/formats/json_reader.h"

namespace posewire::formats::gltf {

// Expressions are properties of this target, such as "expression.happy".
inline constexpr std::string_view kExpressionTarget = "VRM";
inline constexpr std::string_view kExpressionPrefix = "expression.";

struct Vrm {
  struct Bind {
    std::size_t node = 0;
    std::size_t morph = 0;
    float weight = 1;
  };

  std::map<std::size_t, std::string> bones;              // By node.
  std::map<std::string, std::vector<Bind>> expressions;  // By name.

  bool is_animation = false;
  std::map<std::size_t, std::string>
      expression_nodes;  // Each one's x is the weight of an expression.
  std::optional<std::size_t> gaze_node;
};

// It is empty for any other glTF.
Vrm read_vrm(const Json& root, Warnings& warnings);

}  // namespace posewire::formats::gltf
