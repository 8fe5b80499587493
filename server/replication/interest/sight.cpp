#include "server/replication/interest/sight.h"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "common/protocol/track_codec.h"
#include "common/state/track_events.h"

namespace posewire::replication {
namespace {

// A character drops a tier only this far past the line, so that one walking along it keeps its
// tier.
constexpr double kHysteresis = 1.1;
// Distances change slowly, so viewers take turns to measure them.
constexpr Tick kReviewEvery = 4;
// A character that appears in sight is admitted past the usual backlog, or its first events would
// be lost; but not so far as to overflow the queue.
constexpr std::size_t kBacklogForArrivals = std::size_t{1} << 20;

// `tiers.size()` if it is beyond them all.
std::uint8_t tier_at(double distance, std::span<const InterestTier> tiers) {
  return static_cast<std::uint8_t>(
      std::ranges::lower_bound(tiers, distance, {}, &InterestTier::range) - tiers.begin());
}

}  // namespace

void Sight::set_preferences(const wire::Preferences& preferences) {
  preferences_ = preferences;
  preferences_changed_ = true;
}

std::optional<Mode> Sight::mode_of(const room::Character& character) const {
  const auto slot = slots_.find(character.id());
  if (slot == slots_.end()) return std::nullopt;
  const bool complete = views_[slot->second].sender.stream()->content() == Content::kEverything;
  return complete ? Mode::kJoints : Mode::kHybrid;
}

bool Sight::may_see(const room::Character& character) const {
  return !character.despawned() && !character.hidden_from().contains(viewer_->name);
}

double Sight::distance_to(const Feed& feed, bool owned, const Context& context) {
  return context.focus == nullptr || owned
             ? 0
             : glm::distance(feed.position(), context.focus->position);
}

void Sight::update(const room::Room& room, Feeds& feeds) {
  const auto found = room.foci().find(viewer_->name);
  const Context context{room, feeds, found == room.foci().end() ? nullptr : &found->second};
  const room::Character* followed =
      context.focus != nullptr ? room.find(context.focus->character) : nullptr;
  const bool focus_jumped = (context.focus != nullptr) != had_focus_ ||
                            (context.focus != nullptr && context.focus->set_at == room.tick()) ||
                            (followed != nullptr && followed->sight_changed());
  const bool review = preferences_changed_ || focus_jumped ||
                      (room.tick() + viewer_->origin.viewer) % kReviewEvery == 0;

  for (const state::AssetId id : room.freed_assets()) outbox_->forget(id);
  for (View& view : views()) {
    if (view.due <= room.tick()) view.sender.prefetch_for_sending();
    follow(view, review, context);
  }
  discover(review, context);
  preferences_changed_ = false;
  had_focus_ = context.focus != nullptr;
  if (had_focus_) place_ = context.focus->position;
  library_revision_ = room.library().revision();
}

void Sight::follow(View& view, bool review, const Context& context) {
  Feed& feed = *view.feed;
  feed.mark(viewer_->origin.viewer);
  bool restream = preferences_changed_ || view.awaits_clips;
  if (feed.has_news()) {
    // Nothing more is told of a hidden character, not even what it did in its last tick.
    if (feed.character().hidden_from().contains(viewer_->name))
      return leave(view, context.room.tick());
    for (const auto& [track, encoded] : feed.changes()) {
      outbox_->offer_clips_of(*track, context.room.library(), view.owned);
      const bool own = track->origin.viewer == viewer_->origin.viewer;
      outbox_->send(wire::TrackChange{view.slot, encoded, own ? track->origin.request : 0});
    }
    if (feed.character().despawned()) return leave(view, context.room.tick());
    restream = true;
  }
  if (view.owned && library_revision_ != context.room.library().revision()) {
    offer_allowed_clips(feed.character(), context.room.library());
  }
  if (review || feed.has_news()) {
    const std::span<const InterestTier> tiers = context.room.options().tiers;
    const double distance = distance_to(feed, view.owned, context);
    const std::uint8_t tier =
        std::clamp(view.tier, tier_at(distance / kHysteresis, tiers), tier_at(distance, tiers));
    if (tier == tiers.size()) return leave(view, context.room.tick());
    restream = restream || tier != view.tier || had_focus_ != (context.focus != nullptr);
    view.tier = tier;
  }
  if (restream) choose_stream(view, context);
}

void Sight::choose_stream(View& view, const Context& context) const {
  const room::Character& character = view.feed->character();
  bool hybrid = view.owned || preferences_.mode == Mode::kHybrid;
  view.awaits_clips = false;
  if (hybrid) {
    character.timeline().for_each_at(context.room.time(), [&](const state::Track& track) {
      view.awaits_clips = view.awaits_clips || !outbox_->has_clips_of(track);
    });
    hybrid = !view.awaits_clips;
  }

  const int tick_rate = context.room.options().tick_rate;
  const bool in_full = context.focus == nullptr || view.owned;
  const InterestTier tier =
      in_full ? InterestTier{.rate = TickRate::kMax} : context.room.options().tiers[view.tier];
  const codec::Level level = codec::level_for(preferences_.tolerance * tier.tolerance_scale);
  const auto interval = static_cast<std::uint8_t>(std::ceil(tick_rate / tier.rate));
  const Content content = hybrid ? Content::kDepartures : Content::kEverything;

  const FrameStream* current = view.sender.stream();
  if (current != nullptr && current->level() == level && current->content() == content &&
      view.sender.interval() == interval) {
    return;
  }
  view.sender.switch_to(view.feed->stream(level, content, context.feeds.lattices()), interval);
  view.due = std::min(view.due, context.room.tick());
}

// Nearest first, and valid until any viewer of this thread next asks.
std::span<const Sight::Candidate> Sight::find_candidates(bool review,
                                                         const Context& context) const {
  thread_local std::vector<Feed*> nearby;
  thread_local std::vector<Candidate> candidates;
  nearby.assign(context.feeds.arrivals().begin(), context.feeds.arrivals().end());
  if (review || has_waiting_) {
    // The grid does not find a viewer's own characters when they are far from its focus.
    const bool everything = context.focus == nullptr || preferences_changed_;
    if (!everything) {
      context.feeds.find_near(context.focus->position, nearby);
    } else if (size() < context.feeds.all().size()) {
      for (const auto& feed : context.feeds.all()) nearby.push_back(feed.get());
    }
  }
  candidates.clear();
  for (Feed* feed : nearby) {
    if (feed->is_marked_by(viewer_->origin.viewer)) continue;
    const double distance = distance_to(*feed, viewer_->owns(feed->character()), context);
    if (distance <= context.room.options().tiers.back().range && may_see(feed->character()))
      candidates.push_back({distance, feed});
  }
  std::ranges::sort(candidates, {}, [](const Candidate& candidate) {
    return std::tuple(candidate.distance, candidate.feed->id());
  });
  return candidates;
}

void Sight::discover(bool review, const Context& context) {
  const std::span<const Candidate> candidates = find_candidates(review, context);
  // The nearest come first, and the rest no faster than leaves the queue short for events.
  has_waiting_ = false;
  for (const Candidate& candidate : candidates) {
    const room::Character& character = candidate.feed->character();
    if (slots_.contains(character.id())) continue;
    const bool urgent = character.first_tick() == context.room.tick();
    const std::size_t room = urgent ? kBacklogForArrivals : preferences_.budget / 4;
    const bool has_slot = views_.size() < wire::kSlotCount || !free_slots_.empty();
    if (has_slot && (outbox_->backlog() < room || viewer_->owns(character))) {
      enter(candidate, context);
    } else {
      has_waiting_ = true;
    }
  }
  while (!vacated_.empty() && vacated_.front().first <= outbox_->acknowledged().records) {
    free_slots_.push(vacated_.front().second);
    vacated_.pop_front();
  }
}

wire::Slot Sight::take_slot() {
  if (free_slots_.empty()) {
    views_.emplace_back();
    return static_cast<wire::Slot>(views_.size() - 1);
  }
  const wire::Slot slot = free_slots_.top();
  free_slots_.pop();
  return slot;
}

void Sight::enter(const Candidate& candidate, const Context& context) {
  const room::Character& character = candidate.feed->character();
  const Tick tick = context.room.tick();
  const wire::Slot slot = take_slot();
  slots_.emplace(character.id(), slot);
  View& view = views_[slot];
  view.feed = candidate.feed;
  view.due = tick;
  view.slot = slot;
  view.tier = tier_at(candidate.distance, context.room.options().tiers);
  view.owned = viewer_->owns(character);

  outbox_->offer(character.shared_rig());
  outbox_->send(wire::Enter{slot, tick, character.name(), character.rig_version().id,
                            character.spawn().ties, view.owned});
  // All that has been in force during this tick, so that its events can be worked out too.
  const RoomTime from = state::window_of(character.rate(), tick).from;
  for (const state::PlayHistory& play : character.timeline().plays()) {
    if (play.back().ends_at() <= from) continue;
    const state::Track* first = state::version_at(play, from);
    for (const state::Track& track : play) {
      if (first != nullptr && track.since < first->since) continue;
      outbox_->offer_clips_of(track, context.room.library(), view.owned);
      outbox_->send(wire::TrackChange{slot, wire::encode(track)});
    }
  }
  view.introduced = {outbox_->queued().records, outbox_->rigs_end()};
  if (view.owned) offer_allowed_clips(character, context.room.library());
  choose_stream(view, context);
}

void Sight::leave(View& view, Tick tick) {
  outbox_->send(wire::Leave{view.slot, tick});
  vacated_.emplace_back(outbox_->queued().records, view.slot);
  slots_.erase(view.feed->id());
  view.feed->mark(0);
  view.feed = nullptr;
  view.sender.switch_to(nullptr, 1);
}

void Sight::offer_allowed_clips(const room::Character& character, const room::Library& library) {
  const auto in_rig = [&](const anim::JointCurves& curves) {
    return character.rig().find_joint(curves.joint).has_value();
  };
  for (const auto& [name, shelf] : library.shelves()) {
    for (const auto& clip : shelf.clips) {
      const auto& joints = clip->asset->clip()->joints;
      const bool fits = joints.empty() || std::ranges::any_of(joints, in_rig);
      if (fits && room::is_allowed_clip(character, clip->info.name)) outbox_->offer(*clip, true);
    }
  }
}

}  // namespace posewire::replication
