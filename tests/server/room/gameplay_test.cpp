// What a game needs of markers and masks, with numbers worked out by hand.
#include <fmt/format.h>

#include "common/anim/eval/model_pose.h"
#include "tests/server/room/graph_stage.h"

namespace posewire::test {
namespace {

using testing::ElementsAre;

class Gameplay : public GraphStage {
 protected:
  std::vector<std::string> markers_until(double seconds) {
    std::vector<std::string> markers;
    while (to_seconds(room().time()) < seconds) {
      pose_at(to_seconds(room().time()));
      room().state().for_each_event([&](const Event& event) {
        if (event.kind == EventKind::kMarker)
          markers.push_back(fmt::format("{} {:.2f} {}", event.name, event.weight, event.stopping));
      });
    }
    return markers;
  }

  // Clips that turn one joint about z, by 0.5 for the body and 0.2 for the arm.
  void load_turns() {
    const auto turn = [](const char* joint, float angle, glm::vec3 axis = {0, 0, 1}) {
      const anim::QuatCurve curve{.times = {0}, .values = {glm::angleAxis(angle, axis)}};
      return anim::Clip{
          .duration = 1, .looped = true, .joints = {{.joint = joint, .rotation = curve}}};
    };
    anim::Bundle bundle = with_clip(test_bundle(), "ten", turn("body", 0.5F));
    bundle = with_clip(bundle, "arm", turn("arm", 0.2F));
    bundle = with_clip(bundle, "twenty", turn("arm", 0));
    load_set(R"("clips": {})",
             with_clip(bundle, "forty", turn("body", glm::half_pi<float>(), {1, 0, 0})));
  }

  float turn_of_the_arm(double seconds) {
    std::vector<anim::ModelJoint> joints(3);
    anim::local_to_model(character().rig(), pose_at(seconds), joints);
    return glm::roll(joints[1].rotation);
  }
};

TEST_F(Gameplay, AMarkerTellsTheTracksWeightAndWhetherItIsStopping) {
  play("t/marked");
  EXPECT_THAT(markers_until(0.149), ElementsAre("start 1.00 false"));
  apply(Stop{"", "t/marked", 0.4});
  EXPECT_THAT(markers_until(1), ElementsAre("step 0.75 true"));
}

TEST_F(Gameplay, AMarkerAtTheEndOfAClipIsPassedBeforeItStops) {
  apply(Play{.clip = "t/marked", .fade = 0, .time = 0.5});
  EXPECT_THAT(markers_until(1), ElementsAre("end 1.00 false"));
}

TEST_F(Gameplay, MarkersFireOnlyAtTheMarkerWeightOrMore) {
  apply(Play{.clip = "t/marked", .fade = 0.5, .marker_weight = 0.5F});
  EXPECT_THAT(markers_until(2), ElementsAre("step 0.50 false", "end 1.00 false"));
}

TEST_F(Gameplay, AStatesMarkersHaveItsMachinesWeightToo) {
  load_set(R"("machines": {"M": {"states": {"A": {"play": "marked"}}}})");
  apply(Play{.clip = "s/M", .fade = 1, .marker_weight = 0.2F});
  EXPECT_THAT(markers_until(2), ElementsAre("step 0.25 false", "end 1.00 false"));
}

TEST_F(Gameplay, AMaskInModelSpaceKeepsTheClipsRotationWhateverIsAboveIt) {
  load_turns();
  play("s/ten");
  apply(Play{.clip = "s/arm", .fade = 0, .mask = {"arm"}});
  EXPECT_NEAR(turn_of_the_arm(0), 0.7, 1e-4);
  apply(Play{.clip = "s/arm", .fade = 0, .mask = {"arm"}, .restart = true, .model_space = true});
  EXPECT_NEAR(turn_of_the_arm(0.05), 0.2, 1e-4);
  apply(Adjust{.track = "s/arm", .weight = 0.5F, .fade = 0});
  EXPECT_NEAR(turn_of_the_arm(0.1), (0.5 + 0.2) / 2, 1e-4);
  EXPECT_TRUE(fails_with(attempt(Play{.clip = "s/long", .model_space = true}), "needs a mask"));
}

TEST_F(Gameplay, AnAdditiveMaskInModelSpaceTurnsAboutTheModelsAxes) {
  load_turns();
  play("s/forty");  // It tips the body about x, so that the arm's own z is the model's -y.
  apply(Play{.clip = "s/arm",
             .fade = 0,
             .mask = {"arm"},
             .additive = true,
             .additive_base = "s/twenty",
             .model_space = true});
  std::vector<anim::ModelJoint> joints(3);
  anim::local_to_model(character().rig(), pose_at(0), joints);
  const glm::vec3 side = joints[1].rotation * glm::vec3(1, 0, 0);
  EXPECT_LT(glm::distance(side, glm::vec3(std::cos(0.2F), std::sin(0.2F), 0)), 1e-4);
}

}  // namespace
}  // namespace posewire::test
