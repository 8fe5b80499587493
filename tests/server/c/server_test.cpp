// The embedded server through its shared C library, with a client of the other one, in virtual
// time.
#include <gmock/gmock.h>
#include <posewire_server.h>

#include <array>
#include <functional>
#include <span>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#define ASSERT_DONE(call) ASSERT_EQ(call, PW_OK) << pw_server_last_error()

namespace posewire::test {
namespace {

using testing::HasSubstr;

template <typename Struct>
Struct started(pw_status (*init)(Struct*, std::uint32_t)) {
  Struct value;
  EXPECT_EQ(init(&value, sizeof value), PW_OK);
  return value;
}

// The room is in Unreal's axes, and has a hero "c" that the viewer "me" may move.
class CServer : public testing::Test {
 protected:
  void SetUp() override {
    auto options = started(pw_server_options_init);
    options.axes = PW_AXES_UNREAL;
    options.user = this;
    options.send = [](void* user, std::uint64_t, const std::uint8_t* datagram, std::uint32_t size) {
      auto& test = *static_cast<CServer*>(user);
      if (test.on_send) test.on_send();
      pw_client_receive(test.client, datagram, size);
    };
    options.veto = [](void* user, const char*, const pw_command* command, const char** reason) {
      return static_cast<CServer*>(user)->veto(*command, *reason);
    };
    ASSERT_DONE(pw_server_create(&options, &server));
    auto load = started(pw_load_init);
    load.path = "examples/assets/hero.mc3.xml";
    ASSERT_DONE(pw_server_apply(server, &load.command));
    auto spawn = started(pw_spawn_init);
    spawn.character = "c";
    spawn.rig = "hero";
    spawn.owner = "me";
    spawn.owner_moves = 1;
    spawn.position = {100, 200, 0};
    ASSERT_DONE(pw_server_apply(server, &spawn.command));
  }

  void TearDown() override {
    EXPECT_EQ(pw_client_destroy(std::exchange(client, nullptr)), PW_OK);
    EXPECT_EQ(pw_server_destroy(server), PW_OK);
  }

  // The client keeps glTF's axes.
  void join() {
    std::array<std::uint8_t, PW_TOKEN_BYTES> token{};
    ASSERT_DONE(pw_server_issue_token(server, "me", PW_ROLE_OWNER, token.data()));
    auto options = started(pw_client_options_init);
    options.user = this;
    options.send = [](void* user, const std::uint8_t* datagram, std::uint32_t size) {
      const auto& test = *static_cast<CServer*>(user);
      EXPECT_EQ(pw_server_receive(test.server, 7, datagram, size, test.now), PW_OK);
    };
    ASSERT_EQ(pw_client_create(token.data(), PW_TOKEN_BYTES, &options, &client), PW_OK);
    run(45);
  }

  void run(int ticks) {
    for (; ticks > 0; --ticks) {
      now += 1'000'000'000 / 30;
      ASSERT_DONE(pw_server_tick(server, now));
      std::array<pw_feed_event, 16> events{};
      std::uint32_t count = 0;
      ASSERT_DONE(pw_server_get_events(server, events.data(), events.size(), &count));
      for (const pw_feed_event& event : std::span(events).first(count)) {
        if (event.kind == PW_EVENT_VIEWER_JOINED)
          joined.push_back(std::string(event.name) + " as " + event.value);
      }
      pw_reply reply;
      if (client == nullptr) continue;
      ASSERT_EQ(pw_client_update_at(client, now), PW_OK);
      ASSERT_EQ(pw_client_get_replies(client, &reply, 1, &count), PW_OK);
      if (count == 1) replies.emplace_back(reply.status, reply.reason);
    }
  }

  pw_server* server = nullptr;
  pw_client* client = nullptr;
  std::int64_t now = 0;
  std::function<void()> on_send;
  std::function<pw_status(const pw_command&, const char*&)> veto;
  std::vector<std::string> joined;
  std::vector<std::pair<pw_status, std::string>> replies;
};

TEST(CServerThreads, ATickRunsOnTheGamesAndFailsIfItsWorkerIsOutOfBounds) {
  std::uint32_t worker = 1;
  auto room = started(pw_server_room_options_init);
  room.threads = 2;
  auto options = started(pw_server_options_init);
  options.room = &room;
  options.user = &worker;
  options.parallel_for = [](void* user, const pw_job* job, std::uint32_t count) {
    const std::jthread helper(
        [=] { pw_server_run_job(job, 0, count, *static_cast<std::uint32_t*>(user)); });
  };
  pw_server* server = nullptr;
  ASSERT_DONE(pw_server_create(&options, &server));
  for (const char* name : {"a", "b"}) {
    auto spawn = started(pw_spawn_init);
    spawn.character = name;
    spawn.rig = "r15";
    ASSERT_DONE(pw_server_apply(server, &spawn.command));
  }
  ASSERT_DONE(pw_server_tick(server, 0));
  worker = 2;
  EXPECT_NE(pw_server_tick(server, 1), PW_OK);
  EXPECT_THAT(pw_server_last_error(), testing::HasSubstr("parallel_for"));
  EXPECT_EQ(pw_server_destroy(server), PW_OK);
}

TEST_F(CServer, AViewerSeesWhatTheGameAppliedInItsOwnAxes) {
  join();
  EXPECT_THAT(joined, testing::ElementsAre("me as owner"));
  pw_character character;
  pw_character_info info;
  ASSERT_EQ(pw_client_find_character(client, "c", &character), PW_OK);
  ASSERT_EQ(pw_character_get_info(client, character, &info, sizeof info), PW_OK);
  EXPECT_NEAR(info.root.position.x, 1, 1e-3);
  EXPECT_NEAR(info.root.position.z, 2, 1e-3);

  auto ray = started(pw_raycast_init);
  ray.origin = {100, -300, 100};
  ray.direction = {0, 1, 0};
  ray.viewer = "me";
  pw_reply reply;
  ASSERT_DONE(pw_server_raycast(server, &ray, &reply));
  EXPECT_STREQ(reply.hit_character, "c");
  EXPECT_NEAR(reply.hit_distance, 490, 10);
}

TEST_F(CServer, AVetoIsShownACommandThatCanBeAppliedAsItIs) {
  join();
  pw_position asked{};
  veto = [&](const pw_command& command, const char*& reason) {
    EXPECT_EQ(command.kind, PW_COMMAND_MOVE);
    asked = reinterpret_cast<const pw_move&>(command).position;
    EXPECT_EQ(pw_server_apply(server, &command), PW_OK);
    reason = "a wall";
    return PW_BUSY;  // It is no kind of refusal.
  };
  auto move = started(pw_move_init);
  move.character = "c";
  move.position = {1, 0, 2.25};
  move.has_position = 1;
  ASSERT_EQ(pw_client_send(client, &move.command, nullptr), PW_OK);
  run(30);
  EXPECT_NEAR(asked.y, 225, 0.1);
  EXPECT_THAT(replies, testing::ElementsAre(testing::Pair(PW_FORBIDDEN, HasSubstr("a wall"))));
  pw_snapshot snapshot;
  ASSERT_DONE(
      pw_server_get_snapshot(server, "c", nullptr, nullptr, 0, 0, &snapshot, sizeof snapshot));
  EXPECT_NEAR(snapshot.root.position.y, 225, 0.1);
}

TEST_F(CServer, IsBusyToItsSendCallbackAndToOtherThreads) {
  std::vector<pw_status> statuses;
  on_send = [&] {
    pw_server_info info;
    statuses.push_back(pw_server_get_info(server, &info, sizeof info));
    statuses.push_back(pw_server_destroy(server));
    std::thread([&] { statuses.push_back(pw_server_tick(server, now)); }).join();
  };
  join();
  on_send = nullptr;
  EXPECT_THAT(statuses, testing::AllOf(testing::Not(testing::IsEmpty()), testing::Each(PW_BUSY)));
}

TEST_F(CServer, SaysWhatIsWrongWithBadInput) {
  EXPECT_EQ(pw_server_tick(server, -2), PW_INVALID);
  EXPECT_THAT(pw_server_last_error(), HasSubstr("the time is -2 ns"));
  EXPECT_EQ(pw_server_restore_state(server, R"({"commands": [{"despawn": {"character": "x"}}]})"),
            PW_NOT_FOUND);
  EXPECT_THAT(pw_server_last_error(), HasSubstr("commands[0]"));
  EXPECT_EQ(pw_server_restore_state(server, "{"), PW_INVALID);

  auto room = started(pw_server_room_options_init);
  auto options = started(pw_server_options_init);
  options.room = &room;
  pw_server* other = nullptr;
  const std::array<pw_interest_tier, 2> tiers{{{20, 30, 1}, {10, 30, 1}}};
  room.tier_count = tiers.size();
  EXPECT_EQ(pw_server_create(&options, &other), PW_NULL_ARGUMENT);
  room.tiers = tiers.data();
  EXPECT_EQ(pw_server_create(&options, &other), PW_INVALID);
  EXPECT_THAT(pw_server_last_error(), HasSubstr("tier"));
  room = {};
  EXPECT_EQ(pw_server_create(&options, &other), PW_INVALID);
  EXPECT_THAT(pw_server_last_error(), HasSubstr("init call"));
  EXPECT_EQ(other, nullptr);
}

TEST(CServerBadInput, EveryFunctionSurvivesNulls) {
  const auto with_zeros = []<typename... Arguments>(pw_status (*function)(Arguments...)) {
    return function(Arguments{}...);
  };
  const auto each = [&](auto... functions) { return std::vector{with_zeros(functions)...}; };
  EXPECT_THAT(each(pw_server_room_options_init, pw_server_options_init, pw_server_create,
                   pw_server_tick, pw_server_get_info, pw_server_apply, pw_server_submit,
                   pw_server_get_replies, pw_server_get_warning, pw_server_get_reply_warning,
                   pw_server_get_events, pw_server_get_characters, pw_server_get_root_motion,
                   pw_server_get_snapshot, pw_server_raycast, pw_server_sweep,
                   pw_server_get_root_turn, pw_server_get_reply_strikes, pw_server_issue_token,
                   pw_server_get_viewers, pw_server_receive, pw_server_poll, pw_server_save_state,
                   pw_server_restore_state, pw_server_start_recording, pw_server_stop_recording),
              testing::Each(PW_NULL_ARGUMENT));
  EXPECT_EQ(pw_server_destroy(nullptr), PW_OK);
}

}  // namespace
}  // namespace posewire::test
