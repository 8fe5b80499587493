#pragma once

#include <map>
#include <string>
#include <vector>

#include "server/content/formats/draft.h"
#include "server/content/formats/meshcraft/objects.h"

namespace posewire::formats::meshcraft {

// What objects refer to by id.
struct Library {
  std::map<std::string, Material> materials;
  std::map<std::string, std::vector<Object>> definitions;
};

// From the document and the files that it includes. Its own entries win.
Library read_library(const Element& root, ImportContext& context);

}  // namespace posewire::formats::meshcraft
