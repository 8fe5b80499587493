#pragma once

#include <posewire/client.h>

#include <deque>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "common/state/rules.h"
#include "common/state/track_events.h"

namespace posewire::sdk {

// A character's tracks as its owner sees them: the server's, with the owner's commands applied at
// once.
//
// The usual scheme rewinds to the server's state and replays what is unacknowledged. Here that
// would pull each clip back by a round trip, so nothing is replayed. A play that a command touches
// is run here from then on, and keeps its lead over the server's copy until it ends:
// - A change that this client's command caused only confirms what is already shown.
// - A change that someone else made is carried across: the same is done to the shown play, now.
// - Once no command is awaited, the two must be heading the same way. If not, the command was
//   refused or met a different state there, and the shown play blends to the server's.
// Such a play's events come from here and not from the server's copy, so none is reported twice.
//
// A parameter that the owner sets keeps that value until the server's has caught up. Its machines
// run here too. No one command need be behind a transition, so the server's is matched to it by the
// name of the state, and it is undone if none comes in time. A play that is predicted under a key
// is matched likewise, by that key.
class Predictor {
 public:
  // Starts from the server's tracks, of which those later than `now` are held back until then.
  // Unless the character is `owned`, only local plays are run.
  Predictor(const state::Timeline& server, RoomTime now, bool owned = true);

  const state::Timeline& shown() const { return shown_; }
  state::PlayId next_play_id() const { return last_local_play_ + 1; }
  bool is_local_only(const state::Track& track) const;
  // Whether it has run a play of that name ahead of the server's, which may not have stopped yet.
  bool leads(std::string_view track) const;

  // Applies what a command does. With `command` 0 the server is never told.
  void predict(state::Changes changes, CommandId command, RoomTime now);
  void predict(const SetParameters& set, CommandId command, RoomTime now);
  void predict(const Trigger& trigger, CommandId command, RoomTime now);
  // The same for a play that the game's server is expected to make.
  void predict_under_key(state::Changes changes, RoomTime now);
  // For a play that changed nothing, because an unconfirmed one holds its track. Either may be
  // made.
  void add_key(std::string_view track, const std::string& key, RoomTime now);
  bool runs(state::PlayId on_server) const;

  // What the server says, in the order that it does. `cause` is this client's command, or 0.
  void server_changed(state::Track change, CommandId cause);
  void server_refused(CommandId command);
  void server_answered(CommandId last, RoomTime applied_at);

  // Takes in what the server said that is due, and replaces `events` with those of its own plays
  // since the last call. Returns whether that changed what has been shown.
  bool advance(RoomTime now, const state::Timeline& server, std::vector<state::TrackEvent>& events);

  // Whether it reports this event of the server's timeline itself.
  bool replaces(const state::TrackEvent& event) const;
  // Whether it has nothing to add to the server's tracks any more.
  bool is_idle() const { return plays_.empty() && parameters_.empty(); }

 private:
  // How long the server has to do what it is expected to. No playable link is that slow.
  static constexpr Duration kPatience = std::chrono::seconds(1);

  struct Awaited {
    CommandId command = 0;
    bool moved_playhead = false;
  };
  struct Play {
    state::PlayId shown_id = 0;
    std::string name;
    RoomTime taken_at;                      // Events from then on are this side's to report.
    std::optional<state::Track> on_server;  // The latest version, once there is one.
    std::vector<Awaited> awaited;           // Commands that should change it there too.
    std::vector<std::string> keys;          // What it was predicted under.
    CommandId trigger = 0;  // That led to this state, which the server will enter at once or never.
    bool local_only = false;
    bool playhead_is_wrong = false;
    // The server should do as was done here by then, though no command of this client says so.
    std::optional<RoomTime> expected_until;

    bool awaits_key(const std::string& key) const {
      return !on_server && expected_until && std::ranges::count(keys, key) > 0;
    }
    bool is_settled() const { return awaited.empty() && !expected_until; }
  };

  struct SetParameter {
    std::string name;
    CommandId command = 0;  // The last that set it, until that is answered.
    Duration fade{0};
    RoomTime shown_until = kNever;
  };
  struct Change {
    state::Track track;
    CommandId cause = 0;
  };
  using Message = std::variant<Change, CommandId>;  // A change, or the last command answered.

  Play& take_over(const state::Track& change, bool local_only, RoomTime now);
  Play* find_play(state::PlayId on_server);
  Play* find_counterpart(const Change& change);
  bool show_as_sent(state::Track change, bool follows_prediction, RoomTime now);
  bool take_change(Change change, RoomTime now);
  void carry_across(const Play& play, const state::Track& change, RoomTime now);
  bool take_answer(CommandId last, RoomTime now);
  bool reconcile(Play& play, RoomTime now);

  // In predictor_graphs.cpp.
  bool run_graphs(RoomTime now);
  void run_machines(RoomTime now, std::span<const std::string> triggers, bool has_input);
  void expect_until(state::PlayId machine, RoomTime time);
  void give_up_on_triggers(CommandId last, RoomTime now);
  void wait_for_slow_time(RoomTime now);
  void pace_blends(RoomTime now);
  void follow_time_scale(RoomTime now);
  bool release_parameters();

  state::Timeline shown_;
  bool owned_;
  float time_scale_;
  std::vector<Play> plays_;
  std::vector<SetParameter> parameters_;
  std::deque<Message> pending_;  // Held until the display reaches their time.
  state::PlayId last_local_play_ = state::kFirstLocalPlay;
  RoomTime time_;
  RoomTime reported_until_;  // Its events; this lags `time_` only after a leap.
};

}  // namespace posewire::sdk
