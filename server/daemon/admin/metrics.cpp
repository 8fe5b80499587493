#include "server/daemon/admin/metrics.h"

#include <prometheus/counter.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>
#include <prometheus/text_serializer.h>
#include <unistd.h>

#include <array>
#include <cmath>
#include <ctime>
#include <fstream>
#include <vector>

namespace posewire::daemon {
namespace {

struct Series {
  const char* name;
  const char* help;
};

// In the order of Count.
constexpr auto kCounts = std::to_array<Series>({
    {"posewire_tick_overruns_total", "Ticks that finished after the next was due."},
    {"posewire_ticks_slipped_total", "Ticks by which rooms' clocks fell back, not catching up."},
    {"posewire_received_bytes_total", "Bytes of datagrams received, from anyone."},
    {"posewire_sent_bytes_total", "Bytes of datagrams sent."},
    {"posewire_sent_pose_bytes_total", "The part sent that carried poses."},
    {"posewire_sent_asset_bytes_total", "The part sent that carried rigs and clips."},
    {"posewire_sent_poses_total", "Poses sent, each of one character to one viewer."},
    {"posewire_packets_acked_total", "Packets that viewers acknowledged."},
    {"posewire_packets_lost_total", "Packets to viewers that were judged lost."},
    {"posewire_send_failures_total", "Datagrams that the system would not take."},
    {"posewire_queue_drops_total", "Packets dropped because their sender's queue was full."},
    {"posewire_payloads_dropped_total", "Authentic packets that were malformed or repeated."},
    {"posewire_connections_total", "Handshakes completed."},
    {"posewire_migrations_total", "Connections that followed a client to a new address."},
    {"posewire_websockets_refused_total", "WebSocket peers that broke a rule or had no token."},
    {"posewire_websocket_drops_total", "Datagrams dropped because a WebSocket was slow to read."},
    {"posewire_commands_applied_total", "Commands applied."},
    {"posewire_asset_reloads_total", "Asset files read again."},
    {"posewire_asset_reload_failures_total", "Reloads that failed and left the old assets."},
    {"posewire_recording_failures_total", "Recordings that could not begin, or ended early."},
    {"posewire_agones_failures_total", "Calls to the Agones sidecar that failed."},
});
static_assert(kCounts.size() == static_cast<std::size_t>(Count::kAgonesFailures) + 1);

// Twelve to a decade, so that a quantile read from them is within about a tenth.
std::vector<double> tick_buckets() {
  std::vector<double> bounds{50e-6, 60e-6, 70e-6, 85e-6};
  for (const double decade : {1e6, 1e5, 1e4}) {
    for (const double step : {100, 120, 150, 180, 220, 270, 330, 400, 500, 600, 700, 850}) {
      bounds.push_back(step / decade);
    }
  }
  bounds.insert(bounds.end(), {0.1, 0.25, 0.5, 1, 5});
  return bounds;
}

prometheus::MetricFamily gauge(const Series& series, double value) {
  prometheus::MetricFamily family{series.name, series.help, prometheus::MetricType::Gauge};
  family.metric.emplace_back().gauge.value = value;
  return family;
}

void add_process_series(std::vector<prometheus::MetricFamily>& families) {
  prometheus::MetricFamily& cpu = families.emplace_back(prometheus::MetricFamily{
      "process_cpu_seconds_total", "Processor time used.", prometheus::MetricType::Counter});
  cpu.metric.emplace_back().counter.value = static_cast<double>(std::clock()) / CLOCKS_PER_SEC;

  double mapped_pages = 0;
  double resident_pages = 0;
  if (std::ifstream("/proc/self/statm") >> mapped_pages >> resident_pages) {
    families.push_back(gauge({"process_resident_memory_bytes", "Memory in use."},
                             resident_pages * static_cast<double>(::sysconf(_SC_PAGESIZE))));
  }
}

}  // namespace

std::string_view name_of(ErrorCode code) {
  switch (code) {
    case ErrorCode::kInvalid: return "invalid";
    case ErrorCode::kNotFound: return "not_found";
    case ErrorCode::kConflict: return "conflict";
    case ErrorCode::kForbidden: return "forbidden";
    case ErrorCode::kLimit: return "limit";
    case ErrorCode::kRateLimited: return "rate_limited";
    case ErrorCode::kUnavailable: return "unavailable";
  }
  return "unknown";
}

struct Metrics::Impl {
  prometheus::Family<prometheus::Counter>& counters(const Series& series) {
    return prometheus::BuildCounter().Name(series.name).Help(series.help).Register(registry);
  }

  prometheus::Histogram& histogram(const Series& series, const std::vector<double>& bounds) {
    auto builder = prometheus::BuildHistogram().Name(series.name).Help(series.help);
    return builder.Register(registry).Add({}, bounds);
  }

  prometheus::Registry registry;
  prometheus::Histogram& ticks = histogram(
      {"posewire_tick_seconds", "A room's work for one tick: receiving, evaluating and sending."},
      tick_buckets());
  prometheus::Histogram& round_trips =
      histogram({"posewire_round_trip_seconds", "Each viewer's round trip, sampled once a second."},
                {0.005, 0.01, 0.025, 0.05, 0.075, 0.1, 0.15, 0.2, 0.3, 0.5, 1});
  prometheus::Family<prometheus::Counter>& responses =
      counters({"posewire_http_responses_total", "Answers on the admin port."});
  std::vector<prometheus::Counter*> counts;
  std::vector<prometheus::Counter*> refusals;  // From ErrorCode 1.
  std::vector<prometheus::Counter*> rejects;
};

Metrics::Metrics() : impl_(std::make_unique<Impl>()) {
  for (const Series& series : kCounts) impl_->counts.push_back(&impl_->counters(series).Add({}));

  auto& refusals = impl_->counters({"posewire_refusals_total", "Commands and live poses refused."});
  for (int code = 1; code <= static_cast<int>(ErrorCode::kUnavailable); ++code) {
    const std::string reason(name_of(static_cast<ErrorCode>(code)));
    impl_->refusals.push_back(&refusals.Add({{"reason", reason}}));
  }
  auto& rejects = impl_->counters(
      {"posewire_datagrams_rejected_total", "Datagrams dropped and handshakes turned away."});
  for (std::size_t index = 0; index < net::kRejectReasons; ++index) {
    const std::string reason(net::name_of(static_cast<net::Reject>(index)));
    impl_->rejects.push_back(&rejects.Add({{"reason", reason}}));
  }
}

Metrics::~Metrics() = default;

void Metrics::add(Count count, std::uint64_t amount) {
  if (amount == 0) return;
  impl_->counts.at(static_cast<std::size_t>(count))->Increment(static_cast<double>(amount));
}

void Metrics::add_refusals(ErrorCode reason, std::uint64_t amount) {
  if (amount == 0) return;
  impl_->refusals.at(static_cast<std::size_t>(reason) - 1)->Increment(static_cast<double>(amount));
}

void Metrics::add_rejects(net::Reject reason, std::uint64_t amount) {
  impl_->rejects.at(static_cast<std::size_t>(reason))->Increment(static_cast<double>(amount));
}

void Metrics::add_http_response(int status) {
  impl_->responses.Add({{"code", std::to_string(status)}}).Increment();
}

void Metrics::observe_tick(Duration work) {
  impl_->ticks.Observe(to_seconds(work));
}

void Metrics::observe_round_trip(Duration round_trip) {
  impl_->round_trips.Observe(to_seconds(round_trip));
}

std::string Metrics::render(const Levels& levels) const {
  std::vector<prometheus::MetricFamily> families = impl_->registry.Collect();
  const auto add_level = [&](const Series& series, std::size_t level) {
    families.push_back(gauge(series, static_cast<double>(level)));
  };
  add_level({"posewire_rooms", "Rooms open."}, levels.rooms);
  add_level({"posewire_viewers", "Viewers in all rooms."}, levels.viewers);
  add_level({"posewire_characters", "Characters in all rooms."}, levels.characters);
  add_level({"posewire_stalled_rooms", "Rooms whose ticks have stopped."}, levels.stalled_rooms);
  add_level({"posewire_lagging_rooms", "Rooms that cannot keep up with their tick rate."},
            levels.lagging_rooms);
  add_level({"posewire_ready", "1 while new viewers are welcome."}, levels.ready ? 1 : 0);
  add_process_series(families);
  return prometheus::TextSerializer().Serialize(families);
}

}  // namespace posewire::daemon
