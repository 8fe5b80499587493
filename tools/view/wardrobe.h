#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "tools/view/model.h"
#include "tools/view/watched.h"

namespace posewire::view {

// Makes models of the rigs of a room or a recording, neither of which has meshes, and dresses them
// from the files of --assets.
class Wardrobe {
 public:
  // Each path is a file or a folder. There may be none.
  static Result<Wardrobe> open(std::vector<std::filesystem::path> paths);

  // It lasts until the next update().
  const Model& model_of(std::string_view name, const std::shared_ptr<const anim::Rig>& rig);
  std::shared_ptr<const Mesh> find_mesh(std::string_view id) const;
  std::vector<std::string> warnings() const;

  // Takes up files that were saved, and forgets the rigs that nothing else holds.
  void update(Instant now);

 private:
  struct Costume {
    anim::Bundle::NamedRig rig;  // By its full name.
    std::shared_ptr<const Mesh> mesh;
  };
  struct Stock {
    std::vector<Costume> costumes;
    std::vector<std::string> warnings;
  };

  explicit Wardrobe(Watched<Stock> stock) : stock_(std::move(stock)) {}
  static Status add_file(const std::filesystem::path& file, formats::Provenance& provenance,
                         Stock& stock);
  std::shared_ptr<const Mesh> choose_mesh(std::string_view name, const anim::Rig& rig) const;

  Watched<Stock> stock_;
  std::map<const anim::Rig*, Model> models_;
};

}  // namespace posewire::view
