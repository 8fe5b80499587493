#pragma once

#include <functional>
#include <span>
#include <vector>

#include "server/replication/replicated_room.h"
#include "server/replication/viewer.h"

namespace posewire::replication {

// Sends a room's ticks to its viewers, in phases that each read only what earlier ones wrote:
//
//   plan    for each viewer     who is relevant, the records, and which poses it wants
//   merge   serial              which streams there are, and against which baselines
//   encode  for each character  evaluate, quantise and code, once for all viewers
//   pack    for each viewer     the poses that fit, sealed, and sent a few viewers at a time
class Replicator {
 public:
  explicit Replicator(const RoomOptions& options) : room_(options) {}

  // Sends what these connections were given.
  using Flush = std::function<void(std::span<const net::ConnectionId>)>;

  // It must be given every tick, with as many workers, and every viewer that it has been given
  // before and that is still there. A viewer's SendPayload, and then `flush`, are called from the
  // worker that serves it.
  ViewerTraffic send_tick(const room::TickState& state, std::span<Viewer* const> viewers,
                          Instant now, const room::ParallelFor& parallel_for, const Flush& flush);

  LatticeCache& lattices() { return room_.lattices(); }

 private:
  struct Recipient {
    SpatialGrid::Cell cell;
    std::uint32_t id = 0;
    Viewer* viewer = nullptr;
    ViewerTraffic sent;
  };

  void line_up(std::span<Viewer* const> viewers);
  static void pack(std::span<Recipient> recipients, Tick tick, const Flush& flush);

  ReplicatedRoom room_;
  std::vector<Recipient> recipients_;
  std::vector<InterestScratch> scratch_;  // By worker.
};

}  // namespace posewire::replication
