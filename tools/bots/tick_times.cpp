#include "tools/bots/tick_times.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "common/base/error.h"
#include "common/net/socket/address.h"
#include "server/support/http/http.h"

namespace posewire::bots {
namespace {

// Reads the number that follows the last `mark`.
std::optional<double> number_after(std::string_view mark, std::string_view line) {
  const std::size_t found = line.rfind(mark);
  if (found == std::string_view::npos) return std::nullopt;
  line.remove_prefix(found + mark.size());
  if (line.starts_with('+')) line.remove_prefix(1);
  double number = 0;
  const std::errc error = std::from_chars(line.data(), line.data() + line.size(), number).ec;
  return error == std::errc() && number >= 0 ? std::optional(number) : std::nullopt;
}

double quantile(const TickBuckets& buckets, double share) {
  const double rank = share * buckets.rbegin()->second;
  double floor = 0;
  double below = 0;
  for (const auto& [bound, count] : buckets) {
    if (std::isinf(bound)) break;
    if (count >= rank) return floor + (bound - floor) * (rank - below) / (count - below);
    floor = bound;
    below = count;
  }
  return floor;
}

}  // namespace

Result<TickBuckets> fetch_tick_buckets(const std::string& admin) {
  const Result<net::HostAndPort> address = net::split_host_and_port(admin);
  if (!address) return address.error();
  constexpr Duration kPatience = std::chrono::seconds(3);
  const daemon::HttpClient client{std::string(address->host), address->port, kPatience};
  const Result<daemon::HttpResponse> answer = client.call("GET", "/metrics");
  TickBuckets buckets = answer ? parse_tick_buckets(answer->body) : TickBuckets();
  if (!buckets.empty()) return buckets;
  return make_error(ErrorCode::kUnavailable, "http://{}/metrics {}", admin,
                    answer ? "has no posewire_tick_seconds" : "did not answer");
}

TickBuckets parse_tick_buckets(std::string_view metrics) {
  TickBuckets buckets;
  while (!metrics.empty()) {
    const std::string_view line = metrics.substr(0, metrics.find('\n'));
    metrics.remove_prefix(std::min(metrics.size(), line.size() + 1));
    if (!line.starts_with("posewire_tick_seconds_bucket{")) continue;
    const std::optional<double> bound = number_after("le=\"", line);
    const std::optional<double> count = number_after("} ", line);
    if (bound && count) buckets[*bound] += *count;
  }
  return buckets;
}

std::optional<TickTimes> tick_times(const TickBuckets& before, TickBuckets after) {
  const bool same_daemon = std::ranges::all_of(before, [&](const auto& bucket) {
    return after.contains(bucket.first) && after.at(bucket.first) >= bucket.second;
  });
  if (same_daemon) {
    for (const auto& [bound, count] : before) after[bound] -= count;
  }
  if (after.empty() || after.rbegin()->second == 0) return std::nullopt;
  return TickTimes{quantile(after, 0.5), quantile(after, 0.99)};
}

}  // namespace posewire::bots
