// An owner's parameters, blends and machines, at a 150 ms round trip.
#include <gmock/gmock.h>

#include "tests/support/require.h"
#include "tests/support/session.h"
#include "tests/support/sets.h"

namespace posewire::test {
namespace {

using testing::ElementsAre;

// With the smaller budget it is not told its tracks exactly, and has the same controls as others.
class Driver : public testing::TestWithParam<std::uint32_t>, protected Session {
 protected:
  Driver() {
    require(room().load(graph_pack()));
    apply(Spawn{.character = "c", .rig = "t", .owner = "me"});
    run_to(4);
  }

  Character mine() const { return me.client().find("c").value(); }
  void send(Command command) const { require(me.client().send(std::move(command))); }
  void wait(double seconds) { run_to(now() + seconds); }
  void start(const std::string& clip) {
    apply(Play{.character = "c", .clip = clip, .fade = 0});
    wait(0.5);
  }

  static std::vector<std::string> states(const std::vector<std::string>& events) {
    std::vector<std::string> names;
    for (const std::string& event : events) {
      if (event.find(" state ") != std::string::npos)
        names.push_back(event.substr(event.rfind(' ') + 1));
    }
    return names;
  }

  Viewer& me = join({.name = "me", .client = {.budget = GetParam()}, .link = link_with_rtt(0.15)});
};

INSTANTIATE_TEST_SUITE_P(Budgets, Driver, testing::Values(262'144, 12'000));

TEST_P(Driver, SeesItsParameterAtOnceAndNothingMovesWhenTheServerAgrees) {
  start("g/Line");
  send(SetParameters{"c", {{"speed", 0.7}}});
  EXPECT_NEAR(me.x(), 17, 1e-4);
  me.on_frame = [this] { EXPECT_NEAR(me.x(), 17, 0.001); };
  wait(1);
  me.on_frame = nullptr;
  apply(SetParameters{"c", {{"speed", 1}}});
  wait(0.5);
  EXPECT_EQ(mine().parameter("speed"), 1);
}

TEST_P(Driver, DoesNotGoBackAStateWhileSlowMotionOrAPauseHoldsTheServerUp) {
  start("g/Body");
  for (const auto& [scale, after] : {std::pair(0.1F, 0.6), {0.0F, 1.0}}) {
    me.events.clear();
    send(Trigger{"c", "jump"});
    wait(after);
    apply(TimeScale{.scale = scale});
    wait(6);
    apply(TimeScale{.scale = 1});
    wait(2);
    EXPECT_THAT(states(me.events), ElementsAre("Air", "Ground")) << scale;
  }
}

TEST_P(Driver, TakesBackATriggerThatDidNothingAsSoonAsItIsAnswered) {
  start("g/Body");
  apply(SetParameters{"c", {{"tired", 1}}});
  send(Trigger{"c", "jump"});
  EXPECT_EQ(mine().tracks()[0].state, "Air");
  wait(0.4);
  EXPECT_EQ(mine().tracks()[0].state, "Ground");
}

TEST_P(Driver, HasARefusedParameterTakenBack) {
  start("g/Line");
  send(SetParameters{"c", {{"speed", 1}, {"unheard_of", 1}}});
  EXPECT_NEAR(me.x(), 20, 1e-4);
  wait(1);
  EXPECT_NEAR(me.x(), 10, 1e-4);
}

TEST_P(Driver, RunsItsMachineAheadAndHearsOfEachStateOnce) {
  start("g/Body");
  send(Trigger{"c", "jump"});
  EXPECT_EQ(mine().tracks()[0].state, "Air");
  wait(0.5);
  EXPECT_NEAR(me.x(), 0.5, 0.04);
  wait(0.55);
  EXPECT_EQ(mine().tracks()[0].state, "Ground");
  wait(3);
  EXPECT_THAT(states(me.events), ElementsAre("Ground", "Air", "Ground"));
  EXPECT_THAT(states(server_events()), ElementsAre("Ground", "Air", "Ground"));
  EXPECT_EQ(mine().tracks().size(), 2);
  EXPECT_NEAR(me.x(), 10, 1e-4);
}

TEST_P(Driver, GoesBackWhenTheServerDoesNotTakeItsTransition) {
  start("g/Body");
  apply(SetParameters{"c", {{"tired", 1}}});
  send(Trigger{"c", "jump"});
  EXPECT_EQ(mine().tracks()[0].state, "Air");
  wait(3);
  EXPECT_EQ(mine().tracks()[0].state, "Ground");
  EXPECT_EQ(mine().tracks().size(), 2);
  EXPECT_NEAR(me.x(), 10, 1e-4);
}

TEST_P(Driver, PlaysAndStopsAMachineItself) {
  send(Play{.character = "c", .clip = "g/Body", .fade = 0});
  EXPECT_NEAR(me.x(), 10, 1e-4);
  wait(1);
  apply(Trigger{"c", "jump"});
  wait(0.7);
  EXPECT_EQ(mine().tracks()[0].state, "Air");
  EXPECT_LT(me.x(), 1);
  send(Stop{"c", "g/Body", 0});
  EXPECT_NEAR(me.x(), 0, 1e-4);
  wait(2);
  EXPECT_THAT(mine().tracks(), testing::IsEmpty());
  EXPECT_THAT(states(me.events), ElementsAre("Ground", "Air"));
}

TEST_P(Driver, PacesItsOwnBlendByTheServersParametersAndTimeScale) {
  send(Play{.character = "c", .clip = "g/Gait", .fade = 0});
  wait(0.5);
  apply(SetParameters{"c", {{"speed", 1}}});
  wait(0.5);
  EXPECT_NEAR(mine().tracks()[0].speed, 0.5, 1e-3);
  apply(TimeScale{"c", 0.5F});
  wait(0.5);
  EXPECT_NEAR(mine().tracks()[0].speed, 0.25, 1e-3);
  send(Play{.character = "c", .clip = "t/long", .fade = 1});
  wait(1);
  EXPECT_NEAR(mine().tracks()[1].weight, 0.5, 0.02);
}

TEST_P(Driver, KeepsAWeightThatItAdjustsInEveryFrame) {
  start("t/ten");
  const double begun = now();
  me.on_frame = [&] {
    const auto weight = static_cast<float>(1 - std::min(now() - begun, 1.0) / 2);
    EXPECT_NEAR(me.x(), 10 * weight, 0.3);
    if (now() < begun + 1.1) send(Adjust{"c", "t/ten", weight, 0.016});
  };
  wait(9);
  EXPECT_NEAR(me.x(), 5, 1e-4);
}

TEST_P(Driver, MayPlayAMachineThatOnlyItSees) {
  require(me.client().play_local(Play{.character = "c", .clip = "g/Body", .fade = 0}));
  send(Trigger{"c", "jump"});
  wait(3);
  EXPECT_THAT(states(me.events), ElementsAre("Ground", "Air", "Ground"));
  EXPECT_THAT(server_events(), testing::IsEmpty());
}

}  // namespace
}  // namespace posewire::test
