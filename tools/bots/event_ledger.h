#pragma once

#include <posewire/events.h>

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/base/time.h"

namespace posewire::bots {

struct EventCounts {
  std::uint64_t expected = 0;
  std::uint64_t received = 0;  // Of those expected, each counted once.
  std::uint64_t duplicated = 0;
  std::uint64_t unexpected = 0;
  std::uint64_t out_of_order = 0;
  std::string first_fault;

  std::uint64_t missing() const { return expected - received; }
};

// Sets the track events that one connection is given against those of the truth. Either side may be
// ahead. A character's events are due from its spawn if the viewer had joined by then, and
// otherwise from when it came into sight.
class EventLedger {
 public:
  // `counts` must outlive it.
  EventLedger(std::string viewer, TickRate rate, EventCounts& counts);

  // A tick by which the server knew the viewer. Only the first call counts.
  void joined_by(Tick tick) { joined_ = joined_.value_or(tick); }
  // In tick order. kEntered and kLeft stand for a spawn and a despawn.
  void expect(const Event& event);
  void receive(const Event& event);

  // The latest tick that any event has come from. The SDK releases a tick's events all at once.
  std::optional<Tick> heard_through() const { return heard_through_; }
  // Whether as many events have come as are due, up to and including a tick.
  bool has_all_through(Tick tick) const;
  bool has_seen(std::string_view character) const;

  // Counts and forgets everything up to and including a tick, which the truth must have finished.
  void settle_through(Tick tick);

 private:
  struct Entry {
    Tick tick = 0;
    EventKind kind = EventKind::kPlayed;
    std::string track;
    std::string name;
    std::string value;
    bool operator==(const Entry&) const = default;
  };

  struct Account {
    std::optional<Tick> spawned;
    std::optional<Tick> despawned;
    std::optional<Tick> first_heard;
    bool entered = false;

    std::vector<Entry> expected;
    std::vector<Entry> received;
  };

  Tick tick_of(const Event& event) const;
  Entry entry_for(const Event& event) const;
  Account& account_of(std::string_view character);
  std::span<const Entry> due(const Account& account, Tick through) const;
  void compare(std::string_view character, std::span<const Entry> expected,
               std::span<const Entry> received);
  void note_fault(std::string_view what, std::string_view character, const Entry& entry);

  std::string viewer_;
  TickRate rate_;
  EventCounts* counts_;
  std::optional<Tick> joined_;
  std::optional<Tick> heard_through_;
  std::map<std::string, Account, std::less<>> accounts_;
};

}  // namespace posewire::bots
