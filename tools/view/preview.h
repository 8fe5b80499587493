#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "server/content/formats/provenance.h"
#include "tools/view/mesh.h"

namespace posewire::view {

// What an animation file has to show.
struct Preview {
  struct Take {
    std::string name;
    anim::Bundle::NamedRig rig;
    std::shared_ptr<const anim::Clip> clip;
    // If the clip was retargeted, what from; and the mesh of that, if it has one.
    std::optional<formats::Original> original;
    std::shared_ptr<const Mesh> original_mesh;
  };

  std::string title;
  std::vector<Take> takes;           // At least one.
  std::shared_ptr<const Mesh> mesh;  // Of their rig, if that has one.
  anim::Bundle set;                  // Its blends and machines, with their clips and one rig.
  std::vector<std::string> warnings;
};

}  // namespace posewire::view
