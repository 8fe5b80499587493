// What an importer is given, and what it gives back.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "common/anim/data/clip.h"
#include "common/anim/data/rig.h"
#include "common/assets/parcel.h"
#include "server/content/formats/diagnostics.h"
#include "server/content/formats/import.h"

namespace posewire::formats {

struct Provenance;

struct ImportContext {
  ImportOptions options;
  std::optional<std::filesystem::path> folder;  // The file's. Absent for bytes from a network.
  Warnings warnings;
  bool is_part_of_set = false;
  const wire::Parcel* parcel = nullptr;  // If there is one, it stands in for the disk.
  Provenance* provenance = nullptr;      // Filled in, if there is one.

  // The file that `relative` names in or below `folder`, and any file's content.
  Result<std::filesystem::path> find(std::string_view relative) const;
  Result<Bytes> read(const std::filesystem::path& file, std::size_t most_bytes) const;
};

// A file's rigs and clips, in the file's own lengths and not yet checked. Names are their own
// names, as in anim::Bundle: empty for the main rig, and unique among the rigs and among the clips.
struct Draft {
  struct Rig {
    std::string name;
    std::vector<anim::Joint> joints;
    std::vector<anim::Property> properties;
  };
  struct Clip {
    std::string name;
    anim::Clip clip;
  };

  std::vector<Rig> rigs;
  std::vector<Clip> clips;
  std::vector<anim::Bundle::NamedGraph> graphs;
};

Draft draft_of(const anim::Bundle& bundle);

// Applies `options.scale` to every length (densities stay as they are) and validates everything.
anim::Bundle finish(Draft draft, const ImportOptions& options);

}  // namespace posewire::formats
