// What is played back, against what the room did.
#include <gmock/gmock.h>

#include <algorithm>

#include "common/anim/eval/model_pose.h"
#include "common/base/error.h"
#include "server/content/formats/import.h"
#include "server/content/packs.h"
#include "server/content/recording/scene.h"
#include "tests/server/content/recording/play_through.h"
#include "tests/server/content/recording/show.h"
#include "tests/support/files.h"
#include "tests/support/stage.h"

namespace posewire::recording {
namespace {

using test::succeeds;
using testing::ElementsAre;

Replay replay_of(const std::vector<Block>& blocks) {
  return *Replay::from_bytes(file_of(blocks));
}

// At 10 ticks a second, with the character "c".
class Scripted : public testing::Test {
 protected:
  void record_to(double seconds) {
    room::Room& room = stage.room();
    while (room.time() < RoomTime(from_seconds(seconds))) {
      room.finish_tick();
      ASSERT_TRUE(succeeds(recorder.capture(room.state())));
      room.open_next_tick();
    }
  }

  Replay finish() {
    EXPECT_TRUE(succeeds(recorder.finish()));
    return replay_of(recorder.take_blocks());
  }

  static const RecordedCharacter& first_at(Replay& replay, double seconds) {
    EXPECT_TRUE(succeeds(replay.seek(RoomTime(from_seconds(seconds)))));
    return replay.characters().front();
  }

  static float x_at(Replay& replay, double seconds, std::size_t joint) {
    anim::Pose pose;
    first_at(replay, seconds).pose(pose);
    return pose.joint(joint).translation.x;
  }

  test::Stage stage{10};
  Recorder recorder;
};

TEST_F(Scripted, KeepsWhatAConstraintDidAndWhereAnAttachedCharacterWas) {
  stage.apply(Spawn{.character = "sword", .rig = "t"});
  stage.apply(Attach{"sword", "c", "hand"});
  stage.apply(Reach{.joint = "hand", .target = Position{1, 1.5, 0.5}, .fade = 0});
  record_to(1);
  Replay replay = finish();
  anim::Pose pose;
  first_at(replay, 0.5).pose(pose);
  EXPECT_LT(
      glm::distance(anim::model_joint(stage.character().rig(), pose, 2).position, {1, 1.5, 0.5}),
      1e-3);
  EXPECT_LT(glm::distance(replay.characters()[1].root().position, {1, 1.5, 0.5}), 1e-3);
}

TEST(Replay, IsTheLiveRunAtEveryTickWheneverRecordingBegan) {
  std::map<std::string, int> applied;
  for (unsigned seed = 0; seed < 12; ++seed) {
    const Tick start = seed % 2 == 0 ? 0 : 80'000'000;  // A month on.
    const int unrecorded = static_cast<int>(seed % 3) * 47;
    Show show(seed, std::array{30, 7, 60, 144}[seed % 4], start);
    show.run(unrecorded);
    Replay replay = replay_of(show.record(250));
    EXPECT_EQ(replay.first_tick(), start + unrecorded);
    EXPECT_EQ(replay.last_tick(), start + unrecorded + 249);
    EXPECT_EQ(replay.cut_short(), std::nullopt);
    ASSERT_TRUE(show.matches_throughout(replay)) << "seed " << seed;
    for (const auto& [kind, count] : show.applied()) applied[kind] += count;
  }
  for (const char* kind : {"spawn", "despawn", "move", "teleport", "play", "root motion", "adjust",
                           "stop", "pose", "drive", "impulse", "load"}) {
    EXPECT_GT(applied[kind], 20) << kind;
  }
}

TEST(Replay, SeeksInAnyOrder) {
  Show show(20);
  Replay replay = replay_of(show.record(200));
  std::mt19937 random(1);
  for (int seek = 0; seek < 300; ++seek) {
    ASSERT_TRUE(show.matches(replay, static_cast<Tick>(random() % 200)));
  }
  ASSERT_TRUE(succeeds(replay.seek(kNever)));
  EXPECT_EQ(replay.time(), replay.rate().time_of(199));
  ASSERT_TRUE(succeeds(replay.seek(RoomTime::min())));
  EXPECT_EQ(replay.time(), RoomTime());
}

TEST(Replay, MayEndOnAnyTick) {
  for (const int ticks : {1, 2, 30, 31, 32, 61}) {
    Show show(3);
    Replay replay = replay_of(show.record(ticks));
    EXPECT_EQ(replay.last_tick(), ticks - 1);
    EXPECT_TRUE(show.matches_throughout(replay));
  }
}

TEST_F(Scripted, InterpolatesBetweenTicksButNotAcrossACut) {
  stage.apply(Play{.clip = "t/long", .fade = 0});
  stage.apply(SetPose{.joints = {{"hand", Vec3{5, 0, 0}}}});
  record_to(1);
  stage.apply(SetPose{.joints = {{"hand", Vec3{6, 0, 0}}}, .fade = 0.1});
  record_to(1.1);  // So that what follows is just past a seek point.
  stage.apply(Move{.position = Position{2, 0, 0}});
  record_to(1.5);
  stage.apply(Move{.position = Position{100, 0, 0}, .teleport = true});
  stage.apply(SetPose{.joints = {{"hand", Vec3{50, 0, 0}}}});
  record_to(2);
  Replay replay = finish();

  EXPECT_NEAR(x_at(replay, 1.025, 0), 1.025, 1e-5);
  EXPECT_NEAR(x_at(replay, 1.025, 2), 5.25, 1e-5);
  EXPECT_NEAR(first_at(replay, 1.025).root().position.x, 0.5, 1e-5);
  EXPECT_NEAR(x_at(replay, 1.499, 2), 6, 1e-5);
  EXPECT_EQ(first_at(replay, 1.499).root().position.x, 2);
  EXPECT_FALSE(first_at(replay, 1.499).teleported());
  EXPECT_EQ(first_at(replay, 1.5).root().position.x, 100);
  EXPECT_TRUE(first_at(replay, 1.5).teleported());
  EXPECT_NEAR(x_at(replay, 1.5, 2), 50, 1e-5);
}

TEST_F(Scripted, GivesEachEventOnceAndTellsNamesakesApart) {
  stage.apply(Play{.clip = "t/marked"});
  record_to(1);
  stage.apply(Despawn{});
  stage.apply(Spawn{.rig = "r6"});
  record_to(3);
  Replay replay = finish();

  const auto lines = [&](Tick first, Tick last, std::size_t most) {
    std::vector<std::string> found;
    for (const RecordedEvent& event : *replay.events(first, last, most)) {
      found.push_back(fmt::format("{} {}{} {} {}{}", event.tick, event.character,
                                  event.character_id, name_of(event.kind), event.name,
                                  event.value));
    }
    return found;
  };
  EXPECT_THAT(lines(-5, 500, 100), ElementsAre("0 c1 entered ", "0 c1 played ", "0 c1 marker start",
                                               "3 c1 marker stepleft", "10 c1 marker end",
                                               "10 c1 stopped ", "10 c1 left ", "10 c2 entered "));
  EXPECT_THAT(lines(1, 10, 2), ElementsAre("3 c1 marker stepleft", "10 c1 marker end"));
  EXPECT_THAT(lines(11, 30, 100), ElementsAre());
  EXPECT_EQ(first_at(replay, 0.99).rig_name(), "t");
  EXPECT_EQ(first_at(replay, 1).rig_name(), "r6");
  EXPECT_EQ(replay.characters().size(), 1);
}

TEST_F(Scripted, StoresOnlyTheAssetsInUseAndEachOnce) {
  stage.apply(Spawn{.character = "d", .rig = "t"});
  for (const char* name : {"c", "d"}) stage.apply(Play{.character = name, .clip = "t/swing"});
  record_to(5);
  const std::vector<Block> blocks = recorder.take_blocks();
  EXPECT_EQ(std::ranges::count(blocks, BlockKind::kRig, &Block::kind), 1);
  EXPECT_EQ(std::ranges::count(blocks, BlockKind::kClip, &Block::kind), 1);
  EXPECT_EQ(std::ranges::count(blocks, BlockKind::kSegment, &Block::kind), 4);
}

TEST_F(Scripted, ABusyCharacterEndsSegmentsEarlyInsteadOfPassingTheirLimits) {
  room::Room room({.tick_rate = 240, .history = 0});
  content::load_built_in_rigs(room);
  ASSERT_TRUE(succeeds(room.load(test::test_pack())));
  ASSERT_TRUE(succeeds(room.apply(Spawn{.character = "c", .rig = "t"})));
  for (int tick = 0; tick < 240; ++tick) {
    for (int track = 0; track < 50; ++track) {
      const std::string name = std::to_string(track);
      ASSERT_TRUE(succeeds(room.apply(Play{"c", "t/long", name})));
      ASSERT_TRUE(succeeds(room.apply(Adjust{.character = "c", .track = name, .speed = tick})));
    }
    room.finish_tick();
    ASSERT_TRUE(succeeds(recorder.capture(room.state())));
    room.open_next_tick();
  }
  Replay replay = finish();
  EXPECT_TRUE(succeeds(play_through(replay)));
}

TEST(Scene, ComesBackFromGltfWithEveryCharacterInPlaceOrAbsent) {
  Show show(5);
  Replay replay = replay_of(show.record(200));
  const Result<Scene> scene = scene_of(replay, {20, 199});
  ASSERT_TRUE(scene);
  ASSERT_GT(scene->actors.size(), 4);
  const test::ScratchFolder folder;
  ASSERT_TRUE(formats::export_scene(folder.path() / "show.glb", scene->actors));
  const anim::Bundle bundle = formats::import_file(folder.path() / "show.glb", {})->bundle;
  const anim::Rig& rig = *bundle.rigs.at(0).rig;

  std::vector<anim::ModelJoint> found(rig.joints().size());
  std::vector<std::size_t> stands;  // One for each character there ever is, in order of spawning.
  for (std::size_t joint = 0; joint < found.size(); ++joint) {
    if (rig.joints()[joint].parent == anim::kNoParent) stands.push_back(joint);
  }
  std::map<std::uint64_t, std::size_t> stand_of;
  for (Tick tick = 20; tick < 200; ++tick) {
    const double time = to_seconds(replay.rate().time_of(tick) - replay.rate().time_of(20));
    const anim::Pose pose = anim::sample(*bundle.clips.at(0).clip, rig, time);
    anim::local_to_model(rig, pose, found);
    const std::vector<Show::Seen>& cast = show.truth().at(tick).characters;
    const auto is_shown = [&](std::size_t stand) { return pose.joint(stand).scale.x != 0; };
    ASSERT_EQ(std::ranges::count_if(stands, is_shown), cast.size()) << tick;
    for (const Show::Seen& seen : cast) {
      if (!stand_of.contains(seen.id)) stand_of.emplace(seen.id, stands.at(stand_of.size()));
      std::vector<anim::ModelJoint> wanted(seen.rig->joints().size());
      anim::local_to_model(*seen.rig, seen.pose, wanted);
      const glm::dvec3 root = seen.root.position - scene->origin;
      for (std::size_t joint = 0; joint < wanted.size(); ++joint) {
        const std::string name =
            rig.joints()[stand_of[seen.id]].name + "/" + seen.rig->joints()[joint].name;
        const glm::dvec3 place = root + glm::dvec3(seen.root.rotation * wanted[joint].position);
        // Far from the origin, floats are coarse.
        ASSERT_LT(glm::distance(place, glm::dvec3(found[rig.find_joint(name).value()].position)),
                  0.5e-3 + 1e-6 * glm::length(root))
            << name << " at tick " << tick;
      }
    }
  }
}

TEST_F(Scripted, ASceneKeepsCutsSharpAndCarriesProperties) {
  stage.apply(Move{.position = Position{100'000.25, 0, 0}});
  stage.apply(Play{.clip = "t/blink", .fade = 0});
  record_to(0.8);
  stage.apply(Move{.position = Position{100'010, 0, 0}, .teleport = true});
  record_to(1);
  Replay replay = finish();
  const Scene scene = *scene_of(replay, {0, 9});
  EXPECT_EQ(scene.origin.x, 100'000);
  const test::ScratchFolder folder;
  ASSERT_TRUE(formats::export_scene(folder.path() / "c.gltf", scene.actors));
  const anim::Bundle bundle = formats::import_file(folder.path() / "c.gltf", {})->bundle;
  const anim::Rig& rig = *bundle.rigs.at(0).rig;
  const auto at = [&](double time) { return anim::sample(*bundle.clips.at(0).clip, rig, time); };
  EXPECT_EQ(at(0.79).joint(0).translation.x, 0.25F);
  EXPECT_EQ(at(0.8).joint(0).translation.x, 10);
  const std::size_t visible = rig.find_property("c/hand", "visible").value();
  EXPECT_EQ(at(0.49).properties()[visible], 1);
  EXPECT_EQ(at(0.5).properties()[visible], 0);
}

}  // namespace
}  // namespace posewire::recording
