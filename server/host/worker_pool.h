#pragma once

#include <condition_variable>
#include <cstddef>
#include <mutex>
#include <thread>
#include <vector>

#include "server/room/parallel_for.h"

namespace posewire::host {

// A room's own threads. The one that asks for a loop works on it too, and waits only for pieces
// that others have begun, so a worker that the system is slow to wake holds nothing up.
class WorkerPool {
 public:
  explicit WorkerPool(std::size_t workers);  // With the caller.
  ~WorkerPool();

  // For one thread at a time, while the pool lasts.
  room::ParallelFor parallel_for();

 private:
  void run(std::size_t count, const room::ParallelFor::Job& job);
  void serve(std::size_t worker);
  void work(std::unique_lock<std::mutex>& lock, std::size_t worker);
  void stop();

  std::size_t workers_;
  std::mutex mutex_;
  std::condition_variable has_work_;
  std::condition_variable is_done_;
  const room::ParallelFor::Job* job_ = nullptr;
  std::size_t next_ = 0;
  std::size_t count_ = 0;
  std::size_t unfinished_ = 0;
  bool is_stopping_ = false;
  std::vector<std::jthread> threads_;
};

}  // namespace posewire::host
