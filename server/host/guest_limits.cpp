#include "server/host/guest_limits.h"

#include "common/base/error.h"
#include "common/protocol/inputs.h"

namespace posewire::host {
namespace {

// Work is counted in commands. A client of the first release that adjusts ten tracks at 240 frames
// a second stays under this, and is only refused. It takes about 1% of a core.
constexpr double kLeastFloodRate = 3000;
constexpr double kFloodTimesLimit = 4;
constexpr double kFloodSeconds = 4;
constexpr double kBytesPerCommand = 48;

// A client sends its inputs at most two and a half times a tick.
constexpr double kInputsPerTick = 3 * wire::Inputs::kMost;

// What may come in every frame must leave this share of the burst for plays and stops.
constexpr double kKeptForPlays = 0.25;

bool is_continuous(const Command& command) {
  return std::holds_alternative<Adjust>(command) ||
         std::holds_alternative<SetParameters>(command) ||
         std::holds_alternative<SetPose>(command) || std::holds_alternative<Move>(command);
}

}  // namespace

GuestLimits::GuestLimits(const RoomOptions& options)
    : commands_per_second_(options.owner_commands_per_second),
      inputs_per_second_(kInputsPerTick * options.tick_rate),
      commands_(commands_per_second_),
      inputs_(inputs_per_second_),
      live_poses_(options.owner_live_poses_per_second),
      work_(std::max(kLeastFloodRate, kFloodTimesLimit * commands_per_second_), kFloodSeconds) {}

void GuestLimits::note_work(double commands, Instant now) {
  if (!status_ || work_.take(now, commands)) return;
  status_ = make_error(ErrorCode::kRateLimited,
                       "the client kept sending far more than the limit of {:g} commands a second",
                       commands_per_second_);
}

Status GuestLimits::take_command(const Command& command, Instant now) {
  const bool may_keep = is_continuous(command) && commands_per_second_ * (1 - kKeptForPlays) >= 1;
  if (commands_.take(now, 1, may_keep ? kKeptForPlays : 0)) return {};
  note_work(1, now);
  return make_error(ErrorCode::kRateLimited, "over the limit of {:g} commands a second",
                    commands_per_second_);
}

Status GuestLimits::take_inputs(std::size_t count, Instant now) {
  if (inputs_.take(now, static_cast<double>(count))) return {};
  note_work(static_cast<double>(count) / 2, now);
  return make_error(ErrorCode::kRateLimited, "over the limit of {:g} inputs a second",
                    inputs_per_second_);
}

bool GuestLimits::take_live_pose(Instant now) {
  if (live_poses_.take(now)) return true;
  note_work(1, now);
  return false;
}

void GuestLimits::note_refusals(const BatchResult& result, Instant now) {
  const auto refused = std::ranges::count_if(result.outcomes, [](const Outcome& outcome) {
    return outcome.refusal && outcome.refusal->code != ErrorCode::kRateLimited;
  });
  if (refused > 0) note_work(static_cast<double>(refused), now);
}

void GuestLimits::note_records(std::size_t bytes, bool last_was_taken, Instant now) {
  if (last_was_taken) bytes -= std::min(bytes, wire::largest_record_from(Role::kOwner));
  note_work(static_cast<double>(bytes) / kBytesPerCommand, now);
}

}  // namespace posewire::host
