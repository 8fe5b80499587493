#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "server/room/asset_pack.h"
#include "tools/view/model.h"
#include "tools/view/preview.h"
#include "tools/view/staging.h"

namespace posewire::view {

// One version of an animation file, ready to show.
struct Edition {
  struct Original {
    std::string name;
    StagedOriginal staged;
    Model model;
  };
  struct Take {
    std::string name;
    std::shared_ptr<const anim::Clip> clip;
    std::shared_ptr<const Model> model;
    std::optional<Original> original;
  };

  // It is slow.
  static Result<Edition> prepare(Preview preview);

  bool has_graph(std::string_view name) const;
  std::shared_ptr<const Mesh> find_mesh(std::string_view id) const;

  std::vector<Take> takes;                     // At least one. Graphs play on the first one's rig.
  std::shared_ptr<const room::AssetPack> set;  // Null unless it has blends or machines.
  json::Json about;
};

}  // namespace posewire::view
