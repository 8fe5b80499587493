// Predict here, decide there: plays that an owner shows under a key, and the game's server makes.
#include "tests/client_sdk/owner_session.h"

namespace posewire::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class KeyedPlay : public testing::Test, protected OwnerSession {
 protected:
  KeyedPlay() : OwnerSession(Mode::kJoints, {.owner_commands = false}) {}

  static Play attack(std::string key) {
    return {.character = "c",
            .clip = "t/marked",
            .track = "m",
            .fade = 0,
            .time = 0.1,
            .group = "arms",
            .restart = true,
            .key = std::move(key)};
  }
  void predict(const Play& play) const { require(me.client().predict(play)); }
};

TEST_F(KeyedPlay, IsConfirmedWithNoRestartAndNoSecondEventHoweverLateWithinASecond) {
  for (const double delay : {0.0, 0.075, 0.4, 0.85}) {
    apply(Play{.character = "c", .clip = "t/ten", .track = "idle", .fade = 0, .group = "arms"});
    run_for(1);
    me.events.clear();
    predict(attack("a"));
    EXPECT_NEAR(me.x(), 0.1, 1e-4);
    me.on_frame = [&, start = own().time()] {
      const double expected = 0.1 + own().time() - start;
      EXPECT_NEAR(me.x(), expected > 1.1 ? 0 : std::min(expected, 1.0),
                  expected > 1 && expected <= 1.1 ? 1 : 1e-3)
          << delay;
    };
    run_for(delay);
    apply(attack("a"));
    run_for(3);
    me.on_frame = nullptr;
    EXPECT_THAT(kinds(me.events),
                ElementsAre("stopped idle", "ended idle", "played m", "marker m step left",
                            "marker m end", "stopped m", "ended m"))
        << delay;
  }
  EXPECT_THAT(me.replies, IsEmpty());
}

TEST_F(KeyedPlay, BlendsOutAfterASecondUnconfirmedAndWhatItStoppedComesBack) {
  apply(Play{.character = "c", .clip = "t/ten", .fade = 0, .group = "arms"});
  run_to(3);
  predict({.character = "c", .clip = "t/twenty", .fade = 0, .group = "arms", .key = "k"});
  run_to(3.95);
  EXPECT_NEAR(me.x(), 20, 1e-3);
  Strides strides(20);
  me.on_frame = [&] { strides(me.x()); };
  run_to(4.2);
  EXPECT_NEAR(me.x(), 10, 1e-3);
  EXPECT_LT(strides.longest, 3);
  EXPECT_THAT(kinds(server_events()), testing::Each(testing::Not(HasSubstr("twenty"))));
}

TEST_F(KeyedPlay, OfAComboIsMatchedByItsKeyAndNotByItsName) {
  predict(attack("1"));
  run_for(0.05);
  predict(attack("2"));
  const double second = own().time();
  run_for(0.03);
  apply(attack("1"));
  run_for(0.05);
  apply(attack("2"));
  run_for(0.5);
  EXPECT_NEAR(me.x(), 0.1 + own().time() - second, 1e-3);
  apply(attack("someone else's"));
  run_for(3);
  EXPECT_EQ(std::ranges::count(kinds(me.events), "played m"), 3);
  EXPECT_EQ(std::ranges::count(kinds(me.events), "ended m"), 3);
}

TEST_F(KeyedPlay, ThatFindsADeniedOneStillPlayingIsConfirmedInItsPlace) {
  predict({.character = "c", .clip = "t/ten", .key = "denied"});
  run_for(0.9);
  predict({.character = "c", .clip = "t/ten", .key = "granted"});
  me.on_frame = [&] { EXPECT_NEAR(me.x(), 10, 1e-3); };
  run_for(0.2);
  apply(Play{.character = "c", .clip = "t/ten", .key = "granted"});
  run_for(2);
  EXPECT_THAT(kinds(me.events),
              ElementsAre("played t/ten", "looped t/ten", "looped t/ten", "looped t/ten"));
}

TEST_F(KeyedPlay, BecomesTheClipThatTheServerChose) {
  predict({.character = "c", .clip = "t/ten", .track = "m", .key = "k"});
  run_for(0.1);
  apply(Play{.character = "c", .clip = "t/twenty", .track = "m", .key = "k"});
  run_for(0.5);
  EXPECT_NEAR(me.x(), 20, 1e-3);
  EXPECT_THAT(kinds(me.events), ElementsAre("played m"));
}

TEST_F(KeyedPlay, IsNotShownAgainIfTheServersCameFirst) {
  apply(attack("k"));
  run_for(0.3);
  predict(attack("k"));
  run_for(3);
  EXPECT_EQ(std::ranges::count(kinds(me.events), "played m"), 1);
}

TEST_F(KeyedPlay, IsAllThatAnOwnerWithoutCommandsCanDo) {
  send(Play{.character = "c", .clip = "t/ten", .fade = 0});
  send(SetPose{"c", {{"body", Vec3{1, 1, 0}}}});
  EXPECT_EQ(me.x(), 0);
  run_to(3);
  EXPECT_THAT(refusals(), ElementsAre(HasSubstr("without owner_commands"),
                                      HasSubstr("without owner_commands")));
  const JointPose body{"body"};
  EXPECT_TRUE(fails_with(me.client().stream_pose("c", {&body, 1}), "without owner_commands"));
  EXPECT_TRUE(fails_with(me.client().predict(attack("")), "needs a key"));
  EXPECT_TRUE(fails_with(other.client().predict(attack("k")), "does not own"));
}

}  // namespace
}  // namespace posewire::test
