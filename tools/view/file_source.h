#pragma once

#include <memory>

#include "tools/view/preview.h"
#include "tools/view/source.h"
#include "tools/view/watched.h"

namespace posewire::view {

// Reads it now, and again whenever one of the files that it drew on is saved.
Result<std::unique_ptr<Source>> open_file(Watched<Preview>::Read read);

}  // namespace posewire::view
