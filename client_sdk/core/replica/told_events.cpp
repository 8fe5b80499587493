#include "client_sdk/core/replica/told_events.h"

#include <algorithm>

#include "common/base/error.h"

namespace posewire::sdk {
namespace {

std::optional<state::TrackEvent> look_up(const wire::ToldEvent& told,
                                         const state::Timeline& timeline, state::Window window,
                                         RoomTime now) {
  const state::PlayHistory* play = timeline.find(told.play);
  if (play == nullptr) return std::nullopt;
  if (told.kind == EventKind::kMarker) {
    // If the tick replaced its clip, the marker is still one of the old clip's.
    const state::Track* track = version_at(*play, std::max(window.from, play->front().since));
    const std::vector<Marker>& markers = track->clip.info->markers;
    if (told.marker >= markers.size()) return std::nullopt;
    return state::TrackEvent{told.kind,   now,          track, &markers[told.marker],
                             told.weight, told.stopping};
  }
  const state::Track* track = version_at(*play, now);
  if (track == nullptr) return std::nullopt;
  const bool stopping = told.kind == EventKind::kLooped
                            ? track->stops_at() < now
                            : told.kind == EventKind::kStopped || told.kind == EventKind::kEnded;
  return state::TrackEvent{told.kind, now, track, nullptr, timeline.weight_of(*track, now),
                           stopping};
}

}  // namespace

Status ToldEvents::add(Tick tick, std::vector<wire::ToldEvent> events) {
  if (events.empty()) return {};
  // Ten seconds of all that a character's tracks may cause. By then the link is lost.
  constexpr std::size_t kMostWaiting = std::size_t{1} << 23;
  count_ += events.size();
  if (count_ > kMostWaiting || (!ticks_.empty() && tick <= ticks_.back().first))
    return invalid("a character's events are out of order, or too many");
  ticks_.emplace_back(tick, std::move(events));
  return {};
}

void ToldEvents::find(const state::Timeline& timeline, TickRate rate, Tick tick,
                      std::vector<state::TrackEvent>& out) {
  const state::Window window = state::window_of(rate, tick);
  const auto later =
      std::ranges::find_if(ticks_, [tick](const auto& told) { return told.first > tick; });
  out.clear();
  if (later != ticks_.begin() && std::prev(later)->first == tick) {
    for (const wire::ToldEvent& told : std::prev(later)->second) {
      if (const auto event = look_up(told, timeline, window, rate.time_of(tick)))
        out.push_back(*event);
    }
  } else if (window.to >= quiet_until_) {
    state::find_events(timeline, window, out);
    quiet_until_ = state::quiet_until(timeline, window.to);
  }
  for (const auto& [past, events] : std::ranges::subrange(ticks_.begin(), later))
    count_ -= events.size();
  ticks_.erase(ticks_.begin(), later);
}

}  // namespace posewire::sdk
