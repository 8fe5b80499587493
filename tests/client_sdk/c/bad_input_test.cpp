// The C API misused: each mistake gets a status and a reason, and the client carries on.
#include <array>
#include <cmath>
#include <stdexcept>
#include <thread>

#include "tests/client_sdk/c/match.h"

namespace posewire::test {
namespace {

testing::AssertionResult fails(pw_status status, pw_status expected, std::string_view text) {
  if (status == expected && std::string_view(pw_last_error()).find(text) != std::string::npos) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << "status " << status << ": " << pw_last_error();
}

// Calls a function with zero for every argument.
template <typename... Arguments>
pw_status with_zeros(pw_status (*function)(Arguments...)) {
  return function(Arguments{}...);
}

template <typename... Functions>
std::vector<pw_status> each_with_zeros(Functions... functions) {
  return {with_zeros(functions)...};
}

TEST(CBadInput, EveryFunctionSurvivesNulls) {
  EXPECT_THAT(
      each_with_zeros(
          pw_client_get_reply_strikes, pw_character_get_root_turn, pw_character_get_attachment,
          pw_client_ask_clips, pw_client_ask_snapshot, pw_client_get_answers,
          pw_client_get_answer_clips, pw_client_get_answer_snapshot, pw_client_follow_feed,
          pw_client_get_feed, pw_key_generate, pw_key_read_file, pw_token_request_init,
          pw_token_issue, pw_token_to_text, pw_client_options_init, pw_token_from_text,
          pw_client_create, pw_client_close, pw_client_update, pw_client_update_at,
          pw_client_receive, pw_client_set_mode, pw_client_get_info, pw_client_get_stats,
          pw_client_get_events, pw_client_get_characters, pw_client_find_character,
          pw_character_get_info, pw_character_get_joints, pw_character_find_joint,
          pw_character_get_local_pose, pw_character_get_world_pose, pw_character_get_properties,
          pw_character_get_tracks, pw_spawn_init, pw_despawn_init, pw_move_init, pw_play_init,
          pw_stop_init, pw_stop_all_init, pw_adjust_init, pw_set_pose_init, pw_drive_init,
          pw_impulse_init, pw_focus_init, pw_hide_init, pw_show_init, pw_load_init,
          pw_set_shapes_init, pw_raycast_init, pw_batch_init, pw_client_send, pw_client_send_batch,
          pw_client_get_replies, pw_client_play_local, pw_client_predict, pw_client_set_local_root,
          pw_client_stream_pose, pw_clip_create, pw_clip_add_translation, pw_clip_add_rotation,
          pw_clip_add_scale, pw_clip_add_property, pw_clip_add_marker, pw_clip_set_duration,
          pw_clip_set_looped, pw_clip_set_priority, pw_clip_build),
      testing::Each(PW_NULL_ARGUMENT));
  EXPECT_THAT(each_with_zeros(pw_client_destroy, pw_clip_destroy), testing::Each(PW_OK));
}

TEST(CBadInput, ABuiltClipIsChecked) {
  pw_clip* clip = nullptr;
  EXPECT_TRUE(fails(pw_clip_create(3, &clip), PW_INVALID, "axes is 3"));
  ASSERT_OK(pw_clip_create(PW_AXES_GLTF, &clip));
  EXPECT_TRUE(fails(pw_clip_add_property(clip, "a", "b", 0, 1, 2), PW_INVALID, "next is 2"));
  ASSERT_OK(pw_clip_add_property(clip, "a", "b", 0, NAN, PW_INTERPOLATION_STEP));
  std::uint32_t size = 0;
  EXPECT_EQ(pw_clip_build(clip, nullptr, 0, &size), PW_INVALID);
  pw_clip_destroy(clip);
}

using CMisuse = Match;

TEST_F(CMisuse, BadTokensAndOptionsMakeNoClient) {
  Token token(PW_TOKEN_BYTES);
  std::uint32_t size = 0;
  EXPECT_EQ(pw_token_from_text("not a token", token.data(), PW_TOKEN_BYTES, &size), PW_INVALID);
  EXPECT_EQ(pw_client_create(token.data(), PW_TOKEN_BYTES, nullptr, &client), PW_INVALID);
  token = *server->issue_token("me");
  const auto create = [&](const pw_client_options& options) {
    return pw_client_create(token.data(), PW_TOKEN_BYTES, &options, &client);
  };
  EXPECT_TRUE(fails(create({}), PW_INVALID, "pass its sizeof"));
  auto options = fresh(pw_client_options_init);
  options.tolerance = NAN;
  EXPECT_TRUE(fails(create(options), PW_INVALID, "tolerance"));
  options.mode = 256;
  EXPECT_TRUE(fails(create(options), PW_INVALID, "mode is 256"));
  EXPECT_EQ(client, nullptr);
}

TEST_F(CMisuse, OptionsOfTheFirstReleaseAreNeitherReadNorWrittenPastTheirEnd) {
  pw_client_options options{.motion_tolerance = -1};
  ASSERT_EQ(pw_client_options_init(&options, offsetof(pw_client_options, motion_tolerance)), PW_OK);
  EXPECT_EQ(options.motion_tolerance, -1);
  const Token token = *server->issue_token("me");
  options.struct_size = sizeof options;
  EXPECT_TRUE(fails(pw_client_create(token.data(), PW_TOKEN_BYTES, &options, &client), PW_INVALID,
                    "motion_tolerance -1"));
  options.struct_size = offsetof(pw_client_options, motion_tolerance);
  EXPECT_EQ(pw_client_create(token.data(), PW_TOKEN_BYTES, &options, &client), PW_OK);
}

TEST_F(CMisuse, AShortBufferIsLeftAloneAndToldTheCount) {
  join();
  std::array<pw_transform, 2> pose{};
  std::uint32_t count = 0;
  EXPECT_TRUE(fails(pw_character_get_local_pose(client, find(), pose.data(), 2, &count),
                    PW_SHORT_BUFFER, "room for 2, and there are 20"));
  EXPECT_EQ(count, 20U);
  EXPECT_EQ(pose[0].scale.x, 0);
  EXPECT_EQ(pw_character_get_local_pose(client, find(), nullptr, 20, &count), PW_NULL_ARGUMENT);
  EXPECT_EQ(pw_character_get_local_pose(client, find(), pose.data(), 2, nullptr), PW_NULL_ARGUMENT);
  pw_stats stats;
  EXPECT_EQ(pw_client_get_stats(client, &stats, sizeof stats - 8), PW_INVALID);
}

TEST_F(CMisuse, AHandleGoesStaleEvenIfItsSlotAndNameAreTaken) {
  join();
  const auto status_of = [&](pw_character character) {
    pw_character_info about;
    return pw_character_get_info(client, character, &about, sizeof about);
  };
  const pw_character first = find();
  run(30);
  EXPECT_EQ(status_of(first), PW_OK);
  apply(Despawn{"c"});
  run(30);
  EXPECT_EQ(status_of(first), PW_STALE_HANDLE);
  EXPECT_EQ(status_of({}), PW_STALE_HANDLE);
  apply(Spawn{.character = "c", .rig = "hero"});
  run(30);
  const pw_character second = find();
  EXPECT_EQ(second.slot, first.slot);
  EXPECT_EQ(status_of(first), PW_STALE_HANDLE);
  EXPECT_EQ(status_of({99, second.generation}), PW_STALE_HANDLE);
  EXPECT_EQ(status_of(second), PW_OK);
  ASSERT_OK(pw_client_close(client));
  EXPECT_EQ(status_of(second), PW_STALE_HANDLE);
  EXPECT_EQ(client_info().state, PW_STATE_CLOSED);
}

TEST_F(CMisuse, AMalformedCommandIsNotSent) {
  join(Role::kController);
  const auto send = [&](const pw_play& play) {
    return pw_client_send(client, &play.command, nullptr);
  };
  EXPECT_TRUE(fails(send({}), PW_INVALID, "start it with its init call"));
  auto play = fresh(pw_play_init);
  EXPECT_TRUE(fails(send(play), PW_INVALID, "character"));
  play.character = "c";
  play.clip = "hero/Wave";
  play.speed = INFINITY;
  EXPECT_TRUE(fails(send(play), PW_INVALID, "speed is not a finite number"));
  play.has_priority = 1;
  play.priority = 256;
  EXPECT_TRUE(fails(send(play), PW_INVALID, "priority is 256"));
  play.mask.count = 3;
  EXPECT_TRUE(fails(send(play), PW_NULL_ARGUMENT, "mask is null, but its count is 3"));

  auto despawn = fresh(pw_despawn_init);
  despawn.character = "c";
  const std::array<const pw_command*, 2> commands{&despawn.command, nullptr};
  auto batch = fresh(pw_batch_init);
  batch.commands = commands.data();
  batch.command_count = 2;
  EXPECT_TRUE(fails(pw_client_send_batch(client, &batch, nullptr), PW_NULL_ARGUMENT,
                    "commands[1]: a command is null"));
  EXPECT_TRUE(fails(pw_client_update_at(client, 1), PW_INVALID, "before the last update"));
  run(30);
  EXPECT_TRUE(server->snapshot("c")->tracks.empty());
}

TEST_F(CMisuse, ALaterHeadersStructIsTakenUnlessItUsesItsNewField) {
  join();
  struct {
    pw_stop_all known;
    double added = 7;
  } later;
  ASSERT_OK(pw_stop_all_init(&later.known, sizeof later));
  later.known.character = "c";
  EXPECT_STREQ(ask(later.known.command).reason, "");
  later.added = 1;
  EXPECT_TRUE(fails(pw_client_send(client, &later.known.command, nullptr), PW_INVALID,
                    "newer than this library"));
}

TEST_F(CMisuse, AClientTakesOneCallAtATime) {
  join();
  std::vector<pw_status> statuses;
  in_send_callback = [&] {
    if (!statuses.empty()) return;
    const std::uint8_t junk = 0;
    statuses = {pw_client_update(client), pw_client_destroy(client),
                pw_client_receive(client, &junk, 1)};
    std::thread([&] { statuses.push_back(pw_client_receive(client, &junk, 1)); }).join();
  };
  run(30);
  in_send_callback = nullptr;
  EXPECT_THAT(statuses, testing::ElementsAre(PW_BUSY, PW_BUSY, PW_OK, PW_BUSY));
  EXPECT_EQ(client_info().state, PW_STATE_CONNECTED);
}

TEST_F(CMisuse, NoExceptionGetsOut) {
  join();
  in_send_callback = [] { throw std::runtime_error("from the game"); };
  EXPECT_TRUE(fails(pw_client_update_at(client, 3'000'000'000), PW_INTERNAL, "from the game"));
  in_send_callback = nullptr;
}

}  // namespace
}  // namespace posewire::test
