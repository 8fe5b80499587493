#include "tools/simulate/histogram.h"

#include <algorithm>
#include <cmath>

namespace posewire::sim {
namespace {

constexpr double kSmallest = 1e-7;
constexpr double kLargest = 1e12;  // Also stands for what is not a number, so that it shows.
constexpr double kGrowth = 1.005;

}  // namespace

void Histogram::add(double value) {
  if (!(value < kLargest)) value = kLargest;
  const auto bucket = static_cast<std::size_t>(
      std::ceil(std::log(std::max(value / kSmallest, 1.0)) / std::log(kGrowth)));
  if (bucket >= buckets_.size()) buckets_.resize(bucket + 1);
  ++buckets_[bucket];
  ++count_;
  sum_ += value;
  max_ = std::max(max_, value);
}

Histogram& Histogram::operator+=(const Histogram& other) {
  buckets_.resize(std::max(buckets_.size(), other.buckets_.size()));
  for (std::size_t bucket = 0; bucket < other.buckets_.size(); ++bucket)
    buckets_[bucket] += other.buckets_[bucket];
  count_ += other.count_;
  sum_ += other.sum_;
  max_ = std::max(max_, other.max_);
  return *this;
}

double Histogram::quantile(double share) const {
  const double wanted = share * static_cast<double>(count_);
  std::uint64_t seen = 0;
  for (std::size_t bucket = 0; bucket < buckets_.size(); ++bucket) {
    seen += buckets_[bucket];
    if (seen > 0 && static_cast<double>(seen) >= wanted)
      return std::min(max_, kSmallest * std::pow(kGrowth, bucket));
  }
  return max_;
}

}  // namespace posewire::sim
