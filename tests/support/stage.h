// A rig and clips simple enough to work out by hand, and a room to play them in.
#pragma once

#include <gtest/gtest.h>
#include <posewire/commands.h>

#include <memory>
#include <string>
#include <vector>

#include "common/anim/data/bundle.h"
#include "server/room/rewind.h"
#include "server/room/room.h"

namespace posewire::test {

// A clip that takes each of the joints along x from `from` to `to`.
anim::Clip slide(float from, float to, double duration,
                 const std::vector<std::string>& joints = {"body", "arm", "hand"});

// The bundle "t". Its rig is body > arm > hand, each 1 m above the last, with the properties
// `visible` and `glow` on the hand. In its clips, every joint's x is:
//   ten, twenty, forty  that number, looped     ramp  the clip time, for 1 s
//   long   the clip time, for 2 s, looped       arm   100, only for the arm, looped
//   marked  as ramp, with markers "start" at 0, "step" (valued "left") at 0.25 and "end" at 1
// and "swing" turns the arm to and fro about z, in a 1 s loop; "blink" hides the hand from 0.5 s.
anim::Bundle test_bundle();
std::shared_ptr<const room::AssetPack> test_pack();
// The bundle with one of its clips replaced.
anim::Bundle with_clip(anim::Bundle bundle, const std::string& name, anim::Clip clip);

// "0.50 marker t/marked step", for comparing lists of events.
std::string describe(const Event& event);

testing::AssertionResult succeeds(const Status& status);
// Whether it failed with a message that contains `text`.
testing::AssertionResult fails_with(const Status& status, std::string_view text);

// A room with the test bundle and a character "c". Commands act on the first tick that has not been
// run, so: run_to(0.5); apply(...); acts at 0.5.
class Stage {
 public:
  explicit Stage(int tick_rate = 20, Spawn spawn = {.character = "c", .rig = "t"},
                 Tick first_tick = 0);

  room::Room& room() { return room_; }
  const room::Character& character() const { return *room_.find("c"); }

  // The command's character is "c" unless it names another.
  Status attempt(Command command, const room::Sender& sender = {});
  void apply(Command command) { EXPECT_TRUE(succeeds(attempt(std::move(command)))); }

  // Runs the ticks before that time, in seconds from the first tick.
  void run_to(double seconds);
  // These run the ticks up to and including that time.
  const anim::Pose& pose_at(double seconds);
  float x_at(double seconds, std::size_t joint = 0) {
    return pose_at(seconds).joint(joint).translation.x;
  }
  std::vector<std::string> events_until(double seconds);

 private:
  RoomTime time_of(double seconds) const { return start_ + from_seconds(seconds); }
  void run_tick();

  room::Room room_;
  RoomTime start_;
  room::Rewinder rewinder_;
  std::vector<std::string> events_;
};

}  // namespace posewire::test
