// Recording rooms in the daemon.
#include <gmock/gmock.h>
#include <sys/resource.h>

#include <csignal>

#include "server/content/recording/replay.h"
#include "tests/server/daemon/site.h"

namespace posewire::daemon {
namespace {

class Recording : public testing::Test {
 protected:
  static constexpr const char* kRoute = "/v1/rooms/default/recording";

  Recording() { std::filesystem::create_directory(folder); }

  void start() {
    site.start([this](Settings& settings) { settings.recordings = folder.string(); });
  }

  Process& launch_recording() {
    const auto config =
        site.folder().write("posewired.toml", "recordings = 'tapes'\nroom_defaults.record = true");
    return site.launch(site.flags({"--config", config.string()}));
  }

  std::filesystem::path file() const {
    return folder / json_of(site.call("GET", kRoute))["file"].get<std::string>();
  }

  // Where the slider's box is along x.
  static float slid_at(recording::Replay& replay, Tick tick) {
    EXPECT_TRUE(replay.seek(replay.rate().time_of(tick)));
    anim::Pose pose;
    const recording::RecordedCharacter& character = replay.characters().front();
    character.pose(pose);
    return pose.joint(character.rig()->find_joint("Box").value()).translation.x;
  }

  Site site;
  std::filesystem::path folder = site.path("tapes");
};

TEST_F(Recording, StartsAndStopsInARunningRoom) {
  start();
  const Tick played = site.spawn_slider("default");
  EXPECT_EQ(site.call("GET", kRoute).body, "{\"recording\":false}\n");
  EXPECT_EQ(site.call("PUT", kRoute, R"({"file":"elsewhere"})").status, 400);
  EXPECT_EQ(site.call("POST", kRoute).status, 405);
  EXPECT_EQ(site.call("PUT", kRoute).status, 201);
  EXPECT_EQ(site.call("PUT", kRoute).status, 200);
  Tick tick = 0;
  while (tick < played + 6) tick = site.command("default", "");
  site.command("default", "");
  nlohmann::json stopped = json_of(site.call("DELETE", kRoute));
  EXPECT_EQ(stopped["recording"], false);
  const std::filesystem::path first = file();
  EXPECT_EQ(stopped["bytes"], std::filesystem::file_size(first));

  recording::Replay replay = *recording::Replay::open(first);
  EXPECT_FALSE(replay.cut_short());
  EXPECT_NEAR(slid_at(replay, tick), static_cast<double>(tick - played) / 30, 1e-3);
  EXPECT_EQ(site.call("PUT", kRoute).status, 201);
  EXPECT_NE(file(), first);
}

TEST_F(Recording, RotatesBetweenTwoTicksAndDeletesOnlyItsOwnOldestFiles) {
  const auto old =
      site.folder().write("tapes/20200101T000000Z-default.pwrec", std::string(1 << 20, 'x'));
  const auto foreign = site.folder().write("tapes/final.pwrec", std::string(1 << 20, 'x'));
  site.start([this](Settings& settings) {
    settings.recordings = folder.string();
    settings.recording_file_seconds = 0.4;
    settings.recordings_max_bytes = 1 << 19;
  });
  site.spawn_slider("default");
  ASSERT_EQ(site.call("PUT", kRoute).status, 201);
  std::vector files{file()};
  ASSERT_TRUE(site.until([&] {
    if (const auto now = file(); now != files.back()) files.push_back(now);
    return files.size() == 3 && !std::filesystem::exists(old);
  }));
  site.call("DELETE", kRoute);
  EXPECT_TRUE(std::filesystem::exists(foreign));
  const recording::Replay first = *recording::Replay::open(files[0]);
  const recording::Replay second = *recording::Replay::open(files[1]);
  EXPECT_FALSE(first.cut_short());
  EXPECT_EQ(second.first_tick(), first.last_tick() + 1);
}

TEST_F(Recording, ARoomsNameCannotLeadOutOfTheFolder) {
  start();
  const std::string room = "/v1/rooms/..%2F..%2Fa%20b";
  EXPECT_EQ(site.call("PUT", room).status, 201);
  const std::string name =
      json_of(site.call("PUT", room + "/recording"))["file"].get<std::string>();
  EXPECT_THAT(name, testing::MatchesRegex("[0-9]{8}T[0-9]{6}Z-______a_b\\.pwrec"));
  EXPECT_TRUE(std::filesystem::exists(folder / name));
}

TEST_F(Recording, NeedsAFolder) {
  site.start();
  EXPECT_EQ(site.call("PUT", kRoute).status, 409);
  EXPECT_EQ(site.call("PUT", "/v1/rooms/new", R"({"record":true})").status, 400);
  const auto config = site.folder().write("posewired.toml", "rooms.a.record = true");
  for (const auto& [flag, value] :
       {std::pair{"--config", config.string()}, {"--recordings", site.path("absent")}}) {
    Process check({flag, value, "--check-config"});
    EXPECT_EQ(check.wait(), 1);
    EXPECT_THAT(check.log(), testing::HasSubstr("recordings"));
  }
}

TEST_F(Recording, SigtermLeavesAWholeFile) {
  Process& daemon = launch_recording();
  const Tick played = site.spawn_slider("default");
  const std::filesystem::path path = file();
  daemon.signal(SIGTERM);
  EXPECT_EQ(daemon.wait(), 0);
  const recording::Replay replay = *recording::Replay::open(path);
  EXPECT_FALSE(replay.cut_short());
  EXPECT_EQ(replay.first_tick(), 0);
  EXPECT_GE(replay.last_tick(), played);
}

TEST_F(Recording, ACrashLeavesAFileThatPlays) {
  Process& daemon = launch_recording();
  const Tick played = site.spawn_slider("default");
  const std::filesystem::path path = file();
  ASSERT_TRUE(site.until([&] {
    const auto so_far = recording::Replay::open(path);
    return so_far && so_far->last_tick() >= played + 6;
  }));
  daemon.signal(SIGKILL);
  daemon.wait();
  recording::Replay replay = *recording::Replay::open(path);
  EXPECT_TRUE(replay.cut_short());
  EXPECT_NEAR(slid_at(replay, played + 6), 0.2, 1e-3);
}

TEST_F(Recording, AFullDiskStopsItAndNotTheRoom) {
  rlimit usual{};
  ASSERT_EQ(::getrlimit(RLIMIT_FSIZE, &usual), 0);
  const rlimit small{8192, usual.rlim_max};  // The program inherits it, and its log fits.
  ASSERT_EQ(::setrlimit(RLIMIT_FSIZE, &small), 0);
  const Process& daemon = launch_recording();
  ASSERT_EQ(::setrlimit(RLIMIT_FSIZE, &usual), 0);

  std::string crowd;
  for (std::uint64_t index = 0; index < 2000; ++index) {
    crowd += R"({"spawn":{"rig":"r6","character":")" + std::to_string(index * 0x9E3779B97F4A7C15) +
             R"("}},)";
  }
  crowd.pop_back();
  site.command("default", crowd);
  ASSERT_TRUE(site.until([&] { return site.metric("posewire_recording_failures_total") == 1; }));
  nlohmann::json state = json_of(site.call("GET", kRoute));
  EXPECT_EQ(state["recording"], false);
  EXPECT_THAT(state["error"].get<std::string>(), testing::EndsWith("File too large"));
  EXPECT_TRUE(
      site.until([&] { return daemon.log().find("recording failed") != std::string::npos; }));
  site.spawn_slider("default");
  EXPECT_EQ(site.call("GET", "/healthz").status, 200);
}

}  // namespace
}  // namespace posewire::daemon
