#include "tests/client_sdk/c/match.h"

#include <algorithm>

#include "tests/support/allocations.h"

namespace posewire::test {

Match::Match() {
  server = *Server::create({.room = {.ground = 0}, .send = [this](PeerId to, auto datagram) {
                              if (to != peer || (loses && loses())) return;
                              arrived.emplace_back(datagram.begin(), datagram.end());
                            }});
  apply(Load{.path = "examples/assets/hero.mc3.xml"});
  apply(Load{.path = "examples/assets/beacon.mc3.xml"});
  apply(Spawn{.character = "c", .rig = "hero", .owner = "me"});
}

Match::~Match() {
  EXPECT_EQ(pw_client_destroy(client), PW_OK);
}

Server::Clock::time_point Match::now() const {
  return Server::Clock::time_point(std::chrono::nanoseconds(frame * 1'000'000'000 / 60));
}

void Match::join(Role role, pw_axes axes, pw_mode mode) {
  auto options = fresh(pw_client_options_init);
  options.axes = axes;
  options.mode = mode;
  options.user = this;
  options.send = [](void* user, const std::uint8_t* datagram, std::uint32_t size) {
    Match& match = *static_cast<Match*>(user);
    const std::size_t before = bytes_allocated();
    if (match.in_send_callback) match.in_send_callback();
    match.server->receive(match.peer, {datagram, size}, match.now());
    match.allocated_in_callbacks += bytes_allocated() - before;
  };
  if (reconnects) {
    options.fresh_token = [](void* user, std::uint8_t* token) -> pw_bool {
      Match& match = *static_cast<Match*>(user);
      if (match.loses) return 0;
      ++match.peer;
      std::ranges::copy(*match.server->issue_token("me"), token);
      return 1;
    };
  }
  const Token token = *server->issue_token("me", role);
  ASSERT_OK(pw_client_create(token.data(), PW_TOKEN_BYTES, &options, &client));
  run(90);
}

void Match::apply(const Command& command) {
  const Status status = server->apply(command);
  ASSERT_TRUE(status) << status.error().message;
}

void Match::serve() {
  if (++frame % 2 == 0) server->tick(now());
}

void Match::update() {
  for (; !arrived.empty(); arrived.pop_front()) {
    const std::vector<std::uint8_t>& datagram = arrived.front();
    ASSERT_OK(
        pw_client_receive(client, datagram.data(), static_cast<std::uint32_t>(datagram.size())));
  }
  ASSERT_OK(pw_client_update_at(client, now().time_since_epoch().count()));
}

void Match::run(int frames) {
  for (int count = 0; count < frames; ++count) {
    serve();
    update();
  }
}

pw_character Match::find(const char* name) {
  pw_character character;
  EXPECT_EQ(pw_client_find_character(client, name, &character), PW_OK) << name;
  return character;
}

pw_character_info Match::info(const char* name) {
  pw_character_info result{};
  EXPECT_EQ(pw_character_get_info(client, find(name), &result, sizeof result), PW_OK);
  return result;
}

pw_client_info Match::client_info() {
  pw_client_info result{};
  EXPECT_EQ(pw_client_get_info(client, &result, sizeof result), PW_OK);
  return result;
}

std::vector<pw_track> Match::tracks(const char* name) {
  return all<pw_track>(pw_character_get_tracks, client, find(name));
}

pw_reply Match::await_reply() {
  for (int count = 0; count < 120; ++count) {
    run(1);
    const auto replies = all<pw_reply>(pw_client_get_replies, client);
    if (!replies.empty()) return replies.front();
  }
  return {.status = PW_UNAVAILABLE, .reason = "no reply came"};
}

pw_reply Match::ask(const pw_command& command) {
  std::uint64_t id = 0;
  EXPECT_EQ(pw_client_send(client, &command, &id), PW_OK) << pw_last_error();
  const pw_reply reply = await_reply();
  EXPECT_EQ(reply.command, id);
  return reply;
}

}  // namespace posewire::test
