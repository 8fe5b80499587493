#pragma once

#include <filesystem>
#include <memory>
#include <vector>

#include "tools/view/source.h"

namespace posewire::view {

// `assets` are where to find meshes.
Result<std::unique_ptr<Source>> open_recording(const std::filesystem::path& file,
                                               std::vector<std::filesystem::path> assets);

}  // namespace posewire::view
