// A character's tracks for a client that has no controls, in the records that it understands.
#pragma once

#include "server/replication/delivery/outbox.h"
#include "server/replication/interest/subscriptions.h"

namespace posewire::replication {

// As announce_entry() and announce_changes() do for others. These set the subscription's telling.
void introduce_released_tracks(Subscription& subscription, const room::TickState& state,
                               Outbox& outbox);
void announce_released_tracks(Subscription& subscription, const room::TickState& state,
                              std::uint32_t viewer, Outbox& outbox);

}  // namespace posewire::replication
