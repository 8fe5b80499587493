#include "server/host/worker_pool.h"

#include <algorithm>

namespace posewire::host {

WorkerPool::WorkerPool(std::size_t workers) : workers_(workers) {
  try {
    for (std::size_t worker = 1; worker < workers; ++worker)
      threads_.emplace_back([this, worker] { serve(worker); });
  } catch (...) {
    stop();
    throw;
  }
}

WorkerPool::~WorkerPool() {
  stop();
}

void WorkerPool::stop() {
  const std::scoped_lock lock(mutex_);
  is_stopping_ = true;
  has_work_.notify_all();
}

room::ParallelFor WorkerPool::parallel_for() {
  return {[this](std::size_t count, const room::ParallelFor::Job& job) { run(count, job); },
          workers_};
}

void WorkerPool::run(std::size_t count, const room::ParallelFor::Job& job) {
  std::unique_lock lock(mutex_);
  job_ = &job;
  next_ = 0;
  count_ = unfinished_ = count;
  has_work_.notify_all();
  work(lock, 0);
  is_done_.wait(lock, [this] { return unfinished_ == 0; });
}

void WorkerPool::serve(std::size_t worker) {
  std::unique_lock lock(mutex_);
  while (!is_stopping_) {
    has_work_.wait(lock, [this] { return is_stopping_ || next_ < count_; });
    work(lock, worker);
  }
}

// Pieces start large, since neighbours share what they read, and shrink so that all end together.
void WorkerPool::work(std::unique_lock<std::mutex>& lock, std::size_t worker) {
  while (next_ < count_) {
    const std::size_t begin = next_;
    const std::size_t least = 1 + count_ / (64 * workers_);
    const std::size_t end = next_ =
        std::min(count_, begin + std::max((count_ - begin) / (2 * workers_), least));
    const room::ParallelFor::Job& job = *job_;
    lock.unlock();
    job(begin, end, worker);
    lock.lock();
    unfinished_ -= end - begin;
    if (unfinished_ == 0) is_done_.notify_one();
  }
}

}  // namespace posewire::host
