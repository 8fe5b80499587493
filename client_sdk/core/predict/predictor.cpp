#include "client_sdk/core/predict/predictor.h"

#include <algorithm>
#include <map>
#include <utility>

#include "client_sdk/core/replica/correction.h"
#include "client_sdk/core/replica/display_clock.h"
#include "common/state/sync.h"

namespace posewire::sdk {

using state::Track;

Predictor::Predictor(const state::Timeline& server, RoomTime now)
    : time_(now), reported_until_(now) {
  std::multimap<RoomTime, const Track*> later;
  for (const state::PlayHistory& play : server.plays()) {
    for (const Track& track : play) {
      if (track.since <= now) {
        shown_.record(track);
      } else {
        later.emplace(track.since, &track);
      }
    }
  }
  for (const auto& [since, track] : later) server_changed(*track, 0);
}

bool Predictor::is_local_only(const Track& track) const {
  const auto play = std::ranges::find(plays_, track.id, &Play::shown_id);
  return play != plays_.end() && play->local_only;
}

bool Predictor::leads(std::string_view track) const {
  return std::ranges::any_of(
      plays_, [track](const Play& play) { return !play.local_only && play.name == track; });
}

void Predictor::predict(state::Changes changes, CommandId command, RoomTime now) {
  for (Track& change : changes) {
    const state::PlayHistory* before = shown_.find(change.id);
    auto play = std::ranges::find(plays_, change.id, &Play::shown_id);
    if (play == plays_.end()) {
      play = plays_.insert(play, {change.id, change.name, now});
      play->local_only = before == nullptr && command == 0;
      if (before != nullptr) play->on_server = before->back();
    }
    if (!play->local_only) {
      play->awaited.push_back(
          {command, before != nullptr && before->back().playhead != change.playhead});
    }
    last_local_play_ = std::max(last_local_play_, change.id);
    shown_.record(std::move(change));
  }
  state::resync(shown_, now);
}

void Predictor::server_changed(Track change, CommandId cause) {
  pending_.emplace_back(Change{std::move(change), cause});
}

void Predictor::server_answered(CommandId last) {
  pending_.emplace_back(last);
}

Predictor::Play* Predictor::find_counterpart(const Change& change) {
  const auto found = std::ranges::find_if(plays_, [&](const Play& play) {
    if (play.on_server) return play.on_server->id == change.track.id;
    const bool is_new = change.track.since == change.track.played_at;
    return is_new && play.name == change.track.name &&
           std::ranges::find(play.awaited, change.cause, &Awaited::command) != play.awaited.end();
  });
  return found == plays_.end() ? nullptr : &*found;
}

bool Predictor::show_as_sent(Track change, bool follows_prediction, RoomTime now) {
  const bool late = change.since <= time_;
  const bool is_new = shown_.find(change.id) == nullptr;
  const Track* leader = follows_prediction ? state::leader_of(shown_, change, now) : nullptr;
  if (leader != nullptr) {
    change.since = now;
    change.playhead = state::following(change, *leader, now);
  }
  shown_.record(std::move(change));
  // Plays that the server has yet to start will come after this one there.
  for (const Play& play : plays_) {
    if (is_new && !play.on_server && !play.awaited.empty()) shown_.move_to_end(play.shown_id);
  }
  return late;
}

bool Predictor::take_change(Change change, RoomTime now) {
  const auto leader = std::ranges::find_if(plays_, [&](const Play& play) {
    return play.on_server && play.on_server->id == change.track.leader;
  });
  if (leader != plays_.end()) change.track.leader = leader->shown_id;
  Play* play = find_counterpart(change);
  if (play == nullptr) return show_as_sent(std::move(change.track), leader != plays_.end(), now);
  if (std::ranges::find(play->awaited, change.cause, &Awaited::command) != play->awaited.end()) {
    std::erase_if(play->awaited,
                  [&](const Awaited& awaited) { return awaited.command <= change.cause; });
  } else {
    carry_across(*play, change.track, now);
  }
  play->on_server = std::move(change.track);
  return false;
}

// Does to the shown play, now, what someone else did to the server's.
void Predictor::carry_across(const Play& play, const Track& change, RoomTime now) {
  const state::PlayHistory* history = shown_.find(play.shown_id);
  if (history == nullptr || history->back().has_ended_at(now)) return;
  const Track& before = *play.on_server;
  Track next = history->back().changed_at(now);

  if (change.clip.info != before.clip.info ||
      change.additive_base.info != before.additive_base.info) {
    next = with_clips_replaced(next, now, change.clip, change.additive_base);
  } else if (change.playhead != before.playhead && next.leader == 0 &&
             next.clip.info == change.clip.info) {
    next.playhead = {now, change.sought ? change.playhead.time : next.time_at(now),
                     change.playhead.speed, change.playhead.looped};
    next.own_speed = change.playhead.speed;
  }
  if (change.weight != before.weight) {
    const Duration fade = std::max(change.weight.end() - change.since, Duration(0));
    if (change.stopped_at != kNever) {
      next = next.faded_out(now, fade);
    } else if (next.is_playing_at(now)) {
      next.weight = next.weight.toward(change.weight.to, now, fade);
    }
  }
  shown_.record(std::move(next));
}

bool Predictor::take_answer(CommandId last, RoomTime now) {
  bool revised = false;
  for (Play& play : plays_) {
    // Whatever is still awaited of an answered command was refused, or did nothing there.
    std::erase_if(play.awaited, [&](const Awaited& awaited) {
      if (awaited.command > last) return false;
      play.playhead_is_wrong = play.playhead_is_wrong || awaited.moved_playhead;
      return true;
    });
    if (!play.local_only && play.awaited.empty()) revised = reconcile(play, now) || revised;
  }
  return revised;
}

// With nothing in flight, the shown play must be heading where the server's is.
bool Predictor::reconcile(Play& play, RoomTime now) {
  const state::PlayHistory* history = shown_.find(play.shown_id);
  if (history == nullptr) return false;
  const Track& shown = history->back();
  if (!play.on_server || play.on_server->stopped_at != kNever) {
    if (shown.is_playing_at(now)) shown_.record(shown.faded_out(now, Correction::kLength));
    return false;
  }
  const Track& server = *play.on_server;
  const bool other_clip = shown.clip.info != server.clip.info;
  const bool wrong_playhead =
      std::exchange(play.playhead_is_wrong, false) || other_clip ||
      (shown.leader == 0 && shown.playhead.speed != server.playhead.speed) ||
      shown.playhead.looped != server.playhead.looped;
  const bool stopped_early = shown.stopped_at < shown.playhead.runs_out_at(shown.duration());
  const bool wrong_weight =
      stopped_early || (shown.stopped_at == kNever && shown.weight.to != server.weight.to);
  if ((!wrong_playhead && !wrong_weight) || !server.is_playing_at(now)) return false;

  Track next = server.changed_at(now);
  next.id = shown.id;
  next.played_at = stopped_early ? now : shown.played_at;  // The game was told that it stopped.
  next.weight = {now, Correction::kLength, shown.weight_at(now), server.weight.to};
  if (!wrong_playhead) next.playhead = shown.playhead;
  shown_.record(std::move(next));
  return wrong_playhead;
}

bool Predictor::advance(RoomTime now, const state::Timeline& server,
                        std::vector<state::TrackEvent>& events) {
  const auto is_over = [&](const Play& play) {
    const state::PlayHistory* shown = shown_.find(play.shown_id);
    return play.awaited.empty() &&
           (shown == nullptr || shown->back().ends_at() < reported_until_) &&
           (!play.on_server || server.find(play.on_server->id) == nullptr);
  };
  std::erase_if(plays_, is_over);
  // A refusal may yet bring back a play that was stopped here.
  const bool settled =
      std::ranges::all_of(plays_, [](const Play& play) { return play.awaited.empty(); });
  constexpr Duration kLongestAnswer = std::chrono::seconds(10);  // By then the link is lost.
  shown_.forget_before(reported_until_ - (settled ? kOnScreenFor : kLongestAnswer));

  state::advance_followers(shown_, time_, now);
  bool revised = false;
  for (; !pending_.empty(); pending_.pop_front()) {
    auto* change = std::get_if<Change>(&pending_.front());
    if (change != nullptr && change->track.since > now) break;
    revised |= change != nullptr ? take_change(std::move(*change), now)
                                 : take_answer(std::get<CommandId>(pending_.front()), now);
    state::resync(shown_, now);
  }

  // After a leap in time, a loop's events could fill any memory, so the rest wait for later
  // updates.
  constexpr Duration kLongestWindow = std::chrono::seconds(2);
  const RoomTime from =
      std::exchange(reported_until_, std::min(now, reported_until_ + kLongestWindow));
  // The window stops short of `now`, when more commands may yet be given.
  state::find_events(shown_, {from - Duration(1), reported_until_ - Duration(1)}, events);
  std::erase_if(events, [&](const state::TrackEvent& event) {
    const auto play = std::ranges::find(plays_, event.track->id, &Play::shown_id);
    return play == plays_.end() || event.time < play->taken_at;
  });
  time_ = now;
  return revised;
}

bool Predictor::replaces(const state::TrackEvent& event) const {
  return std::ranges::any_of(plays_, [&](const Play& play) {
    return play.on_server && play.on_server->id == event.track->id &&
           (play.shown_id >= state::kFirstLocalPlay || event.time >= play.taken_at);
  });
}

}  // namespace posewire::sdk
