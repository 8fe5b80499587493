#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "common/protocol/character_changes.h"
#include "server/room/tick_state.h"

namespace posewire::replication {

// Decides which changes to one character's tracks its viewers are told reliably.
//
// Being told is exact, and costs nothing until the next change, but it costs every viewer the same
// whatever its tier or budget. So once a play's weight or speed keeps changing, that is *streamed*
// instead: it goes in the character's controls until it has been left alone for a while. A play, a
// stop or a seek is always told. So are the events that a viewer can then no longer work out.
class TrackPublisher {
 public:
  struct Change {
    const state::Track* known = nullptr;  // The version before it, as viewers have that.
    const state::Track* track = nullptr;
  };

  // How often one aspect of a play has changed lately: a leaky bucket.
  class Churn {
   public:
    // Whether to stream it from now on.
    bool update(bool changed, bool streamed, RoomTime now, Duration settling);
    bool has_drained(RoomTime now) const { return drains_at_ <= now; }

   private:
    RoomTime drains_at_;
    RoomTime changed_at_;
  };

  // A play that has lately been adjusted.
  struct BusyPlay {
    state::PlayId id = 0;
    state::Streamed streamed;
    state::Streamed was_streamed;  // Up to this tick.
    bool published = false;        // In this tick, viewers are told a version of it.
    bool has_events = false;       // In this tick, it loops or passes a marker.
    std::int64_t laps = 0;         // Since its time has been streamed.
    Churn weight;
    Churn time;
    state::PlayHistory told;  // Its last versions as viewers have them, while they are not exact.

    bool is_inexact() const { return streamed || was_streamed; }
  };

  // Call for each tick in which the character has changed, or this is not idle.
  void update(const room::TickState& state, const room::CharacterState& character);
  bool is_streaming() const {
    return std::ranges::any_of(
        busy_, [](const BusyPlay& busy) { return static_cast<bool>(busy.streamed); });
  }
  bool is_idle() const {
    return busy_.empty() && changes_.empty() && known_parameters_ == parameters_;
  }

  // The rest are of that tick.
  std::span<const Change> changes() const { return changes_; }
  std::span<const state::TrackEvent> told_events() const { return events_; }
  std::size_t known_parameters() const { return known_parameters_; }  // Before it.
  bool has_news() const {
    return !changes_.empty() || !events_.empty() || known_parameters_ != parameters_;
  }

  std::span<const BusyPlay> busy_plays() const { return busy_; }
  const BusyPlay* find_inexact(state::PlayId id) const;  // Null if viewers have it exactly.

 private:
  struct Difference {
    bool weight = false;
    bool time = false;
    bool other = false;
  };

  static Difference difference(const state::Track* before, std::span<const state::Track> fresh);
  void update_play(const state::PlayHistory& play, const room::TickState& state);
  void choose_streamed(BusyPlay& busy, const state::Track& latest, Difference changed,
                       RoomTime now);
  bool may_stream(const BusyPlay& busy) const;
  void publish(const state::Track* known, std::span<const state::Track> versions);
  void find_told_events(const room::TickState& state, const state::Timeline& timeline);

  std::vector<BusyPlay> busy_;
  std::vector<Change> changes_;
  std::vector<state::TrackEvent> events_;
  std::size_t known_parameters_ = 0;
  std::size_t parameters_ = 0;
};

}  // namespace posewire::replication
