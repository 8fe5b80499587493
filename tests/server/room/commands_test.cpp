// Refusals, policy, live assets and saved state.
#include <gmock/gmock.h>
#include <posewire/v1/commands.pb.h>

#include <cmath>
#include <limits>

#include "common/assets/assets.h"
#include "common/commands/commands.h"
#include "server/content/packs.h"
#include "server/room/saved_state.h"
#include "tests/support/random_anim.h"
#include "tests/support/stage.h"

namespace posewire::test {
namespace {

constexpr double kEndless = std::numeric_limits<double>::infinity();
constexpr float kNan = std::numeric_limits<float>::quiet_NaN();

// As a client or an operator would get them: through their wire form.
std::vector<Command> saved(const room::Room& room) {
  v1::Batch message;
  wire::to_message(Batch{room::saved_state(room)}, message);
  return wire::from_message(message)->commands;
}

std::string fingerprint(const room::Room& room) {
  v1::Batch message;
  wire::to_message(Batch{room::saved_state(room)}, message);
  return message.SerializeAsString();
}

TEST(BadCommands, AreRefusedWithAReasonAndChangeNothing) {
  Stage stage;
  stage.apply(Play{.clip = "t/ten", .group = "legs"});
  stage.apply(Play{.clip = "t/long", .sync_to = "t/ten"});
  stage.run_to(0.5);
  const std::string before = fingerprint(stage.room());
  const std::vector<std::pair<Command, std::string>> cases{
      {Play{.character = "C", .clip = "t/ten"}, "play: unknown character 'C'; did you mean 'c'?"},
      {Play{.clip = "t/twnety", .group = "legs"},
       "unknown clip 't/twnety'; did you mean 't/twenty'?"},
      {Play{.clip = "forty"}, "did you mean 't/forty'?"},
      {Play{.clip = "t/forty", .group = "legs", .mask = {"arm", "hnad"}},
       "mask: unknown joint 'hnad'; did you mean 'hand'?"},
      {Play{.clip = "t/forty", .additive = true, .additive_base = "t/none"},
       "additive_base: unknown clip"},
      {Play{.clip = "t/forty", .sync_to = "t/forty"}, "follow itself"},
      {Play{.clip = "t/ten", .sync_to = "t/long", .restart = true}, "follow itself"},
      {Play{.clip = "t/forty", .sync_to = "t/tan"}, "did you mean 't/ten'?"},
      {Play{.clip = "t/forty", .weight = -1}, "weight is negative"},
      {Play{.clip = "t/forty", .fade = -0.1}, "fade is negative"},
      {Play{.clip = "t/forty", .speed = kNan}, "speed is not a finite number"},
      {Play{.clip = "t/forty", .speed = 1e5}, "over the limit of 10000"},
      {Play{.clip = "t/forty", .track = std::string(257, 'x')}, "over the limit of 256 bytes"},
      {Play{.clip = "t/forty", .track = "\xff\n"}, R"('\xff\x0a' is not UTF-8)"},
      {Stop{.track = "t/ten", .fade = kEndless}, "fade is not a finite number"},
      {StopAll{.fade = -1}, "fade is negative"},
      {Adjust{.track = "t/ten", .weight = 0.5F, .time = kNan}, "time is not a finite number"},
      {Adjust{.track = "t/ten", .weight = 0.5F, .speed = 1e5}, "over the limit"},
      {Adjust{.track = "t/tin", .weight = 0.5F}, "did you mean 't/ten'?"},
      {Adjust{.track = "t/long", .time = 0}, "follows another's phase"},
      {Move{.position = Position{1, kEndless, 0}}, "position is not a finite number"},
      {Move{.position = Position{1, 2, 3}, .rotation = Quat{0, 0, 0, 0}}, "rotation has no length"},
      {SetPose{.joints = {{"arm", Vec3{1, 2, 3}}, {"leg", Vec3{}}}}, "unknown joint 'leg'"},
      {Drive{.joints = {"arm", "leg"}, .kinematic = false}, "unknown joint 'leg'"},
      {Drive{.kinematic = false, .max_force = -1}, "max_force is negative"},
      {Impulse{.joint = "arm", .linear = {kNan, 0, 0}}, "linear is not a finite number"},
      {Spawn{.rig = "t"}, "character 'c' exists already"},
      {Spawn{.character = "d", .rig = "r16"}, "unknown rig 'r16'"},
      {Spawn{.character = "d", .rig = "t", .allowed_clips = {"t/nine"}},
       "allowed_clips: unknown clip"},
      {Load{.name = "t", .data = {1, 2, 3}}, "load: t"},
      {Raycast{}, "direction has no length"}};
  for (const auto& [command, reason] : cases) {
    EXPECT_TRUE(fails_with(stage.attempt(command), reason)) << "wanted: " << reason;
    EXPECT_EQ(fingerprint(stage.room()), before) << reason;
  }
}

TEST(Limits, AreNamedWhenTheyAreReached) {
  Stage stage;
  for (int track = 0; track < 64; ++track)
    stage.apply(Play{.clip = "t/ten", .track = std::to_string(track)});
  EXPECT_TRUE(fails_with(stage.attempt(Play{.clip = "t/ten"}), "limit of 64 tracks"));

  room::Room small({.max_characters = 1});
  content::load_built_in_rigs(small);
  EXPECT_TRUE(succeeds(small.apply(Spawn{.character = "a", .rig = "r6"})));
  EXPECT_TRUE(
      fails_with(small.apply(Spawn{.character = "b", .rig = "r15"}), "limit of 1 characters"));
}

class Policy : public testing::Test {
 protected:
  Status by_owner(Command command) {
    return stage.attempt(std::move(command), {Role::kOwner, "ann"});
  }

  Stage stage{20,
              {.rig = "t",
               .owner = "ann",
               .allowed_clips = {"t/#0", "t/ramp"},
               .allowed_joints = {"hand"},
               .when_owner_leaves = WhenOwnerLeaves::kStop}};
};

TEST_F(Policy, LetsAnOwnerAnimateOnlyItsOwnCharacterWithinItsListsAndLimits) {
  stage.apply(Spawn{.character = "other", .rig = "t", .owner = "bob"});
  EXPECT_TRUE(succeeds(by_owner(Play{.clip = "t/ten", .speed = -4})));
  EXPECT_TRUE(succeeds(by_owner(SetPose{.joints = {{"hand", Vec3{1, 1, 1}}}})));
  EXPECT_TRUE(fails_with(by_owner(Play{.character = "other", .clip = "t/ten"}), "does not own"));
  EXPECT_TRUE(fails_with(by_owner(Play{.clip = "t/forty"}), "not allowed"));
  EXPECT_TRUE(
      fails_with(by_owner(Play{.clip = "t/ramp", .additive = true, .additive_base = "t/forty"}),
                 "not allowed"));
  EXPECT_TRUE(fails_with(by_owner(Play{.clip = "t/ramp", .speed = 4.5}), "owner's limit of 4"));
  EXPECT_TRUE(fails_with(by_owner(Adjust{.track = "t/ten", .speed = 9}), "owner's limit of 4"));
  EXPECT_TRUE(fails_with(by_owner(SetPose{.joints = {{"arm", Vec3{}}}}), "not allowed"));
  EXPECT_TRUE(fails_with(by_owner(SetPose{.joints = {{"hand", Vec3{50, 0, 0}}}}), "from rest"));
  for (const Command& command : std::vector<Command>{
           Move{}, Despawn{}, Drive{}, Show{"ann"}, Spawn{.character = "d", .rig = "t"},
           Load{.path = "x.glb"}, Raycast{.direction = {1, 0, 0}}}) {
    EXPECT_TRUE(fails_with(by_owner(command), "only a controller"));
  }
  EXPECT_TRUE(
      fails_with(stage.attempt(Play{.clip = "t/ten"}, {Role::kViewer, "ann"}), "only watch"));
}

TEST_F(Policy, KeepsAnOwnerFromEndingATrackThatItCouldNotPlay) {
  stage.apply(Play{.clip = "t/forty", .track = "stunned", .fade = 0, .group = "legs"});
  EXPECT_TRUE(fails_with(by_owner(Stop{.track = "stunned"}), "not allowed"));
  EXPECT_TRUE(fails_with(by_owner(Adjust{.track = "stunned", .weight = 0}), "not allowed"));
  EXPECT_TRUE(fails_with(by_owner(Play{.clip = "t/ten", .group = "legs"}), "not allowed"));
  EXPECT_TRUE(fails_with(by_owner(Play{.clip = "t/ten", .track = "stunned", .restart = true}),
                         "not allowed"));
  EXPECT_TRUE(succeeds(by_owner(StopAll{})));
  EXPECT_NEAR(stage.x_at(0.5), 40, 0.01);
}

TEST_F(Policy, KeepsAnOwnerFromBlockingTheGamesOwnPlays) {
  EXPECT_TRUE(
      fails_with(by_owner(Play{.clip = "t/ten", .track = "t/forty"}), "after another clip"));
  for (int track = 0; track < 48; ++track) {
    EXPECT_TRUE(succeeds(by_owner(Play{.clip = "t/ten", .track = std::to_string(track)})));
  }
  EXPECT_TRUE(fails_with(by_owner(Play{.clip = "t/ten"}), "owner's limit of 48 tracks"));
  stage.apply(Play{.clip = "t/forty"});
}

TEST_F(Policy, HoldsAnOwnerToItsLimitsThroughFollowersAndAdditiveWeights) {
  EXPECT_TRUE(succeeds(by_owner(Play{.clip = "t/ten"})));
  stage.apply(Play{.clip = "t/long", .sync_to = "t/ten"});
  EXPECT_TRUE(fails_with(by_owner(Adjust{.track = "t/ten", .speed = 3}), "speed 6 is over"));
  EXPECT_TRUE(fails_with(by_owner(Play{.clip = "t/ramp", .weight = 9, .additive = true}),
                         "additive weight"));
}

TEST_F(Policy, LetsAnOwnerTakeOverAGroupFromATrackThatIsFadingOut) {
  stage.apply(Play{.clip = "t/forty", .fade = 0, .group = "legs"});
  stage.apply(Stop{.track = "t/forty", .fade = 0.5});
  EXPECT_TRUE(succeeds(by_owner(Play{.clip = "t/ten", .fade = 9, .group = "legs"})));
  EXPECT_THAT(stage.events_until(1), testing::Contains("0.50 ended t/forty"));
}

TEST_F(Policy, LetsAViewerMoveItsFocusUnlessAControllerHasSetIt) {
  EXPECT_TRUE(succeeds(by_owner(Focus{.position = Position{1, 0, 0}})));
  EXPECT_TRUE(fails_with(by_owner(Focus{.viewer = "bob"}), "only a controller"));
  stage.apply(Focus{.viewer = "ann", .character = "c"});
  EXPECT_TRUE(fails_with(by_owner(Focus{}), "a controller has set"));
}

TEST_F(Policy, DealsWithAnOwnersCharactersAsTheirSpawnsSay) {
  stage.apply(Spawn{.character = "gone",
                    .rig = "t",
                    .owner = "ann",
                    .when_owner_leaves = WhenOwnerLeaves::kDespawn});
  stage.apply(Spawn{.character = "kept", .rig = "t", .owner = "ann"});
  stage.apply(Play{.character = "kept", .clip = "t/twenty"});
  stage.apply(Play{.clip = "t/ten"});
  stage.events_until(0.45);
  stage.room().viewer_left("ann");
  EXPECT_THAT(stage.events_until(0.9),
              testing::ElementsAre("0.50 stopped t/ten", "0.75 ended t/ten"));
  EXPECT_EQ(stage.room().find("gone"), nullptr);
  EXPECT_NE(stage.room().find("kept"), nullptr);
}

TEST(LiveAssets, AReplacementThatFailsLeavesTheOldOnePlaying) {
  Stage stage;
  stage.apply(Play{.clip = "t/ten", .fade = 0});
  const anim::Bundle misfit = with_clip(with_clip(test_bundle(), "ten", slide(1, 1, 1, {"tail"})),
                                        "twenty", slide(2, 2, 1));
  EXPECT_TRUE(
      fails_with(stage.attempt(Load{.name = "t", .data = wire::encode(misfit)}), "character 'c'"));
  stage.apply(Play{.clip = "t/twenty", .fade = 0, .mask = {"arm"}});
  EXPECT_NEAR(stage.x_at(0.5), 10, 0.01);
  EXPECT_NEAR(stage.x_at(0.5, 1), 20, 0.01);
}

TEST(LiveAssets, AnEmptyBundleTakesAwayWhatHasItsNameButStopsNoTrack) {
  Stage stage;
  stage.apply(Play{.clip = "t/ten", .fade = 0});
  stage.apply(Load{.name = "t", .data = wire::encode(anim::Bundle())});
  EXPECT_FALSE(stage.room().catalog().packs().contains("t"));
  EXPECT_TRUE(fails_with(stage.attempt(Play{.clip = "t/twenty"}), "unknown clip"));
  EXPECT_NEAR(stage.x_at(0.5), 10, 0.01);
}

TEST(LiveAssets, CharactersKeepTheirRigAndUnusedVersionsAreFreed) {
  Stage stage;
  stage.apply(Play{.clip = "t/ten", .fade = 0});
  anim::Bundle next = with_clip(test_bundle(), "ten", slide(7, 7, 9));
  next.rigs[0].rig = std::make_shared<const anim::Rig>(*anim::Rig::create({{"body"}}));
  stage.apply(Load{.name = "t", .data = wire::encode(next)});
  stage.apply(Spawn{.character = "new", .rig = "t"});
  stage.run_to(0.1);
  EXPECT_EQ(stage.character().rig().joints().size(), 3);
  EXPECT_EQ(stage.room().find("new")->rig().joints().size(), 1);
  EXPECT_EQ(stage.room().library().retired_versions(), 2);
  EXPECT_NEAR(stage.x_at(2.5, 2), 7, 0.01);
  EXPECT_EQ(stage.room().library().retired_versions(), 1);
  stage.apply(Despawn{});
  stage.run_to(3);
  EXPECT_EQ(stage.room().library().retired_versions(), 0);
}

TEST(SavedState, RebuildsARoomThatGoesOnAsTheFirstDoes) {
  Stage first;
  anim::Bundle extra = test_bundle();
  extra.name = "extra";
  first.apply(Load{.name = "extra", .data = wire::encode(extra)});
  first.apply(Play{.clip = "t/long", .speed = 0.7, .group = "legs"});
  first.apply(Play{
      .clip = "extra/swing", .fade = 2, .mask = {"arm"}, .additive = true, .sync_to = "t/long"});
  first.apply(SetPose{.joints = {{"hand", Vec3{0, 2, 0}, Quat{1, 0, 0, 1}}}, .weight = 0.5});
  first.apply(Move{.position = Position{1e5, 2, 3}});
  first.apply(Hide{.viewer = "ann"});
  first.run_to(1);
  first.apply(Play{.clip = "t/ramp", .fade = 0.8, .group = "legs", .hold = true});
  first.run_to(1.2);

  Stage second;
  second.apply(Despawn{});
  for (const Command& command : saved(first.room())) second.apply(command);
  EXPECT_EQ(second.character().root(), first.character().root());
  EXPECT_TRUE(second.character().hidden_from().contains("ann"));
  for (const double later : {0.0, 0.3, 0.7, 1.5}) {
    EXPECT_LT(
        worst_distance(first.character().rig(), first.pose_at(1.2 + later), second.pose_at(later)),
        1e-4)
        << later;
  }
}

}  // namespace
}  // namespace posewire::test
