#pragma once

#include <vector>

#include "common/base/rate_limit.h"
#include "common/state/rules.h"

namespace posewire::room {

// What an owner has done to one character's tracks, and what that has cost each of its viewers. It
// is the character's and not the connection's, so connecting again clears nothing.
class OwnerLedger {
 public:
  explicit OwnerLedger(double bytes_per_second) : allowance_(bytes_per_second) {}

  bool has_started(state::PlayId play) const { return std::ranges::count(started_, play) > 0; }
  bool has_weighted(state::PlayId play) const { return std::ranges::count(weighted_, play) > 0; }

  // `reserve` is the share of the allowance that must be left.
  bool has_allowance(RoomTime now, double reserve = 0);

  // Call before the changes are recorded. `told_whole` is whether some viewer is sent a whole track
  // for each change.
  void note(const state::Timeline& timeline, const state::Changes& changes, RoomTime now,
            bool told_whole);
  // Charges for the states that machines have entered, which are the plays from `first` on.
  void note_transitions(const state::Timeline& timeline, state::PlayId first, RoomTime now);

 private:
  RateLimit allowance_;
  std::vector<state::PlayId> started_;
  std::vector<state::PlayId> weighted_;
};

}  // namespace posewire::room
