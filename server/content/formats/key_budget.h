#pragma once

#include <cstddef>

#include "server/content/formats/diagnostics.h"

namespace posewire::formats {

// A file can ask for the same keys again and again, or for zeros that it does not store. This
// keeps what an import builds in proportion to what it read.
class KeyBudget {
 public:
  void earn(std::size_t bytes_read) { read_ += bytes_read; }

  // Call it before allocating `count` items of `item_bytes` each.
  void spend(std::size_t count, std::size_t item_bytes, const Place& place);

 private:
  std::size_t read_ = 0;
  std::size_t spent_ = 0;
};

}  // namespace posewire::formats
