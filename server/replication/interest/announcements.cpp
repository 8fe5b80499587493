#include "server/replication/interest/announcements.h"

#include <algorithm>

#include "server/replication/interest/released_tracks.h"

namespace posewire::replication {
namespace {

void introduce_tracks(const Subscription& subscription, const room::TickState& state,
                      Outbox& outbox) {
  const ReplicatedCharacter& character = *subscription.character;
  const state::Timeline& timeline = *character.state().timeline;
  const bool is_exact = subscription.telling == Telling::kExact;
  const RoomTime from = state::window_of(state.rate, state.tick).from;

  wire::CharacterChanges all{.for_owner = subscription.owned};
  for (const state::PlayHistory& play : timeline.plays()) {
    const auto* busy = is_exact ? nullptr : character.publisher().find_inexact(play.back().id);
    for (const state::Track& track :
         state::versions_after(busy != nullptr ? busy->told : play, from)) {
      outbox.offer_clips_of(track, *state.catalog, subscription.owned);
      all.add(nullptr, track, state.time());
    }
  }
  if (!is_exact) {
    for (const state::TrackEvent& event : character.publisher().told_events()) all.add(event);
  }
  all.add(timeline.parameters().all());
  if (!all.empty()) outbox.send_changes(state.tick, subscription.slot, wire::encode(all));
  outbox.flush_changes();
}

void announce_exactly(const Subscription& subscription, const room::TickState& state,
                      std::uint32_t viewer, Outbox& outbox) {
  const ReplicatedCharacter& character = *subscription.character;
  const state::Timeline& timeline = *character.state().timeline;
  wire::CharacterChanges changes{.for_owner = true};
  for (const state::PlayHistory& play : timeline.plays()) {
    const state::Track* known = state::version_at(play, state.previous_time());
    for (const state::Track& track : state::changes_after(play, state.previous_time())) {
      outbox.offer_clips_of(track, *state.catalog, true);
      changes.add(std::exchange(known, &track), track, state.time(),
                  track.origin.request_of(viewer));
    }
  }
  changes.add(timeline.parameters().all().subspan(character.publisher().known_parameters()));
  if (!changes.empty()) outbox.send_changes(state.tick, subscription.slot, wire::encode(changes));
}

void announce_ruling(const Subscription& subscription, Tick tick, Outbox& outbox) {
  const auto& overruling = subscription.character->state().overruling;
  if (subscription.owned && overruling && outbox.has(wire::kInputs))
    outbox.send(wire::Ruling{subscription.slot, tick, *overruling});
}

}  // namespace

void announce_entry(Subscription& subscription, const room::TickState& state, Outbox& outbox) {
  const room::CharacterInfo& info = subscription.character->info();
  outbox.offer(info.rig_version);
  const bool owned = subscription.owned;
  outbox.send(wire::Enter{subscription.slot, state.tick, info.name(), info.rig_version->id,
                          info.spawn.ties, owned, owned && info.spawn.owner_moves,
                          !owned || info.spawn.owner_commands,
                          outbox.has_controls() ? info.id : 0});
  announce_ruling(subscription, state.tick, outbox);
  if (outbox.has_controls()) {
    introduce_tracks(subscription, state, outbox);
  } else {
    introduce_released_tracks(subscription, state, outbox);
  }
  subscription.introduced = {outbox.queued().records, outbox.rigs_end()};
  if (subscription.owned) offer_allowed_clips(info, *state.catalog, outbox);
}

void announce_changes(Subscription& subscription, const room::TickState& state,
                      std::uint32_t viewer, Outbox& outbox) {
  if (subscription.character->state().overruling_changed)
    announce_ruling(subscription, state.tick, outbox);
  if (!outbox.has_controls()) return announce_released_tracks(subscription, state, viewer, outbox);
  if (subscription.telling == Telling::kExact)
    return announce_exactly(subscription, state, viewer, outbox);

  const ReplicatedCharacter& character = *subscription.character;
  if (character.news().empty()) return;
  for (const auto& [known, track] : character.publisher().changes()) {
    if (known == nullptr || known->replaced_at != track->replaced_at)
      outbox.offer_clips_of(*track, *state.catalog, subscription.owned);
  }
  if (!subscription.owned)
    return outbox.send_changes(state.tick, subscription.slot, character.news());
  outbox.send_changes(state.tick, subscription.slot,
                      wire::encode(character.news_for(viewer, state.time())));
}

void offer_allowed_clips(const room::CharacterInfo& character, const room::Catalog& catalog,
                         Outbox& outbox) {
  for (const auto& [name, loaded] : catalog.packs()) {
    if (!loaded.version.empty())
      continue;  // A client would take them for the holders of their names.
    for (const auto& clip : loaded.clips) {
      if (character.allows_clip(clip->info.name) && room::fits(*clip, *character.rig_version))
        outbox.offer(*clip, true);
    }
  }
}

}  // namespace posewire::replication
