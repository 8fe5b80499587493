// A client of the shared C library, joined in memory to an embedded server, in virtual time.
#pragma once

#include <gmock/gmock.h>
#include <posewire.h>
#include <posewire/server.h>

#include <deque>
#include <functional>
#include <vector>

#define ASSERT_OK(call) ASSERT_EQ(call, PW_OK) << pw_last_error()

namespace posewire::test {

// What an init function makes.
template <typename Struct>
Struct fresh(pw_status (*init)(Struct*, std::uint32_t)) {
  Struct value;
  EXPECT_EQ(init(&value, sizeof value), PW_OK);
  return value;
}

// Everything that an array function has to give, the way a caller with no buffer yet gets it.
template <typename Element, typename Function, typename... Arguments>
std::vector<Element> all(Function function, Arguments... arguments) {
  std::uint32_t count = 0;
  const pw_status measured = function(arguments..., nullptr, 0, &count);
  EXPECT_EQ(measured, count == 0 ? PW_OK : PW_SHORT_BUFFER) << pw_last_error();
  std::vector<Element> elements(count);
  EXPECT_EQ(function(arguments..., elements.data(), count, &count), PW_OK);
  return elements;
}

// The room has the sample assets, and a hero "c" owned by the viewer "me".
class Match : public testing::Test {
 protected:
  Match();
  ~Match() override;

  // Runs until the client has had time to show the room.
  void join(Role role = Role::kOwner, pw_axes axes = PW_AXES_GLTF, pw_mode mode = PW_MODE_JOINTS);
  void apply(const Command& command);

  // A frame is a sixtieth of a second: the server's part, then the client's.
  void serve();
  void update();
  void run(int frames);

  pw_character find(const char* name = "c");
  pw_character_info info(const char* name = "c");
  pw_client_info client_info();
  std::vector<pw_track> tracks(const char* name = "c");
  // Runs until the next reply, and returns it.
  pw_reply await_reply();
  pw_reply ask(const pw_command& command);

  std::int64_t frame = 0;
  std::deque<std::vector<std::uint8_t>> arrived;  // What the next update takes.
  std::function<bool()> loses;                    // Asked for each datagram to the client.
  std::function<void()> in_send_callback;
  std::size_t allocated_in_callbacks = 0;
  bool reconnects = false;
  PeerId peer = 1;

  std::optional<Server> server;
  pw_client* client = nullptr;

 private:
  Server::Clock::time_point now() const;
};

}  // namespace posewire::test
