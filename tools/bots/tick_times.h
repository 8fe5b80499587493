// How long the daemon's ticks take, from the histogram in its metrics.
#pragma once

#include <posewire/result.h>

#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace posewire::bots {

struct TickTimes {
  double p50 = 0;  // Seconds.
  double p99 = 0;
};

// For each bound in seconds, how many ticks took no longer.
using TickBuckets = std::map<double, double>;

// `admin` is HOST:PORT. Blocks, for a few seconds at most.
Result<TickBuckets> fetch_tick_buckets(const std::string& admin);
// From Prometheus's text format, summed over any other labels.
TickBuckets parse_tick_buckets(std::string_view metrics);

// Of the ticks between two readings, if there were any, spread evenly within each bucket. If a
// count has gone down the daemon was restarted, and the later reading stands alone.
std::optional<TickTimes> tick_times(const TickBuckets& before, TickBuckets after);

}  // namespace posewire::bots
