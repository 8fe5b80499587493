// Seeded properties: whatever the commands and the links, viewers end up with the server's state
// and all of its events.
#include <gmock/gmock.h>

#include <algorithm>

#include "common/assets/assets.h"
#include "tests/support/bare_room.h"
#include "tests/support/random_anim.h"
#include "tests/support/random_commands.h"
#include "tests/support/session.h"

namespace posewire::test {
namespace {

constexpr std::array kCast{"a", "b", "d"};

void set_stage(room::Room& room, std::mt19937& random) {
  ASSERT_TRUE(succeeds(room.load(*room::prepare(with_graphs(random_bundle(random, true))))));
  for (const char* name : kCast)
    ASSERT_TRUE(succeeds(room.apply(Spawn{.character = name, .rig = "r"})));
}

// One tick of random commands. "a" moves, and "b" and "d" are steered for two seconds in every
// five. Without `graphs`, they are all commands that the first release had.
void stir(room::Room& room, std::mt19937& random, bool graphs = true) {
  const auto attempt = [&](const Command& command) { static_cast<void>(room.apply(command)); };
  const double now = to_seconds(room.time());
  attempt(Move{"a", Position{std::sin(now), 0, now}});
  if (std::fmod(now, 5) < 2) {
    const auto wave = static_cast<float>(0.5 + 0.5 * std::sin(3 * now));
    attempt(Adjust{.character = "b", .track = "track0", .weight = wave, .fade = 0.03});
    attempt(Adjust{.character = "b", .track = "track1", .speed = 3 * wave - 1});
    if (graphs) attempt(SetParameters{"d", {{"u", wave}, {"v", 1 - wave * wave}}});
    if (graphs && now > 10) attempt(TimeScale{"d", 0.5F + wave});
  }
  if (random() % 2 != 0) return;
  const std::string character = kCast.at(random() % kCast.size());
  if (graphs && random() % 12 == 0)
    attempt(TimeScale{character, static_cast<float>(random() % 4) / 2});
  attempt(graphs ? random_graph_command(random, character)
                 : random_command(random, character, true));
}

void stir_until(Session& session, std::mt19937& random, double seconds) {
  set_stage(session.room(), random);
  session.world().before_tick = [&random, seconds](room::Room& room) {
    if (to_seconds(room.time()) <= seconds) stir(room, random);
  };
}

class Convergence : public testing::TestWithParam<Mode> {};

INSTANTIATE_TEST_SUITE_P(Modes, Convergence, testing::Values(Mode::kJoints, Mode::kHybrid),
                         [](const auto& test) {
                           return test.param == Mode::kJoints ? "Joints" : "Hybrid";
                         });

TEST_P(Convergence, EveryEventArrivesOnceAndInOrderThroughBurstsDuplicatesAndAnOutage) {
  for (std::uint64_t seed = 1; seed <= 12; ++seed) {
    Session session({.seed = seed});
    Session::Viewer& viewer = session.join({.name = "v",
                                            .client = {.mode = GetParam()},
                                            .link = {.delay = from_seconds(0.05),
                                                     .jitter = from_seconds(0.02),
                                                     .loss = 0.3,
                                                     .burst = 3,
                                                     .duplicate = 0.1,
                                                     .outages = {outage(8, 11)}}});
    viewer.measured = false;
    session.run_to(5);
    std::mt19937 random(seed);
    stir_until(session, random, 17);
    session.run_to(19);
    const std::vector<std::string> expected = session.server_events();
    session.run_to(22);
    ASSERT_GT(expected.size(), 100);
    ASSERT_GE(viewer.events.size(), expected.size());
    viewer.events.resize(expected.size());
    ASSERT_EQ(viewer.events, expected) << "seed " << seed;
  }
}

// A blend whose samples' markers are unevenly spaced has its phase streamed for as long as it
// plays.
void expect_same_tracks(Session& session, const Character& drawn) {
  std::vector<TrackState> truth;
  session.room()
      .find(drawn.name())
      ->timeline()
      .states_at(RoomTime(from_seconds(drawn.time())), truth);
  ASSERT_EQ(drawn.tracks().size(), truth.size());
  for (std::size_t index = 0; index < truth.size(); ++index) {
    const TrackState& track = drawn.tracks()[index];
    EXPECT_EQ(track.track, truth[index].track);
    EXPECT_EQ(track.state, truth[index].state);
    EXPECT_NEAR(track.weight, truth[index].weight, 1e-5);
    const double apart = std::abs(track.time - truth[index].time);
    EXPECT_LT(track.looped ? std::min(apart, track.duration - apart) : apart, 1e-5) << track.track;
  }
}

TEST_P(Convergence, EveryViewerConvergesWhateverTheCommandsJoinsAndLinks) {
  for (unsigned seed = 0; seed < 16; ++seed) {
    std::mt19937 random(seed);
    const auto share = [&](double most) {
      return most * static_cast<double>(random() % 100) / 100;
    };
    Session session({.room = {.tick_rate = seed % 3 == 0 ? 60 : 30}, .seed = seed});
    stir_until(session, random, 6.5);
    std::vector<Session::Viewer*> viewers;
    for (const char* name : {"u", "v", "w"}) {
      session.run_to(session.now() + share(2));
      const double dark = session.now() + share(3);
      viewers.push_back(
          &session.join({.name = name,
                         .client = {.mode = GetParam(),
                                    .budget = 12'000 + static_cast<std::uint32_t>(share(50'000))},
                         .link = {.delay = from_seconds(share(0.15)),
                                  .jitter = from_seconds(share(0.08)),
                                  .loss = share(0.3),
                                  .burst = 1 + share(3),
                                  .duplicate = share(0.2),
                                  .outages = {outage(dark, dark + share(2))}}}));
      viewers.back()->measured = false;
    }
    session.run_to(10);
    for (Session::Viewer* viewer : viewers) {
      for (sim::Link* link : {&viewer->peer->up, &viewer->peer->down})
        link->configure(link_with_rtt(0.1));
    }
    session.run_to(15);

    for (Session::Viewer* viewer : viewers) {
      session.show(*viewer, std::ceil(viewer->client().time() * 10 + 1) / 10);
      for (const char* name : kCast) {
        SCOPED_TRACE(testing::Message()
                     << "seed " << seed << ", " << viewer->peer->name << " seeing " << name);
        ASSERT_TRUE(viewer->client().find(name));
        EXPECT_LT(session.error_of(*viewer, name), 0.001);
        expect_same_tracks(session, *viewer->client().find(name));
      }
    }
  }
}

// Today's client without the capability takes the same records and entries as a released one.
TEST_P(Convergence, AReleasedClientGetsThePosesAndTheEventsThatItCanUnderstand) {
  for (unsigned seed = 0; seed < 8; ++seed) {
    const bool graphs = seed % 2 == 0;
    std::mt19937 random(seed);
    BareRoom bare({});
    set_stage(bare.room(), random);
    BareRoom::Peer& old =
        bare.join("old", {.preferences = {GetParam()}, .abilities = released_abilities()});
    bare.run(30);

    std::vector<std::string> expected;
    std::vector<std::string> heard;
    const auto note = [graphs](std::vector<std::string>& list, const Event& event) {
      // It knows nothing of states, of a blend's markers or of marker_weight.
      const bool is_new =
          event.kind == EventKind::kState || (graphs && event.kind == EventKind::kMarker);
      if (!event.track.empty() && !is_new)
        list.push_back(std::string(event.character) + " " + describe(event));
    };
    sim::TruePose truth;
    for (int tick = 0; tick < 450; ++tick) {
      if (tick < 400) stir(bare.room(), random, graphs);
      bare.run(1);
      if (tick < 440)
        bare.room().state().for_each_event([&](const Event& event) { note(expected, event); });
      for (const Event& event : old.inbox.events.events()) note(heard, event);
    }
    ASSERT_FALSE(old.connection.ended()) << old.connection.ended()->message;
    heard.resize(std::min(heard.size(), expected.size()));
    ASSERT_EQ(heard.size(), expected.size());
    // Its fades are rescaled to the room's clock, which can reorder two events of one instant.
    if (graphs) {
      std::ranges::sort(heard);
      std::ranges::sort(expected);
    }
    for (std::size_t index = 0; index < heard.size(); ++index)
      ASSERT_EQ(heard[index], expected[index]) << "seed " << seed;

    const RoomTime time = bare.room().state().time();
    old.connection.pin_display(time);
    bare.run(10);
    for (const Character& drawn : old.connection.replica()->shown()) {
      const auto& state = bare.room().state();
      EXPECT_LT(sim::worst_distance(drawn.world_pose(),
                                    truth.at(state, *bare.room().state_of(drawn.name()), time)),
                0.001)
          << "seed " << seed;
    }
  }
}

}  // namespace
}  // namespace posewire::test
