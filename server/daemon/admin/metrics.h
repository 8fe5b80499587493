// What /metrics reports. No label holds a name that a user chose, so the set of series is fixed.
// Only metrics.cpp sees prometheus-cpp.
#pragma once

#include <posewire/result.h>

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "common/base/time.h"
#include "common/net/socket/datagram.h"

namespace posewire::daemon {

enum class Count : std::uint8_t {
  kTickOverruns,
  kTicksSlipped,
  kBytesReceived,
  kBytesSent,
  kPoseBytesSent,
  kAssetBytesSent,
  kPosesSent,
  kPacketsAcked,
  kPacketsLost,
  kSendFailures,
  kQueueDrops,
  kPayloadsDropped,
  kConnections,
  kMigrations,
  kWebSocketsRefused,
  kWebSocketDrops,
  kCommandsApplied,
  kAssetReloads,
  kAssetReloadFailures,
  kRecordingFailures,
  kAgonesFailures,
};

// What is read when it is asked for, and not counted along the way.
struct Levels {
  std::size_t rooms = 0;
  std::size_t viewers = 0;
  std::size_t characters = 0;
  std::size_t stalled_rooms = 0;
  std::size_t lagging_rooms = 0;
  bool ready = false;
};

// The word for it in labels and replies, such as "not_found".
std::string_view name_of(ErrorCode code);

// Thread-safe.
class Metrics {
 public:
  Metrics();
  ~Metrics();

  void add(Count count, std::uint64_t amount = 1);
  void add_refusals(ErrorCode reason, std::uint64_t amount);
  void add_rejects(net::Reject reason, std::uint64_t amount);
  void add_http_response(int status);
  void observe_tick(Duration work);
  void observe_round_trip(Duration round_trip);

  // In Prometheus's text format.
  std::string render(const Levels& levels) const;

 private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace posewire::daemon
