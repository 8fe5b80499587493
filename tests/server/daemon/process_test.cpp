// The real program: its flags, output, signals and exits.
#include <fcntl.h>
#include <fmt/core.h>
#include <gmock/gmock.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cmath>
#include <csignal>
#include <sstream>

#include "tests/server/daemon/site.h"

namespace posewire::daemon {
namespace {

using testing::HasSubstr;
using testing::Not;

bool logs(Site& site, std::string_view text) {
  return site.until([&] { return site.log().find(text) != std::string::npos; });
}

TEST(Program, WithoutAKeyItMakesOneForTheRunAndSaysHowToUseIt) {
  Site site;
  Process& daemon = site.launch({"--listen", "127.0.0.1:0", "--admin", "127.0.0.1:0"},
                                {"TMPDIR=" + site.path("")});
  constexpr std::string_view kAdvice = "posewire token --key-file ";
  ASSERT_TRUE(logs(site, kAdvice));
  std::string key_file;
  std::istringstream(site.log().substr(site.log().find(kAdvice) + kAdvice.size())) >> key_file;
  site.join(*issue_token(*read_key_file(key_file), {site.listen().to_string(), "default", "v"}))
      .close();

  daemon.signal(SIGINT);
  EXPECT_EQ(daemon.wait(), 0);
  EXPECT_EQ(daemon.output(), fmt::format(R"({{"listen":"{}","admin":"{}"}})",
                                         site.listen().to_string(), site.admin().to_string()) +
                                 "\n");
  EXPECT_FALSE(std::filesystem::exists(key_file));
}

TEST(Program, BadInputGivesOneLineAndTheRightExit) {
  struct Case {
    std::vector<std::string> flags;
    int exit_code;
    std::string message;
  };
  const Site site;
  const std::string typo = site.folder().write("typo.toml", "\ndrian = 1").string();
  const std::string cut = site.folder().write("cut.mc3.xml", slider(1).substr(0, 90)).string();
  const std::string empty = site.folder().write("empty", "\n").string();
  for (Case& bad :
       std::vector<Case>{{{"--lisen"}, 2, "--lisen"},
                         {{"--tick-rate", "0"}, 2, "--tick-rate"},
                         {{"--config", typo}, 1, "typo.toml: line 2: unknown key 'drian'"},
                         {{"--config", site.path("absent")}, 1, "absent"},
                         {{"--assets", cut}, 1, "cut.mc3.xml:3"},
                         {{"--key-file", empty}, 1, "not a key file"},
                         {{"--admin-secret-file", empty}, 1, "admin secret"},
                         {{"--listen", "127.0.0.1"}, 1, "listen: "},
                         {{"--websocket", "127.0.0.1"}, 1, "websocket: "},
                         {{"--websocket-origin", "https://a.example/"}, 1, "is not an origin"},
                         {{"--websocket-origin", "https://a.example:443"}, 1, "is not an origin"},
                         {{"--websocket-key-file", empty}, 1, "both a certificate and its key"},
                         {{"--websocket", "127.0.0.1:0", "--websocket-certificate-file", empty,
                           "--websocket-key-file", empty},
                          1,
                          "empty: cannot be used as a certificate in PEM"},
                         {{"--advertise", "0.0.0.0:1"}, 1, "no client can connect"}}) {
    bad.flags.emplace_back("--check-config");
    Process run(bad.flags);
    EXPECT_EQ(run.wait(), bad.exit_code) << bad.message;
    EXPECT_THAT(run.log(), HasSubstr(bad.message));
    EXPECT_EQ(std::ranges::count(run.log(), '\n'), 1) << run.log();
    EXPECT_EQ(run.output(), "");
  }
}

TEST(Program, ChecksItsSettingsBesideARunningDaemonButCannotShareItsPorts) {
  Site site;
  site.start();
  Process check(site.flags({"--check-config"}));
  EXPECT_EQ(check.wait(), 0);
  EXPECT_EQ(check.output(), "ok: asset files 1, rooms 1\n");

  for (const auto& [listen, admin] : {std::pair{site.listen(), site.admin().with_port(0)},
                                      {site.listen().with_port(0), site.admin()}}) {
    Process second({"--listen", listen.to_string(), "--admin", admin.to_string()});
    EXPECT_EQ(second.wait(), 1);
    EXPECT_THAT(second.log(), HasSubstr("in use"));
  }
}

TEST(Program, AFlagOutranksItsVariableAndBothOutrankTheFile) {
  Site site;
  site.folder().write("posewired.toml", R"(
    max_rooms = 5
    log.format = "json"
    room_defaults = {tick_rate = 10, history = 2}
    rooms = {lobby = {}, arena = {tick_rate = 60}})");
  Process& daemon = site.launch(site.flags({"--tick-rate", "25"}),
                                {"POSEWIRE_CONFIG=" + site.path("posewired.toml"),
                                 "POSEWIRE_TICK_RATE=20", "POSEWIRE_MAX_ROOMS=2"});
  nlohmann::json lobby = json_of(site.call("GET", "/v1/rooms/lobby"))["settings"];
  EXPECT_EQ(lobby["tick_rate"], 25);
  EXPECT_EQ(lobby["history"], 2);
  EXPECT_EQ(json_of(site.call("GET", "/v1/rooms/arena"))["settings"]["tick_rate"], 60);
  EXPECT_EQ(site.call("PUT", "/v1/rooms/default").status, 409);

  const Token token = site.token("lobby", "two\nlines\"");
  site.join(token).close();
  daemon.signal(SIGTERM);
  EXPECT_EQ(daemon.wait(), 0);
  std::istringstream log(daemon.log());
  for (std::string line; std::getline(log, line);) EXPECT_TRUE(formats::parse_object(line)) << line;
  EXPECT_THAT(daemon.log(), HasSubstr(R"("viewer":"two\nlines\"")"));
  for (const std::string& secret : {std::string(kSecret), text_in(site.path("key")).substr(0, 40),
                                    token_to_text(token).substr(100, 40)}) {
    EXPECT_THAT(daemon.log(), Not(HasSubstr(secret)));
  }
}

TEST(Program, SighupReloadsAssetsAndTheirSettingsOrKeepsTheOld) {
  Site site;
  const auto configure = [&](std::string_view scale) {
    return site.folder().write("posewired.toml", fmt::format(R"(
      listen = "127.0.0.1:0"
      key_file = "key"
      admin = {{listen = "127.0.0.1:0", secret_file = "secret"}}
      assets = [{{path = "assets", scale = {}}}])",
                                                             scale));
  };
  Process& daemon = site.launch({"--config", configure("2").string()});
  site.spawn_slider("default");
  const Client& viewer = site.join(site.token("default", "v"));
  const auto sees_height = [&](double height) {
    return site.until([&] { return std::abs(box_seen_by(viewer).y - height) < 2e-3; });
  };
  ASSERT_TRUE(sees_height(2));

  configure("3");
  site.folder().write("assets/slider.mc3.xml", slider(2));
  daemon.signal(SIGHUP);
  ASSERT_TRUE(sees_height(6));

  site.folder().write("assets/slider.mc3.xml", "");
  daemon.signal(SIGHUP);
  ASSERT_TRUE(logs(site, "slider.mc3.xml"));
  configure("nan");
  daemon.signal(SIGHUP);
  ASSERT_TRUE(logs(site, "assets[0].scale"));
  EXPECT_TRUE(site.until([&] { return site.metric("posewire_asset_reload_failures_total") == 2; }));
  EXPECT_TRUE(sees_height(6));
}

TEST(Program, WhileLoadingItOutlivesSighupAndObeysSigterm) {
  Site site;
  const std::string pipe = site.path("slow.mc3.xml");
  ASSERT_EQ(::mkfifo(pipe.c_str(), 0600), 0);
  Process daemon(site.flags({"--assets", pipe}));
  int writer = -1;
  ASSERT_TRUE(site.until([&] {
    writer = ::open(pipe.c_str(), O_WRONLY | O_NONBLOCK);
    return writer >= 0;
  }));
  daemon.signal(SIGHUP);
  daemon.signal(SIGTERM);
  EXPECT_EQ(daemon.wait(), 0);
  EXPECT_EQ(daemon.output(), "");
  ::close(writer);
}

TEST(Program, SigtermDrainsAndASecondCutsThatShort) {
  Site site;
  Process& daemon = site.launch(site.flags({"--drain", "3600"}));
  site.spawn_slider("default");
  const Client& viewer = site.join(site.token("default", "v"));
  daemon.signal(SIGTERM);
  ASSERT_TRUE(site.until([&] { return site.call("GET", "/readyz").status == 503; }));
  EXPECT_EQ(site.call("GET", "/healthz").status, 200);
  EXPECT_EQ(site.call("PUT", "/v1/rooms/new").status, 503);
  EXPECT_EQ(site.call("POST", "/v1/rooms/default/tokens", R"({"name":"a"})").status, 503);
  EXPECT_THAT(site.call("GET", "/v1/rooms/default/state").body, HasSubstr("slider/Slide"));

  const Client& late = site.connect(site.token("default", "late"));
  const Tick goal = viewer.newest_tick() + 10;
  EXPECT_TRUE(site.until(
      [&] { return late.state() == ConnectionState::kClosed && viewer.newest_tick() > goal; }));

  daemon.signal(SIGTERM);
  EXPECT_EQ(daemon.wait(), 0);
  ASSERT_TRUE(site.until([&] { return viewer.state() == ConnectionState::kClosed; }));
  EXPECT_THAT(viewer.close_reason()->message, HasSubstr("shutting down"));
}

TEST(Program, ADrainEndsAtItsDeadlineOrWhenTheLastViewerLeaves) {
  for (const bool leaves : {false, true}) {
    Site site;
    Process& daemon = site.launch(site.flags({"--drain", leaves ? "3600" : "0.2"}));
    Client& viewer = site.join(site.token("default", "v"));
    daemon.signal(SIGTERM);
    ASSERT_TRUE(logs(site, "draining"));
    if (leaves) viewer.close();
    EXPECT_EQ(daemon.wait(), 0);
    EXPECT_THAT(daemon.log(), HasSubstr("room closed")) << "it should not need its watchdog";
  }
}

TEST(Program, AfterAKillViewersReconnectAndAControllerRestoresThePhase) {
  Site site;
  Process& first = site.launch(site.flags());
  const Tick played = site.spawn_slider("default", 40);
  const auto token = [&] {
    return site.token({site.listen().to_string(), "default", "v", Role::kViewer, 30, 2});
  };
  const Client& viewer = site.join(token(), {.fresh_token = token});
  ASSERT_TRUE(site.until([&] { return box_seen_by(viewer).x > 40.5; }));
  const HttpResponse state = site.call("GET", "/v1/rooms/default/state");
  const double phase =
      40 + (std::stod(state.headers.at("Posewire-Tick")) - static_cast<double>(played)) / 30;
  const std::uint32_t connections = viewer.stats().connections;

  first.signal(SIGKILL);
  ASSERT_EQ(first.wait(), 128 + SIGKILL);
  site.launch(site.flags());
  nlohmann::json restored = json_of(site.call("POST", "/v1/rooms/default/commands", state.body));
  EXPECT_EQ(restored["refused"], 0);

  ASSERT_TRUE(site.until([&] {
    return viewer.stats().connections > connections && viewer.find("c") &&
           box_seen_by(viewer).x > phase + 0.5 && !viewer.find("c")->starved();
  }));
  EXPECT_NEAR(box_seen_by(viewer).x,
              phase + viewer.find("c")->time() - restored["tick"].get<double>() / 30, 5e-3);
}

}  // namespace
}  // namespace posewire::daemon
