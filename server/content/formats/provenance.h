// Where an import came from, for a tool that watches its files or draws it.
#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "server/content/formats/import.h"

namespace posewire::formats {

// A clip as it was before it was retargeted.
struct Original {
  std::filesystem::path file;
  std::shared_ptr<const anim::Rig> rig;
  std::shared_ptr<const anim::Clip> clip;
  glm::mat3 travel{1};  // As in retarget::Retargeted.
  double start = 0;     // Its time when the new clip's is 0.
};

// Imports add to it whether or not they succeed, so a file that was missing is listed too.
struct Provenance {
  std::set<std::filesystem::path> files;  // All that were read or looked for.

  // These are of a set.
  std::filesystem::path source;
  std::map<std::string, Original> originals;  // By the new clips' own names.
};

Result<Imported> import_file(const std::filesystem::path& file, const ImportOptions& options,
                             Provenance& provenance);

struct PackedMeshes {
  Bytes glb;                          // Empty unless the file is a glTF that has meshes.
  std::vector<std::string> warnings;  // Of images that were left out.
};

// A glTF for a renderer: one GLB with all its buffers and images, and nothing to decompress.
Result<PackedMeshes> pack_meshes(const std::filesystem::path& file, Provenance& provenance);

}  // namespace posewire::formats
