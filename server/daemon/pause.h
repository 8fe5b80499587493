#pragma once

#include <condition_variable>
#include <mutex>
#include <stop_token>

#include "common/base/time.h"

namespace posewire::daemon {

// Returns false, and early, once `stop` is requested.
inline bool pause(const std::stop_token& stop, Duration length) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, stop, length, [] { return false; });
  return !stop.stop_requested();
}

}  // namespace posewire::daemon
