// Works out from a run's assets what its characters can be and do.
#pragma once

#include <posewire/result.h>

#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "server/content/formats/import.h"
#include "server/room/asset_pack.h"

namespace posewire::bots {

using Packs = std::vector<std::shared_ptr<const room::AssetPack>>;

Result<Packs> read_packs(std::span<const std::filesystem::path> files_or_folders,
                         const formats::ImportOptions& options);

// The assets of examples/assets, which are built into the program.
Packs sample_packs();

// The same assets, with `prefix` before every name.
Packs renamed(const Packs& packs, const std::string& prefix);

struct Act {
  std::string name;  // In full, as "hero/Walk".
  std::shared_ptr<const anim::Clip> clip;
  bool loops = false;
  double ground_speed = 0;        // Metres a second.
  std::vector<std::string> mask;  // Of a layer.
};

// A rig, and what to play on it.
struct Part {
  std::string rig;
  std::shared_ptr<const anim::Rig> skeleton;
  std::vector<Act> gaits;   // One at a time. The first is for standing still.
  std::vector<Act> layers;  // Now and then, over a gait.

  std::vector<std::string> soft_joints;  // What gives way to a shove.
  std::string struck_joint;
  bool does_stunts = false;  // Even when physics is not asked for.
  // What goes limp in a fall. The tips ride on their parents.
  std::vector<std::string> body_joints;
  std::vector<std::string> upper_body_joints;
};

// One for each rig that has clips, those with the most first. A clip goes to the rig that it fits
// best, in its own file if that has any. Fails if no clip fits a rig.
Result<std::vector<Part>> find_parts(const Packs& packs);

}  // namespace posewire::bots
