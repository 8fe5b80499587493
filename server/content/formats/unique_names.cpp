#include "server/content/formats/unique_names.h"

#include <unordered_map>

namespace posewire::formats {

std::string UniqueNames::claim(std::string_view wanted, std::size_t index) {
  std::string name(wanted);
  // The file may itself use a name such as "Arm#3", so one suffix is not always enough.
  while (name.empty() || !taken_.insert(name).second)
    name.append("#").append(std::to_string(index));
  return name;
}

std::vector<std::string> unique_names(const std::vector<std::string>& wanted) {
  std::unordered_map<std::string_view, std::size_t> holders;
  for (const std::string& name : wanted) ++holders[name];
  UniqueNames taken;
  for (const std::string& name : wanted) {
    if (!name.empty() && !taken.has(name)) taken.claim(name, 0);
  }
  std::vector<std::string> names = wanted;
  for (std::size_t index = 0; index < names.size(); ++index) {
    if (names[index].empty() || holders[wanted[index]] > 1) {
      names[index] = taken.claim(wanted[index], index);
    }
  }
  return names;
}

}  // namespace posewire::formats
