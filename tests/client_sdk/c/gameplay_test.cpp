// A controller's queries and feed, and a backend's tokens, through the C API.
#include <posewire/clip_builder.h>

#include "tests/client_sdk/c/match.h"
#include "tests/support/files.h"

namespace posewire::test {
namespace {

class CGameplay : public Match {
 protected:
  pw_answer await_answer() {
    for (int count = 0; count < 120; ++count) {
      run(1);
      const auto answers = all<pw_answer>(pw_client_get_answers, client);
      if (!answers.empty()) return answers.front();
    }
    return {.status = PW_UNAVAILABLE, .reason = "no answer came"};
  }
};

TEST_F(CGameplay, AnyRoleListsTheClipsOfARig) {
  join(Role::kViewer);
  std::uint64_t query = 0;
  ASSERT_OK(pw_client_ask_clips(client, "beacon", &query));
  EXPECT_EQ(await_answer().query, query);
  const auto clips = all<pw_clip_listing>(pw_client_get_answer_clips, client, 0U);
  ASSERT_EQ(clips.size(), 1U);
  EXPECT_STREQ(clips[0].name, "beacon/Pulse");
  EXPECT_EQ(clips[0].duration, 2);

  pw_snapshot snapshot;
  EXPECT_EQ(pw_client_get_answer_snapshot(client, 0, &snapshot, sizeof snapshot), PW_NOT_FOUND);
  EXPECT_EQ(pw_client_get_answer_snapshot(client, 1, &snapshot, sizeof snapshot), PW_NOT_FOUND);
  EXPECT_STREQ(pw_last_error(), "there are only 1 answers");
}

TEST_F(CGameplay, ASnapshotIsTheServersInTheClientsAxes) {
  apply(Move{"c", Position{1, 2, 3}});
  apply(Play{.character = "c", .clip = "hero/Walk"});
  join(Role::kController, PW_AXES_UNREAL);
  const double time = 1.25;
  const Snapshot truth = *server->snapshot("c", {.time = time});
  ASSERT_OK(pw_client_ask_snapshot(client, "c", &time, nullptr, 0, 0, nullptr));
  ASSERT_TRUE(await_answer().has_snapshot);

  pw_snapshot snapshot;
  ASSERT_OK(pw_client_get_answer_snapshot(client, 0, &snapshot, sizeof snapshot));
  EXPECT_EQ(snapshot.time, time);
  EXPECT_EQ(snapshot.root.position.y, 300);
  ASSERT_EQ(snapshot.joint_count, truth.joints.size());
  for (std::size_t joint = 0; joint < truth.joints.size(); ++joint) {
    EXPECT_EQ(snapshot.joints[joint].name, truth.joints[joint].name);
    EXPECT_NEAR(snapshot.joints[joint].world.position.z, 100 * truth.joints[joint].world.position.y,
                1e-3);
  }
  ASSERT_EQ(snapshot.track_count, 1U);
  EXPECT_STREQ(snapshot.tracks[0].clip, "hero/Walk");
  EXPECT_STREQ(snapshot.track_states[0], "");
}

TEST_F(CGameplay, TheFeedReportsRootMotionInTheClientsAxes) {
  join(Role::kController, PW_AXES_UNITY);
  ASSERT_OK(pw_client_follow_feed(client, 1));
  run(10);
  ClipBuilder stride;
  stride.translation("Hips", 0, {0, 1, 0}).translation("Hips", 1, {2, 1, 0});
  apply(Load{.name = "stride", .data = *stride.build()});
  apply(Play{.character = "c", .clip = "stride", .fade = 0, .end_fade = 0, .root_motion = true});
  float travel = 0;
  int plays = 0;
  for (int count = 0; count < 90; ++count) {
    run(1);
    for (const pw_feed_event& event : all<pw_feed_event>(pw_client_get_feed, client)) {
      if (event.kind == PW_EVENT_ROOT_MOTION) travel += event.travel.x;
      if (event.kind == PW_EVENT_PLAYED) ++plays;
    }
  }
  EXPECT_EQ(plays, 1);
  EXPECT_NEAR(travel, -2, 0.01);
}

TEST(CTokens, AKeyFileGivesATokenThatAServerWithThatKeyTakes) {
  const ScratchFolder folder;
  const std::string file = (folder.path() / "klucz żółwia").string();
  const Key secret = generate_key();
  ASSERT_TRUE(write_key_file(file, secret));
  Key key{};
  ASSERT_OK(pw_key_read_file(file.c_str(), key.data()));
  Server room = *Server::create({.listen = "127.0.0.1:0", .key = secret, .room_name = "arena"});

  auto request = fresh(pw_token_request_init);
  request.server = room.address().c_str();
  request.room = "arena";
  request.name = "ann";
  request.role = PW_ROLE_OWNER;
  Token token(PW_TOKEN_BYTES);
  ASSERT_OK(pw_token_issue(key.data(), &request, token.data()));
  EXPECT_EQ(all<char>(pw_token_to_text, token.data()).data(), token_to_text(token));

  pw_client* client = nullptr;
  ASSERT_OK(pw_client_create(token.data(), PW_TOKEN_BYTES, nullptr, &client));
  for (std::int64_t frame = 1; frame < 1000 && room.viewers().empty(); ++frame) {
    const auto now = std::chrono::milliseconds(frame);
    ASSERT_OK(pw_client_update_at(client, std::chrono::nanoseconds(now).count()));
    room.tick(Server::Clock::time_point(now));
  }
  ASSERT_EQ(room.viewers().size(), 1U);
  EXPECT_EQ(room.viewers()[0].role, Role::kOwner);
  pw_client_destroy(client);

  request.role = 3;
  EXPECT_EQ(pw_token_issue(key.data(), &request, token.data()), PW_INVALID);
  EXPECT_STREQ(pw_last_error(), "role is 3, which is not one of its constants");
}

}  // namespace
}  // namespace posewire::test
