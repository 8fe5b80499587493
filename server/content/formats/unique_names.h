#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

namespace posewire::formats {

// Gives each of a file's joints, or clips, a name of its own.
class UniqueNames {
 public:
  // `wanted` the first time, "NAME#INDEX" after that, and "#INDEX" if it is empty.
  std::string claim(std::string_view wanted, std::size_t index);
  bool has(const std::string& name) const { return taken_.contains(name); }

 private:
  std::unordered_set<std::string> taken_;
};

// Names in which each empty one is "#INDEX", and every holder of a shared one is "NAME#INDEX".
std::vector<std::string> unique_names(const std::vector<std::string>& wanted);

}  // namespace posewire::formats
