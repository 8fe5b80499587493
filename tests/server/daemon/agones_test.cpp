#include <gmock/gmock.h>

#include <csignal>

#include "tests/server/daemon/sidecar.h"
#include "tests/server/daemon/site.h"

namespace posewire::daemon {
namespace {

class Fleet : public testing::Test {
 protected:
  void TearDown() override { EXPECT_THAT(sidecar.state().faults, testing::IsEmpty()); }

  Daemon& start() {
    return site.start([this](Settings& settings) {
      settings.agones = {.port = sidecar.port(), .health_interval = 0.02};
      settings.stall_timeout = 0.5;
      settings.max_rooms = 8;
      settings.rooms.clear();
    });
  }

  void assign_address() {
    sidecar.change([this](Sidecar::State& state) { state.public_port = site.listen().port(); });
  }

  bool reaches(const std::string& state) {
    return site.until([&] { return sidecar.state().state == state; });
  }

  bool counts(const std::string& name, Sidecar::Counter counter) {
    return site.until([&] { return sidecar.state().counters[name] == counter; });
  }

  bool is_called_again(const std::string& route, int times) {
    const int goal = sidecar.calls(route) + times;
    return site.until([&] { return sidecar.calls(route) >= goal; });
  }

  Sidecar sidecar;
  Site site;
};

TEST_F(Fleet, IsReadyOnceALateSidecarHasGivenItAnAddress) {
  sidecar.change([](Sidecar::State& state) { state.started = false; });
  start();
  ASSERT_TRUE(is_called_again("POST /health", 3));
  sidecar.change([](Sidecar::State& state) { state.started = true; });
  ASSERT_TRUE(is_called_again("GET /gameserver", 2));
  EXPECT_EQ(site.call("GET", "/readyz").status, 503);
  EXPECT_EQ(sidecar.calls("POST /ready"), 0);

  assign_address();
  ASSERT_TRUE(reaches("Ready"));
  EXPECT_EQ(site.call("GET", "/readyz").status, 200);
  site.stop();
  EXPECT_EQ(sidecar.state().state, "Shutdown");
}

TEST_F(Fleet, EachAllocationOpensItsRoomOnceAndTheCountsFollow) {
  start();
  assign_address();
  ASSERT_TRUE(reaches("Ready"));
  EXPECT_TRUE(counts("rooms", {0, 8}));
  sidecar.allocate("first");
  ASSERT_TRUE(counts("rooms", {1, 8}));
  sidecar.allocate("second");
  ASSERT_TRUE(counts("rooms", {2, 8}));

  nlohmann::json answer = json_of(site.call("POST", "/v1/rooms/first/tokens", R"({"name":"v"})"));
  Client& viewer = site.join(*token_from_text(answer["token"].get<std::string>()));
  EXPECT_TRUE(counts("players", {1, 16384}));
  viewer.close();
  EXPECT_TRUE(counts("players", {0, 16384}));

  site.call("DELETE", "/v1/rooms/second");
  ASSERT_TRUE(is_called_again("POST /health", 10));
  EXPECT_TRUE(counts("rooms", {1, 8}));
}

TEST_F(Fleet, AnAllocationWithNoRoomOpensNoneAndAnOutdatedServerOffersNoPlace) {
  start();
  assign_address();
  ASSERT_TRUE(reaches("Ready"));
  site.call("PUT", "/v1/rooms/busy");
  sidecar.allocate("first");
  ASSERT_TRUE(site.until([&] { return site.call("DELETE", "/v1/rooms/first").status == 200; }));
  ASSERT_TRUE(counts("rooms", {1, 8}));
  sidecar.change([](Sidecar::State& state) { ++state.counters["rooms"].count; });
  sidecar.allocate("");
  ASSERT_TRUE(is_called_again("POST /health", 5));
  ASSERT_TRUE(counts("rooms", {1, 8}));
  EXPECT_EQ(site.call("GET", "/v1/rooms/first").status, 404);
  sidecar.change([](Sidecar::State& state) { state.labels["posewire/outdated"] = "true"; });
  EXPECT_TRUE(counts("rooms", {1, 1}));
}

TEST_F(Fleet, TokensNameTheNodesExternalAddressAndNeverAHostName) {
  sidecar.change([](Sidecar::State& state) {
    state.address = "localhost";
    state.addresses = R"([{"type":"InternalIP","address":"127.0.0.3"},
        {"type":"Hostname","address":"localhost"},{"type":"ExternalIP","address":"127.0.0.2"}])";
    std::erase(state.addresses, '\n');
  });
  start();
  assign_address();
  ASSERT_TRUE(reaches("Ready"));
  site.call("PUT", "/v1/rooms/r");
  EXPECT_THAT(json_of(site.call("POST", "/v1/rooms/r/tokens", R"({"name":"v"})"))["server"]
                  .get<std::string>(),
              testing::StartsWith("127.0.0.2:"));
}

TEST_F(Fleet, HeartbeatsStopWithTheTicks) {
  Daemon& daemon = start();
  site.call("PUT", "/v1/rooms/stuck");
  site.call("PUT", "/v1/rooms/clock");
  const auto ticks_pass = [&] {
    const Rooms::Handle clock = daemon.rooms().find("clock");
    const Tick goal = clock->summary().tick + 10;
    return site.until([&] { return clock->summary().tick >= goal; });
  };
  std::promise<void> lifted;
  daemon.rooms().find("stuck")->post(
      [done = lifted.get_future().share()](RoomLoop&) { done.wait(); });
  ASSERT_TRUE(site.until([&] { return site.call("GET", "/healthz").status == 503; }));
  ASSERT_TRUE(ticks_pass());  // For a heartbeat that was on its way.
  const int heartbeats = sidecar.calls("POST /health");
  ASSERT_TRUE(ticks_pass());
  EXPECT_EQ(sidecar.calls("POST /health"), heartbeats);
  lifted.set_value();
  EXPECT_TRUE(is_called_again("POST /health", 2));
}

TEST_F(Fleet, ARestartKeepsItsAllocationAndUndeclaredCountersAreLeftAlone) {
  sidecar.change([](Sidecar::State& state) { state.counters.erase("players"); });
  sidecar.allocate("match");
  start();
  assign_address();
  ASSERT_TRUE(site.until([&] { return site.call("GET", "/readyz").status == 200; }));
  EXPECT_TRUE(counts("rooms", {1, 8}));
  ASSERT_TRUE(is_called_again("POST /health", 5));
  EXPECT_EQ(sidecar.calls("POST /ready"), 0);
  EXPECT_EQ(sidecar.calls("PATCH /v1beta1/counters/players"), 1);
}

class FleetProgram : public Fleet {
 protected:
  Process& launch() {
    const auto config = site.folder().write("posewired.toml", R"(
      drain = 3600
      rooms = {}
      agones = {health_interval = 0.02, idle_timeout = 0.2})");
    Process& daemon = site.launch(site.flags({"--config", config.string()}),
                                  {"AGONES_SDK_HTTP_PORT=" + std::to_string(sidecar.port())});
    assign_address();
    EXPECT_TRUE(reaches("Ready"));
    EXPECT_TRUE(is_called_again("POST /health", 20)) << "only an allocated server can be idle";
    sidecar.allocate("match");
    EXPECT_TRUE(counts("rooms", {1, 256}));
    return daemon;
  }
};

TEST_F(FleetProgram, EndsItselfAfterItsLastRoom) {
  Process& daemon = launch();
  site.call("DELETE", "/v1/rooms/match");
  EXPECT_EQ(daemon.wait(), 0);
  EXPECT_EQ(sidecar.state().state, "Shutdown");
}

TEST_F(FleetProgram, WhileDrainingItIsHealthyButHasNoFreePlaces) {
  Process& daemon = launch();
  Client& viewer = site.join(site.token("match", "v"));
  daemon.signal(SIGTERM);
  EXPECT_TRUE(counts("rooms", {1, 1}));
  EXPECT_TRUE(is_called_again("POST /health", 2));
  viewer.close();
  EXPECT_EQ(daemon.wait(), 0);
  EXPECT_EQ(sidecar.state().state, "Shutdown");
}

}  // namespace
}  // namespace posewire::daemon
