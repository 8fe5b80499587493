#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <stop_token>
#include <thread>
#include <utility>
#include <vector>

#include "common/base/time.h"

namespace posewire::daemon {

// Returns false, and early, once `stop` is requested.
inline bool pause(const std::stop_token& stop, Duration length) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, stop, length, [] { return false; });
  return !stop.stop_requested();
}

// Threads for slow work. Jobs that have not begun when it is destroyed are dropped.
class JobPool {
 public:
  explicit JobPool(std::size_t threads) {
    while (threads_.size() < threads) {
      threads_.emplace_back([this](const std::stop_token& stop) {
        while (const std::function<void()> job = next(stop)) job();
      });
    }
  }

  void add(std::function<void()> job) {
    const std::scoped_lock lock(mutex_);
    jobs_.push_back(std::move(job));
    added_.notify_all();
  }

 private:
  std::function<void()> next(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    added_.wait(lock, stop, [this] { return !jobs_.empty(); });
    if (stop.stop_requested()) return nullptr;
    std::function<void()> job = std::move(jobs_.front());
    jobs_.pop_front();
    return job;
  }

  std::mutex mutex_;
  std::condition_variable_any added_;
  std::deque<std::function<void()>> jobs_;
  std::vector<std::jthread> threads_;
};

}  // namespace posewire::daemon
