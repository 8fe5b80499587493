// Connections through stalls, slow rooms, changes of address, sleep and narrow paths.
#include <gmock/gmock.h>
#include <cmath>

#include "tests/support/session.h"

namespace posewire::test {
namespace {

using namespace std::chrono_literals;

RoomTime at_second(double seconds) {
  return RoomTime(from_seconds(seconds));
}

void start_stepping(Session& session, const std::string& name = "c") {
  session.apply(Spawn{.character = name,
                      .rig = "t",
                      .owner = "ann",
                      .when_owner_leaves = WhenOwnerLeaves::kDespawn});
  session.apply(Play{.character = name, .clip = "t/marked", .looped = true});
}

// Those from a time on, as the viewer and as the server had them.
void expect_every_event(Session& session, Session::Viewer& viewer, std::size_t heard_before) {
  session.apply(StopAll{.character = "c", .fade = 0});
  session.run_to(session.now() + 2);
  const std::vector heard(viewer.events.begin() + static_cast<std::ptrdiff_t>(heard_before),
                          viewer.events.end());
  ASSERT_GT(heard.size(), 8U);
  const std::vector<std::string>& all = session.server_events();
  EXPECT_EQ(heard, std::vector(std::ranges::find(all, heard.front()), all.end()));
}

TEST(Crowd, ComesAndGoesOverSeveralTicksAndNobodyIsLeftOut) {
  Session session({.room = {.max_viewers = 300}});
  start_stepping(session);
  std::vector<Session::Viewer*> viewers;
  viewers.reserve(300);
  for (int index = 0; index < 300; ++index) {
    viewers.push_back(&session.join({.name = std::to_string(index)}));
    viewers.back()->measured = false;
  }
  std::size_t served = 0;
  while (served < viewers.size() && session.now() < 2) {
    session.world().run_for(session.room().rate().interval() / 2);
    const std::size_t before = std::exchange(served, 0);
    session.world().host().for_each_viewer(
        [&](const auto& viewer) { served += viewer.is_newcomer() ? 0 : 1; });
    ASSERT_LE(served - before, 128U);
  }
  session.run_to(session.now() + 0.7);
  for (Session::Viewer* viewer : viewers) {
    ASSERT_TRUE(viewer->client().find("c"));
    viewer->client().close();
  }
  session.run_to(session.now() + 0.5);
  EXPECT_EQ(session.world().host().viewer_count(), 0U);
}

class InEachMode : public testing::TestWithParam<Mode> {};
INSTANTIATE_TEST_SUITE_P(, InEachMode, testing::Values(Mode::kJoints, Mode::kHybrid));

TEST_P(InEachMode, DisplayResumesSoonAfterAStall) {
  Session session({.stalls = {outage(4, 7)}});
  start_stepping(session);
  Session::Viewer& viewer =
      session.join({.name = "ann", .client = {.mode = GetParam()}, .link = link_with_rtt(0.1)});
  session.run_to(5);
  EXPECT_TRUE(viewer.client().find("c")->starved());
  session.run_to(7.3);
  for (int step = 0; step < 20; ++step) {
    const double before = viewer.client().time();
    session.run_to(session.now() + 0.1);
    ASSERT_GT(viewer.client().time() - before, 0.05) << "at " << session.now();
  }
  viewer.display = {};
  session.run_to(12);
  EXPECT_LT(viewer.display.starved(), 0.01);
  expect_every_event(session, viewer, 0);
}

TEST_P(InEachMode, DisplayFollowsARoomThatRunsSlow) {
  Session session({.tick_cost = from_seconds(1.0 / 27)});
  start_stepping(session);
  Session::Viewer& viewer =
      session.join({.name = "ann", .client = {.mode = GetParam()}, .link = link_with_rtt(0.1)});
  session.run_to(5);
  viewer.display = {};
  session.run_to(30);
  EXPECT_LT(viewer.display.starved(), 0.02);
  EXPECT_LT(to_seconds(session.room().time()) - viewer.client().time(), 0.25);
}

TEST_P(InEachMode, AConnectionFollowsAChangeOfAddressAndLosesNothing) {
  Session session;
  start_stepping(session);
  sim::LinkSettings link = link_with_rtt(0.15);
  link.loss = 0.05;
  Session::Viewer& viewer = session.join({.name = "ann",
                                          .client = {.mode = GetParam()},
                                          .link = link,
                                          .rebinds = {at_second(3), at_second(8), at_second(13)}});
  session.run_to(2);
  ASSERT_TRUE(viewer.client().send(Focus{.character = "c"}));
  for (const double moved : {3.0, 8.0, 13.0}) {
    session.run_to(moved + 0.3);
    EXPECT_LE(viewer.client().newest_tick(), moved * 30);
    session.run_to(moved + 1.5);
    EXPECT_GT(viewer.client().newest_tick(), (moved + 1.2) * 30);
  }
  EXPECT_EQ(viewer.client().stats().connections, 1U);
  EXPECT_TRUE(session.room().foci().contains("ann"));
  expect_every_event(session, viewer, 0);
}

TEST(Connections, AnOwnerHearsOnceOfEachPlayThoughAnOutageBringsThemTogether) {
  Session session;
  session.apply(Spawn{.character = "c", .rig = "t", .owner = "ann"});
  Session::Viewer& ann =
      session.join({.name = "ann", .role = Role::kOwner, .link = link_with_rtt(0.08)});
  ann.peer->up.configure({.delay = 40ms, .outages = {outage(3, 4.8)}});
  for (const double time : {3.2, 4.5}) {
    session.run_to(time);
    ASSERT_TRUE(ann.client().send(Play{.character = "c", .clip = "t/ramp", .restart = true}));
  }
  session.run_to(8);
  EXPECT_THAT(ann.events, testing::Contains(testing::HasSubstr("played")).Times(2));
}

// The delay looks like a queue's, so congestion control leaves the owner less than its inputs take.
TEST(Connections, AnOwnersInputsDoNotCrowdOutItsPlaysOnASlowLink) {
  Session session;
  session.apply(Spawn{.character = "c", .rig = "t", .owner = "ann", .owner_moves = true});
  Session::Viewer& ann =
      session.join({.name = "ann", .role = Role::kOwner, .link = link_with_rtt(0.08)});
  ann.on_frame = [&] {
    const auto sway = static_cast<float>(std::sin(5 * session.now()));
    EXPECT_TRUE(ann.client().send(Move{"c", Position{session.now(), 0, 0}}));
    EXPECT_TRUE(
        ann.client().send(SetPose{"c", {{"arm", Vec3{sway, 1, 0}}, {"hand", Vec3{0, 1, sway}}}}));
  };
  for (int second = 2; second < 30; ++second) {
    session.run_to(second);
    ann.peer->up.configure({.delay = 40ms + (second % 7) * 60ms});
    const CommandId play =
        *ann.client().send(Play{.character = "c", .clip = "t/ramp", .restart = true});
    session.run_to(second + 0.7);
    EXPECT_EQ(std::ranges::count(ann.replies, play, &Reply::command), 1) << second;
  }
}

TEST(Connections, ASleeperReconnectsAtOnceWithItsFocus) {
  Session session;
  session.apply(Spawn{.character = "near", .rig = "t"});
  session.apply(Spawn{.character = "far", .rig = "t", .position = {5000, 0, 0}});
  Session::Viewer& viewer =
      session.join({.name = "ann", .link = link_with_rtt(0.1), .sleeps = {outage(3, 20)}});
  session.run_to(1);
  ASSERT_TRUE(viewer.client().send(Focus{.character = "near"}));
  session.run_to(19);
  ASSERT_TRUE(session.room().foci().empty());
  session.run_to(21);
  EXPECT_EQ(viewer.client().stats().connections, 2U);
  EXPECT_TRUE(viewer.client().find("near"));
  EXPECT_FALSE(viewer.client().find("far"));
  EXPECT_EQ(viewer.replies.size(), 1U);
}

TEST_P(InEachMode, ANarrowPathIsFoundAndUsedBothWays) {
  for (const std::size_t mtu : {1172U, 1100U}) {
    Session session;
    for (int index = 0; index < 300; ++index) start_stepping(session, std::to_string(index));
    sim::LinkSettings link = link_with_rtt(0.1);
    link.mtu = mtu;
    Session::Viewer& viewer = session.join(
        {.name = "boss", .role = Role::kController, .client = {.mode = GetParam()}, .link = link});
    viewer.measured = false;
    session.run_to(5);
    EXPECT_EQ(viewer.client().characters().size(), 300U) << mtu;
    ASSERT_TRUE(viewer.client().send(Batch{std::vector<Command>(2000, Hide{"eve", "7"})}));
    viewer.measured = true;
    session.run_to(9);
    EXPECT_EQ(viewer.replies.size(), 2000U) << mtu;
    EXPECT_LT(viewer.display.starved(), 0.02) << mtu;
  }
}

}  // namespace
}  // namespace posewire::test
