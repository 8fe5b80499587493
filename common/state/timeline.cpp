#include "common/state/timeline.h"

#include <cmath>
#include <utility>

namespace posewire::state {
namespace {

PlayId id_of(const PlayHistory& play) {
  return play.front().id;
}

// Most questions are about the last tick, and a search would wait on memory for each older version.
PlayHistory::const_iterator first_after(const PlayHistory& play, RoomTime time) {
  auto later = play.end();
  for (int tried = 0; tried < 3; ++tried, --later) {
    if (later == play.begin() || std::prev(later)->since <= time) return later;
  }
  return std::ranges::upper_bound(play.begin(), later, time, {}, &Track::since);
}

}  // namespace

const Track* version_at(const PlayHistory& play, RoomTime time) {
  const auto later = first_after(play, time);
  return later == play.begin() ? nullptr : &*std::prev(later);
}

std::span<const Track> changes_after(const PlayHistory& play, RoomTime time) {
  return {first_after(play, time), play.end()};
}

std::span<const Track> versions_after(const PlayHistory& play, RoomTime time) {
  if (play.back().ends_at() <= time) return {};
  return std::span(play).last(std::min(play.size(), changes_after(play, time).size() + 1));
}

void Timeline::record(Track change) {
  auto found = std::ranges::find(plays_, change.id, id_of);
  if (found == plays_.end()) {
    const auto is_kin = [&](const PlayHistory& play) {
      return id_of(play) == change.machine || play.front().machine == change.machine;
    };
    const auto kin =
        change.machine != 0 ? std::find_if(plays_.rbegin(), plays_.rend(), is_kin) : plays_.rend();
    found = plays_.emplace(kin != plays_.rend() ? kin.base() : plays_.end());
  }
  PlayHistory& play = *found;
  while (!play.empty() && play.back().since >= change.since) {
    // A change with two authors confirms the prediction of neither.
    if (play.back().origin.viewer != change.origin.viewer) change.origin = {};
    play.pop_back();
  }
  play.push_back(std::move(change));
}

void Timeline::move_to_end(PlayId id) {
  const auto found = std::ranges::find(plays_, id, id_of);
  if (found != plays_.end()) std::ranges::rotate(found, found + 1, plays_.end());
}

void Timeline::forget_before(RoomTime time) {
  std::erase_if(plays_, [time](const PlayHistory& play) { return play.back().ends_at() < time; });
  for (PlayHistory& play : plays_) {
    const auto begun = std::ranges::lower_bound(play, time, {}, &Track::since) - play.begin();
    if (begun > 1) drop_stale(play, begun - 1);
    if (play.front().replaced_share_at(time) == 0) play.front().replaced.clear();
  }
  parameters_.forget_before(time);
}

RoomTime Timeline::first_forgettable() const {
  RoomTime first = parameters_.first_forgettable();
  for (const PlayHistory& play : plays_) {
    first = std::min(first, play.size() > 1 ? play[1].since : kNever);
    first = std::min(first, play.back().ends_at());
    if (!play.front().replaced.empty()) first = std::min(first, play.front().replaced_at);
  }
  return first;
}

void Timeline::set_time_scale(RoomTime now, float scale) {
  time_scale_ = scale;
  parameters_.rescale(now, scale);
  for (const PlayHistory& play : plays_) {
    const Track& track = play.back();
    if (track.has_ended_at(now) || track.time_scale() == scale) continue;
    Track scaled = track.amended_at(now);
    scaled.set_time_scale(scale);
    record(std::move(scaled));
  }
}

const PlayHistory* Timeline::find(PlayId id) const {
  const auto found = std::ranges::find(plays_, id, id_of);
  return found == plays_.end() ? nullptr : &*found;
}

const Track* Timeline::playing(std::string_view name, RoomTime time) const {
  const Track* named = nullptr;
  const Track* aliased = nullptr;
  for_each_at(time, [&](const Track& track) {
    if (!track.is_playing_at(time) || track.machine != 0) return;
    if (track.name == name) named = &track;
    if (track.name == track.clip.info->name && track.clip.info->answers_to(name)) aliased = &track;
  });
  return named != nullptr ? named : aliased;
}

}  // namespace posewire::state
