#include "server/replication/interest/interest_set.h"

#include <algorithm>
#include <tuple>

#include "server/replication/interest/announcements.h"

namespace posewire::replication {
namespace {

// Distances change slowly, so viewers take turns to measure them.
constexpr Tick kReviewEvery = 4;
// A character that spawns nearby is admitted past the usual backlog, or its first events would be
// lost; but not so far as to overflow the queue.
constexpr std::size_t kBacklogForSpawns = std::size_t{1} << 20;

// One with ten tracks that are adjusted in every tick takes a third of this to tell exactly. A
// player has few characters, and a process that owns many is not one that draws them.
constexpr std::size_t kBudgetPerExactCharacter = 16'000;
constexpr std::size_t kMostExactCharacters = 4;

}  // namespace

double InterestSet::Update::distance_to(const ReplicatedCharacter& character, bool owned) const {
  if (focus == nullptr || owned) return 0;
  double nearest = glm::distance(character.position(), focus->position);
  for (const ReplicatedCharacter* member : character.family())
    nearest = std::min(nearest, glm::distance(member->position(), focus->position));
  return nearest;
}

void InterestSet::set_terms(const ViewerTerms& terms) {
  terms_ = terms;
  terms_changed_ = true;
}

std::optional<Mode> InterestSet::mode_of(room::CharacterId character) const {
  const Subscription* subscription = subscriptions_.find(character);
  if (subscription == nullptr) return std::nullopt;
  return subscription->sender.key().content == Content::kEverything ? Mode::kJoints : Mode::kHybrid;
}

std::optional<room::Drawing> InterestSet::drawing_of(room::CharacterId character, RoomTime time,
                                                     bool by_display) const {
  const std::optional<Mode> mode = mode_of(character);
  if (!mode) return std::nullopt;
  const Subscription& subscription = *subscriptions_.find(character);
  const bool is_paced = by_display && subscription.pace;
  room::Drawing drawing =
      is_paced ? subscription.pace->drawing_at(time, *mode) : room::Drawing{time, mode};
  drawing.in_betweens = subscription.sender.in_betweens();
  drawing.motion_budget = subscription.sender.key().motion_budget;
  if (!is_paced) return drawing;
  // Not the viewer's own tolerance, by which a cheat could make every target larger.
  const double scale =
      had_focus_ && !subscription.in_full ? tiers_[subscription.tier].tolerance_scale : 1;
  drawing.rounding = static_cast<float>(std::min(
      codec::tolerance_of(subscription.sender.key().level), scale * wire::Preferences().tolerance));
  return drawing;
}

void InterestSet::update(const ReplicatedRoom& room, InterestScratch& scratch) {
  const room::TickState& state = room.state();
  const room::FocusState* focus = state.focus_of(viewer_->name);
  const bool has_focus = focus != nullptr;
  const bool review = terms_changed_ || has_focus != had_focus_ || (has_focus && focus->jumped) ||
                      (state.tick + viewer_->origin.viewer) % kReviewEvery == 0;
  const Update update{room, state, focus, review, scratch};

  for (const state::AssetId id : state.freed_assets) outbox_->forget(id);
  ++scratch.stamp;
  scratch.stamps.resize(state.characters.size());
  for (Subscription& subscription : subscriptions_.all()) {
    prefetch_line(subscription.character);
    if (subscription.due <= state.tick || subscription.sender.awaits_news())
      subscription.sender.prefetch();
  }
  for (Subscription& subscription : subscriptions_.all()) follow(subscription, update);
  outbox_->flush_changes();
  if ((state.tick + viewer_->origin.viewer) % state.rate.per_second() == 0) {
    headcount_.review(*outbox_, subscriptions_.size());
    shed(headcount_.most(), 0, update);
  }
  find_candidates(update);
  admit_candidates(update);
  if (room.has_families()) keep_families_together(update);
  outbox_->flush_changes();
  subscriptions_.reclaim(outbox_->acknowledged().records);

  terms_changed_ = false;
  had_focus_ = has_focus;
  if (has_focus) place_ = focus->position;
  catalog_revision_ = state.catalog->revision();
}

void InterestSet::subscribe(ReplicatedRoom& room) {
  for (const wire::Slot slot : restarted_) {
    Subscription& subscription = *subscriptions_.at(slot);
    subscription.sender.subscribe(room.stream(*subscription.character, subscription.sender.key()));
  }
  restarted_.clear();
}

void InterestSet::follow(Subscription& subscription, const Update& update) {
  const ReplicatedCharacter& character = *subscription.character;
  const room::Catalog& catalog = *update.state.catalog;
  bool restream = terms_changed_ || subscription.awaits_clips || character.has_changed();
  if (character.has_changed() ||
      (subscription.telling != Telling::kShared && character.state().tracks_changed)) {
    // Nothing more is told of a hidden character, not even what it did in its last tick.
    if (character.state().hidden_from->contains(viewer_->name))
      return leave(subscription, update.state.tick);
    // An owner is told so much else that it enters again, which also tells of this tick.
    // So does one whose parent was swapped for another, since the two are not shown at one time.
    if ((subscription.owned != viewer_->owns(character.info()) || character.has_new_carrier()) &&
        !character.state().despawned)
      return leave(subscription, update.state.tick, true);
    const Telling told = subscription.telling;
    announce_changes(subscription, update.state, viewer_->origin.viewer, *outbox_);
    restream = restream || subscription.telling != told;
    if (character.state().despawned) return leave(subscription, update.state.tick);
  }
  if (subscription.owned && catalog_revision_ != catalog.revision())
    offer_allowed_clips(character.info(), catalog, *outbox_);
  // Its root may have gone from one space to another, which must not wait for its turn.
  if (character.state().relevancy_changed)
    subscription.due = std::min(subscription.due, update.state.tick);

  if (character.parent() == nullptr &&
      (update.review || character.has_changed() || !character.family().empty())) {
    const bool in_full = owns_any_of(character);
    const std::uint8_t tier =
        next_tier(subscription.tier, update.distance_to(character, in_full), tiers_);
    if (tier == tiers_.size()) return leave(subscription, update.state.tick);
    restream = restream || tier != subscription.tier || in_full != subscription.in_full;
    subscription.tier = tier;
    subscription.in_full = in_full;
  }
  if (restream || had_focus_ != (update.focus != nullptr)) {
    review_stream(subscription, update);
    review_lag(subscription, update, false);
  }
  update.scratch.stamps[character.index()] = update.scratch.stamp;
}

void InterestSet::review_stream(Subscription& subscription, const Update& update) {
  const bool in_full = update.focus == nullptr || subscription.in_full;
  const InterestTier* tier = in_full ? nullptr : &tiers_[subscription.tier];
  if (choose_stream(subscription, tier, terms_, update.state, *outbox_))
    restarted_.push_back(subscription.slot);
}

// One that its clips alone move can be drawn for any time, and so needs no lag.
void InterestSet::review_lag(Subscription& subscription, const Update& update, bool is_entering) {
  const ReplicatedCharacter& character = *subscription.character;
  const Tick interval = subscription.sender.interval();
  if (character.parent() != nullptr || (interval == 1 && !subscription.pace)) return;
  const bool needs_frames =
      subscription.sender.key().content == Content::kEverything || character.is_stirring() ||
      std::ranges::any_of(character.family(), &ReplicatedCharacter::is_stirring);
  const Duration wanted = std::min((needs_frames ? interval - 1 : 0) * update.state.rate.interval(),
                                   playout::kLongestLag);
  const RoomTime now = update.state.time();
  const playout::LagChange last =
      subscription.pace ? subscription.pace->lag().latest() : playout::LagChange();
  if (wanted == last.to) return set_lag(subscription, last, update, is_entering);

  // Across a cut, of the viewer's camera or of the character, there is no motion to keep smooth.
  constexpr double kLongestStride = 5;
  const auto teleports_at = [&](Tick tick) {
    return update.state.sample_at(character.state(), tick).teleports;
  };
  const bool is_cut = update.focus == nullptr ||
                      glm::distance(update.focus->position, place_) > kLongestStride ||
                      teleports_at(update.state.tick) != teleports_at(update.state.tick - 1);
  const bool at_once = is_entering || (is_cut && wanted < last.at(now));
  set_lag(subscription, {now, at_once ? wanted : last.at(now), wanted}, update, is_entering);
}

void InterestSet::set_lag(Subscription& subscription, const playout::LagChange& change,
                          const Update& update, bool is_entering) {
  const RoomTime now = update.state.time();
  if (!subscription.pace)
    subscription.pace = std::make_unique<Pace>(update.state.rate, update.state.tick, is_entering);
  playout::LagSchedule& lag = subscription.pace->lag();
  if (change.to == lag.latest().to && change.at(now) == lag.latest().at(now)) return;

  // From now on it is the same line, however long ago it began.
  const playout::LagChange told{now, change.at(now), change.to};
  lag.add(told);
  subscription.due = std::min(subscription.due, update.state.tick);
  if (!outbox_->has_controls()) return;
  outbox_->send_changes(update.state.tick, subscription.slot,
                        wire::encode(wire::CharacterChanges{.lag = told}));
  if (!is_entering) return;
  outbox_->flush_changes();
  subscription.introduced.records = outbox_->queued().records;
}

// Lets go of the furthest that are `beyond` some metres, until `most` are left. Its own stay.
void InterestSet::shed(std::size_t most, double beyond, const Update& update) {
  if (subscriptions_.size() <= most) return;
  std::vector<std::pair<double, wire::Slot>> furthest;
  for (const Subscription& subscription : subscriptions_.all()) {
    const double distance = update.distance_to(*subscription.character, false);
    if (!subscription.in_full && subscription.character->parent() == nullptr && distance >= beyond)
      furthest.emplace_back(distance, subscription.slot);
  }
  std::ranges::sort(furthest, std::greater());
  std::size_t following = 0;  // Their families leave later in the update.
  for (const auto& [distance, slot] : furthest) {
    if (subscriptions_.size() <= most + following) break;
    following += subscriptions_.at(slot)->character->family().size();

    leave(*subscriptions_.at(slot), update.state.tick);
  }
}

// Lists, nearest first, the relevant characters that the viewer does not have.
void InterestSet::find_candidates(const Update& update) const {
  auto& [stamp, stamps, nearby, candidates, tops] = update.scratch;
  nearby.clear();
  const std::span<const ReplicatedCharacter* const> arrivals = update.room.arrivals();
  // Past this many, the grid is a quicker way to find those of them that are near.
  constexpr std::size_t kFewArrivals = 64;
  const bool searches = update.review || has_waiting_;
  if (update.focus != nullptr && (searches || arrivals.size() > kFewArrivals)) {
    update.room.grid().find_near(update.focus->position, nearby);
    update.room.find_owned(viewer_->name, nearby);
  } else if (searches && subscriptions_.size() < update.room.characters().size()) {
    for (const auto& character : update.room.characters()) nearby.push_back(character.get());
  } else {
    nearby.assign(arrivals.begin(), arrivals.end());
  }
  candidates.clear();
  for (const ReplicatedCharacter* found : nearby) {
    const ReplicatedCharacter* character = &found->top();
    if (std::exchange(stamps[character->index()], stamp) == stamp) continue;
    const double distance = update.distance_to(*character, owns_any_of(*character));
    const room::CharacterState& state = character->state();
    if (distance > tiers_.back().range || state.despawned) continue;
    if (!state.hidden_from->contains(viewer_->name)) candidates.push_back({distance, character});
  }
  std::ranges::sort(candidates, {}, [](const InterestScratch::Candidate& candidate) {
    return std::tuple(candidate.distance, candidate.character->id());
  });
}

// The nearest come first, and the rest no faster than leaves the queue short for events.
void InterestSet::admit_candidates(const Update& update) {
  has_waiting_ = false;
  for (const InterestScratch::Candidate& candidate : update.scratch.candidates) {
    const room::CharacterInfo& character = candidate.character->info();

    const std::size_t most_backlog = character.first_tick == update.state.tick
                                         ? kBacklogForSpawns
                                         : terms_.preferences.budget / 4;
    const bool has_room = outbox_->backlog() < most_backlog;
    // At its headcount, one that has come much nearer takes the place of the furthest.
    if (has_room && !has_waiting_ && update.review && update.focus != nullptr)
      shed(headcount_.most() - 1, 2 * candidate.distance + 1, update);
    const bool fits = (has_room && subscriptions_.size() < headcount_.most()) ||
                      owns_any_of(*candidate.character);
    if (fits && subscriptions_.has_free_slot()) {
      enter(candidate, update);
    } else {
      has_waiting_ = true;
    }
  }
}

void InterestSet::enter(const InterestScratch::Candidate& candidate, const Update& update) {
  Subscription& subscription = subscriptions_.add(*candidate.character);
  subscription.due = update.state.tick;
  subscription.tier = tier_at(candidate.distance, tiers_);
  subscription.owned = viewer_->owns(candidate.character->info());
  subscription.in_full = owns_any_of(*candidate.character);
  if (candidate.character->parent() != nullptr) {
    const Subscription& top = *subscriptions_.find(candidate.character->top().id());
    subscription.tier = top.tier;
    subscription.in_full = top.in_full;
  }
  const std::size_t most_exact = terms_.preferences.budget / kBudgetPerExactCharacter;
  const bool is_exact = subscription.owned && outbox_->has_controls() &&
                        told_exactly_ < std::min(most_exact, kMostExactCharacters);
  subscription.telling = is_exact ? Telling::kExact : Telling::kShared;
  told_exactly_ += is_exact ? 1 : 0;
  announce_entry(subscription, update.state, *outbox_);
  review_stream(subscription, update);
  review_lag(subscription, update, true);
}

void InterestSet::leave(Subscription& subscription, Tick tick, bool reenters) {
  std::erase(restarted_, subscription.slot);
  told_exactly_ -= subscription.telling == Telling::kExact ? 1 : 0;
  outbox_->send(wire::Leave{subscription.slot, tick, reenters});
  subscriptions_.remove(subscription, outbox_->queued().records);
}

}  // namespace posewire::replication
