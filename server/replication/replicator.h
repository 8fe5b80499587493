#pragma once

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
//   pack    for each viewer     the poses that fit, sealed and sent
class Replicator {
 public:
  explicit Replicator(const RoomOptions& options) : room_(options) {}

  // It must be given every tick, and every viewer that it has been given before and that is still
  // there. A viewer's SendPayload is called from the worker that serves it.
  ViewerTraffic send_tick(const room::TickState& state, std::span<Viewer* const> viewers,
                          Instant now, const room::ParallelFor& parallel_for);

  LatticeCache& lattices() { return room_.lattices(); }

 private:
  struct Recipient {
    SpatialGrid::Cell cell;
    std::uint32_t id = 0;
    Viewer* viewer = nullptr;
    ViewerTraffic sent;
  };

  void line_up(std::span<Viewer* const> viewers);

  ReplicatedRoom room_;
  std::vector<Recipient> recipients_;
  std::vector<InterestScratch> scratch_;  // By worker.
};

}  // namespace posewire::replication
