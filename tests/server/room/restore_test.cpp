// Saved state in the cases that its commands alone once missed, and what is kept of absent viewers.
#include <gmock/gmock.h>

#include "common/assets/assets.h"
#include "server/content/packs.h"
#include "server/room/saved_state.h"
#include "tests/support/sets.h"
#include "tests/support/stage.h"

namespace posewire::test {
namespace {

class Restore : public testing::Test {
 protected:
  // Both rooms have it, as a file.
  void reload(const anim::Bundle& bundle) {
    for (Stage* stage : {&before, &after})
      ASSERT_TRUE(succeeds(stage->room().load(*room::prepare(bundle))));
  }
  void restore() {
    after.apply(Despawn{"c"});
    for (const Command& command : room::saved_state(before.room()))
      ASSERT_TRUE(succeeds(content::apply(after.room(), command)));
  }

  Stage before;
  Stage after;
};

TEST_F(Restore, KeepsAnAllowListAndATrackWhoseClipWasRenamed) {
  before.apply(Spawn{.character = "p", .rig = "t", .owner = "ann", .allowed_clips = {"t/ten"}});
  before.apply(Play{.clip = "t/ten", .fade = 0});
  before.run_to(1);
  anim::Bundle renamed = test_bundle();
  renamed.clips[0].name = "TEN";
  reload(renamed);
  restore();
  EXPECT_EQ(after.x_at(0.5), 10);
  EXPECT_TRUE(
      fails_with(after.attempt(Play{.character = "p", .clip = "t/twenty"}, {Role::kOwner, "ann"}),
                 "not allowed"));
  EXPECT_EQ(after.room().catalog().packs().size(), before.room().catalog().packs().size());
}

TEST_F(Restore, KeepsAMachineThatAReloadTookAway) {
  anim::Bundle graphs = graph_bundle();
  graphs.name = "g";
  reload(graphs);
  before.apply(SetParameters{.parameters = {{"speed", 2}}});
  before.apply(Play{.clip = "g/Body", .fade = 0});
  before.run_to(1);
  reload({.name = "g"});
  restore();
  EXPECT_NEAR(after.x_at(0.4), before.x_at(1.4), 1e-4);
  EXPECT_NE(after.x_at(0.4), 0);
}

TEST_F(Restore, BringsACharacterBackOnTheRigThatItHad) {
  before.run_to(1);
  anim::Bundle shorter = test_bundle();
  shorter.rigs[0].rig =
      std::make_shared<const anim::Rig>(*anim::Rig::create({{"body", anim::kNoParent}}, {}));
  reload(shorter);
  restore();
  EXPECT_EQ(after.character().rig().joints().size(), 3U);
  EXPECT_EQ(after.character().info().rig_version->name, "t");
  after.apply(Spawn{.character = "new", .rig = "t"});
  EXPECT_EQ(after.room().find("new")->rig().joints().size(), 1U);
}

TEST_F(Restore, KeepsAGamesOwnVersionsApartFromOldAssets) {
  before.apply(Load{.name = "t",
                    .data = wire::encode(with_clip(test_bundle(), "ten", slide(7, 7, 9))),
                    .version = "old1"});
  before.apply(Play{.clip = "t/ten@old1", .fade = 0});
  anim::Bundle shorter = test_bundle();
  shorter.rigs[0].rig =
      std::make_shared<const anim::Rig>(*anim::Rig::create({{"body", anim::kNoParent}}, {}));
  before.run_to(0.5);
  reload(shorter);
  restore();
  EXPECT_EQ(before.x_at(1), 7);
  EXPECT_EQ(after.x_at(0.5), 7);
  EXPECT_TRUE(after.room().catalog().find_rig("t@old1"));
}

TEST_F(Restore, AnOwnerWhoseJointsAreAllGoneMayPoseNone) {
  after.apply(Spawn{
      .character = "p", .rig = "t", .owner = "ann", .allowed_joints = {"gone"}, .restored = true});
  after.apply(SetPose{"p", {{"arm", Vec3{1, 0, 0}}}});
  EXPECT_TRUE(
      succeeds(after.attempt(SetPose{.character = "p", .weight = 0}, {Role::kOwner, "ann"})));
  after.run_to(1);
  EXPECT_FALSE(after.room().find("p")->overrides().outside_pose().empty());
}

TEST_F(Restore, AHeldClipDoesNotFireItsLastMarkerAgain) {
  before.apply(Play{.clip = "t/marked", .hold = true});
  before.run_to(2);
  restore();
  EXPECT_THAT(after.events_until(1), testing::Not(testing::Contains(testing::HasSubstr("marker"))));
  EXPECT_EQ(after.x_at(1), 1);
}

TEST_F(Restore, RemembersWhatKeyedBatchesWereAnswered) {
  const BatchResult result{7, {{}, {Error{ErrorCode::kConflict, "no"}}}};
  before.room().batch_log().add("once", room::CompactResult(result));
  restore();
  ASSERT_NE(after.room().batch_log().find("once"), nullptr);
  const BatchResult again = after.room().batch_log().find("once")->expand();
  ASSERT_EQ(again.outcomes.size(), 2U);
  EXPECT_EQ(again.outcomes[1].refusal.value().message, "no");
  EXPECT_TRUE(fails_with(after.room().apply(Recall{{1, 2, 3}}), "not those of a saved state"));
}

TEST(RestoredRagdoll, LiesWhereItFell) {
  const auto hips_of = [](room::Room& room, int ticks) {
    for (int tick = 0; tick < ticks; ++tick) {
      room.finish_tick();
      room.open_next_tick();
    }
    room::Rewinder rewinder;
    const room::CharacterState& character = *room.state_of("c");
    const std::size_t hips = character.info->rig().find_joint("Hips").value();
    return rewinder.rewind(room.state(), character, room.state().time())
        .pose.joint(hips)
        .translation;
  };
  room::Room before({.ground = 0});
  for (const Command& command : std::vector<Command>{
           Load{.path = "examples/assets/hero.mc3.xml"}, Spawn{.character = "c", .rig = "hero"},
           Drive{.character = "c", .kinematic = false, .linear_strength = 0, .angular_strength = 0},
           Impulse{"c", "Hips", {200, 0, 0}}})
    ASSERT_TRUE(succeeds(content::apply(before, command)));
  const glm::vec3 standing = hips_of(before, 1);
  const glm::vec3 fallen = hips_of(before, 300);
  ASSERT_GT(glm::distance(standing, fallen), 0.7);

  room::Room after({.ground = 0});
  for (const Command& command : room::saved_state(before))
    ASSERT_TRUE(succeeds(content::apply(after, command)));
  for (const int ticks : {1, 1, 60})
    EXPECT_LT(glm::distance(hips_of(after, ticks), fallen), 0.05) << ticks;
}

TEST_F(Restore, AnOwnerThatNeverReturnsHasLeft) {
  for (const char* name : {"ann", "bob"})
    before.apply(Spawn{.character = name,
                       .rig = "t",
                       .owner = name,
                       .when_owner_leaves = WhenOwnerLeaves::kDespawn});
  restore();
  after.run_to(29);
  after.room().viewer_joined("bob");
  EXPECT_NE(after.room().find("ann"), nullptr);
  after.run_to(32);
  EXPECT_EQ(after.room().find("ann"), nullptr);
  EXPECT_NE(after.room().find("bob"), nullptr);
}

TEST(AbsentViewers, NeverCrowdOutAHideAndAreForgottenInTime) {
  room::Room room({.tick_rate = 1, .max_viewers = 16});
  ASSERT_TRUE(succeeds(room.load(test_pack())));
  ASSERT_TRUE(succeeds(room.apply(Spawn{.character = "spy", .rig = "t"})));
  const auto wait = [&](int seconds) {
    for (int tick = 0; tick < seconds; ++tick) {
      room.finish_tick();
      room.open_next_tick();
    }
  };
  ASSERT_TRUE(succeeds(room.apply(Hide{"yet to come", "spy"})));
  for (int player = 0; player < 100; ++player, wait(1)) {
    const std::string name = std::to_string(player);
    room.viewer_joined(name);
    ASSERT_TRUE(succeeds(room.apply(Hide{name, "spy"})));
    ASSERT_TRUE(succeeds(room.apply(Focus{.viewer = name, .character = "spy"})));
    room.viewer_left(name);
  }
  const room::Character& spy = *room.find("spy");
  wait(450);
  EXPECT_EQ(spy.hidden_from().size(), 101U);
  room.viewer_joined("0");
  wait(300);
  EXPECT_EQ(spy.hidden_from().size(), 16U + 2);
  EXPECT_EQ(room.foci().size(), 16U + 1);
  for (const char* kept : {"0", "99", "yet to come"}) EXPECT_TRUE(spy.hidden_from().contains(kept));
}

}  // namespace
}  // namespace posewire::test
