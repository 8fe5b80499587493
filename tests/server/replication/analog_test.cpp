// Characters that are steered in every tick: what they cost, and how well they are shown.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <algorithm>

#include "tests/support/analog_crowd.h"
#include "tests/support/bare_room.h"
#include "tests/support/files.h"
#include "tests/support/session.h"
#include "tests/support/sets.h"

namespace posewire::test {
namespace {

using Style = AnalogCrowd::Style;

class Analog : public testing::Test, protected Session {
 protected:
  struct Figures {
    double bytes = 0;  // A second.
    double p99 = 0;
    double starved = 0;
  };

  void gather(Style style, int players = 64, bool real = false) {
    crowd.emplace(room(), style, players, real);
    world().before_tick = [this](room::Room& room) { crowd->drive(room); };
  }

  Viewer& watch(const std::string& name, ClientOptions options,
                sim::LinkSettings link = link_with_rtt(0.15)) {
    Viewer& viewer = join({.name = name,
                           .client = std::move(options),
                           .link = std::move(link),
                           .frame_jitter = std::chrono::milliseconds(2)});
    viewer.measured = false;
    return viewer;
  }

  // Over the next five seconds, in which each player makes all its moves.
  Figures measure(Viewer& viewer) {
    viewer.display = {};
    viewer.measured = true;
    const std::uint64_t before = viewer.bytes();
    run_to(now() + 5);
    viewer.measured = false;
    EXPECT_EQ(viewer.client().state(), ConnectionState::kConnected);
    return {static_cast<double>(viewer.bytes() - before) / 5, viewer.display.error().quantile(0.99),
            viewer.display.starved()};
  }

  std::optional<AnalogCrowd> crowd;
};

sim::LinkSettings lossy(double loss) {
  return {.delay = from_seconds(0.075), .jitter = from_seconds(0.02), .loss = loss};
}

class AnalogFigures : public Analog, public testing::WithParamInterface<bool> {
 protected:
  void SetUp() override {
    if (GetParam()) {
      SKIP_WITHOUT_CORPUS();
    }
  }
};

INSTANTIATE_TEST_SUITE_P(Characters, AnalogFigures, testing::Bool(),
                         [](const auto& test) { return test.param ? "Real" : "StandIn"; });

TEST_P(AnalogFigures, BlendsAreCheapAndExactInHybridModeAndStandUpToLoss) {
  gather(Style::kGraph, 64, GetParam());
  Viewer& clean = watch("clean", {.mode = Mode::kHybrid});
  Viewer& poor = watch("poor", {.mode = Mode::kHybrid}, lossy(0.05));
  Viewer& joints = watch("joints", {});
  run_to(8);
  const Figures figures = measure(clean);
  EXPECT_LT(figures.bytes, 30'000);
  EXPECT_LT(figures.p99, 0.003);
  EXPECT_LT(measure(poor).p99, 0.03);
  EXPECT_LT(measure(joints).bytes, 140'000);
}

TEST_P(AnalogFigures, BlendingByHandIsCheapTooAndALargeBudgetDoesNoHarm) {
  gather(Style::kAdjust, 64, GetParam());
  Viewer& clean = watch("clean", {.mode = Mode::kHybrid});
  Viewer& rich = watch("rich", {.mode = Mode::kHybrid, .budget = 4'000'000}, lossy(0.02));
  Viewer& joints = watch("joints", {});
  run_to(8);
  const Figures figures = measure(clean);
  EXPECT_LT(figures.bytes, 80'000);
  EXPECT_LT(figures.p99, 0.003);
  EXPECT_LT(measure(rich).p99, 0.03);
  EXPECT_LT(measure(joints).bytes, 180'000);
}

TEST_P(AnalogFigures, ControlsKeepTheToleranceAtTicks) {
  gather(Style::kGraph, 16, GetParam());
  Viewer& viewer = watch("v", {.mode = Mode::kHybrid});
  run_to(6);
  for (int tick = 180; tick < 330; ++tick) {
    show(viewer, tick / 30.0);
    for (const Character& character : viewer.client().characters())
      ASSERT_LT(error_of(viewer, character.name()), 0.001) << character.name() << " at " << tick;
  }
}

TEST_F(Analog, AFarCharacterCostsInProportionToItsTiersRate) {
  gather(Style::kGraph, 1);
  crowd->fights = false;
  std::map<double, Viewer*> by_height;
  for (const double height : {0.0, 20.0, 60.0})
    by_height[height] = &watch(std::to_string(height), {.mode = Mode::kHybrid});
  world().before_tick = [&](room::Room& room) {
    crowd->drive(room);
    const glm::dvec3 at = room.find("p0")->root().position;
    for (const auto& [height, viewer] : by_height)
      apply(Focus{.viewer = viewer->peer->name, .position = Position{at.x, height, at.z}});
  };
  const auto pose_bytes = [&](double height) {
    return server_side(*by_height[height]).traffic().pose_bytes;
  };
  run_to(5);
  const std::array before{pose_bytes(0), pose_bytes(20), pose_bytes(60)};
  run_to(25);
  const auto near = static_cast<double>(pose_bytes(0) - before[0]);
  // Frames that are further apart say less about each other, so each is somewhat larger.
  EXPECT_LT(pose_bytes(20) - before[1], 1.25 * near * 10 / 30);
  EXPECT_LT(pose_bytes(60) - before[2], 1.7 * near * 2 / 30);
}

TEST_F(Analog, ThreeHundredThatAreAdjustedInEveryTickFitASmallBudgetInTheSlowestTier) {
  gather(Style::kAdjust, 300);
  // All but five are kept 60 m below the viewer, with their circles drawn small.
  world().before_tick = [this](room::Room& room) {
    int index = 0;
    for (Command command : crowd->commands_at(room.time())) {
      if (auto* move = std::get_if<Move>(&command))
        move->position = {move->position->x / 50, index++ < 5 ? 0.0 : -60.0,
                          move->position->z / 50};
      ASSERT_TRUE(succeeds(room.apply(command)));
    }
  };
  apply(Focus{.viewer = "v", .position = Position()});
  Viewer& viewer = watch("v", {.mode = Mode::kHybrid, .budget = 32'000});
  run_to(35);
  const Figures figures = measure(viewer);
  EXPECT_EQ(viewer.client().characters().size(), 300);
  EXPECT_LT(figures.bytes, 32'000);
  EXPECT_LT(figures.starved, 0.01);
}

TEST_F(Analog, AViewerThatIsShortOfBudgetSaysSoAndIsShownFewerRatherThanClosed) {
  gather(Style::kAdjust, 40);
  Viewer& viewer = watch("v", {.mode = Mode::kHybrid, .budget = 4'000});
  run_to(40);
  EXPECT_GT(measure(viewer).starved, 0.5);
  EXPECT_THAT(viewer.client().characters().size(), testing::AllOf(testing::Gt(2), testing::Lt(40)));
  EXPECT_LT(server_side(viewer).channel().queued_bytes(net::Stream::kRecords), 20'000);
}

TEST_F(Analog, ALateJoinerHasTheSamePhase) {
  gather(Style::kGraph, 1);
  Viewer& early = watch("early", {.mode = Mode::kHybrid});
  run_to(20);
  Viewer& late = watch("late", {.mode = Mode::kJoints});
  const auto phase_for = [](Viewer& viewer) {
    return viewer.client().find("p0").value().tracks()[0].time;
  };
  for (Viewer* viewer : {&late, &early}) {
    const double time = std::ceil(now()) + 1.01;
    show(*viewer, time);
    std::vector<TrackState> truth;
    room().find("p0")->timeline().states_at(RoomTime(from_seconds(time)), truth);
    EXPECT_NEAR(phase_for(*viewer), truth[0].time, 1e-3);
  }
}

TEST_F(Analog, AGroupFadeIsOneSmallRecord) {
  apply(Spawn{.character = "c", .rig = "t"});
  for (int index = 0; index < 20; ++index)
    apply(Play{.character = "c", .clip = "t/ten", .track = std::to_string(index)});
  Viewer& viewer = watch("v", {.mode = Mode::kHybrid});
  run_to(2);
  const auto queued = [&] {
    return server_side(viewer).channel().progress(net::Stream::kRecords).queued;
  };
  const std::uint64_t before = queued();
  apply(StopAll{"c"});
  run_to(3);
  EXPECT_LT(queued() - before, 50);
  EXPECT_THAT(viewer.client().find("c").value().tracks(), testing::IsEmpty());
}

TEST_F(Analog, APausedRoomCostsNoPosesAndKeepsItsViewers) {
  gather(Style::kGraph, 4);
  Viewer& viewer = watch("v", {.mode = Mode::kHybrid});
  run_to(4);
  world().before_tick = nullptr;
  apply(TimeScale{.scale = 0});
  run_to(12);
  const std::uint64_t pose_bytes = server_side(viewer).traffic().pose_bytes;
  run_to(60);
  EXPECT_EQ(server_side(viewer).traffic().pose_bytes, pose_bytes);
  EXPECT_EQ(viewer.client().find("p0").value().time_scale(), 0);
  EXPECT_LT(error_of(viewer, "p0"), 0.001);
  apply(TimeScale{.scale = 1});
  show(viewer, 61);
  EXPECT_LT(error_of(viewer, "p0"), 0.001);
}

TEST(ReleasedClient, InACrowdThatIsBlendedByHandIsSentJointsAndEveryEvent) {
  BareRoom bare({});
  AnalogCrowd crowd(bare.room(), Style::kAdjust, 48, false);
  BareRoom::Peer& old =
      bare.join("old", {.preferences = {Mode::kHybrid}, .abilities = released_abilities()});
  std::vector<std::string> expected;
  std::vector<std::string> heard;
  const auto note = [](std::vector<std::string>& list, const Event& event) {
    if (event.time > 6 && event.time < 11)
      list.push_back(std::string(event.character) + " " + describe(event));
  };
  for (int tick = 0; tick < 360; ++tick) {
    crowd.drive(bare.room());
    bare.run(1);
    bare.room().state().for_each_event([&](const Event& event) { note(expected, event); });
    for (const Event& event : old.inbox.events.events()) note(heard, event);
  }
  ASSERT_FALSE(old.connection.ended());
  EXPECT_EQ(old.connection.replica()->shown().size(), 48);
  EXPECT_GT(expected.size(), 1000);
  std::ranges::sort(expected);
  std::ranges::sort(heard);
  EXPECT_EQ(heard, expected);
}

TEST(TheLeastBudget, StillGetsItsRigWhileRecordsPileUp) {
  Session session;
  AnalogCrowd crowd(session.room(), AnalogCrowd::Style::kAdjust, 6, false);
  session.world().before_tick = [&](room::Room& room) { crowd.drive(room); };
  Session::Viewer& viewer = session.join({.name = "v", .client = {.budget = 2000}});
  viewer.measured = false;
  session.run_to(12);
  EXPECT_FALSE(viewer.client().characters().empty());
}

}  // namespace
}  // namespace posewire::test
