// For setting a scene outside a test's body, where a failure can only be thrown.
#pragma once

#include <posewire/result.h>

#include <stdexcept>
#include <utility>

namespace posewire::test {

inline void require(const Status& status) {
  if (!status) throw std::runtime_error(status.error().message);
}

template <typename T>
T require(Result<T> result) {
  if (!result) throw std::runtime_error(result.error().message);
  return *std::move(result);
}

}  // namespace posewire::test
