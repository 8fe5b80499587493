#include "server/replication/interest/released_tracks.h"

#include <algorithm>
#include <utility>

#include "common/base/limits.h"

namespace posewire::replication {
namespace {

using state::Track;

// The same track on the room's clock, which is the only one that such a client knows.
Track without_time_scale(Track track) {
  const float scale = track.time_scale();
  if (scale == 1) return track;
  const auto on_room_clock = [scale](Duration length) {
    const double seconds = to_seconds(length);
    return from_seconds(seconds > limits::kSeconds * scale ? limits::kSeconds
                        : seconds > 0                      ? seconds / scale
                                                           : 0);
  };
  track.weight = track.weight.rescaled(track.since, 1);
  track.weight.length = on_room_clock(track.weight.length);
  if (scale == 0 && track.weight.length > Duration(0)) track.weight.to = track.weight.from;
  track.end_fade = on_room_clock(track.end_fade);
  return track;
}

class ReleasedTracks {
 public:
  ReleasedTracks(Subscription& subscription, const room::TickState& state, std::uint32_t viewer,
                 Outbox& outbox)
      : subscription_(subscription),
        publisher_(subscription.character->publisher()),
        state_(state),
        window_(state::window_of(state.rate, state.tick)),
        viewer_(viewer),
        outbox_(outbox) {}

  void send_all(bool is_entry) {
    const bool has_just_thinned = choose_telling();
    for (const state::PlayHistory& play : subscription_.character->state().timeline->plays()) {
      const TrackPublisher::BusyPlay* busy = publisher_.find_inexact(play.back().id);
      // It gets joints for a blend anyway, so it never needs each step of one's pace.
      const bool is_thinned = subscription_.telling == Telling::kReleasedThinned ||
                              play.back().clip.info->space != nullptr;
      if (busy != nullptr && is_thinned) {
        if (is_entry || has_just_thinned || busy->published || busy->has_events)
          send_one_tick(play, busy->streamed.time);
        continue;
      }
      for (const Track& track : is_entry ? state::versions_after(play, window_.from)
                                         : state::changes_after(play, state_.previous_time())) {
        send(track);
      }
    }
  }

 private:
  // Returns whether it has become thinned.
  bool choose_telling() {
    // Even the smallest budget that a crowd is watched on sends this much within a second.
    constexpr std::size_t kMostUnsent = std::size_t{16} << 10;
    const bool was_thinned = subscription_.telling == Telling::kReleasedThinned;
    const bool is_thinned =
        !subscription_.owned && (was_thinned || outbox_.unsent() > kMostUnsent) &&
        std::ranges::any_of(publisher_.busy_plays(), &TrackPublisher::BusyPlay::is_inexact);
    subscription_.telling = is_thinned ? Telling::kReleasedThinned : Telling::kReleased;
    return is_thinned && !was_thinned;
  }

  // The client works events out from its tracks. A playhead that runs only through the ticks that
  // have events, and stands still in between, gives it exactly the server's.
  void send_one_tick(const state::PlayHistory& play, bool then_stand_still) {
    for (Track track : state::versions_after(play, window_.from)) {
      // The version that stands still takes over from one that begins with the tick.
      const bool is_brief =
          track.since >= state_.time() && !track.sought && track.played_at < track.since;
      if (then_stand_still && is_brief) continue;
      track.sought = track.sought && track.since > window_.from;
      track.since = std::max(track.since, window_.from);
      send(track);
    }
    if (!then_stand_still) return;
    Track still = play.back().changed_at(window_.to);
    still.run_at(0);
    send(still);
  }

  void send(const Track& track) {
    outbox_.offer_clips_of(track, *state_.catalog, subscription_.owned);
    outbox_.send(wire::TrackChange{subscription_.slot, wire::encode(without_time_scale(track)),
                                   track.origin.request_of(viewer_)});
  }

  Subscription& subscription_;
  const TrackPublisher& publisher_;
  const room::TickState& state_;
  state::Window window_;
  std::uint32_t viewer_;
  Outbox& outbox_;
};

}  // namespace

void introduce_released_tracks(Subscription& subscription, const room::TickState& state,
                               Outbox& outbox) {
  ReleasedTracks(subscription, state, 0, outbox).send_all(true);
}

void announce_released_tracks(Subscription& subscription, const room::TickState& state,
                              std::uint32_t viewer, Outbox& outbox) {
  ReleasedTracks(subscription, state, viewer, outbox).send_all(false);
}

}  // namespace posewire::replication
