// What a viewer is told reliably of a character: the records, and the assets that they mention.
#pragma once

#include "server/replication/interest/subscriptions.h"

namespace posewire::replication {

// Its Enter, its rig, and all the tracks that have been in force during this tick, so that the
// tick's events can be worked out too.
void announce_entry(Subscription& subscription, const room::TickState& state, Outbox& outbox);

// This tick's changes. On its own characters, those that `viewer` caused name its request, to
// confirm a prediction.
void announce_changes(Subscription& subscription, const room::TickState& state,
                      std::uint32_t viewer, Outbox& outbox);

// An owner fetches every clip that it may play ahead of time, so that it can predict any of them.
void offer_allowed_clips(const room::CharacterInfo& character, const room::Catalog& catalog,
                         Outbox& outbox);

}  // namespace posewire::replication
