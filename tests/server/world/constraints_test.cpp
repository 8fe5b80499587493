#include <gmock/gmock.h>

#include "tests/server/world/actor.h"
#include "tests/support/bare_room.h"
#include "tests/support/require.h"

namespace posewire::test {
namespace {

class Constrained : public WithActor {
 protected:
  // It stays within the arm's reach of the shoulder, wherever the clip takes that.
  glm::dvec3 circling(double time) const {
    return shoulder +
           glm::dvec3(-0.15, 0.08 * std::sin(3 * time) - 0.1, 0.15 + 0.08 * std::cos(3 * time));
  }
  void start(const Position& position = {}) {
    actor.spawn(session.room(), {.character = "c", .position = position});
    session.run_to(0.1);
    shoulder = true_joint(session.room(), "c", actor.shoulder).position;
  }

  glm::dvec3 shoulder{0};
};
INSTANTIATE_WITH_ACTORS(Constrained);

TEST_P(Constrained, AHandIsDrawnOnAMovingTarget) {
  start({1e5, 0, -3e4});
  Session::Viewer& viewer = session.join({.name = "v", .client = {.mode = mode()}});
  const auto reach = [&](double time) {
    session.apply(Reach{"c", actor.hand, to_plain(circling(time))});
  };
  run_to(3, reach);

  double on_server = 0;
  double at_ticks = 0;
  double in_frames = 0;
  viewer.on_frame = [&] {
    const glm::dvec3 hand = to_glm(drawn_joint(viewer, "c", actor.hand).position);
    in_frames = std::max(in_frames, glm::distance(hand, circling(viewer.client().time())));
  };
  run_to(6, [&](double time) {
    on_server =
        std::max(on_server, glm::distance(true_joint(session.room(), "c", actor.hand).position,
                                          circling(time - 1 / 30.0)));
    reach(time);
  });
  viewer.on_frame = nullptr;
  session.show(viewer, 6 - 1 / 30.0);
  at_ticks =
      glm::distance(to_glm(drawn_joint(viewer, "c", actor.hand).position), circling(6 - 1 / 30.0));
  EXPECT_LT(on_server, 1e-4);
  EXPECT_LT(at_ticks, 0.002);
  // In joints mode nothing is solved between ticks.
  EXPECT_LT(in_frames, mode() == Mode::kHybrid ? 0.002 : 0.02);
  RecordProperty("worst_mm", std::to_string(in_frames * 1000));
}

TEST_P(Constrained, AMovingTargetCostsAHybridViewerAFewBytes) {
  start();
  const Session::Viewer& viewer = session.join({.name = "v", .client = {.mode = Mode::kHybrid}});
  // A root that moves keeps packets coming, so that their headers are not counted.
  actor.spawn(session.room(), {.character = "other"});
  const auto bytes_a_tick = [&](double from, bool reaches) {
    const auto drive = [&](double time) {
      session.apply(Move{"other", Position{time, 0, 0}});
      if (reaches) session.apply(Reach{"c", actor.hand, to_plain(circling(time))});
    };
    run_to(from, drive);
    const std::uint64_t before = viewer.bytes();
    run_to(from + 4, drive);
    return static_cast<double>(viewer.bytes() - before) / 120;
  };
  const double without = bytes_a_tick(3, false);
  const double cost = bytes_a_tick(8, true) - without;
  EXPECT_GT(cost, 1);
  EXPECT_LT(cost, 8);
  RecordProperty("bytes", std::to_string(cost));
}

TEST_P(Constrained, AHeadLooksAtATargetWithinItsLimit) {
  start();
  const Placement at_rest = [&] {
    session.apply(StopAll{.character = "c", .fade = 0});
    session.run_to(0.3);
    return true_joint(session.room(), "c", actor.head);
  }();
  const glm::vec3 forward = glm::conjugate(at_rest.rotation) * glm::vec3(0, 0, 1);
  const glm::dvec3 target{30, 9, 20};
  Session::Viewer& viewer = session.join({.name = "v", .client = {.mode = mode()}});
  const auto gaze = [&] { return to_glm(drawn_joint(viewer, "c", actor.head).rotation) * forward; };

  session.apply(Look{.character = "c",
                     .joint = actor.head,
                     .target = to_plain(target),
                     .chain = 3,
                     .limit = 0.5F});
  session.show(viewer, 1.5);
  EXPECT_NEAR(std::acos(gaze().z), 0.5, 0.01);

  session.apply(Play{.character = "c", .clip = actor.run, .looped = true, .root_motion = true});
  session.apply(
      Look{.character = "c", .joint = actor.head, .target = to_plain(target), .chain = 3});
  session.show(viewer, 3);
  const glm::dvec3 to_target = target - to_glm(drawn_joint(viewer, "c", actor.head).position);
  EXPECT_LT(glm::distance(glm::dvec3(gaze()), glm::normalize(to_target)), 0.015);
}

TEST_P(Constrained, FeetKeepTheirClearanceOnASlope) {
  const float slope = glm::radians(25.0F);
  const glm::quat tilt = glm::angleAxis(slope, glm::normalize(glm::vec3(1, 0, 1)));
  const glm::dvec3 normal(tilt * glm::vec3(0, 1, 0));
  session.apply(SetSolid{
      .name = "hill",
      .boxes = {{to_plain(glm::dvec3(0, 50, 0) - normal), {200, 2, 200}, to_plain(tilt)}}});
  actor.spawn(session.room(), {.character = "flat"});
  actor.spawn(session.room(), {.character = "c", .position = {0, 50, 0}});
  session.apply(Plant{"c"});
  Session::Viewer& viewer = session.join({.name = "v", .client = {.mode = mode()}});
  const auto climb = [&](double time) {
    session.apply(Move{"c", Position{0, 50 - 1.2 * time * normal.z / normal.y, 1.2 * time}});
  };
  run_to(2, climb);

  double worst = 0;
  viewer.on_frame = [&] {
    for (const std::string& foot : actor.feet) {
      // Higher than this it is in the air, where a leg at full stretch cannot lift it further.
      const double on_the_flat = drawn_joint(viewer, "flat", foot).position.y;
      if (on_the_flat > 0.2) continue;
      const double clearance =
          glm::dot(to_glm(drawn_joint(viewer, "c", foot).position) - glm::dvec3(0, 50, 0), normal);
      worst = std::max(worst, std::abs(clearance - on_the_flat));
    }
  };
  run_to(4, climb);
  EXPECT_GT(worst, 0);
  EXPECT_LT(worst, 0.01);
  RecordProperty("worst_mm", std::to_string(worst * 1000));
  const glm::quat turned =
      true_joint(session.room(), "c", actor.feet[0]).rotation *
      glm::conjugate(true_joint(session.room(), "flat", actor.feet[0]).rotation);
  EXPECT_LT(angle_between(turned, tilt), 0.01);
}

TEST(Reach, APoleTurnsTheElbowAndAFarTargetStretchesTheArm) {
  Stage stage;
  stage.run_to(0.1);
  const glm::dvec3 top = true_joint(stage.room(), "c", "body").position;

  stage.apply(Reach{.joint = "hand",
                    .target = to_plain(top + glm::dvec3(0, 0, 1)),
                    .pole = Position{-9, 1, 0},
                    .rotation = yawed(1),
                    .fade = 0});
  stage.run_to(0.2);
  EXPECT_LT(
      glm::distance(true_joint(stage.room(), "c", "hand").position, top + glm::dvec3(0, 0, 1)),
      1e-5);
  EXPECT_LT(true_joint(stage.room(), "c", "arm").position.x, -0.8);
  EXPECT_LT(angle_between(true_joint(stage.room(), "c", "hand").rotation, to_glm(yawed(1))), 1e-4);

  stage.apply(Reach{.joint = "hand", .target = to_plain(top + glm::dvec3(300, 0, 400))});
  stage.run_to(0.3);
  EXPECT_LT(
      glm::distance(true_joint(stage.room(), "c", "hand").position, top + glm::dvec3(1.2, 0, 1.6)),
      1e-3);

  stage.apply(Reach{.joint = "hand", .weight = 0});
  stage.run_to(0.6);
  EXPECT_EQ(true_joint(stage.room(), "c", "hand").position, top + glm::dvec3(0, 2, 0));
  EXPECT_EQ(stage.character().constraints().size(), 0);
}

TEST(Reach, WhatCannotBeSolvedIsRefusedWithTheReason) {
  Stage stage;
  EXPECT_TRUE(fails_with(stage.attempt(Reach{.joint = "arm", .target = Position()}),
                         "'arm' is not the end of two bones"));
  EXPECT_TRUE(fails_with(stage.attempt(Reach{.joint = "hand"}), "it needs a target"));
  EXPECT_TRUE(fails_with(stage.attempt(Look{.joint = "arm", .target = Position(), .chain = 3}),
                         "'arm' has only 1 above it"));
  EXPECT_TRUE(fails_with(stage.attempt(Plant{}), "its feet must be named"));

  SetParameters many;
  for (int index = 0; index < 110; ++index) many.parameters[std::to_string(index)] = 1;
  stage.apply(many);
  stage.apply(Look{.joint = "arm", .target = Position()});
  EXPECT_TRUE(fails_with(stage.attempt(Look{.joint = "hand", .target = Position()}),
                         "limit of 1 constraints"));
  EXPECT_EQ(stage.character().constraints().size(), 1);
}

TEST(Reach, AReleasedClientIsSentTheJointsAndASnapshotCanLeaveItOut) {
  BareRoom bare({});
  require(bare.room().apply(Spawn{.character = "c", .rig = "t"}));
  bare.run(1);
  const glm::dvec3 at_rest = true_joint(bare.room(), "c", "hand").position;
  const glm::dvec3 target = at_rest + glm::dvec3(1, -1, 0);
  require(bare.room().apply(Reach{"c", "hand", to_plain(target)}));
  const BareRoom::Peer& old =
      bare.join("old", {.preferences = {Mode::kHybrid}, .abilities = released_abilities()});
  bare.run(40);
  EXPECT_LT(
      glm::distance(to_glm(old.connection.replica()->find_shown("c")->world_pose()[2].position),
                    target),
      0.002);

  Snapshot snapshot;
  require(bare.host().snapshot("c", {}, snapshot));
  EXPECT_LT(glm::distance(to_glm(snapshot.joints[2].world.position), target), 1e-5);
  require(bare.host().snapshot("c", {.clips_only = true}, snapshot));
  EXPECT_EQ(to_glm(snapshot.joints[2].world.position), at_rest);
}

}  // namespace
}  // namespace posewire::test
