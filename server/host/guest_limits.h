#pragma once

#include <posewire/commands.h>
#include <posewire/room_options.h>

#include "common/base/rate_limit.h"

namespace posewire::host {

// How much one connection that is not a controller's may send. A little too much is refused, and a
// flood ends the connection, since even refusing costs the room.
class GuestLimits {
 public:
  explicit GuestLimits(const RoomOptions& options);

  Status take_command(const Command& command, Instant now);
  Status take_inputs(std::size_t count, Instant now);
  bool take_live_pose(Instant now);
  // Records that were read, less one whose commands were taken.
  void note_records(std::size_t bytes, bool last_was_taken, Instant now);
  void note_refusals(const BatchResult& result, Instant now);

  // An error once the connection must be closed.
  const Status& status() const { return status_; }

 private:
  void note_work(double commands, Instant now);

  double commands_per_second_;
  double inputs_per_second_;
  RateLimit commands_;
  RateLimit inputs_;
  RateLimit live_poses_;
  RateLimit work_;
  Status status_;
};

}  // namespace posewire::host
