#pragma once

#include <vector>

#include "common/formats/draft.h"
#include "common/formats/gltf/accessors.h"
#include "common/formats/gltf/json.h"
#include "common/formats/gltf/nodes.h"
#include "common/formats/key_budget.h"

namespace posewire::formats::gltf {

struct Animations {
  std::vector<Draft::Clip> clips;
  // Those that a clip keys, and `visible` for each node that declares it.
  std::vector<anim::Property> properties;
};

// Also marks the nodes that the result refers to as moving.
Animations read_animations(const Json& root, Accessors& accessors, Nodes& nodes, KeyBudget& budget,
                           Warnings& warnings);

}  // namespace posewire::formats::gltf
