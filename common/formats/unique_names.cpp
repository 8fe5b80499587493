#include "common/formats/unique_names.h"

namespace posewire::formats {

std::string UniqueNames::claim(std::string_view wanted, std::size_t index) {
  std::string name(wanted);
  // The file may itself use a name such as "Arm#3", so one suffix is not always enough.
  while (name.empty() || !taken_.insert(name).second) name.append("#").append(std::to_string(index));
  return name;
}

}  // namespace posewire::formats
