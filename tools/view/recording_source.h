#pragma once

#include <filesystem>
#include <memory>

#include "tools/view/source.h"

namespace posewire::view {

Result<std::unique_ptr<Source>> open_recording(const std::filesystem::path& file);

}  // namespace posewire::view
