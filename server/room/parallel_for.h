#pragma once

#include <cstddef>
#include <functional>

namespace posewire::room {

// The threads that a caller lends to a tick, which has none of its own. The default is the calling
// thread alone. What a tick sends does not depend on how its work is shared out.
struct ParallelFor {
  using Job = std::function<void(std::size_t begin, std::size_t end, std::size_t worker)>;

  // Covers [0, count) with calls of `job`, and returns when all have. `worker` is below `workers`,
  // and differs between calls that run at once: it picks the scratch memory that they use.
  std::function<void(std::size_t count, const Job& job)> run;
  std::size_t workers = 1;

  // Calls `each(index, worker)` for every index below `count`.
  template <typename Each>
  void operator()(std::size_t count, const Each& each) const {
    over_ranges(count, [&each](std::size_t begin, std::size_t end, std::size_t worker) {
      for (std::size_t index = begin; index < end; ++index) each(index, worker);
    });
  }

  // What a job throws is thrown again from here, and never into the lender's threads.
  template <typename Range>
  void over_ranges(std::size_t count, const Range& range) const {
    if (!run || count <= 1) return range(0, count, 0);
    share_out(count, std::cref(range));
  }

  void share_out(std::size_t count, const Job& job) const;
};

}  // namespace posewire::room
