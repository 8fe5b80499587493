#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "server/replication/interest/headcount.h"
#include "server/replication/interest/quality.h"
#include "server/replication/replicated_room.h"
#include "server/room/sender.h"

namespace posewire::replication {

// A worker's memory for updating interest sets.
struct InterestScratch {
  struct Candidate {
    double distance = 0;
    const ReplicatedCharacter* character = nullptr;
  };

  // Each update stamps the characters that its viewer has, which tells it the new with no search.
  std::uint64_t stamp = 0;
  std::vector<std::uint64_t> stamps;
  std::vector<const ReplicatedCharacter*> nearby;
  std::vector<Candidate> candidates;
  std::vector<const ReplicatedCharacter*> tops;
};

// The characters that are relevant to one viewer: near enough to its focus, and not hidden from it.
class InterestSet {
 public:
  // All three must outlive it.
  InterestSet(const room::Sender& viewer, std::span<const InterestTier> tiers, Outbox& outbox)
      : viewer_(&viewer), tiers_(tiers), outbox_(&outbox) {}

  void set_terms(const ViewerTerms& terms);

  // Tells the viewer of the tick's track changes, and of who leaves and enters. Any number of sets
  // may be updated at once. Then, one at a time, each must take up the streams that it has chosen.
  void update(const ReplicatedRoom& room, InterestScratch& scratch);
  void subscribe(ReplicatedRoom& room);

  Subscriptions& subscriptions() { return subscriptions_; }
  const Subscriptions& subscriptions() const { return subscriptions_; }
  // Where its focus was in the last update, or the origin.
  const glm::dvec3& place() const { return place_; }
  // How the viewer draws a character, if it has it.
  std::optional<Mode> mode_of(room::CharacterId character) const;
  // `by_display` takes the time as its display's, and otherwise as the character's own.
  std::optional<room::Drawing> drawing_of(room::CharacterId character, RoomTime time,
                                          bool by_display) const;

 private:
  struct Update {
    const ReplicatedRoom& room;
    const room::TickState& state;
    const room::FocusState* focus;
    bool review;  // Whether to measure distances.
    InterestScratch& scratch;

    // Of a top character: to the nearest of it and its family.
    double distance_to(const ReplicatedCharacter& character, bool owned) const;
  };

  void follow(Subscription& subscription, const Update& update);
  void review_stream(Subscription& subscription, const Update& update);
  void review_lag(Subscription& subscription, const Update& update, bool is_entering);
  void set_lag(Subscription& subscription, const playout::LagChange& change, const Update& update,
               bool is_entering);
  void shed(std::size_t most, double beyond, const Update& update);
  void find_candidates(const Update& update) const;
  void admit_candidates(const Update& update);
  void enter(const InterestScratch::Candidate& candidate, const Update& update);
  void leave(Subscription& subscription, Tick tick, bool reenters = false);

  // In interest_set_families.cpp.
  bool owns_any_of(const ReplicatedCharacter& top) const;
  void keep_families_together(const Update& update);
  void follow_top(const ReplicatedCharacter& member, const Update& update);

  const room::Sender* viewer_;
  std::span<const InterestTier> tiers_;
  Outbox* outbox_;
  ViewerTerms terms_;
  bool terms_changed_ = true;
  bool had_focus_ = false;
  bool has_waiting_ = false;  // Some were left out, for want of room in the queue.
  std::uint64_t catalog_revision_ = 0;
  glm::dvec3 place_{0};

  Subscriptions subscriptions_;
  std::size_t told_exactly_ = 0;  // Of those.
  Headcount headcount_;
  std::vector<wire::Slot> restarted_;  // In this tick.
};

}  // namespace posewire::replication
