#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/state/playhead.h"

namespace posewire::state {

// What an owner sets again within this time is one motion, some of whose steps were lost or late.
inline constexpr Duration kLongestInputGap = std::chrono::milliseconds(250);

// One named number of a character, and its recent past.
struct Parameter {
  std::string name;
  std::vector<Ramp> ramps;  // Oldest first. Each holds from its start until the next one's.
  RoomTime changed_at = RoomTime::min();
  RoomTime set_at = RoomTime::min();
  RoomTime set_before = RoomTime::min();  // In an earlier tick than that.
  bool is_smoothed = false;               // Its last ramp is longer than was asked for.

  float at(RoomTime time) const;  // 0 before the first ramp.
  bool steps_within(RoomTime from, RoomTime to) const;

  // Adds a ramp, which replaces any from the same moment on.
  void record(const Ramp& ramp);
};

// A character's parameters, in the order in which they were first set.
class Parameters {
 public:
  // When a `set` acts.
  struct Moment {
    RoomTime previous_tick;
    RoomTime now;
    float time_scale = 1;
    bool by_owner = false;
  };

  std::span<const Parameter> all() const { return parameters_; }
  const Parameter* find(std::string_view name) const;
  Parameter& find_or_add(std::string_view name);
  void erase(std::string_view name);

  // With no fade, one that was also set in the previous tick gets there in a straight line from
  // then. That rewrites only time that nobody has seen, since no tick had yet closed it.
  //
  // An owner's steps arrive unevenly, none in one tick and two in the next, so each is spread over
  // two ticks. A whole number is taken for a flag or a choice, and is not.
  void set(std::string_view name, float value, Duration fade, const Moment& moment);
  // Brings those that are being spread out to their values at `now`.
  void hurry(RoomTime now);
  void rescale(RoomTime now, float time_scale);

  void forget_before(RoomTime time);
  RoomTime first_forgettable() const;

 private:
  std::vector<Parameter> parameters_;
};

// Drops the first `stale` of a history's entries, if that is worth moving the others for.
template <typename Entry>
void drop_stale(std::vector<Entry>& history, std::ptrdiff_t stale) {
  constexpr std::ptrdiff_t kMovesPerDrop = 4;
  constexpr std::ptrdiff_t kFreeMoves = 64;
  if (std::ssize(history) <= kMovesPerDrop * stale + kFreeMoves)
    history.erase(history.begin(), history.begin() + stale);
}

}  // namespace posewire::state
