#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <unordered_set>

namespace posewire::formats {

// Gives each of a file's joints, or clips, a name of its own.
class UniqueNames {
 public:
  // `wanted` the first time, "NAME#INDEX" after that, and "#INDEX" if it is empty.
  std::string claim(std::string_view wanted, std::size_t index);

 private:
  std::unordered_set<std::string> taken_;
};

}  // namespace posewire::formats
