#include "server/replication/interest/announcements.h"

#include <algorithm>

#include "common/protocol/track_codec.h"

namespace posewire::replication {

void announce_entry(Subscription& subscription, const room::TickState& state, Outbox& outbox) {
  const room::CharacterInfo& info = subscription.character->info();
  outbox.offer(info.rig_version);
  outbox.send(wire::Enter{subscription.slot, state.tick, info.name(), info.rig_version->id,
                          info.spawn.ties, subscription.owned});
  const RoomTime from = state::window_of(state.rate, state.tick).from;
  for (const state::PlayHistory& play : subscription.character->state().timeline->plays()) {
    if (play.back().ends_at() <= from) continue;
    const state::Track* first = state::version_at(play, from);
    for (const state::Track& track : play) {
      if (first != nullptr && track.since < first->since) continue;
      outbox.offer_clips_of(track, *state.catalog, subscription.owned);
      outbox.send(wire::TrackChange{subscription.slot, wire::encode(track)});
    }
  }
  subscription.introduced = {outbox.queued().records, outbox.rigs_end()};
  if (subscription.owned) offer_allowed_clips(info, *state.catalog, outbox);
}

void announce_changes(const Subscription& subscription, const room::Catalog& catalog,
                      std::uint32_t viewer, Outbox& outbox) {
  for (const auto& [track, encoded] : subscription.character->changes()) {
    outbox.offer_clips_of(*track, catalog, subscription.owned);
    const bool own = track->origin.viewer == viewer;
    outbox.send(wire::TrackChange{subscription.slot, encoded, own ? track->origin.request : 0});
  }
}

void offer_allowed_clips(const room::CharacterInfo& character, const room::Catalog& catalog,
                         Outbox& outbox) {
  const auto in_rig = [&](const anim::JointCurves& curves) {
    return character.rig().find_joint(curves.joint).has_value();
  };
  for (const auto& [name, loaded] : catalog.packs()) {
    for (const auto& clip : loaded.clips) {
      const auto& joints = clip->asset->clip()->joints;
      const bool fits = joints.empty() || std::ranges::any_of(joints, in_rig);
      if (fits && character.allows_clip(clip->info.name)) outbox.offer(*clip, true);
    }
  }
}

}  // namespace posewire::replication
