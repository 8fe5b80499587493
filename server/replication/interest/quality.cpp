#include "server/replication/interest/quality.h"

#include <algorithm>
#include <cmath>

namespace posewire::replication {

namespace {

// How far the curve through exact poses may stray, once their rounding has had its part of the
// motion tolerance. A tenth is kept for the moments between the fitter's samples.
float motion_budget(double motion_tolerance, codec::Level level) {
  const double rounding = codec::tolerance_of(level);
  const double whole =
      std::max(codec::tolerance_of(codec::level_for(motion_tolerance)), 2 * rounding);
  return static_cast<float>(0.9 * whole - rounding);
}

}  // namespace

std::uint8_t tier_at(double distance, std::span<const InterestTier> tiers) {
  return static_cast<std::uint8_t>(
      std::ranges::lower_bound(tiers, distance, {}, &InterestTier::range) - tiers.begin());
}

std::uint8_t next_tier(std::uint8_t current, double distance, std::span<const InterestTier> tiers) {
  // It drops a tier only this far past the line, so that one walking along it keeps its tier.
  constexpr double kHysteresis = 1.1;
  return std::clamp(current, tier_at(distance / kHysteresis, tiers), tier_at(distance, tiers));
}

bool choose_stream(Subscription& subscription, const InterestTier* tier, const ViewerTerms& terms,
                   const room::TickState& state, const Outbox& outbox) {
  const bool wants_clips = subscription.owned || terms.preferences.mode == Mode::kHybrid;
  subscription.awaits_clips = wants_clips && subscription.telling == Telling::kReleasedThinned;
  if (wants_clips) {
    subscription.character->state().timeline->for_each_at(
        state.time(), [&](const state::Track& track) {
          subscription.awaits_clips = subscription.awaits_clips || !outbox.has_clips_of(track);
        });
  }

  const InterestTier quality = tier != nullptr ? *tier : InterestTier{.rate = TickRate::kMax};
  StreamKey key{
      terms.codec, codec::level_for(terms.preferences.tolerance * quality.tolerance_scale),
      wants_clips && !subscription.awaits_clips ? Content::kOverrides : Content::kEverything,
      outbox.has_controls()};
  const auto interval =
      static_cast<std::uint8_t>(std::ceil(state.rate.per_second() / quality.rate));
  const double motion_tolerance = terms.preferences.motion_tolerance * quality.tolerance_scale;
  if (motion_tolerance > 0 && interval == 1 && key.content == Content::kEverything &&
      terms.codec->has_chains())
    key.motion_budget = motion_budget(motion_tolerance, key.level);
  if (subscription.sender.key() == key && subscription.sender.interval() == interval) return false;
  subscription.sender.restart(key, interval);
  subscription.due = std::min(subscription.due, state.tick);
  return true;
}

}  // namespace posewire::replication
