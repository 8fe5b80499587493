#include "server/content/formats/key_budget.h"

#include <algorithm>

#include "common/base/limits.h"

namespace posewire::formats {

void KeyBudget::spend(std::size_t count, std::size_t item_bytes, const Place& place) {
  constexpr std::size_t kForAnyFile = std::size_t{16} << 20;
  constexpr std::size_t kPerByteRead = 64;
  const std::size_t allowed = std::min(kForAnyFile + kPerByteRead * read_, limits::kFileBytes);
  if (item_bytes != 0 && count > (allowed - spent_) / item_bytes) {
    fail_limit(place, "the animation expands past {} bytes, the limit for a file of this size",
               allowed);
  }
  spent_ += count * item_bytes;
}

}  // namespace posewire::formats
