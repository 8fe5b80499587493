#include "server/daemon/rooms/job_pool.h"

#include <atomic>
#include <boost/asio/post.hpp>
#include <boost/asio/strand.hpp>
#include <boost/asio/thread_pool.hpp>

namespace posewire::daemon {

struct JobPool::Impl {
  explicit Impl(std::size_t count) : threads(count) {}

  // Stopping the threads is not enough: a strand that has begun runs through its whole backlog.
  std::atomic<bool> closing = false;
  boost::asio::thread_pool threads;
};

JobPool::JobPool(std::size_t threads) : impl_(std::make_unique<Impl>(threads)) {}

JobPool::~JobPool() {
  impl_->closing = true;
}

JobPool::Queue JobPool::make_queue() {
  return [pool = impl_.get(),
          strand = boost::asio::make_strand(impl_->threads)](std::function<void()> job) {
    boost::asio::post(strand, [pool, run = std::move(job)] {
      if (!pool->closing) run();
    });
  };
}

}  // namespace posewire::daemon
