// State machines, with numbers worked out by hand.
#include "tests/server/room/graph_stage.h"

namespace posewire::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

class Machine : public GraphStage {
 protected:
  void trigger(const std::string& name) { apply(Trigger{"", name}); }

  // Its states A, B and C play ten, twenty and forty.
  void define(const std::string& transitions) {
    load_set(
        R"("machines": {"M": {"states": {"A": {"play": "ten"}, "B": {"play": "twenty"}, "C": {"play": "forty"}},
                                   "transitions": [)" +
        transitions + "]}}");
  }
};

TEST_F(Machine, FadesToAStateOnATriggerAndBackAfterItsCycle) {
  play("g/Body");
  run_to(0.5);
  trigger("jump");
  EXPECT_NEAR(x_at(0.6), 0.5 * 10 + 0.5 * 0.1, 1e-4);
  EXPECT_EQ(tracks_at(0.6)[0].state, "Air");
  EXPECT_NEAR(x_at(1.55), 0.5 * 1 + 0.5 * 10, 1e-4);
  EXPECT_THAT(
      events_until(1.7),
      ElementsAre("0.00 played g/Body", "0.00 state g/Body Ground", "0.00 played g/Body/Ground",
                  "0.50 stopped g/Body/Ground", "0.50 state g/Body Air", "0.50 played g/Body/Air",
                  "0.70 ended g/Body/Ground", "1.50 stopped g/Body/Air", "1.50 state g/Body Ground",
                  "1.50 played g/Body/Ground", "1.60 ended g/Body/Air"));
}

TEST_F(Machine, NeedsEveryConditionAndForgetsATriggerAfterItsTick) {
  play("g/Body");
  set("tired", 1);  // Not below 1.
  trigger("jump");
  run_to(0.05);
  set("tired", 0);
  EXPECT_THAT(events_with("Air", 1), IsEmpty());
  EXPECT_TRUE(
      fails_with(attempt(Trigger{"", "jmup"}), "unknown trigger 'jmup'; did you mean 'jump'?"));
}

TEST_F(Machine, TakesTheFirstTransitionThatIsDueAndOneATick) {
  define(R"({"from": "A", "to": "B", "when": [{"parameter": "p", "above": 1, "below": 3}]},
            {"from": "*", "to": "C", "when": [{"parameter": "p", "above": 1}]})");
  play("s/M");
  run_to(0.1);
  set("p", 2);
  EXPECT_THAT(events_with("state", 1),
              ElementsAre("0.00 state s/M A", "0.10 state s/M B", "0.15 state s/M C"));
}

TEST_F(Machine, CountsCyclesAtItsOwnSpeedAndMayEnterItsStateAgain) {
  define(R"({"from": "A", "to": "A", "after": 2.5})");
  play("s/M");
  run_to(0.5);
  apply(Adjust{.track = "s/M", .speed = 2});
  EXPECT_THAT(events_with("state", 2.8),
              ElementsAre("0.00 state s/M A", "1.50 state s/M A", "2.75 state s/M A"));
}

TEST_F(Machine, KeepsItsWeightWhileTransitionsInterruptEachOther) {
  define(R"({"to": "B", "on": "b", "fade": 1}, {"to": "C", "on": "c", "fade": 1})");
  apply(Play{.clip = "s/M", .fade = 0, .weight = 0.5F, .mask = {"arm"}});
  trigger("b");
  run_to(0.5);
  trigger("c");
  EXPECT_NEAR(x_at(1, 1), 0.5 * (0.25 * 10 + 0.25 * 20 + 0.5 * 40), 1e-4);
  EXPECT_NEAR(x_at(1, 0), 0, 1e-4);
}

TEST_F(Machine, StaysUnderALaterPlayWhateverStatesItEnters) {
  define(R"({"to": "B", "on": "b"})");
  play("s/M");
  play("t/forty");
  run_to(0.5);
  trigger("b");
  EXPECT_NEAR(x_at(1), 40, 1e-4);
}

TEST_F(Machine, StopsWithItsStatesAndTakesNoMoreTransitions) {
  define(R"({"to": "B", "on": "b", "fade": 1}, {"to": "C", "on": "c"})");
  play("s/M");
  trigger("b");
  events_until(0.45);
  apply(Stop{"", "s/M", 2});
  trigger("c");
  EXPECT_NEAR(x_at(1.5), 0.5 * 15, 1e-4);
  EXPECT_THAT(events_with("ended", 3),
              ElementsAre("2.50 ended s/M", "2.50 ended s/M/A", "2.50 ended s/M/B"));
}

TEST_F(Machine, AloneChangesItsStates) {
  play("g/Body");
  apply(Stop{"", "g/Body/Ground", 0});
  EXPECT_NEAR(x_at(0.1), 10, 1e-4);
  EXPECT_FALSE(attempt(Adjust{.track = "g/Body/Ground", .weight = 0}));
  EXPECT_TRUE(fails_with(attempt(Adjust{.track = "g/Body", .time = 0}), "is a machine"));
  EXPECT_TRUE(fails_with(attempt(Play{.clip = "g/Body", .restart = true, .state = "Ari"}),
                         "did you mean 'Air'?"));
}

TEST_F(Machine, StaysWithinTheLimitOfTracksThoughItChangesStateInEveryTick) {
  define(R"({"from": "A", "to": "B", "fade": 100}, {"from": "B", "to": "A", "fade": 100})");
  play("s/M");
  EXPECT_THAT(tracks_at(20).size(), testing::AllOf(testing::Gt(30), testing::Le(64)));
}

TEST_F(Machine, KeepsItsStateThroughAReloadOrElseStartsAgain) {
  define(R"({"to": "B", "on": "b", "fade": 0})");
  play("s/M");
  trigger("b");
  events_until(0.45);
  load_set(R"("machines": {"M": {"states": {"Z": {"play": "ten"}, "B": {"play": "forty"}}}})");
  EXPECT_NEAR(x_at(0.6), 30, 1e-4);
  EXPECT_THAT(events_with("state", 0.95), IsEmpty());
  load_set(R"("machines": {"M": {"states": {"Z": {"play": "ten"}, "A": {"play": "forty"}}}})");
  EXPECT_THAT(events_with("state", 2), ElementsAre("1.00 state s/M Z"));
  EXPECT_NEAR(x_at(2), 10, 1e-4);
}

TEST_F(Machine, ThatAnOwnerMayPlayMayPlayAllItsStates) {
  apply(Spawn{.character = "mine", .rig = "t", .owner = "ann", .allowed_clips = {"g/Body"}});
  const room::Sender ann{Role::kOwner, "ann"};
  EXPECT_TRUE(succeeds(attempt(Play{"mine", "g/Body"}, ann)));
  EXPECT_TRUE(fails_with(attempt(Play{"mine", "g/Line"}, ann), "not allowed"));
  EXPECT_TRUE(succeeds(attempt(StopAll{"mine"}, ann)));
  EXPECT_THAT(events_with("ended", 1),
              ElementsAre("0.25 ended g/Body", "0.25 ended g/Body/Ground"));
}

TEST_F(Machine, HasNoPhaseToFollowButItsStatesDo) {
  play("g/Body");
  EXPECT_TRUE(
      fails_with(attempt(Play{.clip = "t/long", .sync_to = "g/Body"}), "name a state of it"));
  apply(Play{.clip = "t/long", .sync_to = "g/Body/Ground"});
  EXPECT_NEAR(tracks_at(0.25).back().time, 0.5, 1e-6);
}

}  // namespace
}  // namespace posewire::test
