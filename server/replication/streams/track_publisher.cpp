#include "server/replication/streams/track_publisher.h"

#include <algorithm>
#include <utility>

#include "common/protocol/control_codec.h"

namespace posewire::replication {
namespace {

using namespace std::chrono_literals;
using state::Track;

// Two changes a second cost about what the slowest tier's frames do. The burst lets through a few
// in quick succession, as a hit-stop or a combo makes.
constexpr Duration kTimePerChange = 500ms;
constexpr int kBurst = 4;

// Settling and starting again costs several whole tracks, so both wait out a stick that is held at
// one side. A streamed time keeps frames coming, and so settles sooner than a weight, which at rest
// costs one bit and that only while frames come anyway.
constexpr Duration kTimeSettling = 4s;
constexpr Duration kWeightSettling = 6s;

}  // namespace

bool TrackPublisher::Churn::update(bool changed, bool streamed, RoomTime now, Duration settling) {
  if (!changed) return streamed && now - changed_at_ < settling;
  changed_at_ = now;
  const RoomTime full = now + kBurst * kTimePerChange;
  const RoomTime wanted = std::max(drains_at_, now) + kTimePerChange;
  drains_at_ = std::min(wanted, full);
  return streamed || wanted > full;
}

TrackPublisher::Difference TrackPublisher::difference(const Track* before,
                                                      std::span<const Track> fresh) {
  if (before == nullptr) return {.other = true};
  Difference changed;
  for (const Track& after : fresh) {
    const bool time = after.playhead != before->playhead || after.own_speed != before->own_speed ||
                      after.marker_choice != before->marker_choice;
    changed.time |= time;
    changed.weight |= after.weight != before->weight || !time;
    changed.other |= after.sought || after.playhead.looped != before->playhead.looped ||
                     after.stopped_at != before->stopped_at || after.leader != before->leader ||
                     after.replaced_at != before->replaced_at;
    before = &after;
  }
  return changed;
}

// Controls name a play by the low byte of its id, and there is room for only so many.
bool TrackPublisher::may_stream(const BusyPlay& busy) const {
  const auto control_of = [](const BusyPlay& play) {
    return state::control_id(state::ControlKind::kWeight, play.id);
  };
  std::size_t others = 0;
  for (const BusyPlay& other : busy_) {
    if (&other == &busy || !other.is_inexact()) continue;
    if (control_of(other) == control_of(busy)) return false;
    ++others;
  }
  return others < wire::kMostStreamedTracks;
}

void TrackPublisher::choose_streamed(BusyPlay& busy, const Track& latest, Difference changed,
                                     RoomTime now) {
  state::Streamed& streamed = busy.streamed;
  streamed.weight = busy.weight.update(changed.weight, streamed.weight, now, kWeightSettling);
  streamed.time = busy.time.update(changed.time, streamed.time, now, kTimeSettling);
  // Viewers must know exactly when it stops and ends.
  if (latest.stopped_at != kNever) streamed.weight = false;
  const bool has_run_out = latest.stopped_at == kNever && !latest.is_playing_at(now);
  if (has_run_out || (streamed && !busy.was_streamed && !may_stream(busy))) streamed = {};
}

void TrackPublisher::publish(const Track* known, std::span<const Track> versions) {
  for (const Track& track : versions) changes_.push_back({std::exchange(known, &track), &track});
}

void TrackPublisher::update_play(const state::PlayHistory& play, const room::TickState& state) {
  std::span<const Track> fresh = state::changes_after(play, state.previous_time());
  const Track* before = state::version_at(play, state.previous_time());
  const Difference changed = difference(before, fresh);

  auto busy = std::ranges::find(busy_, play.back().id, &BusyPlay::id);
  if (busy == busy_.end()) {
    if (fresh.empty() || changed.other) return publish(before, fresh);
    busy = busy_.insert(busy, {.id = play.back().id});
  }
  choose_streamed(*busy, play.back(), changed, state.time());
  if (!busy->is_inexact()) return publish(before, fresh);

  state::for_each_stretch(play, state.previous_time(), state.time(),
                          [&](const Track& track, RoomTime begin, RoomTime end) {
                            busy->laps += track.playhead.place_at(end, track.duration()).lap -
                                          track.playhead.place_at(begin, track.duration()).lap;
                          });
  busy->published = changed.other || busy->streamed != busy->was_streamed ||
                    (changed.weight && !busy->streamed.weight) ||
                    (changed.time && !busy->streamed.time);
  if (!busy->published) return;

  // One that settles is told in the version that it has had since its last change.
  if (fresh.empty()) fresh = std::span(play).last(1);
  state::PlayHistory& told = busy->told;
  if (told.empty()) told.push_back(*before);
  for (const Track& track : fresh) told.emplace_back(track).streamed = busy->streamed;
  publish(&told.front(), std::span(told).subspan(1));
}

void TrackPublisher::find_told_events(const room::TickState& state,
                                      const state::Timeline& timeline) {
  if (std::ranges::none_of(busy_, &BusyPlay::is_inexact)) return;
  state::find_events(timeline, state::window_of(state.rate, state.tick), events_);
  bool must_tell = false;
  for (const state::TrackEvent& event : events_) {
    // Any marker, since it may take its weight from a machine's.
    must_tell |= event.kind == EventKind::kMarker;
    if (event.kind != EventKind::kMarker && event.kind != EventKind::kLooped) continue;
    const auto busy = std::ranges::find(busy_, event.track->id, &BusyPlay::id);
    if (busy == busy_.end() || !(busy->streamed.time || busy->was_streamed.time)) continue;
    must_tell = busy->has_events = true;
  }
  if (!must_tell) events_.clear();
}

void TrackPublisher::update(const room::TickState& state, const room::CharacterState& character) {
  const state::Timeline& timeline = *character.timeline;
  changes_.clear();
  events_.clear();
  known_parameters_ = std::exchange(parameters_, timeline.parameters().all().size());

  const RoomTime previous = state.previous_time();
  std::erase_if(busy_, [&](const BusyPlay& busy) {
    const state::PlayHistory* play = timeline.find(busy.id);
    return play == nullptr || play->back().has_ended_at(previous) ||
           (!busy.streamed && busy.weight.has_drained(previous) && busy.time.has_drained(previous));
  });
  for (BusyPlay& busy : busy_) {
    busy.was_streamed = busy.streamed;
    busy.published = busy.has_events = false;
    busy.told.erase(busy.told.begin(), busy.told.end() - (busy.streamed ? 1 : 0));
  }

  for (const state::PlayHistory& play : timeline.plays()) update_play(play, state);
  find_told_events(state, timeline);
}

const TrackPublisher::BusyPlay* TrackPublisher::find_inexact(state::PlayId id) const {
  const auto found = std::ranges::find(busy_, id, &BusyPlay::id);
  return found != busy_.end() && found->is_inexact() ? &*found : nullptr;
}

}  // namespace posewire::replication
