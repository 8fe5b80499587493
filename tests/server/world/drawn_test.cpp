// What a far viewer draws: that it can be shot, and that changing tier does not show.
#include <deque>

#include "tests/server/world/actor.h"
#include "tests/support/analog_crowd.h"
#include "tests/support/require.h"

namespace posewire::test {
namespace {

class Drawn : public WithActor {
 protected:
  Session::Viewer& watch(double loss) {
    session.apply(Focus{.viewer = "v", .position = Position()});
    return session.join(
        {.name = "v",
         .client = {.mode = mode()},
         .link = {.delay = from_seconds(0.05), .jitter = from_seconds(0.01), .loss = loss},
         .frame_jitter = from_seconds(0.002)});
  }

  // The share of shots at each runner's drawn head that the server confirms, 60 ms later.
  std::map<std::string, double> confirmed_shares(double loss) {
    const std::map<std::string, double> rings{{"5", 5}, {"20", 20}, {"50", 50}};
    for (const auto& [name, radius] : rings) {
      actor.spawn(session.room(), {.character = name, .position = {radius, 0, 0}});
      // The size of a real head, whatever the rig's scale.
      const float scale = actor.is_from_corpus ? 1 : 100;
      session.apply(SetShapes{name, {{.joint = actor.head, .radius = 0.11F * scale}}});
    }
    Session::Viewer& viewer = watch(loss);
    std::deque<std::tuple<double, std::string, Raycast>> on_their_way;
    viewer.on_frame = [&] {
      for (const auto& [name, radius] : rings) {
        if (session.now() < 3) return;
        const glm::dvec3 head = to_glm(drawn_joint(viewer, name, actor.head).position);
        // From above, so that no runner is in another's way.
        on_their_way.emplace_back(
            session.now() + 0.06, name,
            Raycast{.origin = {0, 9, 0},
                    .direction = to_plain(glm::vec3(head - glm::dvec3(0, 9, 0))),
                    .viewer = "v",
                    .drawn_at = viewer.client().time()});
      }
    };
    std::map<std::string, double> hits;
    std::map<std::string, double> shots;
    run_to(13, [&](double time) {
      for (const auto& [name, radius] : rings) {
        const double angle = (6 * time + std::sin(2 * time)) / radius;
        session.apply(Move{name, Position{radius * std::cos(angle), 0, radius * std::sin(angle)},
                           yawed(-angle)});
      }
      for (; !on_their_way.empty() && std::get<0>(on_their_way.front()) < time;
           on_their_way.pop_front()) {
        const auto& [due, name, ray] = on_their_way.front();
        const std::optional<Hit> hit = session.world().host().raycast(ray).hit;
        hits[name] += hit && hit->character == name ? 1 : 0;
        ++shots[name];
      }
    });
    viewer.on_frame = nullptr;
    for (auto& [name, count] : hits)
      RecordProperty("at_" + name, std::to_string(count /= shots[name]));
    EXPECT_EQ(hits.size(), 3);
    return hits;
  }
};
INSTANTIATE_WITH_ACTORS(Drawn);

TEST_P(Drawn, ShotsAtAHeadAreConfirmedInEveryTier) {
  for (const auto& [distance, share] : confirmed_shares(0)) EXPECT_GE(share, 0.99) << distance;
}

// A frame that is lost leaves a gap that the server does not know of.
TEST_P(Drawn, MostAreConfirmedOnALossyLink) {
  for (const auto& [distance, share] : confirmed_shares(0.02)) EXPECT_GE(share, 0.9) << distance;
}

// 64 players steer blends and fight, from 0 to 60 m away, each with a sword and its eyes on the
// viewer.
TEST_P(Drawn, RewindFindsTheHeadsAndSwordsOfAnAnalogCrowd) {
  AnalogCrowd crowd(session.room(), AnalogCrowd::Style::kGraph, 64, actor.is_from_corpus);
  const anim::Rig& rig = session.room().find("p0")->rig();
  const std::size_t head = rig.find_joint("head").value_or(5);
  const std::string hand = rig.joints()[rig.find_joint("handslot.r").value_or(10)].name;
  for (int player = 0; player < 64; ++player) {
    const std::string name = "p" + std::to_string(player);
    session.apply(Spawn{.character = "sword of " + name, .rig = "t"});
    session.apply(Attach{"sword of " + name, name, hand});
    session.apply(Look{
        .character = name, .joint = rig.joints()[head].name, .target = Position(), .limit = 0.8F});
  }
  Session::Viewer& viewer = watch(0);
  viewer.measured = false;
  sim::Histogram heads;
  sim::Histogram swords;
  Snapshot rewound;
  run_to(7, [&](double time) {
    crowd.drive(session.room());
    if (time < 4) return;
    for (const Character& drawn : viewer.client().characters()) {
      require(session.world().host().snapshot(
          drawn.name(), {.viewer = "v", .drawn_at = viewer.client().time()}, rewound));
      if (drawn.attachment()) {
        swords.add(glm::distance(to_glm(drawn.root().position), to_glm(rewound.root.position)));
      } else {
        heads.add(glm::distance(to_glm(drawn.world_pose()[head].position),
                                to_glm(rewound.joints[head].world.position)));
      }
    }
  });
  EXPECT_EQ(viewer.client().characters().size(), 128);
  EXPECT_LT(heads.quantile(0.99), 0.11);
  EXPECT_LT(swords.quantile(0.9), 0.11);
  RecordProperty("heads", std::to_string(heads.quantile(0.99)));
  RecordProperty("swords", std::to_string(swords.quantile(0.99)));
}

TEST_P(Drawn, ARunnerKeepsItsPaceAcrossTheTiersBothWays) {
  actor.spawn(session.room(), {.character = "c"});
  Session::Viewer& viewer = watch(0);
  double fastest = 0;
  double slowest = 8;
  std::optional<std::pair<double, double>> last;
  viewer.on_frame = [&] {
    const std::optional<Character> runner = viewer.client().find("c");
    if (!runner) return;
    const double x = runner->root().position.x;
    const auto [then, was] =
        std::exchange(last, std::pair(session.now(), x)).value_or(std::pair(0.0, x));
    if (session.now() < 1.5) return;
    const double speed = std::abs(x - was) / (session.now() - then);
    fastest = std::max(fastest, speed);
    if (std::abs(x) < 55) slowest = std::min(slowest, speed);
  };
  // Out to 64 m, and back through the focus to the far side.
  run_to(22, [&](double time) {
    session.apply(Move{"c", Position{64 - 8 * std::abs(time - 8), 0, 1}});
  });
  EXPECT_GT(fastest, 8);
  EXPECT_LT(fastest, 1.5 * 8);
  EXPECT_GT(slowest, 0.5 * 8);
  RecordProperty("fastest", std::to_string(fastest / 8));
}

}  // namespace
}  // namespace posewire::test
