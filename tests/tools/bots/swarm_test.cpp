// Whole runs against a room in this process: real sockets on loopback, but virtual time.
#include "tools/bots/swarm.h"

#include <gmock/gmock.h>

#include <functional>
#include <random>

#include "common/net/socket/udp_socket.h"
#include "server/host/secure_host.h"
#include "server/room/rewind.h"
#include "server/room/saved_state.h"
#include "tests/support/files.h"
#include "tests/support/finished_tick.h"

namespace posewire::bots {
namespace {

using testing::HasSubstr;

class Swarms : public testing::Test, private net::DatagramSink {
 protected:
  Swarms() { start_server(); }

  void start_server() {
    server.emplace(host::SecureHost::Setup{.host = {.options = {.ground = settings.ground}},
                                           .room = settings.room,
                                           .key = settings.key,
                                           .addresses = {socket.local_address()},
                                           .started = net::unix_now()},
                   static_cast<net::DatagramSink&>(*this));
  }

  room::Room& room() { return server->host().room(); }

  Swarm& add_swarm(const Packs& packs = sample_packs()) {
    settings.run_name = "run" + std::to_string(swarms.size());
    return *swarms.emplace_back(*Swarm::create(settings, packs));
  }

  // `each_frame` is told the seconds since the start.
  void run(const std::function<void(double)>& each_frame = [](double) {}) {
    for (int frame = 0; !std::ranges::all_of(swarms, &Swarm::is_over); ++frame) {
      ASSERT_LT(frame, 60 * 90) << "the run should end by itself";
      const Instant now = Instant() + frame * Swarm::kFrame;
      each_frame(frame / 60.0);
      while (const auto datagram = socket.receive()) {
        if (server && !is_lost(random))
          server->receive(datagram->from, datagram->bytes, now, net::unix_now());
      }
      if (server && frame % 2 == 0) server->tick(now, net::unix_now());
      for (const auto& swarm : swarms) swarm->update(now);
    }
  }

  Report run_one(
      const Packs& packs = sample_packs(),
      const std::function<void(double)>& each_frame = [](double) {}) {
    const Swarm& swarm = add_swarm(packs);
    run(each_frame);
    EXPECT_TRUE(swarm.status()) << swarm.status().error().message;
    return swarm.report();
  }

  static std::string faults_of(const Report& report, double max_error = 0.03) {
    const Status agreed = verdict(report, max_error);
    return agreed ? "" : agreed.error().message;
  }

  // Gives the server a hero whose every clip is altered.
  void serve_other_hero(const std::function<void(anim::Clip&)>& alter) {
    const Packs samples = sample_packs();
    anim::Bundle hero = samples.back()->bundle;
    for (auto& [name, clip] : hero.clips) {
      auto altered = std::make_shared<anim::Clip>(*clip);
      alter(*altered);
      clip = altered;
    }
    ASSERT_TRUE(room().load(samples.front()));
    ASSERT_TRUE(room().load(*room::prepare(hero)));
  }

  net::UdpSocket socket = *net::UdpSocket::bind(net::Address::ipv4({127, 0, 0, 1}, 0));
  Settings settings{.server = socket.local_address().to_string(),
                    .key = generate_key(),
                    .timeout = 2,
                    .ground = 0,
                    .clients = 3,
                    .characters = 5,
                    .seconds = 8};
  std::mt19937 random{1};
  std::bernoulli_distribution is_lost{0};
  std::optional<host::SecureHost> server;
  std::vector<std::unique_ptr<Swarm>> swarms;

 private:
  void send(const net::Address& to, ByteView datagram) override {
    if (!is_lost(random)) socket.send_to(to, datagram);
  }
};

TEST_F(Swarms, LoadTheServerAsMuchWithClientsThatOnlyAcknowledge) {
  const Report all = run_one();
  const std::uint64_t sent_to_all = server->host().counters().sent.pose_bytes;
  swarms.clear();
  start_server();
  settings.decoding = 1;
  const Report one = run_one();
  EXPECT_EQ(faults_of(one), "");
  EXPECT_EQ(one.connected, 3U);
  EXPECT_NEAR(one.listener_share, 1, 0.1);
  Report throttled = one;
  throttled.listener_share = 0.5;
  EXPECT_THAT(faults_of(throttled), HasSubstr("got 50% as many poses"));
  EXPECT_LT(one.error.count(), all.error.count() / 2);
  EXPECT_NEAR(server->host().counters().sent.pose_bytes, sent_to_all,
              0.05 * static_cast<double>(sent_to_all));
  EXPECT_THAT(as_table(one), HasSubstr("the others only acknowledged"));
}

TEST_F(Swarms, AgreeWithTheServerInBothModesAndLeaveTheRoomAsItWas) {
  const Swarm& joints = add_swarm();
  settings.mode = Mode::kHybrid;
  const Swarm& hybrid = add_swarm();
  run();
  for (const Report& report : {joints.report(), hybrid.report()}) {
    EXPECT_EQ(faults_of(report), "");
    EXPECT_GT(report.totals.events.expected, 3U * 5 * 8);
    EXPECT_GT(report.error.count(), 3U * 5 * 60 * 7);
    EXPECT_EQ(report.unchecked, 0U);
    EXPECT_EQ(report.starved, 0);
    EXPECT_LT(report.error.quantile(0.5), 0.002);
  }
  EXPECT_LT(hybrid.report().totals.bytes, joints.report().totals.bytes);
  EXPECT_THAT(room::saved_state(room()), testing::IsEmpty());
}

TEST_F(Swarms, ShoveOneHeroAndFellAnotherThatGetsUp) {
  settings.characters = 3;
  double lowest_head = 2;
  double last_head = 0;
  float furthest_rocked = 0;
  sim::TruePose pose;
  run_one(sample_packs(), [&](double) {
    const room::Character* shoved = room().find("run0.1-1");
    const room::Character* felled = room().find("run0.1-3");
    if (shoved == nullptr || felled == nullptr || room().state_of(felled->name()) == nullptr)
      return;
    const RoomTime time = room().past_time(std::nullopt);
    last_head = pose.at(room().state(), *room().state_of(felled->name()),
                        time)[*felled->rig().find_joint("Head")]
                    .position.y;
    lowest_head = std::min(lowest_head, last_head);
    const std::size_t spine = *shoved->rig().find_joint("Spine");
    furthest_rocked =
        std::max(furthest_rocked,
                 angle_between(test::clip_pose(room(), shoved->name(), time).joint(spine).rotation,
                               test::final_pose(room(), shoved->name()).joint(spine).rotation));
  });
  EXPECT_LT(lowest_head, 0.5);
  EXPECT_GT(last_head, 1.2);
  EXPECT_GT(furthest_rocked, 0.1F);
}

TEST_F(Swarms, UseTheAssetsThatTheRoomHas) {
  serve_other_hero([](anim::Clip&) {});
  const std::uint64_t revision = room().catalog().revision();
  EXPECT_EQ(faults_of(run_one()), "");
  EXPECT_EQ(room().catalog().revision(), revision);
}

TEST_F(Swarms, CatchAServerWhoseClipsMoveDifferently) {
  serve_other_hero(
      [](anim::Clip& clip) { clip.joints.erase(clip.joints.begin(), clip.joints.begin() + 2); });
  const Report report = run_one();
  EXPECT_THAT(faults_of(report), testing::StartsWith("the p99 error of "));
}

TEST_F(Swarms, CatchAServerThatSendsOtherEvents) {
  serve_other_hero([](anim::Clip& clip) { clip.markers = {{"step", 0.1}}; });
  const Report report = run_one();
  EXPECT_GT(report.totals.events.unexpected, 0U);
  EXPECT_THAT(faults_of(report), HasSubstr("got an unexpected 'marker'"));
}

TEST_F(Swarms, CatchAViewerThatIsNotSentACharacter) {
  const Report report = run_one(sample_packs(), [&](double) {
    static_cast<void>(room().apply(Hide{"run0-viewer-2", "run0.1-4"}));
  });
  EXPECT_GT(report.totals.events.missing(), 0U);
  EXPECT_THAT(faults_of(report), HasSubstr("run0-viewer-2 never got"));
}

TEST_F(Swarms, LoseNoEventOrSampleToChurnOnALossyLink) {
  settings.churn = true;
  settings.seconds = 25;
  is_lost = std::bernoulli_distribution(0.15);
  const Report report = run_one();
  EXPECT_EQ(faults_of(report, 0.3), "");
  EXPECT_GT(report.totals.joins, 12U);
  EXPECT_EQ(report.unchecked, 0U);
  EXPECT_THAT(room::saved_state(room()), testing::IsEmpty());
}

TEST_F(Swarms, GoOnAfterTheServerIsRestarted) {
  settings.seconds = 16;
  std::uint64_t events_before = 0;
  const Report report = run_one(sample_packs(), [&](double seconds) {
    if (seconds == 4) server.reset();
    if (seconds == 7) start_server();
    if (seconds == 7) events_before = swarms.front()->report().totals.events.received;
  });
  EXPECT_EQ(faults_of(report), "");
  EXPECT_EQ(report.totals.connections_lost, 3U);
  EXPECT_GT(report.unchecked, 0U);
  EXPECT_GT(report.totals.events.received, events_before + 3 * 5 * 4);
}

TEST_F(Swarms, FailIfTheServerNeverComesBack) {
  const Report report = run_one(sample_packs(), [&](double seconds) {
    if (seconds == 4) server.reset();
  });
  EXPECT_THAT(faults_of(report), HasSubstr("only 0 of 3 clients were connected at the end"));
}

TEST_F(Swarms, SayWhyTheyCannotJoin) {
  settings.room = "other";
  const Swarm& swarm = add_swarm();
  run();
  EXPECT_THAT(swarm.status().error().message, HasSubstr("cannot join room 'other' at 127.0.0.1:"));
}

TEST_F(Swarms, PlayAnyRigWithPhysics) {
  settings.physics = true;
  const std::vector<std::filesystem::path> files{"tests/fuzz/seeds/bvh/arm.bvh"};
  const Report report = run_one(*read_packs(files, {.scale = 0.01}));
  EXPECT_EQ(faults_of(report), "");
  EXPECT_GT(report.totals.events.received, 0U);
}

TEST_F(Swarms, AgreeOnEventsForEveryKindOfRealFile) {
  SKIP_WITHOUT_CORPUS();
  const std::filesystem::path corpus = test::corpus_folder();
  const std::vector files{corpus / "gltf/RobotExpressive.glb", corpus / "bvh/09_01.bvh",
                          corpus / "roblox/r6_walk.rbxmx", corpus / "roblox/r15_walk.rbxmx",
                          corpus / "meshcraft/animation_demo.mc3.xml"};
  const Packs packs = *read_packs(files, {.scale = 0.056444, .skip_frames = 1});
  EXPECT_EQ(find_parts(packs)->size(), files.size());
  EXPECT_EQ(faults_of(run_one(packs), 0.1), "");
}

TEST_F(Swarms, CheckAnalogPlayersAndTheirOwnersInBothModesAndUnderLoss) {
  settings.analog = true;
  for (const Mode mode : {Mode::kJoints, Mode::kHybrid}) {
    settings.mode = mode;
    is_lost = std::bernoulli_distribution(mode == Mode::kHybrid ? 0.05 : 0);
    swarms.clear();
    start_server();
    const Report report = run_one();
    EXPECT_EQ(faults_of(report), "");
    EXPECT_EQ(report.owners, 3U);
    EXPECT_GT(report.totals.events.received, 200U);
    EXPECT_GT(report.error.count(), 5000U);
  }
}

TEST_F(Swarms, NoticeAServerThatOverrulesTheirOwners) {
  settings.analog = true;
  room().set_veto([](std::string_view /*viewer*/, const Command& command) {
    return std::holds_alternative<Move>(command) ? Error{ErrorCode::kForbidden, "rooted"}
                                                 : Status();
  });
  EXPECT_THAT(faults_of(run_one()),
              testing::AllOf(HasSubstr("was refused: move: rooted"), HasSubstr("p99 error")));
}

}  // namespace
}  // namespace posewire::bots
