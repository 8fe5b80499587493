// What a client and an embedded server both report, as C's structs. Text is borrowed.
#pragma once

#include <posewire.h>
#include <posewire/commands.h>
#include <posewire/queries.h>

#include <vector>

#include "common/c/axes.h"
#include "common/c/boundary.h"

namespace posewire::c {

inline pw_status code_of(const std::optional<Error>& error) {
  return error ? static_cast<pw_status>(error->code) : pw_status{PW_OK};
}

inline const char* reason_of(const std::optional<Error>& error) {
  return error ? error->message.c_str() : "";
}

pw_track track_out(const TrackState& track);
pw_feed_event feed_event_out(const Event& event, const Axes& axes);
pw_reply reply_out(std::uint64_t command, std::int64_t tick, const Outcome& outcome,
                   const Axes& axes);

// `time` and `viewer` may be null.
Rewind rewind_in(const double* time, const char* viewer, bool by_display, bool clips_only);
// A rotation has no sign to get wrong in a mirrored engine, as an angle has.
pw_quat turn_out(float radians, const Axes& axes);
pw_status strikes_out(const Outcome& outcome, const Axes& axes, pw_strike* out,
                      std::uint32_t capacity, std::uint32_t* count);

// Holds the arrays that the latest pw_snapshot points to.
class SnapshotArrays {
 public:
  pw_snapshot out(const Snapshot& snapshot, const Axes& axes);

 private:
  std::vector<pw_snapshot_joint> joints_;
  std::vector<pw_property> properties_;
  std::vector<pw_track> tracks_;
  std::vector<const char*> states_;
};

}  // namespace posewire::c
