#pragma once

#include <cstdint>
#include <vector>

namespace posewire::sim {

// Quantiles of any number of samples that are not negative, in a fixed few kilobytes.
class Histogram {
 public:
  void add(double value);
  Histogram& operator+=(const Histogram& other);

  std::uint64_t count() const { return count_; }
  // Never under the true value, and at most half a percent or a ten-millionth over. 0 with no
  // samples.
  double quantile(double share) const;
  double max() const { return max_; }
  double mean() const { return count_ == 0 ? 0 : sum_ / static_cast<double>(count_); }

 private:
  std::vector<std::uint64_t> buckets_;
  std::uint64_t count_ = 0;
  double sum_ = 0;
  double max_ = 0;
};

}  // namespace posewire::sim
