// Clips from one file on characters from another, in a room with viewers.
#include <gmock/gmock.h>

#include "common/assets/assets.h"
#include "server/room/bakes.h"
#include "server/room/saved_state.h"
#include "tests/support/bare_room.h"
#include "tests/support/people.h"
#include "tests/support/require.h"
#include "tests/support/session.h"
#include "tests/support/sets.h"

namespace posewire::test {
namespace {

using testing::HasSubstr;

Load load_of(const anim::Bundle& bundle) {
  return {.name = bundle.name, .data = wire::encode(bundle)};
}

class Retargeting : public testing::TestWithParam<Mode> {
 protected:
  Retargeting() {
    session.apply(
        load_of(*import_set("adult", person("adult"),
                            R"("machines": {"Body": {"states": {"Go": {"play": "Walk"}}}})")));
    session.apply(load_of(person("child", {.thigh = 0.2F, .shin = 0.2F, .axes_seed = 5})));
    session.apply(Spawn{.character = "c", .rig = "child", .owner = "ann"});
  }

  static double hips_height(const Session::Viewer& viewer) {
    return viewer.client().find("c")->world_pose()[1].position.y;
  }

  Session session;
};
INSTANTIATE_TEST_SUITE_P(, Retargeting, testing::Values(Mode::kJoints, Mode::kHybrid));

TEST_P(Retargeting, ReachesViewersAndSurvivesAReloadAndARestore) {
  Session::Viewer& viewer = session.join({.name = "bob", .client = {.mode = GetParam()}});
  session.apply(Play{.character = "c", .clip = "adult/Body", .fade = 0, .retarget = true});
  EXPECT_EQ(session.room().warning(), "");
  session.show(viewer, 2.5);
  EXPECT_NEAR(hips_height(viewer), 0.5, 0.04);
  EXPECT_LT(session.error_of(viewer), 0.002);
  EXPECT_EQ(viewer.client().find("c")->tracks().back().clip, "adult/Walk");

  session.apply(
      load_of(*import_set("adult", person("adult", {.thigh = 0.9F}),
                          R"("machines": {"Body": {"states": {"Go": {"play": "Walk"}}}})")));
  session.show(viewer, 9.5);  // Once the history has let go of the old versions.
  EXPECT_NEAR(hips_height(viewer), 0.5, 0.04);
  EXPECT_EQ(session.room().library().retired_versions(), 0U);

  room::Room restored({});
  for (const Command& command : room::saved_state(session.room()))
    ASSERT_TRUE(succeeds(content::apply(restored, command)));
  EXPECT_TRUE(restored.find("c")->timeline().plays().back().back().clip.info->retargeted);
}

TEST_P(Retargeting, APlayThatNeedsItIsAnsweredWithAWarning) {
  Session::Viewer& owner =
      session.join({.name = "ann", .role = Role::kOwner, .client = {.mode = GetParam()}});
  session.run_to(1);
  ASSERT_TRUE(owner.client().send(Play{.character = "c", .clip = "adult/Walk"}));
  ASSERT_TRUE(owner.client().send(Play{.character = "c", .clip = "child/Walk"}));
  session.run_to(2);
  ASSERT_EQ(owner.replies.size(), 2U);
  EXPECT_FALSE(owner.replies[0].outcome.refusal);
  EXPECT_THAT(
      owner.replies[0].outcome.warning,
      testing::AllOf(HasSubstr("clip 'adult/Walk' on rig 'child'"), HasSubstr("'retarget'")));
  EXPECT_EQ(owner.replies[1].outcome.warning, "");
  EXPECT_THAT(session.room().take_new_warnings(),
              testing::ElementsAre(owner.replies[0].outcome.warning));
}

TEST_P(Retargeting, AnOwnerPredictsItOnceItHasBeenPlayed) {
  Session::Viewer& owner = session.join({.name = "ann",
                                         .role = Role::kOwner,
                                         .client = {.mode = GetParam()},
                                         .link = link_with_rtt(0.2)});
  session.run_to(2);
  const Play play{
      .character = "c", .clip = "adult/Walk", .fade = 0, .looped = false, .retarget = true};
  const std::vector<room::Bake> bakes =
      room::bakes_needed(session.room(), std::vector<Command>{play}, {});
  ASSERT_EQ(bakes.size(), 1U);
  bakes[0].run();
  EXPECT_TRUE(room::bakes_needed(session.room(), std::vector<Command>{play}, {}).empty());

  ASSERT_TRUE(owner.client().send(play));
  EXPECT_TRUE(owner.client().find("c")->tracks().empty()) << "the original would look wrong";
  session.run_to(6);
  ASSERT_TRUE(owner.client().send(play));
  EXPECT_EQ(owner.client().find("c")->tracks().size(), 1U);
  EXPECT_NEAR(hips_height(owner), 0.5, 0.04);
}

anim::Bundle one_joint(const std::string& name, const std::string& joint, float height) {
  return {.name = name,
          .rigs = {{"", std::make_shared<anim::Rig>(require(
                            anim::Rig::create({{.name = joint, .rest = {{0, height, 0}}}})))}},
          .clips = {{"go", std::make_shared<anim::Clip>(slide(7, 7, 1, {joint}))}}};
}

TEST(Binding, AMadeUpNameBindsOnlyWithinItsOwnFile) {
  Session session;
  for (const auto& [name, height] : {std::pair("a", 1.0F), {"copy", 1.0F}, {"b", 2.0F}})
    session.apply(load_of(one_joint(name, "#0", height)));
  session.apply(Spawn{.character = "c", .rig = "a"});
  session.apply(Play{.character = "c", .clip = "a/go"});
  session.apply(Play{.character = "c", .clip = "copy/go"});
  EXPECT_TRUE(
      fails_with(session.room().apply(Play{.character = "c", .clip = "b/go"}), "matches no joint"));
}

TEST(Binding, ANamespaceIsIgnoredAndAReleasedClientIsSentTheJoints) {
  BareRoom bare({});
  for (const Command& command : std::vector<Command>{
           load_of(one_joint("a", "one:Hips", 1)), load_of(one_joint("b", "two:Hips", 1)),
           Spawn{.character = "c", .rig = "a"},
           Play{.character = "c", .clip = "b/go", .looped = true}})
    ASSERT_TRUE(succeeds(content::apply(bare.room(), command)));
  bare.join("new", {.preferences = {Mode::kHybrid}});
  bare.join("old", {.preferences = {Mode::kHybrid}, .abilities = released_abilities()});
  bare.run(60);
  for (const BareRoom::Peer& peer : bare.peers())
    EXPECT_NEAR(peer.connection.replica()->find_shown("c")->world_pose()[0].position.x, 7, 1e-3);
  const room::CharacterId id = bare.room().find("c")->id();
  EXPECT_EQ(bare.host().find_viewer("new")->interest().mode_of(id), Mode::kHybrid);
  EXPECT_EQ(bare.host().find_viewer("old")->interest().mode_of(id), Mode::kJoints);
}

}  // namespace
}  // namespace posewire::test
