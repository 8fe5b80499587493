#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "common/anim/data/bundle.h"
#include "tools/view/source.h"

namespace posewire::view {

// What a file has to show.
struct Preview {
  struct Take {
    std::string name;
    anim::Bundle::NamedRig rig;
    std::shared_ptr<const anim::Clip> clip;
  };

  std::vector<Take> takes;  // At least one.
  std::vector<std::string> warnings;
};

// It is called on other threads, one at a time.
using ReadPreview = std::function<Result<Preview>()>;

// Reads it now, and again whenever one of the files is saved. The first of them gives the title.
Result<std::unique_ptr<Source>> open_file(std::vector<std::filesystem::path> files,
                                          ReadPreview read);

}  // namespace posewire::view
