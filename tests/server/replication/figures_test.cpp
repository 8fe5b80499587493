// The README's figures, other than times: on the corpus if it is there, and always on stand-ins.
#include <gtest/gtest.h>

#include <cmath>

#include "tests/bench/room/plain_server.h"
#include "tests/common/codec/takes.h"
#include "tests/support/corpus_crowds.h"
#include "tests/support/files.h"
#include "tests/support/require.h"
#include "tests/support/session.h"
#include "tests/support/stand_ins.h"
#include "tests/support/walkers.h"

namespace posewire::test {
namespace {

using Pack = std::shared_ptr<const room::AssetPack>;

enum class Data : std::uint8_t { kStandIns, kCorpus };

// Bounds are just beyond what is measured today, or else are the published ratios.
class Figures : public testing::TestWithParam<Data> {
 protected:
  void SetUp() override {
    if (on_corpus()) {
      SKIP_WITHOUT_CORPUS();
    }
  }

  static bool on_corpus() { return GetParam() == Data::kCorpus; }

  static std::vector<Pack> motion_capture() {
    if (on_corpus()) return capture_takes();
    std::vector<Pack> packs;
    for (const anim::Bundle& take : stand_in_takes()) packs.push_back(require(room::prepare(take)));
    return packs;
  }

  static Pack man() {
    return on_corpus() ? humanoid() : require(room::prepare(stand_in_humanoid()));
  }
};

INSTANTIATE_TEST_SUITE_P(On, Figures, testing::Values(Data::kStandIns, Data::kCorpus),
                         [](const auto& data) {
                           return data.param == Data::kCorpus ? "Corpus" : "StandIns";
                         });

TEST_P(Figures, MotionCaptureTakes33BytesATickWithinAMillimetre) {
  Takes takes;
  for (const Pack& pack : motion_capture()) takes.push_back(takes_of(pack->bundle).at(0));
  const Cost cost = cost_of(takes, 0.001, Stream::kWithMemory, true);
  EXPECT_LE(cost.worst_error, 0.001);
  EXPECT_LE(cost.bytes, 33.5);
}

// A small copy of the room benchmark's crowd, at full rate.
double bytes_sent_by(const MakeServer& server, const Pack& pack) {
  LoopbackRoom loaded({}, server);
  Walkers walkers(loaded.room(), pack);
  loaded.commands = [&](RoomTime time) { return walkers.moves_at(time); };
  walkers.add(50, {}, 60);
  for (const int round_trip : {30, 115, 200}) {
    loaded.join(std::to_string(round_trip), Mode::kJoints, 0.001,
                std::chrono::milliseconds(round_trip));
  }
  loaded.run(45);
  const bots::Listener::Traffic received = loaded.run(30).received;
  EXPECT_EQ(received.frames, 50 * 3 * 30);
  return static_cast<double>(received.bytes);
}

TEST_P(Figures, ARoomSendsAFifthOfAPlainServersBytes) {
  const Pack pack = man();
  const double share =
      bytes_sent_by(posewire_server, pack) / bytes_sent_by(plain_server(Encoding::kOnce), pack);
  EXPECT_LT(share, on_corpus() ? 0.185 : 0.2);
}

TEST_P(Figures, MotionCaptureIsShownSoonAndSmoothlyOnALossyLink) {
  Session session;
  for (const Pack& take : motion_capture()) {
    const std::string& name = take->bundle.name;
    ASSERT_TRUE(succeeds(session.room().load(take)));
    session.apply(Spawn{.character = name, .rig = name});
    session.apply(Play{.character = name, .clip = name, .looped = true});
  }
  const Session::Viewer& viewer = session.join(
      {.name = "v",
       .link = {.delay = from_seconds(0.05), .jitter = from_seconds(0.02), .loss = 0.05}});
  session.run_to(15);
  EXPECT_LT(viewer.display.starved(), 0.01);
  // Real takes have sudden moves, which interpolate worse than any of the stand-ins.
  EXPECT_LT(viewer.display.error().quantile(0.99), on_corpus() ? 0.017 : 0.0035);
  EXPECT_LT(viewer.delay.mean(), 0.175);
}

struct BytesASecond {
  double joints = 0;
  double hybrid = 0;
};

// Of 100 humanoids that each change to another loop every 2 s, and walk round a circle at `speed`.
BytesASecond rates_of_a_crowd(const Pack& pack, double speed) {
  constexpr std::size_t kCrowd = 100;
  constexpr double kRadius = 5;
  std::vector<std::string> loops;
  for (const auto& [name, clip] : pack->bundle.clips) {
    if (name.ends_with("_Loop")) loops.push_back(pack->bundle.full_name(name));
  }
  Session session;
  require(session.room().load(pack));
  for (std::size_t index = 0; index < kCrowd; ++index)
    session.apply(Spawn{std::to_string(index), pack->bundle.name});
  session.world().before_tick = [&](room::Room& room) {
    for (std::size_t index = 0; index < kCrowd; ++index) {
      const std::string name = std::to_string(index);
      const std::size_t own_tick = static_cast<std::size_t>(room.tick()) + 2 * index;
      session.apply(Play{.character = name,
                         .clip = loops[(own_tick / 60 + index) % loops.size()],
                         .fade = 0.25,
                         .looped = true,
                         .group = "g"});
      const double angle = static_cast<double>(own_tick) / 30 * speed / kRadius;
      session.apply(Move{name, Position{-kRadius * std::cos(angle), 0, kRadius * std::sin(angle)},
                         to_plain(glm::angleAxis(static_cast<float>(angle), glm::vec3(0, 1, 0)))});
    }
  };
  Session::Viewer& joints = session.join({.name = "joints", .link = link_with_rtt(0.1)});
  Session::Viewer& hybrid = session.join(
      {.name = "hybrid", .client = {.mode = Mode::kHybrid}, .link = link_with_rtt(0.1)});
  joints.measured = hybrid.measured = false;
  session.run_to(8);  // By now the clips have been downloaded, and frames are chained.
  const std::pair before(joints.bytes(), hybrid.bytes());
  hybrid.measured = true;
  session.run_to(12);
  const double error = hybrid.display.error().quantile(0.99);
  EXPECT_LT(error, 0.002);
  const BytesASecond rates{static_cast<double>(joints.bytes() - before.first) / 4,
                           static_cast<double>(hybrid.bytes() - before.second) / 4};
  testing::Test::RecordProperty("figures", fmt::format("joints {} B/s, hybrid {} B/s and {:.5f} m",
                                                       rates.joints, rates.hybrid, error));
  return rates;
}

TEST_P(Figures, HybridModeTakesUnderATwentiethOfTheBytesOnTheSpot) {
  const BytesASecond rates = rates_of_a_crowd(man(), 0);
  EXPECT_LT(rates.hybrid, 5600);
  EXPECT_GT(rates.joints / rates.hybrid, 20);
}

TEST_P(Figures, HybridModeTakesUnderASeventhOfTheBytesWhileCharactersWalk) {
  const BytesASecond rates = rates_of_a_crowd(man(), 1.4);
  EXPECT_GT(rates.joints / rates.hybrid, 7);
}

}  // namespace
}  // namespace posewire::test
