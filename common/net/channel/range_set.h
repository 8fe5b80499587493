#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

namespace posewire::net {

// Stream offsets from `begin` up to, but without, `end`.
struct Range {
  std::uint64_t begin = 0;
  std::uint64_t end = 0;

  bool empty() const { return end <= begin; }
  std::size_t size() const { return end - begin; }
  bool operator==(const Range&) const = default;
};

// A set of offsets, as sorted ranges that do not touch.
class RangeSet {
 public:
  bool empty() const { return ranges_.empty(); }
  std::span<const Range> ranges() const { return ranges_; }

  // The first offset that is not in the set.
  std::uint64_t first_gap() const { return empty() || ranges_[0].begin > 0 ? 0 : ranges_[0].end; }

  void add(Range range) {
    if (range.empty()) return;
    const auto first = std::ranges::lower_bound(ranges_, range.begin, {}, &Range::end);
    const auto last = std::ranges::upper_bound(ranges_, range.end, {}, &Range::begin);
    if (first == last) {
      ranges_.insert(first, range);
      return;
    }
    *first = {std::min(first->begin, range.begin), std::max((last - 1)->end, range.end)};
    ranges_.erase(first + 1, last);
  }

  // Adds the part of `range` that is not in `except`.
  void add_except(Range range, const RangeSet& except) {
    auto next = std::ranges::upper_bound(except.ranges_, range.begin, {}, &Range::end);
    for (; next != except.ranges_.end() && next->begin < range.end; ++next) {
      add({range.begin, next->begin});
      range.begin = next->end;
    }
    add(range);
  }

  void remove(Range range) {
    if (range.empty()) return;
    const auto first = std::ranges::upper_bound(ranges_, range.begin, {}, &Range::end);
    const auto last = std::ranges::lower_bound(ranges_, range.end, {}, &Range::begin);
    if (first == last) return;
    const Range before{first->begin, range.begin};
    const Range after{range.end, (last - 1)->end};
    ranges_.erase(first, last);
    add(before);
    add(after);
  }

 private:
  std::vector<Range> ranges_;
};

}  // namespace posewire::net
