// The C API in ordinary use.
#include <array>
#include <cmath>
#include <random>

#include "common/c/axes.h"
#include "tests/client_sdk/c/match.h"
#include "tests/support/allocations.h"

namespace posewire::test {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::Pointwise;
using Numbers = std::vector<double>;

template <typename Vector>
Numbers numbers(const Vector& v) {
  if constexpr (requires { v.w; }) return {v.x, v.y, v.z, v.w};
  return {v.x, v.y, v.z};
}

auto near(const Numbers& expected, double tolerance = 1e-5) {
  return Pointwise(DoubleNear(tolerance), expected);
}

template <typename Kind>
Kind last_saved(const Server& server) {
  std::optional<Kind> found;
  for (const Command& command : server.saved_state()) {
    if (const auto* saved = std::get_if<Kind>(&command)) found = *saved;
  }
  return found.value();
}

TEST(CAxes, MirrorsTurnsAndConvertsUnits) {
  const c::Axes unity(PW_AXES_UNITY);
  const c::Axes unreal(PW_AXES_UNREAL);
  const Transform transform{{1, 2, 3}, {0.1F, 0.3F, 0.5F, 0.8F}, {4, 5, 6}};
  EXPECT_THAT(numbers(unity.out(transform).rotation), near({0.1, -0.3, -0.5, 0.8}));
  EXPECT_THAT(numbers(unity.out(transform).scale), near({4, 5, 6}));
  EXPECT_THAT(numbers(unreal.out(transform).rotation), near({-0.1, -0.5, -0.3, 0.8}));
  EXPECT_THAT(numbers(unreal.out(transform).scale), near({4, 6, 5}));
  EXPECT_THAT(numbers(unity.angular_in({1, 2, 3})), near({1, -2, -3}));
  EXPECT_THAT(numbers(unreal.angular_in({1e4, 2e4, 3e4})), near({-1, -3, -2}));
}

// The hero stands at glTF's (1, 2, 3), turned a quarter about +Y, so that it faces +X. Its left
// upper arm is 0.245 to its left and 1.315 up, which is then at (1, 3.315, 2.755).
struct Space {
  pw_axes axes;
  double unit;
  pw_position root;
  pw_quat turn;
  pw_position arm;
  pw_vec3 arm_local, arm_pivot, arm_size;
  pw_position behind_hips;  // By 5 m.
  pw_vec3 forward;
};
constexpr float kHalf = 0.70710678F;
// clang-format off
const std::array<Space, 3> kSpaces{{
    {PW_AXES_GLTF, 1, {1, 2, 3}, {0, kHalf, 0, kHalf}, {1, 3.315, 2.755},
     {0.245F, -0.035F, 0}, {0, 0.115F, 0}, {0.105F, 0.33F, 0.115F}, {-4, 2.97, 3}, {1, 0, 0}},
    {PW_AXES_UNITY, 1, {-1, 2, 3}, {0, -kHalf, 0, kHalf}, {-1, 3.315, 2.755},
     {-0.245F, -0.035F, 0}, {0, 0.115F, 0}, {0.105F, 0.33F, 0.115F}, {4, 2.97, 3}, {-1, 0, 0}},
    {PW_AXES_UNREAL, 100, {100, 300, 200}, {0, 0, -kHalf, kHalf}, {100, 275.5, 331.5},
     {24.5F, 0, -3.5F}, {0, 0, 11.5F}, {10.5F, 11.5F, 33}, {-400, 300, 297}, {1, 0, 0}}}};
// clang-format on

class CSpaces : public Match, public testing::WithParamInterface<std::size_t> {};
INSTANTIATE_TEST_SUITE_P(Each, CSpaces, testing::Values(0, 1, 2));

TEST_P(CSpaces, TakesAndGivesTheEnginesOwnNumbers) {
  const Space& space = kSpaces.at(GetParam());
  const double tolerance = 0.001 * space.unit;
  join(Role::kController, space.axes);
  auto spawn = fresh(pw_spawn_init);
  spawn.character = "d";
  spawn.rig = "hero";
  spawn.position = space.root;
  spawn.rotation = space.turn;
  ASSERT_STREQ(ask(spawn.command).reason, "");
  run(30);
  EXPECT_THAT(numbers(server->snapshot("d")->find_joint("LeftUpperArm")->world.position),
              near({1, 3.315, 2.755}));

  std::uint32_t arm = 0;
  ASSERT_OK(pw_character_find_joint(client, find("d"), "LeftUpperArm", &arm));
  const auto world = all<pw_world_transform>(pw_character_get_world_pose, client, find("d"));
  const auto local = all<pw_transform>(pw_character_get_local_pose, client, find("d"));
  const auto joints = all<pw_joint>(pw_character_get_joints, client, find("d"));
  EXPECT_EQ(world.size(), info("d").joint_count);
  EXPECT_THAT(numbers(info("d").root.position), near(numbers(space.root), tolerance));
  EXPECT_THAT(numbers(world.at(arm).position), near(numbers(space.arm), tolerance));
  EXPECT_THAT(numbers(world.at(arm).rotation), near(numbers(space.turn), 0.005));
  EXPECT_THAT(numbers(local.at(arm).translation), near(numbers(space.arm_local), tolerance));
  const pw_joint& joint = joints.at(arm);
  EXPECT_STREQ(joints.at(static_cast<std::size_t>(joint.parent)).name, "Chest");
  EXPECT_THAT(numbers(joint.rest.translation), near(numbers(space.arm_local), tolerance));
  EXPECT_THAT(numbers(joint.c1.translation), near(numbers(space.arm_pivot), tolerance));
  EXPECT_THAT(numbers(joint.box_size), near(numbers(space.arm_size), tolerance));

  auto ray = fresh(pw_raycast_init);
  ray.origin = space.behind_hips;
  ray.direction = space.forward;
  ray.viewer = "me";
  const pw_reply reply = ask(ray.command);
  EXPECT_STREQ(reply.hit_joint, "Hips");
  EXPECT_NEAR(reply.hit_distance, 4.9 * space.unit, tolerance);
}

using CClient = Match;

TEST_F(CClient, PredictsAPlayAndReportsItsEventsOnce) {
  join();
  auto play = fresh(pw_play_init);
  play.character = "c";
  play.clip = "hero/Wave";
  play.track = "hello";
  play.speed = 2;
  play.has_priority = 1;
  play.priority = PW_PRIORITY_ACTION3;
  std::uint64_t id = 0;
  ASSERT_OK(pw_client_send(client, &play.command, &id));
  EXPECT_EQ(id, 1U);
  const pw_track track = tracks().at(0);
  EXPECT_STREQ(track.track, "hello");
  EXPECT_STREQ(track.clip, "hero/Wave");
  EXPECT_EQ(track.speed, 2);
  EXPECT_EQ(track.priority, PW_PRIORITY_ACTION3);
  ASSERT_OK(pw_client_send(client, &play.command, &id));
  EXPECT_EQ(id, 0U) << "it is playing already";

  std::vector<pw_event_kind> kinds;
  for (int count = 0; count < 120; ++count) {
    run(1);
    for (const pw_event& event : all<pw_event>(pw_client_get_events, client)) {
      EXPECT_STREQ(event.track, "hello");
      kinds.push_back(event.kind);
    }
  }
  EXPECT_THAT(kinds, ElementsAre(PW_EVENT_PLAYED, PW_EVENT_STOPPED, PW_EVENT_ENDED));

  auto despawn = fresh(pw_despawn_init);
  despawn.character = "c";
  EXPECT_EQ(ask(despawn.command).status, PW_FORBIDDEN);
}

TEST_F(CClient, PredictsUnderAKeyAndPlacesItsOwnRootInTheEnginesAxes) {
  join(Role::kOwner, PW_AXES_UNREAL);
  auto play = fresh(pw_play_init);
  play.character = "c";
  play.clip = "hero/Walk";
  EXPECT_EQ(pw_client_predict(client, &play), PW_INVALID);
  play.key = "k";
  ASSERT_OK(pw_client_predict(client, &play));
  apply(Play{.character = "c", .clip = "hero/Walk", .key = "k"});
  const pw_world_transform place{{100, 200, 300}, {0, 0, 0, 1}, {1, 1, 1}};
  ASSERT_OK(pw_client_set_local_root(client, "c", &place));
  run(90);
  EXPECT_EQ(all<pw_track>(pw_character_get_tracks, client, find()).size(), 1);
  pw_character_info info;
  ASSERT_OK(pw_character_get_info(client, find(), &info, sizeof info));
  EXPECT_THAT(numbers(info.root.position), near({100, 200, 300}));

  ASSERT_OK(pw_client_set_local_root(client, "c", nullptr));
  run(30);
  ASSERT_OK(pw_character_get_info(client, find(), &info, sizeof info));
  EXPECT_THAT(numbers(info.root.position), near({0, 0, 0}));
}

TEST_F(CClient, KeepsLocalTracksLocalAndTheirNamesUntilTheNextUpdate) {
  join();
  auto play = fresh(pw_play_init);
  play.character = "c";
  play.clip = "hero/Walk";
  play.track = "local";
  ASSERT_OK(pw_client_play_local(client, &play));
  run(30);
  EXPECT_TRUE(server->snapshot("c")->tracks.empty());

  auto stop = fresh(pw_stop_init);
  stop.character = "c";
  stop.track = tracks().at(0).track;
  ASSERT_OK(pw_client_send(client, &stop.command, nullptr));
  EXPECT_FALSE(tracks().at(0).playing);
  EXPECT_STREQ(stop.track, "local");
}

TEST_F(CClient, StreamsALivePose) {
  join(Role::kOwner, PW_AXES_UNREAL);
  const pw_joint_pose hips{.joint = "Hips", .position = {10, 20, 150}, .has_position = 1};
  for (int count = 0; count < 60; ++count) {
    ASSERT_OK(pw_client_stream_pose(client, "c", &hips, 1));
    run(1);
  }
  EXPECT_THAT(numbers(server->snapshot("c")->joints[0].world.position),
              near({0.1, 1.5, 0.2}, 0.002));
}

TEST_F(CClient, ShowsPropertiesAsTheServerHasThem) {
  apply(Spawn{.character = "b", .rig = "beacon"});
  apply(Play{.character = "b", .clip = "beacon/Pulse"});
  join();
  const auto properties = all<pw_property>(pw_character_get_properties, client, find("b"));
  const Snapshot drawn = *server->snapshot("b", {info("b").time, "me"});
  ASSERT_FALSE(properties.empty());
  ASSERT_EQ(properties.size(), drawn.properties.size());
  for (std::size_t index = 0; index < properties.size(); ++index) {
    EXPECT_EQ(properties[index].target, drawn.properties[index].target);
    EXPECT_EQ(properties[index].name, drawn.properties[index].name);
    EXPECT_NEAR(properties[index].value, drawn.properties[index].value, 0.01);
  }
}

TEST_F(CClient, UploadsABuiltClipAndPlaysItOnAStatedTick) {
  join(Role::kController, PW_AXES_UNREAL);
  pw_clip* clip = nullptr;
  const pw_vec3 start{0, 0, 100};
  const pw_vec3 end{0, 600, 100};
  const pw_vec3 scale{1, 2, 3};
  const pw_quat turn{0, 0, -kHalf, kHalf};
  ASSERT_OK(pw_clip_create(PW_AXES_UNREAL, &clip));
  ASSERT_OK(pw_clip_add_translation(clip, "Hips", 0, &start, PW_INTERPOLATION_LINEAR));
  ASSERT_OK(pw_clip_add_translation(clip, "Hips", 2, &end, PW_INTERPOLATION_LINEAR));
  ASSERT_OK(pw_clip_add_scale(clip, "Hair", 0, &scale, PW_INTERPOLATION_STEP));
  ASSERT_OK(pw_clip_add_rotation(clip, "Neck", 0, &turn, PW_INTERPOLATION_STEP));
  ASSERT_OK(pw_clip_add_marker(clip, "step", 1, nullptr));
  ASSERT_OK(pw_clip_set_duration(clip, 3));
  ASSERT_OK(pw_clip_set_looped(clip, 1));
  ASSERT_OK(pw_clip_set_priority(clip, PW_PRIORITY_MOVEMENT));
  const auto bytes = all<std::uint8_t>(pw_clip_build, clip);
  ASSERT_OK(pw_clip_destroy(clip));

  auto load = fresh(pw_load_init);
  load.name = "stride";
  load.data = bytes.data();
  load.data_size = static_cast<std::uint32_t>(bytes.size());
  auto play = fresh(pw_play_init);
  play.character = "c";
  play.clip = "stride";
  play.root_motion = 1;
  const std::array<const pw_command*, 2> commands{&load.command, &play.command};
  auto batch = fresh(pw_batch_init);
  batch.commands = commands.data();
  batch.command_count = 2;
  batch.has_tick = 1;
  batch.tick = client_info().newest_tick + 10;
  ASSERT_OK(pw_client_send_batch(client, &batch, nullptr));
  EXPECT_EQ(await_reply().tick, batch.tick);

  run(40);
  const Snapshot truth = *server->snapshot("c");
  EXPECT_THAT(numbers(truth.find_joint("Hair")->local.scale), near({1, 3, 2}));
  EXPECT_THAT(numbers(truth.find_joint("Neck")->local.rotation), near({0, kHalf, 0, kHalf}));
  EXPECT_THAT(numbers(*server->root_motion("c")), near({0, 0, 0.1}));
  EXPECT_THAT(numbers(info().root_motion), near({0, 5, 0}, 0.5));
  const pw_track track = tracks().at(0);
  EXPECT_EQ(track.duration, 3);
  EXPECT_TRUE(track.looped);
  EXPECT_EQ(track.priority, PW_PRIORITY_MOVEMENT);
}

TEST_F(CClient, CarriesEveryOtherCommandToTheRoom) {
  apply(Play{.character = "c", .clip = "hero/Walk"});
  apply(Play{.character = "c", .clip = "hero/Idle"});
  join(Role::kController, PW_AXES_UNREAL);
  const auto done = [&](auto& command) {
    command.character = "c";
    EXPECT_STREQ(ask(command.command).reason, "");
  };

  auto move = fresh(pw_move_init);
  move.has_position = 1;
  move.position = {100, 200, 0};
  done(move);
  EXPECT_EQ(server->snapshot("c")->root.position, (Position{1, 0, 2}));

  const char* walk = "hero/Walk";
  auto stop_all = fresh(pw_stop_all_init);
  stop_all.except = {&walk, 1};
  stop_all.fade = 0;
  done(stop_all);
  auto adjust = fresh(pw_adjust_init);
  adjust.track = walk;
  adjust.has_speed = 1;
  adjust.speed = 0.5;
  done(adjust);
  ASSERT_EQ(server->snapshot("c")->tracks.size(), 1U);
  EXPECT_EQ(server->snapshot("c")->tracks[0].speed, 0.5);

  const pw_joint_pose hips{.joint = "Hips", .position = {0, 0, 300}, .has_position = 1};
  auto set_pose = fresh(pw_set_pose_init);
  set_pose.joints = &hips;
  set_pose.joint_count = 1;
  done(set_pose);
  EXPECT_NEAR(server->snapshot("c")->joints[0].world.position.y, 3, 1e-5);

  auto drive = fresh(pw_drive_init);
  drive.has_kinematic = drive.has_linear_strength = drive.has_max_force = drive.has_max_torque = 1;
  drive.max_force = 500;
  drive.max_torque = 70'000;
  done(drive);
  EXPECT_EQ(last_saved<Drive>(*server).max_force, 5);
  EXPECT_EQ(last_saved<Drive>(*server).max_torque, 7);
  auto impulse = fresh(pw_impulse_init);
  impulse.joint = "Hips";
  impulse.linear = {0, 20'000, 0};
  done(impulse);
  run(10);
  EXPECT_GT(server->snapshot("c")->joints[0].world.position.z, 2.2);

  const pw_hit_shape capsule{"Head", {}, {0, 0, 0, 1}, {0, 0, 40}, 10};
  auto set_shapes = fresh(pw_set_shapes_init);
  set_shapes.shapes = &capsule;
  set_shapes.shape_count = 1;
  done(set_shapes);
  EXPECT_THAT(numbers(last_saved<SetShapes>(*server).shapes.at(0).size), near({0, 0.4, 0}));
  EXPECT_FLOAT_EQ(last_saved<SetShapes>(*server).shapes.at(0).radius, 0.1F);

  auto focus = fresh(pw_focus_init);
  focus.viewer = "other";
  done(focus);
  EXPECT_EQ(last_saved<Focus>(*server).viewer, "other");

  auto hide = fresh(pw_hide_init);
  auto show = fresh(pw_show_init);
  hide.viewer = show.viewer = "me";
  done(hide);
  run(30);
  EXPECT_TRUE(all<pw_character>(pw_client_get_characters, client).empty());
  done(show);
  run(30);
  EXPECT_STREQ(info().rig, "hero");
}

TEST_F(CClient, ReconnectsWithATokenFromItsCallback) {
  reconnects = true;
  join();
  const pw_character before = find();
  loses = [] { return true; };
  run(12 * 60);
  EXPECT_EQ(client_info().state, PW_STATE_CONNECTING);
  EXPECT_EQ(client_info().close_code, PW_UNAVAILABLE);
  loses = nullptr;
  run(3 * 60);
  EXPECT_EQ(client_info().state, PW_STATE_CONNECTED);
  EXPECT_NE(find().generation, before.generation);
  pw_stats stats;
  ASSERT_OK(pw_client_get_stats(client, &stats, sizeof stats));
  EXPECT_EQ(stats.connections, 2U);
  EXPECT_GT(stats.bytes_received, stats.poses_received);
}

// A crowd that walks, runs, sways under physics and loops, over a link that loses packets.
class CSteadyState : public Match, public testing::WithParamInterface<pw_mode> {
 protected:
  CSteadyState() {
    for (const char* name : {"c", "a walker with a long name", "runner", "swaying"}) {
      if (name[1] != '\0') apply(Spawn{.character = name, .rig = "hero"});
      apply(Play{.character = name, .clip = "hero/Walk"});
    }
    apply(Play{.character = "runner", .clip = "hero/Run", .weight = 0.5});
    apply(Drive{.character = "swaying", .joints = {"Chest"}, .kinematic = false});
    apply(Spawn{.character = "beacon", .rig = "beacon"});
    apply(Play{.character = "beacon", .clip = "beacon/Pulse"});
  }

  // What the client's part of that many frames asks of the heap.
  std::size_t bytes_in(int frames) {
    std::size_t total = 0;
    for (int count = 0; count < frames; ++count) {
      apply(Move{"runner", Position{0, 0, 3 * server->time()}});
      serve();
      const std::size_t before = bytes_allocated() - allocated_in_callbacks;
      update();
      read_everything();
      total += bytes_allocated() - allocated_in_callbacks - before;
    }
    return total;
  }

  std::size_t events_seen = 0;

 private:
  template <typename Element, typename Function, typename... Arguments>
  static std::uint32_t read(Function function, Arguments... arguments) {
    std::array<Element, 32> elements{};
    std::uint32_t count = 0;
    EXPECT_EQ(function(arguments..., elements.data(), 32, &count), PW_OK);
    return count;
  }

  void read_everything() {
    pw_stats stats;
    pw_character absent;
    ASSERT_OK(pw_client_get_stats(client, &stats, sizeof stats));
    ASSERT_EQ(client_info().state, PW_STATE_CONNECTED);
    ASSERT_EQ(pw_client_find_character(client, "absent", &absent), PW_NOT_FOUND);
    ASSERT_EQ(read<pw_character>(pw_client_get_characters, client), 5U);
    events_seen += read<pw_event>(pw_client_get_events, client);
    read<pw_reply>(pw_client_get_replies, client);
    for (const char* name : {"c", "a walker with a long name", "runner", "swaying", "beacon"}) {
      info(name);
      read<pw_joint>(pw_character_get_joints, client, find(name));
      read<pw_transform>(pw_character_get_local_pose, client, find(name));
      read<pw_world_transform>(pw_character_get_world_pose, client, find(name));
      read<pw_property>(pw_character_get_properties, client, find(name));
      read<pw_track>(pw_character_get_tracks, client, find(name));
    }
    const auto nod = static_cast<float>(std::sin(static_cast<double>(frame) / 20) / 4);
    const pw_joint_pose head{.joint = "Head", .rotation = {nod, 0, 0, 1}, .has_rotation = 1};
    ASSERT_OK(pw_client_stream_pose(client, "c", &head, 1));
  }
};
INSTANTIATE_TEST_SUITE_P(Modes, CSteadyState, testing::Values(PW_MODE_JOINTS, PW_MODE_HYBRID));

TEST_P(CSteadyState, AllocatesNothing) {
  join(Role::kOwner, PW_AXES_UNITY, GetParam());
  loses = [random = std::mt19937(1)]() mutable { return random() % 20 == 0; };
  EXPECT_GT(bytes_in(20 * 60), 0U) << "the count must see into the shared library";
  events_seen = 0;
  EXPECT_EQ(bytes_in(20 * 60), 0U);
  EXPECT_GT(events_seen, 80U);
}

TEST_F(Match, DrivesASetAndReadsItsStateParametersAndMarkers) {
  apply(Load{.path = "examples/sets/player.json"});
  apply(Play{.character = "c", .clip = "player/Body", .weight = 0.5F});
  apply(TimeScale{"c", 2});
  join();
  run(60);
  const pw_named_number speed{"speed", 1.5};
  auto set = fresh(pw_set_parameters_init);
  set.character = "c";
  set.parameters = &speed;
  set.parameter_count = 1;
  EXPECT_EQ(ask(set.command).status, PW_OK);

  float number = 0;
  ASSERT_OK(pw_character_get_parameter(client, find(), "speed", &number));
  EXPECT_EQ(number, 1.5);
  ASSERT_OK(pw_character_get_time_scale(client, find(), &number));
  EXPECT_EQ(number, 2);
  const char* state = nullptr;
  ASSERT_OK(pw_character_get_state(client, find(), "player/Body", &state));
  EXPECT_STREQ(state, "Ground");
  EXPECT_EQ(pw_character_get_state(client, find(), "hero/Walk", &state), PW_NOT_FOUND);

  pw_event_detail detail{};
  for (int left = 60; left > 0 && detail.weight == 0; --left) {
    run(1);
    const auto events = all<pw_event>(pw_client_get_events, client);
    const auto marker = std::ranges::find(events, PW_EVENT_MARKER, &pw_event::kind);
    const auto index = static_cast<std::uint32_t>(marker - events.begin());
    EXPECT_EQ(pw_client_get_event_detail(client, index, &detail, sizeof detail),
              marker != events.end() ? PW_OK : PW_NOT_FOUND);
  }
  EXPECT_EQ(detail.weight, 0.5);
  EXPECT_FALSE(detail.stopping);
}

}  // namespace
}  // namespace posewire::test
