// A room in which everything happens at random, with a record of what it really did.
#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <map>
#include <random>
#include <string>
#include <vector>

#include "server/content/recording/recorder.h"
#include "server/content/recording/replay.h"
#include "server/room/room.h"

namespace posewire::recording {

class Show {
 public:
  struct Seen {
    std::uint64_t id = 0;
    std::string name;
    std::shared_ptr<const anim::Rig> rig;
    Placement root;
    anim::Pose pose;
    anim::JointSet overridden;
    std::vector<std::string> tracks;
  };
  struct Truth {
    std::vector<Seen> characters;
    std::vector<std::string> events;  // Of tracks.
  };

  explicit Show(unsigned seed, int tick_rate = 30, Tick first_tick = 0);

  // Runs some ticks, and shows each to `observe`.
  void run(int ticks, const std::function<void(const room::Room&)>& observe = nullptr);
  // The same, into a whole recording.
  std::vector<Block> record(int ticks);

  const std::map<Tick, Truth>& truth() const { return truth_; }
  // How many of each kind of command the room accepted.
  const std::map<std::string, int>& applied() const { return applied_; }

  // Whether the replay, at that tick, is within a tenth of a millimetre of the truth.
  testing::AssertionResult matches(Replay& replay, Tick tick) const;
  testing::AssertionResult matches_throughout(Replay& replay) const;

 private:
  bool one_in(unsigned chances) { return random_() % chances == 0; }
  void attempt(const Command& command, const std::string& kind = "");
  void direct(const std::string& name);
  void replace_clips();
  void note_truth();

  std::mt19937 random_;
  anim::Bundle bundle_;
  room::Room room_;
  std::map<Tick, Truth> truth_;
  std::map<std::string, int> applied_;
};

}  // namespace posewire::recording
