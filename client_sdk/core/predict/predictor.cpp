#include "client_sdk/core/predict/predictor.h"

#include <algorithm>
#include <map>
#include <utility>

#include "client_sdk/core/replica/correction.h"
#include "client_sdk/core/replica/display_clock.h"
#include "common/state/sync.h"

namespace posewire::sdk {

using state::Track;

Predictor::Predictor(const state::Timeline& server, RoomTime now, bool owned)
    : owned_(owned), time_scale_(server.time_scale_at(now)), time_(now), reported_until_(now) {
  shown_.read_controls_from(server.controls());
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

Predictor::Play& Predictor::take_over(const Track& change, bool local_only, RoomTime now) {
  last_local_play_ = std::max(last_local_play_, change.id);
  const auto known = std::ranges::find(plays_, change.id, &Play::shown_id);
  if (known != plays_.end()) return *known;
  const state::PlayHistory* before = shown_.find(change.id);
  Play& play = plays_.emplace_back(Play{change.id, change.name, now});
  play.local_only = before == nullptr && local_only;
  if (before != nullptr) play.on_server = before->back();
  return play;
}

void Predictor::predict(state::Changes changes, CommandId command, RoomTime now) {
  for (Track& change : changes) {
    const state::PlayHistory* before = shown_.find(change.id);
    Play& play = take_over(change, command == 0, now);
    if (!play.local_only) {
      const bool moved = before != nullptr && !before->back().streamed.time &&
                         before->back().playhead != change.playhead;
      play.awaited.push_back({command, moved});
    }
    shown_.record(std::move(change));
  }
  state::propagate(shown_, now);
  pace_blends(now);
}

void Predictor::predict_under_key(state::Changes changes, RoomTime now) {
  for (Track& change : changes) {
    const bool is_new = shown_.find(change.id) == nullptr;
    Play& play = take_over(change, false, now);
    if (is_new && !change.key.empty()) play.keys = {change.key};
    if (!play.local_only) play.expected_until = now + kPatience;
    shown_.record(std::move(change));
  }
  state::propagate(shown_, now);
  pace_blends(now);
}

void Predictor::add_key(std::string_view track, const std::string& key, RoomTime now) {
  const Track* holder = shown_.playing(track, now);
  const auto play = std::ranges::find(plays_, holder != nullptr ? holder->id : 0, &Play::shown_id);
  if (play == plays_.end() || play->keys.empty() || !play->awaits_key(play->keys.front()) ||
      play->awaits_key(key))
    return;
  constexpr std::size_t kMostKeys = 256;  // More than a second's frames.
  if (play->keys.size() == kMostKeys) play->keys.erase(play->keys.begin());
  play->keys.push_back(key);
  // What it stopped was given the same deadline.
  const std::optional<RoomTime> deadline = play->expected_until;
  for (Play& each : plays_) {
    if (each.expected_until == deadline) each.expected_until = now + kPatience;
  }
}

bool Predictor::runs(state::PlayId on_server) const {
  return std::ranges::any_of(
      plays_, [&](const Play& play) { return play.on_server && play.on_server->id == on_server; });
}

void Predictor::server_refused(CommandId command) {
  for (SetParameter& parameter : parameters_) {
    if (parameter.command == command) parameter.fade = Duration(0);
  }
}

void Predictor::server_changed(Track change, CommandId cause) {
  // A confirmation that has come in time counts, though the display has yet to reach it.
  const auto is_confirmed = [&](const Play& play) { return play.awaits_key(change.key); };
  if (!change.key.empty() && std::ranges::any_of(plays_, is_confirmed)) {
    for (Play& play : plays_) {
      if (play.expected_until) play.expected_until = std::max(*play.expected_until, change.since);
    }
  }
  pending_.emplace_back(Change{std::move(change), cause});
}

void Predictor::server_answered(CommandId last, RoomTime applied_at) {
  pending_.emplace_back(last);
  for (SetParameter& parameter : parameters_) {
    if (parameter.command <= last && parameter.shown_until == kNever)
      parameter.shown_until = applied_at + parameter.fade;
  }
}

Predictor::Play* Predictor::find_play(state::PlayId on_server) {
  const auto found = std::ranges::find_if(
      plays_, [&](const Play& play) { return play.on_server && play.on_server->id == on_server; });
  return found == plays_.end() ? nullptr : &*found;
}

Predictor::Play* Predictor::find_counterpart(const Change& change) {
  const auto found = std::ranges::find_if(plays_, [&](const Play& play) {
    if (play.on_server) return play.on_server->id == change.track.id;
    const bool is_new = change.track.since == change.track.played_at;
    if (!play.keys.empty()) return is_new && play.awaits_key(change.track.key);
    return is_new && play.name == change.track.name &&
           (play.expected_until ||
            std::ranges::count(play.awaited, change.cause, &Awaited::command) > 0);
  });
  return found == plays_.end() ? nullptr : &*found;
}

bool Predictor::show_as_sent(Track change, bool follows_prediction, RoomTime now) {
  const bool late = change.since <= time_;
  const bool is_new = shown_.find(change.id) == nullptr;
  const bool is_state = change.machine != 0;
  // The server's machine has gone another way than was predicted.
  if (is_new && is_state) expect_until(change.machine, now);
  const Track* leader = follows_prediction ? state::leader_of(shown_, change, now) : nullptr;
  if (leader != nullptr) {
    change.since = now;
    change.playhead = state::following(change, *leader, now);
    change.streamed.time = false;
  }
  shown_.record(std::move(change));
  // Plays that the server has yet to start will come after this one there.
  for (const Play& play : plays_) {
    const bool is_coming = !play.awaited.empty() || (!play.keys.empty() && play.expected_until);
    if (is_new && !is_state && !play.on_server && is_coming) shown_.move_to_end(play.shown_id);
  }
  return late;
}

bool Predictor::take_change(Change change, RoomTime now) {
  const Play* leader = find_play(change.track.leader);
  if (leader != nullptr) change.track.leader = leader->shown_id;
  if (const Play* machine = find_play(change.track.machine))
    change.track.machine = machine->shown_id;

  Play* play = find_counterpart(change);
  if (play == nullptr) return show_as_sent(std::move(change.track), leader != nullptr, now);
  if (std::ranges::find(play->awaited, change.cause, &Awaited::command) != play->awaited.end()) {
    std::erase_if(play->awaited,
                  [&](const Awaited& awaited) { return awaited.command <= change.cause; });
  } else if (play->on_server) {
    carry_across(*play, change.track, now);
  }
  // Nothing more is expected of a confirmed play, unless a later prediction has stopped it.
  const state::PlayHistory* shown = shown_.find(play->shown_id);
  if (!play->on_server && !play->keys.empty() && shown != nullptr &&
      shown->back().stopped_at == kNever)
    play->expected_until = now;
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
  } else if (next.leader == 0 && next.clip.info == change.clip.info &&
             (change.sought || change.own_speed != before.own_speed ||
              change.playhead.looped != before.playhead.looped)) {
    next.playhead = {now, change.sought ? change.playhead.time : next.time_at(now), 0,
                     change.playhead.looped};
    next.set_own_speed(change.own_speed);
  }

  // Its time scale comes with the controls, and a transition that was expected has been shown.
  const bool is_rescaled = change.time_scale() != before.time_scale() &&
                           change.weight.to == before.weight.to &&
                           change.stopped_at == before.stopped_at;
  const bool is_shown = play.expected_until && next.stopped_at != kNever;
  // A state that stops with its machine does so here when the shown machine does.
  const bool is_frozen = change.machine != 0 && change.weight.from == change.weight.to;
  if (change.weight != before.weight && !is_rescaled && !is_shown && !is_frozen) {
    const Duration fade = change.weight.left_at(change.since);
    if (change.stopped_at != kNever) {
      next = next.faded_out(now, fade);
    } else if (next.is_playing_at(now)) {
      next.weight = next.weight.toward(change.weight.to, now, fade);
    }
  }
  if (next != history->back().changed_at(now)) shown_.record(std::move(next));
}

bool Predictor::take_answer(CommandId last, RoomTime now) {
  give_up_on_triggers(last, now);
  bool revised = false;
  for (Play& play : plays_) {
    // Whatever is still awaited of an answered command was refused, or did nothing there.
    std::erase_if(play.awaited, [&](const Awaited& awaited) {
      if (awaited.command > last) return false;
      play.playhead_is_wrong = play.playhead_is_wrong || awaited.moved_playhead;
      return true;
    });
    if (!play.local_only && play.is_settled()) revised = reconcile(play, now) || revised;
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
  // It may have been given a leader that the server refused.
  const Track* leader = state::leader_of(shown_, server, now);
  const bool wrong_leader =
      shown.leader != server.leader && leader != nullptr && leader->is_playing_at(now);
  // What the server streams it does not confirm, so the prediction stands until that settles.
  const bool wrong_pace = std::exchange(play.playhead_is_wrong, false) ||
                          (shown.leader == 0 && shown.own_speed != server.own_speed) ||
                          wrong_leader;
  const bool wrong_playhead = other_clip || (wrong_pace && !server.streamed.time) ||
                              shown.playhead.looped != server.playhead.looped;
  const bool stopped_early = shown.stopped_at < shown.playhead.runs_out_at(shown.duration());
  const bool wrong_weight =
      stopped_early || (shown.stopped_at == kNever && !server.streamed.weight &&
                        shown.weight.to != server.weight.to);
  if ((!wrong_playhead && !wrong_weight) || !server.is_playing_at(now)) return false;

  Track next = server.changed_at(now);
  next.id = shown.id;
  next.streamed = {};
  next.played_at = stopped_early ? now : shown.played_at;  // The game was told that it stopped.
  next.weight = {now, Correction::kLength, shown.weight_at(now), server.weight.to, time_scale_};
  if (!wrong_playhead) {
    next.playhead = shown.playhead;
    next.own_speed = shown.own_speed;
  }
  shown_.record(std::move(next));
  return wrong_playhead;
}

bool Predictor::advance(RoomTime now, const state::Timeline& server,
                        std::vector<state::TrackEvent>& events) {
  const auto is_over = [&](const Play& play) {
    const state::PlayHistory* shown = shown_.find(play.shown_id);
    return play.is_settled() && (shown == nullptr || shown->back().ends_at() < reported_until_) &&
           (!play.on_server || server.find(play.on_server->id) == nullptr);
  };
  std::erase_if(plays_, is_over);
  // A refusal may yet bring back a play that was stopped here.
  const bool settled = std::ranges::all_of(plays_, &Play::is_settled);
  constexpr Duration kLongestAnswer = std::chrono::seconds(10);  // By then the link is lost.
  shown_.forget_before(reported_until_ - (settled ? kOnScreenFor : kLongestAnswer));

  state::advance_followers(shown_, time_, now);
  bool revised = false;
  for (; !pending_.empty(); pending_.pop_front()) {
    auto* change = std::get_if<Change>(&pending_.front());
    if (change != nullptr && change->track.since > now) break;
    revised |= change != nullptr ? take_change(std::move(*change), now)
                                 : take_answer(std::get<CommandId>(pending_.front()), now);
    state::propagate(shown_, now);
  }
  revised |= run_graphs(now);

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
