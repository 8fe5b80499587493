#pragma once

#include <algorithm>
#include <condition_variable>
#include <functional>
#include <list>
#include <mutex>
#include <set>
#include <stop_token>
#include <string>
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

// Threads for slow work. An owner's jobs run in order and one at a time, so that it cannot take
// every thread. Those that have not begun when the pool is destroyed are dropped.
class JobPool {
 public:
  explicit JobPool(std::size_t threads) {
    while (threads_.size() < threads) {
      threads_.emplace_back([this](const std::stop_token& stop) { work(stop); });
    }
  }

  void add(std::string owner, std::function<void()> job) {
    const std::scoped_lock lock(mutex_);
    jobs_.push_back({std::move(owner), std::move(job)});
    changed_.notify_all();
  }

 private:
  struct Job {
    std::string owner;
    std::function<void()> run;
  };

  void work(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    auto next = jobs_.end();
    const auto find_next = [&] {
      next =
          std::ranges::find_if(jobs_, [&](const Job& job) { return !busy_.contains(job.owner); });
      return next != jobs_.end();
    };
    while (changed_.wait(lock, stop, find_next) && !stop.stop_requested()) {
      Job job = std::move(*next);
      jobs_.erase(next);
      busy_.insert(job.owner);
      lock.unlock();
      std::exchange(job.run, nullptr)();  // What it holds is freed outside the lock too.
      lock.lock();
      busy_.erase(job.owner);
      changed_.notify_all();
    }
  }

  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::list<Job> jobs_;
  std::set<std::string> busy_;
  std::vector<std::jthread> threads_;
};

}  // namespace posewire::daemon
