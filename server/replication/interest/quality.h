// How well a viewer is sent a character: how often, how exactly, and as joints or as clips.
#pragma once

#include <posewire/room_options.h>

#include <cstdint>
#include <span>

#include "server/replication/interest/subscriptions.h"

namespace posewire::replication {

// What a viewer has asked for, and what it can decode.
struct ViewerTerms {
  wire::Preferences preferences;
  const codec::PoseCodec* codec = codec::built_in_codecs().front();
};

// These give `tiers.size()` beyond the last. The second is for one that has a tier already.
std::uint8_t tier_at(double distance, std::span<const InterestTier> tiers);
std::uint8_t next_tier(std::uint8_t current, double distance, std::span<const InterestTier> tiers);

// Restarts the subscription's sender if another stream or rate suits it now, and says whether it
// did. With no `tier` it is sent in full.
bool choose_stream(Subscription& subscription, const InterestTier* tier, const ViewerTerms& terms,
                   const room::TickState& state, const Outbox& outbox);

}  // namespace posewire::replication
