#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <queue>
#include <ranges>
#include <span>
#include <unordered_map>
#include <vector>

#include "server/replication/delivery/outbox.h"
#include "server/replication/interest/feeds.h"
#include "server/replication/streams/delta_sender.h"
#include "server/room/room.h"

namespace posewire::replication {

// One character in one viewer's sight, or with no feed a free slot.
struct View {
  Feed* feed = nullptr;
  Tick due = 0;  // When its next pose should go.
  wire::Slot slot = 0;
  std::uint8_t tier = 0;
  bool owned = false;
  bool awaits_clips = false;  // It would be sent as `hybrid` if the viewer had its clips.
  StreamMark introduced;      // Past its Enter record and its rig.
  DeltaSender sender;

  // Every viewer of a character at one rate picks the same ticks, so that they share its frames.
  void schedule_next(Tick tick) {
    const Tick interval = sender.interval();
    due = tick + interval;
    if (interval > 1) due -= (tick + static_cast<Tick>(feed->id())) % interval;
  }
};

// Which characters one viewer is sent, how well, and the records that keep it told of them.
class Sight {
 public:
  // `viewer` and `outbox` must outlive it.
  Sight(const room::Sender& viewer, Outbox& outbox) : viewer_(&viewer), outbox_(&outbox) {}

  void set_preferences(const wire::Preferences& preferences);

  // Sends the finished tick's track changes, departures and arrivals.
  void update(const room::Room& room, Feeds& feeds);

  // In slot order.
  auto views() { return std::views::filter(views_, &View::feed); }
  auto views() const { return std::views::filter(views_, &View::feed); }
  View* view_at(wire::Slot slot) { return is_taken(slot) ? &views_[slot] : nullptr; }
  const View* view_at(wire::Slot slot) const { return is_taken(slot) ? &views_[slot] : nullptr; }
  // Where its focus was in the last update, or the origin.
  const glm::dvec3& place() const { return place_; }
  std::size_t size() const { return slots_.size(); }
  // How the viewer draws a character, if it sees it.
  std::optional<Mode> mode_of(const room::Character& character) const;

 private:
  struct Context {
    const room::Room& room;
    Feeds& feeds;
    const room::ViewerFocus* focus;
  };
  struct Candidate {
    double distance = 0;
    Feed* feed = nullptr;
  };

  bool is_taken(wire::Slot slot) const {
    return slot < views_.size() && views_[slot].feed != nullptr;
  }
  bool may_see(const room::Character& character) const;
  static double distance_to(const Feed& feed, bool owned, const Context& context);
  void follow(View& view, bool review, const Context& context);
  void choose_stream(View& view, const Context& context) const;
  std::span<const Candidate> find_candidates(bool review, const Context& context) const;
  void discover(bool review, const Context& context);
  void enter(const Candidate& candidate, const Context& context);
  void leave(View& view, Tick tick);
  void offer_allowed_clips(const room::Character& character, const room::Library& library);
  wire::Slot take_slot();

  const room::Sender* viewer_;
  Outbox* outbox_;
  wire::Preferences preferences_;
  bool preferences_changed_ = true;
  bool had_focus_ = false;
  bool has_waiting_ = false;  // Some in sight were left out, for want of room in the queue.
  std::uint64_t library_revision_ = 0;

  glm::dvec3 place_{0};

  std::vector<View> views_;
  std::unordered_map<room::CharacterId, wire::Slot> slots_;
  // A slot is free again once its Leave has arrived; until then its poses would be misread.
  std::deque<std::pair<std::uint64_t, wire::Slot>> vacated_;
  std::priority_queue<wire::Slot, std::vector<wire::Slot>, std::greater<>> free_slots_;
};

}  // namespace posewire::replication
