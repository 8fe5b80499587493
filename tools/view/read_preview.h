#pragma once

#include <filesystem>

#include "tools/asset_flags.h"
#include "tools/view/preview.h"

namespace posewire::tools {

// Each clip on the rig that it fits best, and then each rig at rest.
Result<view::Preview> read_preview(const std::filesystem::path& file, const AssetFlags& assets,
                                   const RigFlags& rig, formats::Provenance& provenance);

}  // namespace posewire::tools
