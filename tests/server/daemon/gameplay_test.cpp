// The routes by which gameplay reads a room, and what a real host needs of the daemon.
#include <gmock/gmock.h>

#include <atomic>
#include <future>
#include <thread>

#include "server/daemon/rooms/room_loop.h"
#include "tests/server/daemon/site.h"

namespace posewire::daemon {
namespace {

TEST(RoomRoutes, ListViewersAndTakeSnapshots) {
  Site site;
  site.start();
  const Tick played = site.spawn_slider("default");
  const Client& olga = site.join(site.token("default", "olga", Role::kOwner));
  ASSERT_TRUE(site.until([&] { return olga.find("c").has_value(); }));
  nlohmann::json viewers = json_of(site.call("GET", "/v1/rooms/default/viewers"))["viewers"];
  ASSERT_EQ(viewers.size(), 1U);
  EXPECT_EQ(viewers[0]["name"], "olga");
  EXPECT_EQ(viewers[0]["role"], "owner");

  const std::string route = "/v1/rooms/default/characters/c";
  for (const std::string query : {"", "?time=&viewer=", "?time=0&viewer=olga"}) {
    nlohmann::json pose = json_of(site.call("GET", route + query));
    EXPECT_NEAR(pose["joints"]["Box"][0].get<double>(),
                pose["time"].get<double>() - static_cast<double>(played) / 30, 2e-3)
        << query;
  }
  EXPECT_EQ(site.call("GET", route + "?time=soon").status, 400);
  EXPECT_EQ(site.call("GET", route + "?time=nan").status, 400);
  EXPECT_EQ(site.call("GET", route + "?when=1").status, 400);
  EXPECT_EQ(site.call("GET", route + "?viewer=eve").status, 404);
  EXPECT_EQ(site.call("GET", route + "x").status, 404);
  EXPECT_EQ(site.call("POST", route).status, 405);
}

TEST(RoomRoutes, StreamEventsUntilTheRoomCloses) {
  Site site;
  site.start();
  auto stream =
      std::async(std::launch::async, [&] { return site.call("GET", "/v1/rooms/default/events"); });
  ASSERT_TRUE(
      site.until([&] { return site.log().find("event stream opened") != std::string::npos; }));
  site.spawn_slider("default");
  site.join(site.token("default", "eve"));
  site.command("default", R"({"kick":{"viewer":"eve"}})");
  site.command("default", "");
  site.call("DELETE", "/v1/rooms/default");
  const HttpResponse response = stream.get();
  EXPECT_THAT(
      response.body,
      testing::ContainsRegex(
          R"("character":"c","event":"entered".*\}\s\sdata: .*"event":"played","track":"slider/Slide".*)"
          R"("event":"viewer_joined","viewer":"eve","role":"viewer".*"viewer_left".*event: end.*room was closed)"));
}

TEST(Readiness, FailsWhileARoomCannotKeepUp) {
  Site site;
  const Rooms::Handle room = site.start().rooms().find("default");
  const auto slow = std::make_shared<std::atomic<bool>>(true);
  std::function<void(RoomLoop&)> drag = [&, slow](RoomLoop& /*loop*/) {
    if (!*slow) return;
    std::this_thread::sleep_for(std::chrono::milliseconds(45));
    room->post(drag);
  };
  room->post(drag);
  EXPECT_TRUE(site.until([&] { return site.call("GET", "/readyz").status == 503; }));
  EXPECT_EQ(site.metric("posewire_lagging_rooms"), 1);
  EXPECT_EQ(site.call("GET", "/healthz").status, 200);
  *slow = false;
  EXPECT_TRUE(site.until([&] { return site.call("GET", "/readyz").status == 200; }));
}

TEST(RealHosts, AClientTriesAnAddressOfAnotherFamily) {
  Site site;
  site.start();
  const std::string nobody = fmt::format("[::1]:{}", site.listen().port());
  const Client& client = site.join(site.token({.server = nobody,
                                               .room = "default",
                                               .name = "v",
                                               .other_addresses = {site.listen().to_string()}}));
  EXPECT_EQ(client.state(), ConnectionState::kConnected);
}

TEST(RealHosts, AUsersSettingsReplaceTheImagesWhole) {
  Site site;
  const auto own =
      site.folder().write("own.toml", "listen = '127.0.0.1:0'\nadmin.listen = '127.0.0.1:0'");
  site.launch({"--config", own.string()}, {"POSEWIRE_CONFIG=deploy/container.toml"});
  EXPECT_TRUE(site.admin().is_loopback());
  EXPECT_EQ(Process({"--check-config"}, {"POSEWIRE_CONFIG=deploy/container.toml"}).wait(), 0);
}

TEST(Baking, AClientThatBakesOnThreadsComesToEvaluateItsClips) {
  Site site;
  const Rooms::Handle room = site.start().rooms().find("default");
  const Tick played = site.spawn_slider("default");
  const Client& client =
      site.join(site.token("default", "v"), {.mode = Mode::kHybrid, .bake_on_threads = true});
  const auto hybrid_since = std::make_shared<std::atomic<Tick>>(0);
  ASSERT_TRUE(site.until([&] {
    room->post([hybrid_since](RoomLoop& loop) {
      const room::Room& state = loop.host().room();
      const auto mode = loop.host().find_viewer("v")->interest().mode_of(state.find("c")->id());
      if (mode == Mode::kHybrid && *hybrid_since == 0) *hybrid_since = state.tick();
    });
    return *hybrid_since != 0 && client.time() * 30 > static_cast<double>(*hybrid_since + 5);
  }));
  EXPECT_NEAR(box_seen_by(client).x, client.find("c")->time() - static_cast<double>(played) / 30,
              1e-3);
}

TEST(RealHosts, ASecretIsNotPercentDecoded) {
  Site site;
  const auto file = site.folder().write("odd.secret", "a-long-secret-with-%41-in-it");
  site.start([&](Settings& settings) { settings.admin_secret_file = file.string(); });
  const auto status_with = [&](const std::string& middle) {
    return site
        .call("GET", "/v1/rooms", "",
              {{"Authorization", "Bearer a-long-secret-with-" + middle + "-in-it"}})
        .status;
  };
  EXPECT_EQ(status_with("%41"), 200);
  EXPECT_EQ(status_with("A"), 401);
}

}  // namespace
}  // namespace posewire::daemon
