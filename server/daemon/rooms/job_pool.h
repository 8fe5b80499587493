#pragma once

#include <cstddef>
#include <functional>
#include <memory>

namespace posewire::daemon {

// Threads for slow work. Jobs that have not begun when it is destroyed are dropped.
class JobPool {
 public:
  using Queue = std::function<void(std::function<void()> job)>;

  explicit JobPool(std::size_t threads);
  ~JobPool();

  // A queue's jobs run in order and one at a time, so that its owner cannot take every thread. It
  // must not outlive the pool.
  Queue make_queue();

 private:
  struct Impl;  // Keeps Asio out of the files that every tick goes through.
  std::unique_ptr<Impl> impl_;
};

}  // namespace posewire::daemon
