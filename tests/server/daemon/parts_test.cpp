// The daemon's parts that need no socket.
#include <gmock/gmock.h>

#include <latch>

#include "server/content/json/dump.h"
#include "server/content/packs.h"
#include "server/host/tick_schedule.h"
#include "server/room/asset_pack.h"
#include "tests/server/daemon/site.h"

namespace posewire::daemon {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Key;

Result<Settings> settings_from(const test::ScratchFolder& folder, std::string_view text) {
  return read_settings(folder.write("posewired.toml", text), [](Settings&) {});
}

TEST(Settings, DefaultToLoopbackAndOneRoom) {
  const Result<Settings> settings = read_settings(std::nullopt, [](Settings&) {});
  EXPECT_EQ(settings->listen, "127.0.0.1:40000");
  EXPECT_EQ(settings->admin, "127.0.0.1:40080");
  EXPECT_THAT(settings->rooms, ElementsAre(Key("default")));
  EXPECT_FALSE(settings->agones.port);
  EXPECT_THAT(settings_from(test::ScratchFolder(), "[rooms]")->rooms, IsEmpty());
}

TEST(Settings, EveryRoomSettingIsReadAndWrittenBack) {
  const test::ScratchFolder folder;
  const Result<Settings> settings = settings_from(folder, R"(
    key_file = "/etc/key"
    recordings = "tapes"
    advertise = "[::1]:1"
    [[assets]]
    path = "takes"
    scale = 0.056444
    skip_frames = 1
    [room_defaults]
    tick_rate = 60
    gravity = [0, -196.2, 1]
    ground = -2
    history = 0.5
    tiers = [{range = 5}, {range = 50, rate = 4, tolerance_scale = 8}]
    max_characters = 7
    max_viewers = 6
    [rooms."a b"]
    max_viewer_budget = 5000
    owner_commands_per_second = 4
    owner_live_poses_per_second = 3
    owner_max_speed = 2
    owner_max_reach = 1
    owner_max_move_speed = 8
    owner_max_fade = 3
    owner_max_additive = 2
    owner_bytes_per_second = 2000
    threads = 3
    idle_timeout = 9
    record = true)");
  ASSERT_TRUE(settings) << settings.error().message;
  EXPECT_EQ(settings->key_file, "/etc/key");
  EXPECT_EQ(settings->recordings, folder.path() / "tapes");
  EXPECT_THAT(settings->advertise, ElementsAre("[::1]:1"));
  EXPECT_EQ(settings->assets.at(0).path, folder.path() / "takes");
  EXPECT_EQ(settings->assets.at(0).scale, 0.056444);
  EXPECT_EQ(settings->assets.at(0).skip_frames, 1U);
  ASSERT_THAT(settings->rooms, ElementsAre(Key("a b")));

  const std::string text = json::dump(to_json(settings->rooms.at("a b")));
  EXPECT_EQ(text, R"({"tick_rate":60,"gravity":[0,-196.2,1],"ground":-2,"history":0.5,"tiers":[)"
                  R"({"range":5,"rate":30,"tolerance_scale":1},)"
                  R"({"range":50,"rate":4,"tolerance_scale":8}],"max_characters":7,)"
                  R"("max_viewers":6,"max_viewer_budget":5000,"owner_commands_per_second":4,)"
                  R"("owner_live_poses_per_second":3,"owner_max_speed":2,"owner_max_reach":1,)"
                  R"("owner_max_move_speed":8,"owner_max_fade":3,"owner_max_additive":2,)"
                  R"("owner_bytes_per_second":2000,"threads":3,"idle_timeout":9,"record":true})");
  RoomSettings again;
  Status status;
  read_room({*formats::parse_object(text), status}, again);
  EXPECT_TRUE(status);
  EXPECT_EQ(json::dump(to_json(again)), text);
}

TEST(Settings, AFaultIsNamedWithItsLine) {
  const test::ScratchFolder folder;
  std::string deep = "a";
  for (int part = 0; part < 100000; ++part) deep += ".a";
  for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
           {"\nlisten = ", "posewired.toml: line 2: "},
           {"listen = 40000", "line 1: listen: expected text"},
           {"[admin]\nsecret = 'x'", "line 2: admin: unknown key 'secret'"},
           {"admin = '127.0.0.1:1'", "admin: expected keys and values"},
           {"drain = inf", "drain: expected a finite number"},
           {"drain = 1979-05-27", "drain: expected a finite number"},
           {"max_rooms = 1.5", "expected a whole number"},
           {"max_rooms = -1", "-1 is outside its limits of 1 to 4096"},
           {"log.level = 'loud'", "'loud' is not one of debug, info, warning, error"},
           {"[[assets]]\nscale = 2", "assets[0]: it needs a path"},
           {"[[assets]]\npath = 'a'\nscael = 2", "line 3: assets[0]: unknown key 'scael'; did you"},
           {"assets = ['a']", "assets[0]: expected keys and values"},
           {"\n[rooms.a]\ntick_rate = 241", "line 2: rooms.a: tick_rate is 241"},
           {"rooms.a.gravity = [0, nan, 0]", "rooms.a.gravity: expected 3 finite numbers"},
           {"rooms.a.gravity = [0, 1e300, 0]", "gravity is"},
           {"rooms.a.tiers = []", "tiers needs 1 to 8"},
           {"rooms.a.tiers = [{range = 1, hz = 2}]", "rooms.a.tiers[0]: unknown key 'hz'"},
           {"rooms.'' = {}", "empty"},
           {"max_rooms = 1\nrooms = {a = {}, b = {}}", "it lists 2 rooms"},
           {deep + " = 1", "over the limit"}}) {
    const Result<Settings> settings = settings_from(folder, text);
    ASSERT_FALSE(settings) << message;
    EXPECT_THAT(settings.error().message, HasSubstr(message));
  }
}

TEST(Settings, TheDeployedFilesAreValid) {
  for (const char* file : {"deploy/systemd/posewired.toml", "deploy/agones/posewired.toml"}) {
    const Result<Settings> settings = read_settings(file, [](Settings&) {});
    EXPECT_TRUE(settings) << settings.error().message;
  }
}

TEST(TickSchedule, KeepsTimeThroughLatenessButGivesUpALongPause) {
  const Instant start = Instant() + 1h;
  host::TickSchedule schedule(TickRate(30), start);
  EXPECT_EQ(schedule.slip_if_far_behind(30, start + 2s), 0);
  EXPECT_EQ(schedule.due(30 * 86400 * 30), start + 720h);
  EXPECT_EQ(schedule.slip_if_far_behind(30, start + 11s), 300);
  EXPECT_EQ(schedule.due(30), start + 11s);
  EXPECT_EQ(schedule.due(60), start + 12s);
}

class Wire final : public net::DatagramSink {
 public:
  void send(const net::Address& /*to*/, ByteView datagram) override {
    last.assign(datagram.begin(), datagram.end());
  }
  Bytes last;
};

TEST(Connection, OnlyItsOwnAuthenticPacketsFillItsQueue) {
  const net::Session::Setup setup{.timeout = 10s, .confirmed = true};
  Wire wire;
  net::Session client(setup, {});
  Connection connection({1, {.role = Role::kOwner}, net::Session(setup, {})}, wire);
  const auto deliver = [&](std::uint8_t number, bool forged) {
    client.send(Bytes{number}, {}, wire);
    if (forged) wire.last.back() ^= 1;
    connection.receive(wire.last, {});
  };
  // Its room reads nothing meanwhile, and forgeries come before, between and after.
  Bytes queued;
  for (std::uint8_t number = 0; number < 70; ++number) {
    for (int count = 0; count < 20; ++count) deliver(0, true);
    deliver(number, false);
    if (number < 64) queued.push_back(number);
  }
  const Connection::Drops drops = connection.update(Instant() + 1s);
  EXPECT_EQ(drops.rejects[net::Reject::kForged], 70U * 20);
  EXPECT_EQ(drops.for_full_inbox, 6U);
  Inbox inbox;
  connection.take(inbox);
  EXPECT_EQ(inbox.entries.size(), 64U);
  EXPECT_EQ(inbox.bytes, queued);

  deliver(98, false);
  connection.take(inbox);
  EXPECT_THAT(inbox.bytes, IsEmpty()) << "the listener has left it to the room";
  connection.decrypt();
  connection.take(inbox);
  EXPECT_THAT(inbox.bytes, ElementsAre(98));

  deliver(99, false);
  EXPECT_EQ(connection.update(Instant() + 10s).for_full_inbox, 0U);
  connection.take(inbox);
  EXPECT_THAT(inbox.bytes, ElementsAre(99));
  EXPECT_EQ(inbox.ended, net::DisconnectCause::kTimedOut);
}

TEST(Listener, AWildcardStandsForThisHostsAddresses) {
  const net::Address loopback = net::Address::ipv4({127, 0, 0, 1}, 7);
  EXPECT_THAT(reachable_addresses(loopback), ElementsAre(loopback));
  EXPECT_THAT(reachable_addresses(net::Address::ipv6({}, 7)), testing::Contains(loopback));
  for (const net::Address& address : reachable_addresses(net::Address::ipv4({}, 7))) {
    EXPECT_FALSE(address.is_wildcard() || address.is_ipv6() || address.port() != 7);
  }
}

// The names loaded, and then the failures.
std::vector<std::string> outcome_of(const AssetCatalog::Update& update) {
  std::vector<std::string> lines;
  lines.reserve(update.packs.size() + update.failures.size());
  for (const auto& pack : update.packs) lines.push_back(pack->bundle.name);
  for (const Error& failure : update.failures) lines.push_back(failure.message);
  return lines;
}

TEST(AssetCatalog, ReadsAChangeOnceItHasSettledAndReportsAFailureOnce) {
  const test::ScratchFolder folder;
  folder.write("a.mc3.xml", slider(1));
  AssetCatalog catalog;
  EXPECT_THAT(outcome_of(catalog.read_all({{.path = folder.path()}})), ElementsAre("a"));
  EXPECT_THAT(outcome_of(catalog.read_changed()), IsEmpty());

  folder.write("a.mc3.xml", "<mc3");
  folder.write("b.mc3.xml", slider(1));
  EXPECT_THAT(outcome_of(catalog.read_changed()), IsEmpty());
  EXPECT_THAT(outcome_of(catalog.read_changed()), ElementsAre("b", HasSubstr("a.mc3.xml")));
  EXPECT_THAT(outcome_of(catalog.read_changed()), IsEmpty());

  std::filesystem::remove(folder.path() / "a.mc3.xml");
  std::filesystem::remove(folder.path() / "b.mc3.xml");
  EXPECT_THAT(outcome_of(catalog.read_changed()), ElementsAre(HasSubstr("no animation files")));
  EXPECT_THAT(outcome_of(catalog.read_changed()), IsEmpty());
}

TEST(AssetCatalog, ReadsASetAgainWhenAFileThatItNamesChanges) {
  const test::ScratchFolder folder;
  const std::string set =
      folder.write("set.json", R"({"posewire": 1, "source": {"path": "a.mc3.xml"}})");
  AssetCatalog catalog;
  EXPECT_THAT(outcome_of(catalog.read_all({{.path = set}})), ElementsAre(HasSubstr("a.mc3.xml")));
  folder.write("a.mc3.xml", slider(1));
  EXPECT_THAT(outcome_of(catalog.read_changed()), IsEmpty());
  EXPECT_THAT(outcome_of(catalog.read_changed()), ElementsAre("set"));
  EXPECT_THAT(outcome_of(catalog.read_changed()), IsEmpty());
}

TEST(AssetCatalog, ANameBelongsToOneFile) {
  const test::ScratchFolder folder;
  const std::string first = folder.write("a.mc3.xml", slider(1)).string();
  const std::string second = folder.write("b.mc3.xml", slider(2)).string();
  const auto read = [](std::vector<Load> sources) {
    return outcome_of(AssetCatalog().read_all(std::move(sources)));
  };
  EXPECT_THAT(read({{.path = first}, {"a", second}}), ElementsAre("a", HasSubstr("taken by")));
  EXPECT_THAT(read({{"all", folder.path()}}), ElementsAre(HasSubstr("a folder of 2 files")));
  EXPECT_THAT(read({{.path = first}, {"giant", first}}), ElementsAre("a", "giant"));
  EXPECT_THAT(read({{.path = folder.path()}, {.path = first, .scale = 2}}), ElementsAre("a", "b"));
}

TEST(SharedAssets, RoomsThatBakeAClipAtOnceEndUpWithOneCopy) {
  const test::ScratchFolder folder;
  const auto pack = *content::import_pack(Load{.path = folder.write("a.mc3.xml", slider(1))});
  for (int round = 0; round < 50; ++round) {
    const auto rig = std::make_shared<const room::RigAsset>(pack->rigs[0]->rig);
    std::latch together(2);
    const auto bind = [&] {
      together.arrive_and_wait();
      return *pack->clips[0]->bindings->bind(rig, anim::InPlace::kNo);
    };
    auto other = std::async(std::launch::async, bind);
    const auto own = bind();
    ASSERT_EQ(own, other.get());
  }
}

TEST(JobPool, OneOwnersBacklogHoldsUpNoOther) {
  std::latch other_ran(1);
  std::latch all_ran(5);
  std::vector<int> order;
  JobPool pool(2);
  const JobPool::Queue greedy = pool.make_queue();
  for (int job = 0; job < 5; ++job) {
    greedy([&, job] {
      other_ran.wait();
      order.push_back(job);
      all_ran.count_down();
    });
  }
  pool.make_queue()([&] { other_ran.count_down(); });
  all_ran.wait();
  EXPECT_THAT(order, ElementsAre(0, 1, 2, 3, 4));
}

TEST(Json, WholeNumbersStayWholeAndAnyTextCanBeWritten) {
  EXPECT_EQ(json::dump({{"b", {2.0, -0.5, 1e300, NAN}}, {"a", "Zoë Ren\xe9"}}),
            R"({"b":[2,-0.5,1e+300,null],"a":"Zoë Ren\\xe9"})");
}

std::string logged(const std::function<void(Log&)>& write) {
  const test::ScratchFolder folder;
  std::FILE* file = std::fopen((folder.path() / "log").c_str(), "w");
  {
    Log log(LogLevel::kInfo, LogFormat::kText, file);
    write(log);
  }
  std::fclose(file);
  return text_in(folder.path() / "log");
}

TEST(Log, ANameCannotForgeALineOrAField) {
  const std::string text = logged([](Log& log) {
    log.write(LogLevel::kDebug, "unseen", {});
    log.info("joined",
             {{"a", "plain"}, {"b", "x\" role=controller"}, {"c", "\n\x1b\xff"}, {"n", 2}});
  });
  EXPECT_THAT(text, HasSubstr(R"(Z info joined a=plain b="x\" role=controller" c=")"));
  EXPECT_THAT(text, EndsWith("\" n=2\n"));
  EXPECT_EQ(text.find_first_of("\n\x1b\xff"), text.size() - 1);
}

TEST(Log, APeerCannotFloodItOrDrownAnotherMessage) {
  const std::string text = logged([](Log& log) {
    for (int count = 0; count < 1000; ++count) log.limited(LogLevel::kInfo, "flood", {});
    log.limited(LogLevel::kInfo, "other", {});
    std::this_thread::sleep_for(110ms);
    log.limited(LogLevel::kInfo, "flood", {});
  });
  EXPECT_LT(std::ranges::count(text, '\n'), 100);
  EXPECT_THAT(text, HasSubstr("info other\n"));
  EXPECT_THAT(text, HasSubstr("flood left_out="));
}

}  // namespace
}  // namespace posewire::daemon
