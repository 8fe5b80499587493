#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "server/content/formats/provenance.h"

namespace posewire::view {

// A glTF's scene, for the page to draw a rig with.
struct Mesh {
  std::string id;  // Changes with the content, so the page may keep what it has loaded.
  Bytes glb;
};

// Null for a file that has none, or with a warning for one whose meshes cannot be read.
std::shared_ptr<const Mesh> load_mesh(const std::filesystem::path& file,
                                      formats::Provenance& provenance,
                                      std::vector<std::string>& warnings);

}  // namespace posewire::view
