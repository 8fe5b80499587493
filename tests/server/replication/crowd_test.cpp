// Interest, budgets and the bytes that a crowd costs.
#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>

#include "common/assets/assets.h"
#include "tests/support/corpus_crowds.h"
#include "tests/support/files.h"
#include "tests/support/session.h"

namespace posewire::test {
namespace {

using Viewer = Session::Viewer;

void add_hero(Session& session, const std::string& name, Position position,
              const std::string& clip = "hero/Walk") {
  if (!session.room().catalog().rig("hero"))
    session.apply(Load{.name = "hero", .path = "examples/assets/hero.mc3.xml"});
  session.apply(Spawn{.character = name, .rig = "hero", .position = position});
  session.apply(Play{.character = name, .clip = clip, .time = position.x / 7});
}

std::uint64_t frames_in_a_second(Session& session, Viewer& viewer) {
  const std::uint64_t before = viewer.client().stats().poses_received;
  session.world().run_for(std::chrono::seconds(1));
  return viewer.client().stats().poses_received - before;
}

TEST(Interest, RateFallsWithDistanceAndDoesNotFlapAtTheLines) {
  Session session;
  add_hero(session, "c", {});
  Viewer& viewer = session.join({.name = "v", .link = link_with_rtt(0.1)});
  const std::vector<std::pair<double, int>> rate_by_distance{
      {5, 30},  {10.5, 30}, {12, 10}, {10.5, 10}, {32, 10}, {34, 2},
      {105, 2}, {115, 0},   {105, 0}, {99, 2},    {29, 10}, {9, 30}};
  for (const auto& [distance, rate] : rate_by_distance) {
    session.apply(Focus{"v", Position{0, 0, -distance}});
    session.world().run_for(std::chrono::seconds(2));  // Frames thin out as the lag grows.
    EXPECT_EQ(frames_in_a_second(session, viewer), rate) << "at " << distance << " m";
  }
  EXPECT_EQ(viewer.comings_and_goings.size(), 3);
}

TEST(Interest, AFarCharacterMovesSmoothlyBetweenItsFewFrames) {
  Session session;
  add_hero(session, "c", {}, "hero/Idle");
  session.world().before_tick = [](room::Room& room) {
    EXPECT_TRUE(succeeds(room.apply(Move{"c", Position{50 + to_seconds(room.time()), 0, 0}})));
  };
  session.apply(Focus{"v", Position{}});
  Viewer& viewer = session.join({.name = "v", .link = link_with_rtt(0.1)});
  session.run_to(10);
  EXPECT_LT(viewer.display.starved(), 0.01);
  EXPECT_LT(viewer.display.error().max(), 0.06);
  EXPECT_NEAR(viewer.client().time() - viewer.client().find("c")->time(), 14 / 30.0, 0.001);
}

TEST(Interest, FollowsACharacterAndAlwaysIncludesOnesOwn) {
  Session session;
  session.apply(Spawn{.character = "scout", .rig = "t", .position = {-5000, 0, 0}});
  session.apply(Spawn{.character = "own", .rig = "t", .owner = "v", .position = {9000, 0, 0}});
  session.apply(Spawn{.character = "tower", .rig = "t", .position = {250, 0, -250}});
  session.apply(Focus{.viewer = "v", .character = "scout"});
  Viewer& viewer = session.join({.name = "v"});
  session.run_to(1);
  session.apply(Move{.character = "scout", .position = Position{199, 0, -199}, .teleport = true});
  session.run_to(2);
  EXPECT_THAT(viewer.comings_and_goings,
              testing::UnorderedElementsAre("0.00 entered own", "0.00 entered scout",
                                            "1.00 entered tower"));
}

// The most bytes that the viewer was sent in any one second, to the tick.
class BusiestSecond {
 public:
  void note(std::uint64_t total) {
    totals_.push_back(total);
    most_ = std::max(most_, total - (totals_.size() > 30 ? totals_[totals_.size() - 31] : 0));
  }
  std::uint64_t bytes() const { return most_; }

 private:
  std::vector<std::uint64_t> totals_;
  std::uint64_t most_ = 0;
};

Position place_in_crowd(int index) {
  const double distance = index < 5 ? 5 : 31 + index % 69;
  return {distance * std::sin(index), 0, distance * std::cos(index)};
}

void expect_budget_to_be_shared(Session& session, std::uint32_t budget) {
  session.apply(Focus{"v", Position{}});
  Viewer& viewer = session.join({.name = "v",
                                 .client = {.budget = budget},
                                 .link = link_with_rtt(0.1),
                                 .frames_per_second = 30});
  viewer.measured = false;
  BusiestSecond busiest;
  Tick longest_near_wait = 0;
  Tick longest_far_wait = 0;
  for (int tick = 1; tick <= 20 * 30; ++tick) {
    session.run_to(tick / 30.0);
    busiest.note(viewer.bytes());
    if (tick < 15 * 30) continue;
    ASSERT_EQ(viewer.client().characters().size(), session.room().characters().size());
    for (const auto& seen : session.server_side(viewer).interest().subscriptions().all()) {
      Tick& longest = seen.tier == 0 ? longest_near_wait : longest_far_wait;
      longest = std::max(longest, tick - seen.due + seen.sender.interval());
    }
  }
  testing::Test::RecordProperty("busiest_second", static_cast<int>(busiest.bytes()));
  testing::Test::RecordProperty("longest_far_wait", static_cast<int>(longest_far_wait));
  EXPECT_LE(busiest.bytes(), budget);
  EXPECT_GT(busiest.bytes(), budget * 0.9);
  EXPECT_EQ(longest_near_wait, 1);
  EXPECT_LE(longest_far_wait, 60);
}

TEST(Budget, HoldsInEverySecondWhileTheNearKeepTheirRateAndNobodyStarves) {
  Session session;
  for (int index = 0; index < 300; ++index)
    add_hero(session, std::to_string(index), place_in_crowd(index));
  expect_budget_to_be_shared(session, 12'000);
}

TEST(Budget, IsSharedAmongAThousandHumanoids) {
  SKIP_WITHOUT_CORPUS();
  Session session;
  ASSERT_TRUE(succeeds(session.room().load(humanoid())));
  const std::vector<std::string> loops = humanoid_loops();
  for (int index = 0; index < 1000; ++index) {
    const std::string name = std::to_string(index);
    session.apply(Spawn{.character = name, .rig = "man", .position = place_in_crowd(index)});
    session.apply(Play{.character = name,
                       .clip = loops[static_cast<std::size_t>(index) % loops.size()],
                       .time = index * 0.013,
                       .looped = true});
  }
  expect_budget_to_be_shared(session, 32'000);
}

TEST(Budget, TheSmallestStillShowsEveryone) {
  Session session;
  for (int index = 0; index < 6; ++index)
    add_hero(session, std::to_string(index), {1.0 * index, 0, 0});
  Viewer& viewer =
      session.join({.name = "v", .client = {.budget = 2000}, .link = link_with_rtt(0.1)});
  BusiestSecond busiest;
  for (int tick = 1; tick <= 15 * 30; ++tick) {
    session.run_to(tick / 30.0);
    busiest.note(viewer.bytes());
  }
  EXPECT_LE(busiest.bytes(), 2000);
  EXPECT_EQ(viewer.client().characters().size(), 6);
  EXPECT_GE(frames_in_a_second(session, viewer), 12);
}

TEST(Budget, BacksOffOnANarrowLinkInsteadOfFillingItsQueue) {
  Session session;
  for (int index = 0; index < 40; ++index)
    add_hero(session, std::to_string(index), {1.0 * index, 0, 0});
  Viewer& viewer = session.join(
      {.name = "v",
       .link = {.delay = from_seconds(0.04), .bandwidth = 20'000, .queue_bytes = 60'000}});
  viewer.measured = false;
  session.run_to(15);
  const sim::LinkStats before = viewer.peer->down.stats();
  viewer.delay = {};
  session.run_to(25);
  EXPECT_EQ(viewer.peer->down.stats().overflowed, before.overflowed);
  EXPECT_GT(viewer.bytes() - before.bytes_sent, 10 * 12'000);
  EXPECT_LT(viewer.delay.mean(), 0.5);  // A full queue would hold 3 s.
}

anim::Clip large_clip() {
  anim::Clip large = slide(0, 0, 100, {"body"});
  anim::ScalarCurve& curve = large.joints[0].translation[0] = {};
  for (int key = 0; key <= 12'000; ++key) {
    curve.times.push_back(static_cast<float>(key) / 120);
    curve.values.push_back(std::sin(static_cast<float>(key) / 120));
  }
  return large;
}

TEST(Budget, ALargeClipSharesItWithoutStallingPoses) {
  Session session;
  const anim::Clip large = large_clip();
  session.apply(Load{.name = "t", .data = wire::encode(with_clip(test_bundle(), "long", large))});
  session.apply(Spawn{.character = "c", .rig = "t"});
  session.apply(Play{"c", "t/long"});
  Viewer& viewer = session.join({.name = "v",
                                 .client = {.mode = Mode::kHybrid, .budget = 20'000},
                                 .link = link_with_rtt(0.1)});
  session.run_to(1);
  EXPECT_EQ(frames_in_a_second(session, viewer), 30);
  session.run_to(8);
  EXPECT_GT(session.server_side(viewer).traffic().asset_bytes, wire::encode(large).size());
  EXPECT_EQ(frames_in_a_second(session, viewer), 0);
  EXPECT_EQ(viewer.display.starved(), 0);
  EXPECT_LT(viewer.display.error().max(), 0.0015);
}

TEST(Budget, ALargeClipComesQuicklyWhenTheRoundTripIsShort) {
  Session session;
  session.apply(
      Load{.name = "t", .data = wire::encode(with_clip(test_bundle(), "long", large_clip()))});
  session.apply(Spawn{.character = "c", .rig = "t"});
  session.apply(Play{"c", "t/long"});
  for (const double rtt : {0.0, 0.04}) {
    Viewer& viewer = session.join({.name = std::to_string(rtt),
                                   .client = {.mode = Mode::kHybrid},
                                   .link = link_with_rtt(rtt)});
    session.run_to(session.now() + 2);
    EXPECT_EQ(frames_in_a_second(session, viewer), 0) << rtt;
  }
}

TEST(Budget, ALargeClipDoesNotFloodALinkThatIsNarrowerThanTheBudget) {
  Session session;
  session.apply(
      Load{.name = "t", .data = wire::encode(with_clip(test_bundle(), "long", large_clip()))});
  session.apply(Spawn{.character = "c", .rig = "t"});
  session.apply(Play{"c", "t/long"});
  Viewer& viewer = session.join({.name = "v",
                                 .client = {.mode = Mode::kHybrid},
                                 .link = {.delay = from_seconds(0.05), .bandwidth = 20'000}});
  session.run_to(12);
  EXPECT_EQ(frames_in_a_second(session, viewer), 0);
  EXPECT_LT(viewer.display.starved(), 0.02);
  EXPECT_LT(viewer.delay.mean(), 0.27);
}

TEST(Hybrid, NeverShowsTheRestPoseWhileAClipIsOnItsWay) {
  Session session;
  for (int index = 0; index < 60; ++index) {
    session.apply(Spawn{std::to_string(index), "t"});
    session.apply(
        Play{.character = std::to_string(index), .clip = "t/ten", .fade = 0, .group = "g"});
  }
  Viewer& viewer = session.join({.name = "v",
                                 .client = {.mode = Mode::kHybrid, .budget = 12'000},
                                 .link = {.delay = from_seconds(0.2), .loss = 0.2, .burst = 3}});
  session.run_to(8);
  for (int index = 0; index < 60; ++index)
    session.apply(Play{.character = std::to_string(index), .clip = "t/twenty", .group = "g"});
  float least = 10;
  viewer.on_frame = [&] {
    for (const Character& character : viewer.client().characters())
      least = std::min(least, character.local_pose()[0].translation.x);
  };
  session.run_to(14);
  EXPECT_GT(least, 9);
  EXPECT_LT(session.error_of(viewer, "59"), 0.001);
}

TEST(Interest, ACharacterThatComesNearIsShownOnTimeWithinHalfASecond) {
  Session session;
  add_hero(session, "c", {50, 0, 0});
  session.apply(Focus{"v", Position{}});
  Viewer& viewer = session.join({.name = "v", .link = link_with_rtt(0.1)});
  session.run_to(3);
  session.apply(Focus{.viewer = "v", .character = "c"});
  session.show(viewer, 3.5);
  EXPECT_NEAR(viewer.client().find("c")->time(), 3.5, 1e-6);
  EXPECT_LT(session.error_of(viewer), 0.001);
}

TEST(Hybrid, FetchesAClipOnceWithACacheAndAgainIfThatIsDamaged) {
  const ScratchFolder cache;
  const auto asset_bytes_of_a_visit = [&] {
    Session session;
    add_hero(session, "c", {});
    Viewer& viewer = session.join(
        {.name = "v",
         .client = {.mode = Mode::kHybrid, .cache_folder = (cache.path() / "clips").string()}});
    session.run_to(1);
    EXPECT_EQ(frames_in_a_second(session, viewer), 0);
    EXPECT_LT(session.error_of(viewer), 1e-5);
    return session.server_side(viewer).traffic().asset_bytes;
  };
  const std::uint64_t cold = asset_bytes_of_a_visit();
  EXPECT_LT(asset_bytes_of_a_visit(), cold - 500);
  const std::filesystem::path file = *std::filesystem::directory_iterator(cache.path() / "clips");
  cache.write("clips/" + file.filename().string(),
              std::string(std::filesystem::file_size(file), 'x'));
  EXPECT_EQ(asset_bytes_of_a_visit(), cold);
  EXPECT_LT(asset_bytes_of_a_visit(), cold - 500);
}

TEST(FanOut, ViewersThatShareFramesEachGetExactlyWhatTheyWouldAlone) {
  const auto bytes_and_error = [](int others) {
    Session session;
    for (int index = 0; index < 4; ++index)
      add_hero(session, std::to_string(index), {1.0 * index, 0, 0});
    Viewer& viewer =
        session.join({.name = "v", .link = {.delay = from_seconds(0.05), .loss = 0.05}});
    session.run_to(1);
    for (int index = 0; index < others; ++index) {
      session
          .join({.name = std::to_string(index),
                 .link = {.delay = from_seconds(0.02 * index), .loss = 0.1}})
          .measured = false;
    }
    session.run_to(4);
    return std::pair(viewer.bytes(), viewer.display.error().mean());
  };
  EXPECT_EQ(bytes_and_error(6), bytes_and_error(0));
}

}  // namespace
}  // namespace posewire::test
