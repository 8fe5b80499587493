#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <deque>
#include <memory>
#include <queue>
#include <ranges>
#include <utility>
#include <vector>

#include "server/replication/delivery/outbox.h"
#include "server/replication/interest/pace.h"
#include "server/replication/streams/delta_sender.h"
#include "server/replication/streams/replicated_character.h"

namespace posewire::replication {

// How a viewer is told of a character's tracks.
enum class Telling : std::uint8_t {
  kShared,  // As its TrackPublisher decides.
  kExact,   // Every version, so that an owner can predict from them.
  // A released client has no controls. It is told every version too, as long as it keeps up; and
  // if not, it is sent joints and only the versions that it needs for its events.
  kReleased,
  kReleasedThinned,
};

// One character as it is sent to one viewer, or with no character a free slot.
struct Subscription {
  const ReplicatedCharacter* character = nullptr;
  Tick due = 0;  // When its next pose should go.
  wire::Slot slot = 0;
  std::uint8_t tier = 0;
  Telling telling = Telling::kShared;
  bool owned = false;
  bool in_full = false;       // The viewer owns it, or one that it is attached with.
  bool awaits_clips = false;  // It would be sent as `hybrid` if the viewer had its clips.
  StreamMark introduced;      // Past its Enter record and its rig.
  DeltaSender sender;
  std::unique_ptr<Pace> pace;  // Null until it is first sent less often than every tick.

  // Every viewer of a character at one rate picks the same ticks, so that they share its frames.
  void schedule_next(Tick tick) {
    const Tick interval = pace ? pace->take_turn(tick, sender.interval()) : sender.interval();
    due = tick + interval;
    if (interval > 1) due -= (tick + static_cast<Tick>(character->id())) % interval;
  }
};

// One viewer's subscriptions, by the slot that names each on the wire.
class Subscriptions {
 public:
  // In slot order.
  auto all() { return std::views::filter(slots_, &Subscription::character); }
  auto all() const { return std::views::filter(slots_, &Subscription::character); }
  std::size_t size() const { return by_character_.size(); }

  // Null if there is none.
  Subscription* at(wire::Slot slot) { return is_taken(slot) ? &slots_[slot] : nullptr; }
  const Subscription* at(wire::Slot slot) const { return is_taken(slot) ? &slots_[slot] : nullptr; }
  const Subscription* find(room::CharacterId character) const;
  Subscription* find(room::CharacterId character) {
    const auto found = by_character_.find(character);
    return found == by_character_.end() ? nullptr : &slots_[found->second];
  }

  bool has_free_slot() const { return slots_.size() < wire::kSlotCount || !free_.empty(); }
  // Takes the lowest free slot, since low ones are shorter on the wire.
  Subscription& add(const ReplicatedCharacter& character);
  // A slot is free again only once its Leave has arrived; until then its poses would be misread.
  // These take places in the stream of records.
  void remove(Subscription& subscription, std::uint64_t end_of_leave);
  void reclaim(std::uint64_t acknowledged);

 private:
  bool is_taken(wire::Slot slot) const {
    return slot < slots_.size() && slots_[slot].character != nullptr;
  }

  std::vector<Subscription> slots_;
  boost::unordered_flat_map<room::CharacterId, wire::Slot> by_character_;
  std::deque<std::pair<std::uint64_t, wire::Slot>> vacated_;
  std::priority_queue<wire::Slot, std::vector<wire::Slot>, std::greater<>> free_;
};

}  // namespace posewire::replication
