#include <gmock/gmock.h>

#include "common/assets/assets.h"
#include "tests/server/world/actor.h"
#include "tests/support/require.h"

namespace posewire::test {
namespace {

// A quarter of a circle of radius 1 in a second, facing along it, from +Z round to +X.
anim::Clip arc(float radius) {
  anim::JointCurves body{.joint = "body"};
  anim::QuatCurve turns;
  for (int key = 0; key <= 10; ++key) {
    const float time = static_cast<float>(key) / 10;
    const float angle = time * glm::half_pi<float>();
    for (const auto& [axis, value] :
         {std::pair(0U, 1 - std::cos(angle)), std::pair(2U, std::sin(angle))}) {
      body.translation[axis].times.push_back(time);
      body.translation[axis].values.push_back(radius * value);
    }
    turns.times.push_back(time);
    turns.values.push_back(to_glm(yawed(angle)));
  }
  body.rotation = turns;
  return {.duration = 1, .looped = true, .joints = {body}};
}

class Travel : public testing::Test {
 protected:
  Travel() {
    anim::Bundle bundle = with_clip(with_clip(test_bundle(), "ten", arc(1)), "twenty", arc(0));
    bundle = with_clip(bundle, "forty", slide(0, 4, 1, {"body", "arm"}));
    require(content::apply(stage.room(), Load{.name = "t", .data = wire::encode(bundle)}));
  }

  // As if the game had applied all of it.
  anim::RootStep until(double seconds) {
    room::Room& room = stage.room();
    while (to_seconds(room.time()) < seconds + 1e-6) {
      room.finish_tick();
      total =
          total.then(room.state_of("c")->root_motion(room.state().previous_time(), room.time()));
      room.open_next_tick();
    }
    return total;
  }

  Stage stage;
  anim::RootStep total;
};

TEST_F(Travel, GoesToTheTrackThatHasTheRootJoint) {
  stage.apply(
      Play{.clip = "t/long", .fade = 0, .priority = Priority::kMovement, .root_motion = true});
  stage.apply(Play{.clip = "t/forty", .fade = 0, .hold = true, .root_motion = true});
  EXPECT_NEAR(until(0.5).travel.x, 2, 1e-4);
  stage.apply(Adjust{.track = "t/forty", .weight = 0.25F, .fade = 0});
  const double before = until(0.55).travel.x;
  EXPECT_NEAR(until(0.95).travel.x - before, 0.4 * (0.25 * 4 + 0.75), 1e-4);
}

TEST_F(Travel, IsNotTakenByATrackThatIsMaskedAwayFromIt) {
  stage.apply(
      Play{.clip = "t/long", .fade = 0, .priority = Priority::kMovement, .root_motion = true});
  stage.apply(Play{.clip = "t/forty", .fade = 0, .mask = {"arm"}, .root_motion = true});
  EXPECT_NEAR(until(1).travel.x, 1, 1e-4);
}

TEST_F(Travel, AFadeShortensItUnlessTheWholeIsAskedFor) {
  stage.apply(Play{.clip = "t/forty", .fade = 0.2, .root_motion = true});
  EXPECT_NEAR(until(2).travel.x, 3.6, 1e-4);
  stage.apply(Play{.clip = "t/forty", .fade = 0.2, .root_motion = true, .whole_travel = true});
  EXPECT_NEAR(until(4).travel.x, 3.6 + 4, 1e-4);
}

TEST_F(Travel, FourQuarterTurnsComeFullCircleWithNoSnap) {
  stage.apply(Play{.clip = "t/ten", .fade = 0, .root_turn = true});
  const glm::dvec3 first = until(0).travel;
  const Placement start = true_joint(stage.room(), "c", "body");
  EXPECT_LT(glm::distance(until(1).travel - first, {1, 0, 1}), 1e-3);
  for (const double time : {1.5, 1.95, 2.05}) {
    until(time);
    const Placement body = true_joint(stage.room(), "c", "body");
    EXPECT_LT(angle_between(body.rotation, start.rotation), 1e-3);
    EXPECT_LT(glm::distance(body.position, start.position), 1e-3);
  }
  EXPECT_LT(glm::length(until(4).travel), 1e-3);
  EXPECT_NEAR(total.turn, glm::two_pi<double>(), 1e-3);
  // In one step, through several laps.
  const anim::RootStep laps =
      stage.character().timeline().plays()[0].back().clip.binding->travel.between(0.5, 2.5, 1);
  EXPECT_LT(glm::distance(laps.travel, {2, 0, 0}), 1e-3);
}

TEST_F(Travel, AClipMayTurnOnTheSpot) {
  stage.apply(Play{.clip = "t/twenty", .fade = 0, .root_turn = true});
  EXPECT_NEAR(until(2).turn, glm::pi<double>(), 1e-3);
  EXPECT_LT(glm::length(total.travel), 1e-4);
}

}  // namespace
}  // namespace posewire::test
