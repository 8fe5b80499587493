#include "server/room/parallel_for.h"

#include <atomic>
#include <exception>
#include <stdexcept>

namespace posewire::room {

void ParallelFor::share_out(std::size_t count, const Job& job) const {
  std::atomic_flag has_failed;
  std::exception_ptr failure;
  std::atomic<std::size_t> covered = 0;
  const auto guarded = [&](std::size_t begin, std::size_t end, std::size_t worker) {
    try {
      if (begin > end || end > count || worker >= workers)
        throw std::out_of_range("parallel_for gave a range or a worker that there is not");
      job(begin, end, worker);
      covered.fetch_add(end - begin, std::memory_order_relaxed);
    } catch (...) {
      if (!has_failed.test_and_set()) failure = std::current_exception();
    }
  };
  run(count, std::cref(guarded));
  if (failure) std::rethrow_exception(failure);
  if (covered != count) throw std::logic_error("parallel_for did not cover its range once");
}

}  // namespace posewire::room
