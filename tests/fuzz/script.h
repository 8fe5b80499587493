#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdlib>

#include "common/base/bytes.h"

namespace posewire::test {

inline void require(bool holds) {
  if (!holds) std::abort();
}

// Cuts a fuzzer's input into steps, each a byte that says what to do, a length and that many bytes.
template <typename Step>
void for_each_step(ByteView input, Step step) {
  constexpr int kMostSteps = 64;
  for (int count = 0; count < kMostSteps && input.size() >= 2; ++count) {
    const std::size_t length = std::min<std::size_t>(input[1], input.size() - 2);
    step(input[0], input.subspan(2, length));
    input = input.subspan(2 + length);
  }
}

}  // namespace posewire::test
