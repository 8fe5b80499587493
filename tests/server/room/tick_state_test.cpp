#include "server/room/tick_state.h"

#include <gtest/gtest.h>

#include "tests/support/finished_tick.h"
#include "tests/support/stage.h"

namespace posewire::test {
namespace {

struct Answers {
  anim::Pose pose;
  anim::Pose rewound;
  Placement root;
  std::vector<std::string> events;
  room::ViewerNames hidden_from;
  glm::dvec3 focus{0};
  double ramp_duration = 0;

  bool operator==(const Answers&) const = default;
};

Answers ask(const room::TickState& state) {
  const room::CharacterState& character = state.characters.at(0);
  room::Rewinder rewinder;
  const room::PlacedPose& past =
      rewinder.rewind(state, character, state.time() - from_seconds(0.12));
  Answers answers{final_pose(state, character),
                  past.pose,
                  past.root,
                  {},
                  *character.hidden_from,
                  state.focus_of("v")->position,
                  state.catalog->find_clip("t/ramp")->info.duration};
  state.for_each_event([&](const Event& event) { answers.events.push_back(describe(event)); });
  return answers;
}

TEST(TickState, ACopyGivesTheSameAnswersWhateverTheRoomDoesNext) {
  std::optional<Stage> stage(std::in_place);
  stage->apply(Play{.clip = "t/marked"});
  stage->apply(Play{.clip = "t/ramp", .mask = {"arm"}});
  stage->apply(SetPose{.joints = {{"hand", Vec3{3, 1, 0}}}});
  stage->apply(Move{.position = Position{5, 0, 0}});
  stage->apply(Hide{"spy", "c"});
  stage->apply(Focus{"v", Position{1, 2, 3}});
  stage->pose_at(0.25);
  const room::TickState copy = stage->room().state();
  const Answers before = ask(copy);
  EXPECT_EQ(before.events, std::vector<std::string>{"0.25 marker t/marked step left"});
  EXPECT_FLOAT_EQ(before.pose.joint(0).translation.x, 0.25F);

  stage->apply(Adjust{.track = "t/marked", .speed = -1});
  stage->apply(SetPose{.joints = {{"hand", Vec3{-3, 1, 0}}}});
  stage->apply(Move{.position = Position{-5, 0, 0}});
  stage->apply(Hide{"other", "c"});
  stage->apply(Focus{"v", Position{}});
  ASSERT_TRUE(succeeds(
      stage->room().load(*room::prepare(with_clip(test_bundle(), "ramp", slide(7, 9, 4))))));
  stage->run_to(5);  // Until the history has wrapped.
  EXPECT_FALSE(ask(stage->room().state()) == before);
  EXPECT_TRUE(ask(copy) == before);

  stage.reset();
  EXPECT_TRUE(ask(copy) == before);
}

TEST(TickState, CommandsDoNotShowUntilTheirTickIsFinished) {
  Stage stage;
  stage.apply(Play{.clip = "t/ramp"});
  stage.apply(Focus{"v", Position{}});
  stage.pose_at(0.5);
  const Answers before = ask(stage.room().state());
  stage.apply(Stop{.track = "t/ramp", .fade = 0});
  stage.apply(Hide{"spy", "c"});
  stage.apply(Spawn{.character = "d", .rig = "t"});
  EXPECT_TRUE(ask(stage.room().state()) == before);
  EXPECT_EQ(stage.room().state().characters.size(), 1);
}

}  // namespace
}  // namespace posewire::test
