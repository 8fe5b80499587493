// What gameplay does with viewers: kicks, ownership, rigs, queries and the feed.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "server/room/bakes.h"
#include "tests/support/files.h"
#include "tests/support/session.h"

namespace posewire::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

class Gameplay : public testing::Test, protected Session {
 protected:
  Gameplay() {
    apply(Spawn{.character = "c", .rig = "t", .owner = "ann", .position = {3, 0, 0}});
    anim::Bundle other = test_bundle();
    other.name = "other";
    other.clips = {{"tail", std::make_shared<const anim::Clip>(slide(0, 1, 1, {"tail"}))}};
    EXPECT_TRUE(succeeds(room().load(*room::prepare(other))));
  }

  Viewer& enter(const std::string& name, Role role = Role::kViewer) {
    Viewer& viewer = join({.name = name, .role = role, .link = link_with_rtt(0.05)});
    run_to(now() + 1);
    return viewer;
  }

  // Runs until the viewer's update brings an answer, which then stays until the world runs on.
  const Answer& answer_to(Viewer& viewer, const Result<QueryId>& query) {
    const double deadline = now() + 3;
    while (viewer.client().answers().empty() && now() < deadline)
      world().run_for(std::chrono::microseconds(200));
    if (viewer.client().answers().empty()) throw std::runtime_error("there was no answer");
    EXPECT_EQ(viewer.client().answers().front().query, *query);
    return viewer.client().answers().front();
  }
};

TEST_F(Gameplay, AKickClosesAViewerAndTellsItWhy) {
  Viewer& ann = enter("ann", Role::kOwner);
  const Viewer& bob = enter("bob");
  EXPECT_TRUE(fails_with(room().apply(Kick{"eve"}), "not connected"));
  apply(Kick{"ann", "speed hack"});
  run_to(3);
  ASSERT_EQ(ann.client().state(), ConnectionState::kClosed);
  EXPECT_THAT(ann.client().close_reason()->message, HasSubstr("kicked: speed hack"));
  EXPECT_EQ(bob.client().state(), ConnectionState::kConnected);
}

TEST_F(Gameplay, AssignMovesTheRightToAnimateAndNoEventIsLostOrDoubled) {
  Viewer& ann = enter("ann", Role::kOwner);
  Viewer& bob = enter("bob", Role::kOwner);
  const Viewer& eve = enter("eve");
  apply(Play{.character = "c", .clip = "t/marked", .looped = true});
  run_to(4);  // The tick of a loop and two markers.
  apply(Assign{"c", "bob"});
  run_to(4.6);
  apply(StopAll{.character = "c", .fade = 0});
  run_to(5.5);
  EXPECT_FALSE(ann.client().find("c")->owned());
  EXPECT_TRUE(bob.client().find("c")->owned());
  EXPECT_EQ(eve.comings_and_goings.size(), 1U);
  for (const Viewer* viewer : std::initializer_list<const Viewer*>{&ann, &bob, &eve})
    EXPECT_EQ(viewer->events, server_events());

  ASSERT_TRUE(ann.client().send(Play{.character = "c", .clip = "t/ten"}));
  ASSERT_TRUE(bob.client().send(Play{.character = "c", .clip = "t/twenty"}));
  run_to(6.5);
  EXPECT_TRUE(ann.replies.at(0).outcome.refusal);
  EXPECT_FALSE(bob.replies.at(0).outcome.refusal);
  EXPECT_NEAR(eve.x(), 20, 0.01);
}

TEST_F(Gameplay, SwapRigKeepsOwnerPlaceHidingAndTracks) {
  const Viewer& ann = enter("ann", Role::kOwner);
  apply(Hide{"eve", "c"});
  const Viewer& eve = enter("eve");
  apply(Play{.character = "c", .clip = "t/marked", .fade = 0, .time = 0.05, .hold = true});
  run_to(2.2);  // The tick of its step.
  EXPECT_TRUE(fails_with(room().apply(SwapRig{"c", "none"}), "unknown rig"));
  apply(SwapRig{"c", "other"});
  run_to(4);
  const Character swapped = ann.client().find("c").value();
  EXPECT_EQ(swapped.rig(), "other");
  EXPECT_TRUE(swapped.owned());
  EXPECT_NEAR(swapped.root().position.x, 3, 1e-3);
  EXPECT_THAT(ann.events, Contains(HasSubstr("step")).Times(1));
  EXPECT_NEAR(ann.x(), 1, 0.01);
  EXPECT_TRUE(eve.comings_and_goings.empty());
}

TEST_F(Gameplay, AControllerHearsEventsRootMotionAndViewersWithNoDelay) {
  Viewer& ann = enter("ann", Role::kOwner);
  EXPECT_TRUE(fails_with(ann.client().follow_feed(), "only a controller"));
  const Viewer& boss = enter("boss", Role::kController);
  std::vector<std::string> viewers;
  double travelled = 0;
  double step_heard_at = 0;
  world().after_update = [&](sim::World::Peer& peer, bool /*is_frame*/) {
    for (const Event& event : peer.client->feed()) {
      travelled += event.travel.x;
      if (event.name == "step") step_heard_at = now() - event.time;
      if (event.character.empty())
        viewers.push_back(fmt::format("{} {} {}", name_of(event.kind), event.name, event.value));
    }
  };
  ASSERT_TRUE(succeeds(boss.client().follow_feed()));
  run_to(3);
  apply(Play{.character = "c", .clip = "t/marked", .fade = 0, .end_fade = 0, .root_motion = true});
  ann.client().close();
  run_to(5);
  EXPECT_NEAR(step_heard_at, 0.025 + 1.0 / 120, 1.0 / 120);  // The link's delay, and up to a frame.
  EXPECT_NEAR(travelled, 1, 1e-3);
  EXPECT_THAT(viewers, ElementsAre("viewer_joined ann owner", "viewer_joined boss controller",
                                   "viewer_left ann owner"));
}

TEST_F(Gameplay, AControllerAloneMayAskForASnapshot) {
  apply(Play{.character = "c", .clip = "t/long", .fade = 0});
  Viewer& boss = enter("boss", Role::kController);
  const Answer& past = answer_to(boss, boss.client().ask_snapshot("c", {.time = 0.75}));
  ASSERT_FALSE(past.refusal) << past.refusal->message;
  EXPECT_NEAR(past.snapshot.find_joint("arm")->world.position.x, 3 + 2 * 0.75, 1e-4);
  EXPECT_EQ(past.snapshot.tracks.at(0).clip, "t/long");
  Viewer& ann = enter("ann", Role::kOwner);
  EXPECT_EQ(answer_to(ann, ann.client().ask_snapshot("c")).refusal.value().code,
            ErrorCode::kForbidden);
  EXPECT_EQ(answer_to(boss, boss.client().ask_snapshot("nobody")).refusal.value().code,
            ErrorCode::kNotFound);
}

TEST_F(Gameplay, AViewerListsTheClipsThatFitARig) {
  Viewer& eve = enter("eve");
  std::vector<std::string> names;
  for (const ClipListing& clip : answer_to(eve, eve.client().ask_clips("other")).clips)
    names.emplace_back(clip.name);
  EXPECT_THAT(names, Contains("t/swing"));
  EXPECT_THAT(names, testing::Not(Contains("other/tail")));

  ASSERT_TRUE(eve.client().ask_clips("t"));
  eve.client().close();
  EXPECT_EQ(eve.client().answers().back().refusal.value().code, ErrorCode::kUnavailable);
}

TEST_F(Gameplay, AViewerChangesItsToleranceAndBudget) {
  for (int index = 0; index < 200; ++index) {
    apply(Spawn{.character = std::to_string(index), .rig = "t"});
    apply(Play{.character = std::to_string(index), .clip = "t/swing", .speed = 1 + index * 0.01});
  }
  Viewer& eve = enter("eve");
  const auto bytes_a_second = [&](double tolerance, std::uint32_t budget) {
    EXPECT_TRUE(succeeds(eve.client().set_quality(tolerance, budget)));
    run_to(now() + 2);
    const std::uint64_t before = eve.bytes();
    run_to(now() + 2);
    return static_cast<double>(eve.bytes() - before) / 2;
  };
  const double fine = bytes_a_second(0.0001, 262144);
  EXPECT_LT(bytes_a_second(0.1, 262144), 0.9 * fine);
  EXPECT_LT(bytes_a_second(0.0001, 4000), 4200);
  EXPECT_GT(fine, 8000);
  EXPECT_TRUE(fails_with(eve.client().set_quality(0, 4000), "tolerance"));
}

TEST_F(Gameplay, AClientLoadsAPathAsTheServerDoes) {
  const ScratchFolder folder;
  std::filesystem::create_directories(folder.path() / "art");
  std::filesystem::create_directories(folder.path() / "sets");
  const std::array<float, 8> keys{0, 1, 0, 0, 0, 5, 0, 0};
  folder.write("art/the keys.bin", {reinterpret_cast<const char*>(keys.data()), sizeof keys});
  folder.write("art/cart.gltf", R"({"asset":{"version":"2.0"},"nodes":[{"name":"cart"}],
      "buffers":[{"uri":"the%20keys.bin","byteLength":32}],"bufferViews":[{"buffer":0,"byteLength":32}],
      "accessors":[{"bufferView":0,"componentType":5126,"count":2,"type":"SCALAR"},
        {"bufferView":0,"byteOffset":8,"componentType":5126,"count":2,"type":"VEC3"}],
      "animations":[{"name":"roll","samplers":[{"input":0,"output":1}],
        "channels":[{"sampler":0,"target":{"node":0,"path":"translation"}}]}]})");
  folder.write("art/parts.mc3.xml", R"(<mc3><definitions><box name="Lid"/></definitions></mc3>)");
  folder.write(
      "crate.mc3.xml",
      R"(<mc3><include file="art/parts.mc3.xml"/><objects><box name="Box"/></objects></mc3>)");
  folder.write("sets/wagon.json", R"({"posewire":1,"source":{"path":"..\\art\\cart.gltf"}})");

  Viewer& boss = enter("boss", Role::kController);
  for (const char* file : {"art/cart.gltf", "crate.mc3.xml", "sets/wagon.json"}) {
    const Load load{.path = (folder.path() / file).string()};
    ASSERT_TRUE(boss.client().send(load));
    run_to(now() + 1);
    const std::optional<Error>& refusal = boss.replies.back().outcome.refusal;
    ASSERT_FALSE(refusal) << refusal->message;
    // Loading the same again changes nothing.
    const std::uint64_t revision = room().catalog().revision();
    apply(load);
    EXPECT_EQ(room().catalog().revision(), revision) << file;
  }
}

TEST(Baking, APlayWaitsForItsClipToBeBakedOffTheRoomsThread) {
  Stage stage;
  anim::Bundle other = test_bundle();
  other.name = "other";
  ASSERT_TRUE(succeeds(stage.room().load(*room::prepare(other))));
  std::vector<std::function<void()>> jobs;
  host::Batches batches([&](std::function<void()> job) { jobs.push_back(std::move(job)); });
  const Batch batch{{Play{.character = "c", .clip = "other/ten"}}};
  batches.submit({.batch = batch}, stage.room());
  batches.apply_due(stage.room());
  EXPECT_TRUE(stage.character().timeline().plays().empty());
  jobs.at(0)();
  EXPECT_TRUE(room::bakes_needed(stage.room(), batch.commands, {}).empty());
  batches.apply_due(stage.room());
  EXPECT_EQ(stage.character().timeline().plays().size(), 1U);
}

TEST(Baking, AReloadedFileIsBakedForEveryRigThatPlaysIt) {
  const auto old = *room::prepare(test_bundle());
  const auto rig = test_pack()->rigs.front();
  ASSERT_TRUE(old->clips[0]->bindings->bind(rig, anim::InPlace::kTravel));
  const auto next =
      room::succeed(old, **room::prepare(with_clip(test_bundle(), "ten", slide(1, 2, 1))));
  EXPECT_NE(next->clips[0], old->clips[0]);
  EXPECT_TRUE(next->clips[0]->bindings->is_baked(rig, anim::InPlace::kTravel));
  EXPECT_TRUE(next->clips[0]->bindings->is_baked(old->rigs[0], anim::InPlace::kNo));
  EXPECT_EQ(next->clips[1], old->clips[1]);
  EXPECT_EQ(room::succeed(old, **room::prepare(test_bundle())), old);
}

}  // namespace
}  // namespace posewire::test
