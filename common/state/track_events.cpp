#include "common/state/track_events.h"
#include "common/state/machines.h"

#include <algorithm>
#include <ranges>

namespace posewire::state {
namespace {

class EventList {
 public:
  explicit EventList(std::vector<TrackEvent>& events) : events_(events) { events_.clear(); }

  // Keeps the list in time order, and equal times in the order they were added.
  void add(const TrackEvent& event) {
    events_.insert(std::ranges::upper_bound(events_, event.time, {}, &TrackEvent::time), event);
  }

 private:
  std::vector<TrackEvent>& events_;
};

// The markers and wraps that a playhead passes during one stretch of one version.
class Sweep {
 public:
  Sweep(const Timeline& timeline, const Track& track, Window stretch, EventList& events)
      : timeline_(timeline),
        track_(track),
        begin_(stretch.from),
        end_(stretch.to),
        events_(events) {}

  void run(bool from_the_very_start) {
    const double duration = track_.duration();
    const ClipPlace last = track_.playhead.place_at(end_, duration);
    ClipPlace place = track_.playhead.place_at(begin_, duration);
    const bool forward = track_.playhead.speed >= 0;
    bool inclusive = from_the_very_start;
    while (place.lap != last.lap) {
      const double edge = forward ? duration : 0;
      pass_markers(place, edge, inclusive);
      add(EventKind::kLooped, {place.lap, edge}, nullptr);
      place = {place.lap + (last.lap > place.lap ? 1 : -1), duration - edge};
      inclusive = true;
    }
    pass_markers(place, last.time, inclusive);
  }

 private:
  void pass_markers(ClipPlace from, double to, bool inclusive) {
    const std::vector<Marker>& markers = track_.clip.info->markers;
    const auto passed = std::ranges::subrange(
        std::ranges::lower_bound(markers, std::min(from.time, to), {}, &Marker::time),
        std::ranges::upper_bound(markers, std::max(from.time, to), {}, &Marker::time));
    const auto pass = [&](const Marker& marker) {
      const auto index = static_cast<std::size_t>(&marker - markers.data());
      const anim::BlendSpace* space = track_.clip.info->space.get();
      if ((inclusive || marker.time != from.time) &&
          (space == nullptr || space->fires(index, track_.marker_choice))) {
        add(EventKind::kMarker, {from.lap, marker.time}, &marker);
      }
    };
    if (to >= from.time) {
      std::ranges::for_each(passed, pass);
    } else {
      std::ranges::for_each(std::views::reverse(passed), pass);
    }
  }

  void add(EventKind kind, ClipPlace place, const Marker* marker) {
    const RoomTime time =
        std::clamp(track_.playhead.time_of(place, track_.duration()), begin_, end_);
    const float weight = timeline_.weight_of(track_, time);
    if (marker != nullptr &&
        (weight < track_.marker_weight || timeline_.is_weight_streamed(track_, time))) {
      return;
    }
    // A marker at the very end of a clip is passed before the track stops.
    const bool stopping = track_.stopped_at != kNever || time > track_.stops_at();
    events_.add({kind, time, &track_, marker, weight, stopping});
  }

  const Timeline& timeline_;
  const Track& track_;
  RoomTime begin_;
  RoomTime end_;
  EventList& events_;
};

void find_play_events(const Timeline& timeline, const PlayHistory& play, Window window,
                      EventList& events) {
  const Track* latest = version_at(play, window.to);
  if (latest == nullptr) return;
  const auto add_if_within = [&](EventKind kind, RoomTime time) {
    if (time <= window.from || time > window.to) return;
    const bool stopping = kind == EventKind::kStopped || kind == EventKind::kEnded;
    events.add({kind, time, latest, nullptr, timeline.weight_of(*latest, time), stopping});
  };

  if (latest->machine != 0) add_if_within(EventKind::kState, latest->played_at);
  add_if_within(EventKind::kPlayed, latest->played_at);
  for_each_stretch(play, window.from, window.to,
                   [&](const Track& track, RoomTime begin, RoomTime end) {
                     if (track.streamed.time) return;
                     const bool starting =
                         track.since == track.played_at && !track.sought && begin > window.from;
                     Sweep(timeline, track, {begin, end}, events).run(starting);
                   });
  add_if_within(EventKind::kStopped, latest->stops_at());
  add_if_within(EventKind::kEnded, latest->ends_at());
}

// When its playhead is next at a marker or at an end of the clip.
RoomTime next_landmark(const Track& track, RoomTime time) {
  const Playhead& playhead = track.playhead;
  const double duration = track.duration();
  if (playhead.speed == 0 || time >= playhead.runs_out_at(duration)) return kNever;
  const std::vector<Marker>& markers = track.clip.info->markers;
  ClipPlace place = playhead.place_at(time, duration);
  if (playhead.speed > 0) {
    const auto next = std::ranges::lower_bound(markers, place.time, {}, &Marker::time);
    place.time = next != markers.end() ? next->time : duration;
  } else {
    const auto past = std::ranges::upper_bound(markers, place.time, {}, &Marker::time);
    place.time = past != markers.begin() ? std::prev(past)->time : 0;
  }
  constexpr Duration kRounding = std::chrono::milliseconds(1);  // Far more than any could be.
  return playhead.time_of(place, duration) - kRounding;
}

}  // namespace

RoomTime quiet_until(const Timeline& timeline, RoomTime time) {
  RoomTime first = kNever;
  for (const PlayHistory& play : timeline.plays()) {
    const Track& track = play.back();
    if (track.since > time) return time;
    if (track.ends_at() > time && !track.streamed.time)
      first = std::min(first, next_landmark(track, time));
    for (const RoomTime event : {track.played_at, track.stops_at(), track.ends_at()}) {
      if (event > time) first = std::min(first, event);
    }
  }
  return first;
}

Event TrackEvent::to_event(std::string_view character, RoomTime reported_at) const {
  Event event{kind, to_seconds(reported_at), character, track->name, {}, {}, weight, stopping};
  if (kind == EventKind::kState) {
    event.track = machine_name_of(*track);
    event.name = track->state;
  }
  if (marker != nullptr) {
    event.name = marker->name;
    event.value = marker->value;
  }
  return event;
}

Window window_of(TickRate rate, Tick tick) {
  return {rate.time_of(tick - 1) + TickRate::kSlack, rate.time_of(tick) + TickRate::kSlack};
}

void find_events(const Timeline& timeline, Window window, std::vector<TrackEvent>& out) {
  EventList events(out);
  for (const PlayHistory& play : timeline.plays()) find_play_events(timeline, play, window, events);
}

}  // namespace posewire::state
