// SDK clients against a daemon in this process, over real sockets.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <array>
#include <cmath>
#include <random>

#include "server/daemon/pause.h"
#include "tests/server/daemon/site.h"

namespace posewire::daemon {
namespace {

using testing::HasSubstr;

std::string rejected(std::string_view reason) {
  return fmt::format(R"(posewire_datagrams_rejected_total{{reason="{}"}})", reason);
}

std::string why_closed(Site& site, const Client& client) {
  if (!site.until([&] { return client.state() == ConnectionState::kClosed; })) return "still open";
  return client.close_reason()->message;
}

bool sees_height(Site& site, const Client& client, double height) {
  return site.until([&] { return std::abs(box_seen_by(client).y - height) < 2e-3; });
}

bool ticks_on(Site& site, const Client& client, Tick ticks) {
  const Tick goal = client.newest_tick() + ticks;
  return site.until([&] { return client.newest_tick() >= goal; });
}

// Holds a room's thread for as long as it lives.
class Blockage {
 public:
  explicit Blockage(RoomThread& room) {
    room.post([lifted = lifted_.get_future().share()](RoomLoop&) { lifted.wait(); });
  }

 private:
  std::promise<void> lifted_;
};

TEST(Viewers, SeeAClipThroughATokenFromTheApi) {
  Site site;
  site.start();
  const Tick played = site.spawn_slider("default");
  nlohmann::json answer = json_of(site.call("POST", "/v1/rooms/default/tokens", R"({"name":"v"})"));
  const Client& viewer = site.join(*token_from_text(answer["token"].get<std::string>()));
  ASSERT_TRUE(
      site.until([&] { return box_seen_by(viewer).x > 0.5 && !viewer.find("c")->starved(); }));
  EXPECT_NEAR(box_seen_by(viewer).x, viewer.find("c")->time() - static_cast<double>(played) / 30,
              5e-3);
}

TEST(Viewers, AreServedByARoomsThreads) {
  Site site;
  site.start([](Settings& settings) { settings.rooms.at("default").options.threads = 4; });
  site.spawn_slider("default");
  std::array<const Client*, 12> viewers{};
  for (std::size_t index = 0; index < viewers.size(); ++index)
    viewers[index] = &site.join(site.token("default", std::to_string(index)));
  for (const Client* viewer : viewers) EXPECT_TRUE(sees_height(site, *viewer, 1));
}

TEST(Viewers, ConnectOverIpv6) {
  if (!net::UdpSocket::bind(*net::Address::parse("[::1]:0"))) GTEST_SKIP() << "no IPv6 here";
  Site site;
  site.start([](Settings& settings) { settings.listen = settings.admin = "[::1]:0"; });
  site.spawn_slider("default");
  EXPECT_TRUE(sees_height(site, site.join(site.token("default", "v")), 1));
}

TEST(Viewers, ATokenDoesNothingInAnotherRoomOrRole) {
  Site site;
  site.start();
  site.call("PUT", "/v1/rooms/other");
  site.spawn_slider("default");
  const auto refusal = [&](const char* room, const char* name, Role role, const Command& command) {
    Client& client = site.join(site.token(room, name, role));
    return site.ask(client, command).refusal.value_or(Error{.code = {}}).code;
  };
  const Stop stop{"c", "slider/Slide"};
  EXPECT_EQ(refusal("other", "boss", Role::kController, Despawn{"c"}), ErrorCode::kNotFound);
  EXPECT_EQ(refusal("other", "olga", Role::kOwner, stop), ErrorCode::kForbidden);
  EXPECT_EQ(refusal("default", "olga", Role::kViewer, stop), ErrorCode::kForbidden);
  EXPECT_EQ(refusal("default", "oscar", Role::kOwner, stop), ErrorCode::kForbidden);
  EXPECT_EQ(refusal("default", "olga", Role::kOwner, Despawn{"c"}), ErrorCode::kForbidden);

  const Client& outsider = site.join(site.token("other", "v"));
  Client& owner = site.join(site.token("default", "olga", Role::kOwner));
  ASSERT_TRUE(sees_height(site, owner, 1));
  EXPECT_TRUE(owner.find("c")->tracks().front().playing);
  EXPECT_TRUE(outsider.characters().empty());
  EXPECT_FALSE(site.ask(owner, stop).refusal);
  EXPECT_THAT(why_closed(site, site.connect(site.token("absent", "v"))), HasSubstr("no room"));
}

TEST(Viewers, AUsedExpiredOrAlteredTokenIsRefusedAndCounted) {
  Site site;
  site.start();
  const Token used = site.token("default", "v");
  site.join(used).close();
  Token altered = site.token("default", "v");
  altered[100] ^= 1;
  const std::int64_t now = net::unix_now().time_since_epoch().count();
  const std::string server = site.listen().to_string();
  const Token expired = site.token({server, "default", "v", Role::kViewer, 60, 60, now - 100'000});
  const Token old = site.token({server, "default", "v", Role::kViewer, 900, 60, now - 100'000});

  for (const auto& [token, reason] : {std::pair{used, "token_used"},
                                      {altered, "token_forged"},
                                      {expired, "token_expired"},
                                      {old, "token_before_start"}}) {
    const std::string series = rejected(reason);
    site.connect(token);
    EXPECT_TRUE(site.until([&] { return site.metric(series) > 0; })) << reason;
  }
  EXPECT_EQ(site.metric("posewire_connections_total"), 1);
}

TEST(Viewers, AreToldWhyTheyAreClosed) {
  Site site;
  site.start();
  site.call("PUT", "/v1/rooms/small", R"({"max_viewers":1})");
  const Client& first = site.join(site.token("small", "first"));
  EXPECT_THAT(why_closed(site, site.connect(site.token("small", "second"))),
              HasSubstr("limit of 1 viewers"));
  site.call("DELETE", "/v1/rooms/small");
  EXPECT_THAT(why_closed(site, first), HasSubstr("the room was closed"));

  const Client& last = site.join(site.token("default", "last"));
  site.stop();
  EXPECT_THAT(why_closed(site, last), HasSubstr("shutting down"));
}

TEST(Viewers, LeavingFreesAPlaceAndAnEmptyRoomCloses) {
  Site site;
  site.start([](Settings& settings) { settings.max_connections = 1; });
  site.command("default", R"({"spawn":{"character":"c","rig":"slider","owner":"olga",
                                      "when_owner_leaves":"despawn"}})");
  Client& owner = site.join(site.token("default", "olga", Role::kOwner));
  EXPECT_THAT(why_closed(site, site.connect(site.token("default", "v"))), HasSubstr("full"));
  owner.close();
  EXPECT_TRUE(site.until([&] { return site.metric("posewire_characters") == 0; }));

  site.call("PUT", "/v1/rooms/brief", R"({"idle_timeout":0.3})");
  EXPECT_TRUE(site.until([&] { return site.call("GET", "/v1/rooms/brief").status == 404; }));
  site.join(site.token("default", "v"));
}

TEST(Viewers, AStuckRoomStallsNoOtherAndFailsTheHealthCheck) {
  Site site;
  Daemon& daemon = site.start([](Settings& settings) { settings.stall_timeout = 1; });
  site.call("PUT", "/v1/rooms/stuck");
  const Client& waiting = site.join(site.token("stuck", "v"));
  {
    const Blockage blockage(*daemon.rooms().find("stuck"));
    site.spawn_slider("default");
    const Client& viewer = site.join(site.token("default", "v"));
    EXPECT_TRUE(ticks_on(site, viewer, 45));
    EXPECT_TRUE(site.until([&] { return site.call("GET", "/healthz").status == 503; }));
  }
  EXPECT_TRUE(site.until([&] { return site.call("GET", "/healthz").status == 200; }));
  EXPECT_TRUE(ticks_on(site, waiting, 10));
  EXPECT_GE(site.metric("posewire_tick_overruns_total"), 1);
  EXPECT_GE(site.metric("posewire_ticks_slipped_total"), 30);
}

TEST(Viewers, AFailingRoomClosesAlone) {
  Site site;
  Daemon& daemon = site.start();
  site.call("PUT", "/v1/rooms/doomed");
  const Client& doomed = site.join(site.token("doomed", "v"));
  const Client& viewer = site.join(site.token("default", "v"));
  daemon.rooms().find("doomed")->post([](RoomLoop&) { throw std::bad_alloc(); });
  EXPECT_THAT(why_closed(site, doomed), HasSubstr("closed"));
  EXPECT_TRUE(ticks_on(site, viewer, 5));
  EXPECT_TRUE(site.until([&] { return site.call("GET", "/v1/rooms/doomed").status == 404; }));
}

void send_garbage(const std::stop_token& stop, const net::Address& server) {
  net::UdpSocket socket = *net::UdpSocket::open_for(server);
  std::mt19937 random(7);
  Bytes noise(4096);
  for (std::uint8_t& byte : noise) byte = static_cast<std::uint8_t>(random());
  while (pause(stop, std::chrono::milliseconds(5))) {
    for (int burst = 0; burst < 50; ++burst) {
      socket.send(server, ByteView(noise).subspan(random() % 2048, random() % 1500));
    }
  }
  EXPECT_FALSE(socket.receive()) << "garbage was answered";
}

TEST(Viewers, StayCorrectBesideAFlooderAndAGarbageSender) {
  constexpr int kPlays = 20;
  Site site;
  site.start();
  const Tick played = site.spawn_slider("default");
  site.command("default", R"({"spawn":{"character":"f","rig":"slider","owner":"flooder"}},
                             {"spawn":{"character":"e","rig":"slider"}})");
  const std::jthread garbage(send_garbage, site.listen());
  Client& flooder = site.join(site.token("default", "flooder", Role::kOwner));
  Client& boss = site.join(site.token("default", "boss", Role::kController));
  const Client& honest = site.join(site.token("default", "honest"));
  ASSERT_TRUE(sees_height(site, honest, 1));

  int sent = 0;
  int flooded = 0;
  std::vector<std::string> expected;
  std::vector<std::string> received;
  double worst = 0;
  ASSERT_TRUE(site.until([&] {
    for (int more = 0; more < 100; ++more) flooded += flooder.send(Stop{"f", "none"}) ? 1 : 0;
    if (sent < kPlays && sent <= std::ssize(received) + 1) {
      expected.push_back(std::to_string(sent++));
      EXPECT_TRUE(boss.send(Play{"e", "slider/Slide", expected.back()}));
    }
    for (const Event& event : honest.events()) {
      if (event.kind == EventKind::kPlayed) received.emplace_back(event.track);
    }
    const Character seen = honest.find("c").value();
    const double truth = seen.time() - static_cast<double>(played) / 30;
    if (!seen.starved()) worst = std::max(worst, std::abs(box_seen_by(honest).x - truth));
    return received.size() >= kPlays;
  }));
  EXPECT_EQ(received, expected);
  EXPECT_LT(worst, 0.01);
  EXPECT_GT(flooded, 1000);
  EXPECT_GT(site.metric(R"(posewire_refusals_total{reason="rate_limited"})"), 100);
  EXPECT_GT(site.metric(rejected("malformed")), 100);
}

TEST(Viewers, SeeAWatchedFileChangeButNotBreak) {
  Site site;
  site.start([](Settings& settings) { settings.watch = true; });
  site.spawn_slider("default");
  const Client& viewer = site.join(site.token("default", "v"));
  ASSERT_TRUE(sees_height(site, viewer, 1));

  site.folder().write("assets/slider.mc3.xml", slider(2));
  ASSERT_TRUE(sees_height(site, viewer, 2));

  site.folder().write("assets/slider.mc3.xml", slider(3).substr(0, 100));
  ASSERT_TRUE(site.until([&] { return site.metric("posewire_asset_reload_failures_total") == 1; }));
  site.call("PUT", "/v1/rooms/later");
  site.spawn_slider("later");
  EXPECT_TRUE(sees_height(site, site.join(site.token("later", "v")), 2));
  EXPECT_NEAR(box_seen_by(viewer).y, 2, 2e-3);
}

TEST(Viewers, AControllersUploadOutranksAReloadedFile) {
  Site site;
  Daemon& daemon = site.start();
  site.spawn_slider("default");
  Client& boss = site.join(site.token("default", "boss", Role::kController));
  const std::string file = slider(5) + std::string(200000, ' ');
  EXPECT_FALSE(site.ask(boss, Load{.name = "slider", .data = {file.begin(), file.end()}}).refusal);
  ASSERT_TRUE(sees_height(site, boss, 5));

  daemon.reload({{.path = site.path("assets")}});
  ASSERT_TRUE(site.until([&] { return site.metric("posewire_asset_reloads_total") == 1; }));
  ASSERT_TRUE(ticks_on(site, boss, 20));
  EXPECT_NEAR(box_seen_by(boss).y, 5, 2e-3);
}

}  // namespace
}  // namespace posewire::daemon
