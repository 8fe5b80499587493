// The joints that an owner poses or streams, on its own screen and on their way up.
#include "tests/client_sdk/owner_session.h"
#include "tests/support/corpus_crowds.h"
#include "tests/support/files.h"
#include "tests/support/stand_ins.h"

namespace posewire::test {
namespace {

using testing::HasSubstr;

// The clip holds every joint's x at 1.
class OwnJoints : public testing::TestWithParam<Mode>, protected OwnerSession {
 protected:
  OwnJoints() : OwnerSession(GetParam()) {
    apply(Play{.character = "c", .clip = "t/ten", .fade = 0, .weight = 0.1F});
    run_to(3);
  }

  void pose(float x, float weight = 1, double fade = 0) const {
    send(SetPose{"c", {{"body", Vec3{x, 1, 0}}}, weight, fade});
  }
  Status stream(float x) const {
    const JointPose body{"body", Vec3{x, 1, 0}};
    return me.client().stream_pose("c", {&body, 1});
  }
};
INSTANTIATE_TEST_SUITE_P(Modes, OwnJoints, testing::Values(Mode::kJoints, Mode::kHybrid),
                         [](const auto& test) {
                           return test.param == Mode::kJoints ? "Joints" : "Hybrid";
                         });

TEST_P(OwnJoints, APoseShowsAtOnceAndItsConfirmationMovesNothing) {
  pose(3, 0.5F);
  EXPECT_NEAR(me.x(), 2, 1e-5);
  me.on_frame = [&] { EXPECT_NEAR(me.x(), 2, 0.001); };
  run_to(5);
  EXPECT_NEAR(other.x(), 2, 0.001);
}

TEST_P(OwnJoints, FadesRunInStraightLinesFromWhatWasOnScreen) {
  apply(SetPose{"c", {{"body", Vec3{2, 1, 0}}}});
  run_to(4);
  const auto expect_line = [&](double from, double to) {
    me.on_frame = [=, this, start = own().time()] {
      EXPECT_NEAR(me.x(), std::lerp(from, to, std::min((own().time() - start) / 0.5, 1.0)), 0.002);
    };
    run_for(2);
  };
  pose(4, 1, 0.5);
  expect_line(2, 4);
  send(SetPose{.character = "c", .weight = 0, .fade = 0.5});
  expect_line(4, 1);
  EXPECT_NEAR(other.x(), 1, 0.001);
}

TEST_P(OwnJoints, AnAimInEveryFrameIsExactHereAndUnbrokenForOthers) {
  me.peer->frames_per_second = 240;
  me.peer->up.configure({.delay = from_seconds(0.06), .jitter = from_seconds(0.03), .loss = 0.03});
  me.on_frame = [&] {
    const auto x = static_cast<float>(1 + (now() - 3) / 2);
    pose(x);
    EXPECT_NEAR(me.x(), x, 1e-5);
  };
  run_to(4);
  Strides strides(other.x());
  other.on_frame = [&] { strides(other.x()); };
  run_to(9);
  EXPECT_LT(strides.longest, 2.5 * kFrame / 2);
  EXPECT_THAT(refusals(), testing::IsEmpty());
}

TEST_P(OwnJoints, ARefusedPoseBlendsOutWithItsReasonEvenIfItKeepsComing) {
  veto<SetPose>();
  pose(3);
  Strides strides(me.x());
  me.on_frame = [&] {
    pose(3);
    strides(me.x());
  };
  run_to(4);
  EXPECT_NEAR(me.x(), 1, 0.001);
  EXPECT_LT(strides.longest, 2.0 / 5);
  EXPECT_THAT(refusals(),
              testing::AllOf(testing::SizeIs(me.replies.size()), testing::Each("pose: vetoed")));

  room().set_veto(nullptr);
  run_to(4.4);
  EXPECT_NEAR(me.x(), 3, 0.001);
}

TEST_P(OwnJoints, ALivePoseShowsAtOnceAndFadesBackWithoutARewind) {
  me.on_frame = [&] {
    const auto x = static_cast<float>(now() - 1);
    EXPECT_TRUE(succeeds(stream(x)));
    EXPECT_NEAR(me.x(), x, 1e-5);
  };
  run_to(5);
  Strides strides(me.x());
  me.on_frame = [&, last = me.x()]() mutable {
    strides(me.x());
    EXPECT_LT(me.x(), std::exchange(last, me.x()) + 0.01);
  };
  run_to(7);
  EXPECT_NEAR(me.x(), 1, 0.001);
  EXPECT_LT(strides.longest, 0.25);
}

TEST_P(OwnJoints, ARefusedLivePoseBlendsOutAndSaysWhy) {
  Status last;
  float x = 9;
  me.on_frame = [&] { last = stream(x); };
  run_to(4);
  EXPECT_TRUE(fails_with(last, "over an owner's limit of 5 m"));
  EXPECT_NEAR(me.x(), 1, 0.001);
  x = 2;
  run_to(5);
  EXPECT_TRUE(succeeds(last));
  EXPECT_NEAR(me.x(), 2, 1e-5);
  veto<SetPose>();
  run_to(6.5);
  EXPECT_TRUE(fails_with(last, "vetoed"));
  EXPECT_NEAR(me.x(), 1, 0.001);
}

TEST_P(OwnJoints, PhysicsWinsOverWhatTheOwnerStreams) {
  me.on_frame = [&] { require(stream(2)); };
  run_to(4);
  apply(Drive{.character = "c", .kinematic = false, .linear_strength = 0, .angular_strength = 0});
  run_to(5);
  EXPECT_LT(own().world_pose()[0].position.y, -1);
  apply(Drive{.character = "c", .kinematic = true});
  run_to(6);
  EXPECT_NEAR(own().local_pose()[0].translation.y, 1, 1e-5);
}

TEST_P(OwnJoints, ARagdollLiesStillOnEveryScreenWhileItsRootIsTurnedUnderIt) {
  apply(SetSolid{.name = "floor", .boxes = {{.center = {0, -0.5, 0}, .size = {20, 1, 20}}}});
  apply(Drive{.character = "c", .kinematic = false, .linear_strength = 0, .angular_strength = 0});
  run_to(8);
  const auto place_of = [](const Character& c) { return to_glm(c.world_pose()[0].position); };
  const glm::dvec3 lying = place_of(seen());
  me.on_frame = [&] { EXPECT_LT(glm::distance(place_of(own()), lying), 0.01); };
  other.on_frame = [&] { EXPECT_LT(glm::distance(place_of(seen()), lying), 0.01); };
  apply(Move{"c", Position{2, 0, 0}, Quat{0, 1, 0, 0}});
  run_to(9);
  EXPECT_NEAR(seen().root().position.x, 2, 0.001);
}

TEST_P(OwnJoints, ASharpTurnIsNoCutWhenOnlyAHandHasComeOff) {
  apply(Drive{.character = "c",
              .joints = {"hand"},
              .kinematic = false,
              .linear_strength = 0,
              .angular_strength = 0});
  run_to(4);
  apply(Move{"c", std::nullopt, Quat{0, 1, 0, 0}});
  run_to(4.2);
  const room::TickState& state = room().state();
  const room::CharacterState& character = *room().state_of("c");
  EXPECT_EQ(state.sample_at(character, state.tick).teleports,
            state.sample_at(character, state.tick - 15).teleports);
}

// 52 joints at 72 Hz, as from a headset with gloves. Each swings at its own pace, with some noise.
TEST(LivePoseCost, FiftyTwoJointsTakeUnderTenKilobytesASecond) {
  for (const double loss : {0.0, 0.05}) {
    const auto pack = has_corpus() ? humanoid() : require(room::prepare(stand_in_humanoid()));
    Session session;
    require(session.room().load(pack));
    session.apply(Spawn{.character = "c", .rig = "man", .owner = "me"});
    Session::Viewer& me = session.join(
        {.name = "me",
         .link = {.delay = from_seconds(0.075), .jitter = from_seconds(loss * 0.4), .loss = loss},
         .frames_per_second = 72});
    me.measured = false;
    session.run_to(3);

    const auto rig = pack->bundle.rigs[0].rig->joints().last(52);
    std::vector<JointPose> joints;
    joints.reserve(rig.size());
    for (const anim::Joint& joint : rig) joints.push_back({joint.name});
    std::mt19937 random(1);
    bool frozen = false;
    me.on_frame = [&] {
      for (std::size_t index = 0; index < joints.size() && !frozen; ++index) {
        glm::vec3 angles;
        for (int axis = 0; axis < 3; ++axis) {
          const double seed = static_cast<double>(index) * 3 + axis;
          angles[axis] = static_cast<float>(
              0.3 * std::sin((2 + std::fmod(seed * 0.37, 4)) * session.now() + seed) +
              1e-6 * static_cast<double>(random() % 1000));
        }
        joints[index].rotation = to_plain(rig[index].rest.rotation * glm::quat(angles));
      }
      require(me.client().stream_pose("c", joints));
    };
    session.run_to(4);
    const std::uint64_t before = me.client().stats().bytes_sent;
    session.run_to(9);
    const auto rate = static_cast<int>((me.client().stats().bytes_sent - before) / 5);
    EXPECT_LT(rate, 10'000);
    RecordProperty(loss == 0 ? "clean" : "lossy", rate);

    frozen = true;
    session.run_to(10);
    EXPECT_LT(session.error_of(me), 0.001);
    EXPECT_THAT(session.world().host().counters().refusals, testing::Each(0));
  }
}

}  // namespace
}  // namespace posewire::test
