#pragma once

#include <vector>

#include "server/content/formats/draft.h"
#include "server/content/formats/gltf/accessors.h"
#include "server/content/formats/gltf/nodes.h"
#include "server/content/formats/gltf/vrm.h"
#include "server/content/formats/json_reader.h"
#include "server/content/formats/key_budget.h"

namespace posewire::formats::gltf {

struct Animations {
  std::vector<Draft::Clip> clips;
  // Those that a clip keys, `visible` for each node that declares it, and a VRM's expressions.
  std::vector<anim::Property> properties;
};

// Also marks the nodes that the result refers to as moving.
Animations read_animations(const Json& root, const Vrm& vrm, Accessors& accessors, Nodes& nodes,
                           KeyBudget& budget, Warnings& warnings);

}  // namespace posewire::formats::gltf
