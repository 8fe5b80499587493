#pragma once

#include <memory>
#include <string>
#include <vector>

#include "common/anim/data/clip.h"
#include "common/anim/data/graph.h"
#include "common/anim/data/rig.h"

namespace posewire::anim {

// The rigs and clips of one file. Their full names are "BUNDLE/NAME"; a rig or clip whose own name
// is empty is just "BUNDLE". Clips also answer to "BUNDLE/#INDEX", and an only clip to "BUNDLE".
struct Bundle {
  struct NamedRig {
    std::string name;
    std::shared_ptr<const Rig> rig;
  };
  struct NamedClip {
    std::string name;
    std::shared_ptr<const Clip> clip;
  };
  struct NamedGraph {
    std::string name;
    Graph graph;
    // Numbered through `clips` and on through `graphs`. A blend's are clips, and a machine's are
    // clips or earlier blends.
    std::vector<std::uint32_t> parts;
  };

  std::string name;
  std::vector<NamedRig> rigs;
  std::vector<NamedClip> clips;
  std::vector<NamedGraph> graphs;

  std::string full_name(const std::string& own_name) const {
    return own_name.empty() ? name : name + "/" + own_name;
  }
};

}  // namespace posewire::anim
