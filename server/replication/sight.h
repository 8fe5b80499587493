#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <queue>
#include <span>
#include <unordered_map>
#include <vector>

#include "server/replication/delta_sender.h"
#include "server/replication/feeds.h"
#include "server/replication/outbox.h"
#include "server/room/room.h"

namespace posewire::replication {

// One character in one viewer's sight.
struct View {
  Feed* feed = nullptr;
  Tick due = 0;  // When its next pose should go.
  wire::Slot slot = 0;
  std::uint8_t tier = 0;
  bool owned = false;
  bool awaits_clips = false;  // It would be sent as `hybrid` if the viewer had its clips.
  StreamMark introduced;      // Past its Enter record and its rig.
  DeltaSender sender;
};

// Which characters one viewer is sent, how well, and the records that keep it told of them.
class Sight {
 public:
  // `viewer` and `outbox` must outlive it.
  Sight(const room::Sender& viewer, Outbox& outbox) : viewer_(&viewer), outbox_(&outbox) {}

  void set_preferences(const wire::Preferences& preferences);

  // Sends the finished tick's track changes, departures and arrivals.
  void update(const room::Room& room, Feeds& feeds);

  // By slot, with null for a slot that is free.
  std::span<const std::unique_ptr<View>> views() const { return views_; }
  View* view_at(wire::Slot slot) const {
    return slot < views_.size() ? views_[slot].get() : nullptr;
  }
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

  bool may_see(const room::Character& character) const;
  static double distance_to(const Feed& feed, bool owned, const Context& context);
  void follow(View& view, bool review, const Context& context);
  void choose_stream(View& view, const Context& context) const;
  void consider(Feed& feed, const Context& context);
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

  std::vector<std::unique_ptr<View>> views_;
  std::unordered_map<room::CharacterId, wire::Slot> slots_;
  // A slot is free again once its Leave has arrived; until then its poses would be misread.
  std::deque<std::pair<std::uint64_t, wire::Slot>> vacated_;
  std::priority_queue<wire::Slot, std::vector<wire::Slot>, std::greater<>> free_slots_;

  std::vector<Feed*> nearby_;
  std::vector<Candidate> candidates_;
};

}  // namespace posewire::replication
