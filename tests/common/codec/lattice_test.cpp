#include "common/codec/v1/lattice.h"

#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <random>
#include <string>

#include "common/anim/eval/model_pose.h"
#include "tests/common/codec/scratch.h"
#include "tests/common/codec/takes.h"
#include "tests/support/random_anim.h"
#include "tests/support/simd_targets.h"

namespace posewire::codec {
namespace {

using anim::Pose;
using test::random_between;
using test::random_rotation;
using SharedRig = std::shared_ptr<const anim::Rig>;

SharedRig share(anim::Rig rig) {
  return std::make_shared<const anim::Rig>(std::move(rig));
}

SharedRig chain(std::size_t count, float bone, std::vector<anim::Property> properties = {}) {
  std::vector<anim::Joint> joints(count);
  for (std::size_t index = 0; index < count; ++index) {
    joints[index] = {.name = "j" + std::to_string(index),
                     .parent = static_cast<int>(index) - 1,
                     .rest = {.translation = {0, bone, 0}}};
  }
  return share(*anim::Rig::create(std::move(joints), std::move(properties)));
}

glm::vec3 random_vector(std::mt19937& random, float size) {
  return {random_between(random, -size, size), random_between(random, -size, size),
          random_between(random, -size, size)};
}

Placement random_root(std::mt19937& random, double extent) {
  return {
      glm::dvec3(random_vector(random, 1)) * extent + glm::dvec3(random_vector(random, 1)) / 3.0,
      random_rotation(random)};
}

void turn(Pose& pose, std::size_t joint, const glm::quat& by) {
  Trs local = pose.joint(joint);
  local.rotation = glm::normalize(local.rotation * by);
  pose.set_joint(joint, local);
}

Pose applied(const Lattice& lattice, const Frame& frame) {
  Pose pose = lattice.rig().rest_pose();
  lattice.apply(frame, pose);
  return pose;
}

double error_of(const Lattice& lattice, const Placement& root, const Pose& pose,
                const Frame& frame) {
  // A receiver has the joints that the frame leaves out, and nothing of the others.
  Pose received = pose;
  const anim::JointSet carried = lattice.joints(frame);
  for (std::size_t joint = 0; joint < pose.joint_count(); ++joint) {
    if (carried[joint]) received.set_joint(joint, {.translation = {9, 9, 9}});
  }
  lattice.apply(frame, received);
  return test::world_error(lattice.rig(), root, pose, lattice.root(frame), received);
}

// A rig of up to 48 joints, with zero-length bones, and at times in other units or mirrored.
SharedRig awkward_rig(std::mt19937& random) {
  const anim::Rig plain = test::random_rig(random, {.joints = 1 + random() % 48,
                                                    .reach = random_between(random, 0.2F, 3),
                                                    .pre_and_post = random() % 2 == 0,
                                                    .scale = random() % 4 == 0});
  std::vector<anim::Joint> joints(plain.joints().begin(), plain.joints().end());
  const float unit = std::array{1.0F, 1.0F, 1.0F, -1.0F, 0.01F, 100.0F}[random() % 6];
  // Probes that are scaled by 100 are 10 m out, so only those of the top joints are.
  for (anim::Joint& joint : joints) {
    if (random() % 6 == 0) joint.rest.translation = {};
    if (joint.parent == anim::kNoParent) {
      joint.rest.scale *= unit;
    } else {
      joint.rest.translation /= unit;
      joint.pre.translation /= unit;
    }
    joint.post.translation /= unit;
  }
  return share(*anim::Rig::create(std::move(joints)));
}

// Changes some joints, by amounts from a tremor to a half turn.
void disturb(std::mt19937& random, const anim::Rig& rig, bool scales, Pose& pose) {
  const auto busy = 1 + random() % 4;
  const float unit = std::abs(rig.joints()[0].rest.scale.x);
  for (std::size_t joint = 0; joint < pose.joint_count(); ++joint) {
    if (random() % busy != 0) continue;
    const Trs rest = rig.joints()[joint].rest;
    const float size = std::pow(10.0F, random_between(random, -4, 0.5F));
    Trs local = pose.joint(joint);
    local.rotation = glm::normalize(local.rotation * random_rotation(random, size));
    switch (random() % (scales ? 24 : 20)) {
      case 0: local = rest; break;
      case 1: local.rotation = kNoRotation; break;
      case 2: local.rotation = -local.rotation; break;
      case 3:
        local.rotation = rest.rotation * glm::quat(0, glm::normalize(random_vector(random, 1)));
        break;
      case 4: local.rotation = rest.rotation * glm::quat(0, 1, 0, 0); break;
      case 5: local.translation = {}; break;
      case 6:
      case 7: local.translation += random_vector(random, size / 10 / std::max(unit, 1.0F)); break;
      case 20: local.scale = rest.scale * random_between(random, -1.5F, 1.5F); break;
      case 21: local.scale = rest.scale * random_vector(random, 1.5F); break;
      case 22: local.scale[static_cast<int>(random() % 3)] = 0; break;
      case 23: local.scale = rest.scale * (1.0F + random_vector(random, 4e-6F)); break;
      default: break;
    }
    pose.set_joint(joint, local);
  }
}

TEST(Levels, HoldTheUsualTolerancesExactly) {
  for (const double tolerance : {0.0001, 0.001, 0.01, 0.05, 0.5, 5.0}) {
    EXPECT_EQ(tolerance_of(level_for(tolerance)), tolerance);
    EXPECT_EQ(tolerance_of(level_for(static_cast<float>(tolerance))), tolerance);
  }
}

TEST(Levels, SnapDownAndStopAtTheEnds) {
  for (Level level = 1; level < kLevelCount; ++level) {
    EXPECT_EQ(level_for(tolerance_of(level)), level);
    EXPECT_EQ(level_for(tolerance_of(level) * 0.9999), level - 1);
  }
  EXPECT_EQ(level_for(0), 0);
  EXPECT_EQ(level_for(NAN), 0);
  EXPECT_EQ(level_for(1e9), kLevelCount - 1);
  EXPECT_EQ(tolerance_of(255), 5);
}

TEST(Tolerance, HoldsForRandomRigsAndPoses) {
  double closest = 0;
  for (unsigned seed = 0; seed < 600; ++seed) {
    std::mt19937 random(seed);
    const SharedRig rig = awkward_rig(random);
    const double tolerance = std::array{0.001, 0.001, 0.01, 0.05, 0.5, 5.0}[random() % 6];
    const Lattice lattice(rig, level_for(tolerance));
    const double extent = std::array{0.0, 10.0, 1e5, 0.99 * limits::kWorldExtent}[random() % 4];
    anim::JointSet only;
    for (std::size_t joint = 0; joint < rig->joints().size(); ++joint) only[joint] = random() % 2;
    only.set(random() % rig->joints().size());

    Pose pose = rig->rest_pose();
    std::array<MotionMemory, 2> memories;
    std::array<Frame, 3> frames;
    for (int tick = 0; tick < 12; ++tick) {
      disturb(random, *rig, seed % 3 == 0, pose);
      const Placement root = extent == 0 ? Placement{} : random_root(random, extent);
      lattice.quantise(test::quantiser_scratch(), root, pose, frames[0], &memories[0]);
      lattice.quantise(test::quantiser_scratch(), root, pose, only, frames[1], &memories[1]);
      lattice.quantise(test::quantiser_scratch(), root, pose, frames[2]);
      ASSERT_EQ(lattice.joints(frames[1]), only);
      for (const Frame& frame : frames) {
        const double error = error_of(lattice, root, pose, frame);
        ASSERT_LE(error, tolerance) << "seed " << seed << ", tick " << tick;
        closest = std::max(closest, error / tolerance);
      }
    }
  }
  EXPECT_GT(closest, 0.95) << "the closed loop should use the tolerance that it has";
}

// Threads batch characters differently, and must send the same bytes.
TEST(Tolerance, HoldsInEveryLaneWhateverIsInTheOthers) {
  test::on_every_simd_target([](std::string_view target) {
    for (unsigned seed = 0; seed < 40; ++seed) {
      std::mt19937 random(seed);
      const SharedRig rig = awkward_rig(random);
      const Lattice lattice(rig, level_for(seed % 2 == 0 ? 0.001 : 0.05));
      anim::JointSet some;
      some.set(random() % rig->joints().size());
      struct Stream {
        Pose pose;
        std::array<MotionMemory, 2> memories;
        std::array<Frame, 2> frames;
      };
      std::vector<Stream> streams(1 + random() % 19, {rig->rest_pose()});
      for (int tick = 0; tick < 6; ++tick) {
        std::vector<Subject> subjects;
        for (auto& [pose, memories, frames] : streams) {
          disturb(random, *rig, seed % 3 == 0, pose);
          subjects.push_back({random_root(random, 10), &pose,
                              subjects.size() % 5 == 2 ? &some : nullptr, memories.data(),
                              frames.data()});
        }
        lattice.quantise(test::quantiser_scratch(), subjects);
        for (std::size_t index = 0; index < streams.size(); ++index) {
          auto& [pose, memories, frames] = streams[index];
          const Subject alone{subjects[index].root, &pose, subjects[index].only, &memories[1],
                              &frames[1]};
          lattice.quantise(test::quantiser_scratch(), {&alone, 1});
          ASSERT_EQ(frames[0], frames[1]) << target << ", seed " << seed;
          ASSERT_LE(error_of(lattice, alone.root, pose, frames[0]), tolerance_of(lattice.level()))
              << target << ", seed " << seed;
        }
      }
    }
  });
}

TEST(Tolerance, HoldsInTheFloatsThatAGameReads) {
  std::mt19937 random(2);
  const SharedRig rig = share(test::random_rig(random, {.joints = 53, .pre_and_post = true}));
  const Lattice lattice(rig, level_for(0.001));
  MotionMemory memory;
  Frame frame;
  std::vector<anim::ModelJoint> sent(53);
  std::vector<anim::ModelJoint> received(53);
  for (int tick = 0; tick < 40; ++tick) {
    const Pose pose = test::random_pose(random, *rig, tick % 4 == 0);
    const Placement root = random_root(random, 1e5);
    lattice.quantise(test::quantiser_scratch(), root, pose, frame, &memory);
    anim::local_to_model(*rig, pose, sent);
    anim::local_to_model(*rig, applied(lattice, frame), received);
    for (std::size_t joint = 0; joint < sent.size(); ++joint) {
      const WorldTransform a = anim::to_world(root, sent[joint]);
      const WorldTransform b = anim::to_world(lattice.root(frame), received[joint]);
      const auto probe = [](const WorldTransform& at, const glm::vec3& point) {
        return to_glm(at.position) + glm::dvec3(to_glm(at.rotation) * (to_glm(at.scale) * point));
      };
      for (const glm::vec3& point : {glm::vec3(0.1F, 0, 0), {0, -0.1F, 0}, {0, 0, 0.1F}}) {
        ASSERT_LE(glm::distance(probe(a, point), probe(b, point)), 0.001);
      }
    }
  }
}

TEST(Tolerance, HoldsAlongTheLongestChain) {
  std::mt19937 random(3);
  for (const float bone : {0.0F, 0.002F, 0.05F}) {
    for (const float bend : {0.001F, 0.1F, 3.14F}) {
      const Lattice lattice(chain(limits::kJoints, bone), level_for(0.001));
      MotionMemory memory;
      Frame frame;
      Pose pose = lattice.rig().rest_pose();
      for (int tick = 0; tick < 4; ++tick) {
        for (std::size_t joint = 0; joint < limits::kJoints; joint += tick == 3 ? 7 : 1) {
          turn(pose, joint, random_rotation(random, bend));
        }
        const Placement root = random_root(random, 1e5);
        lattice.quantise(test::quantiser_scratch(), root, pose, frame, &memory);
        EXPECT_LE(error_of(lattice, root, pose, frame), 0.001) << bone << " m, " << bend << " rad";
      }
    }
  }
}

TEST(Tolerance, HoldsUpToTheStatedLimitOfFloats) {
  std::mt19937 random(10);
  for (const std::size_t count : {2U, 4U, 16U, 256U}) {
    // Reach times the root of the chain's length is 100,000 tolerances.
    const auto joints = static_cast<float>(count);
    const Lattice lattice(chain(count, 100 / std::sqrt(joints) / joints), level_for(0.001));
    MotionMemory memory;
    Frame frame;
    for (std::size_t round = 0; round < 2000 / count; ++round) {
      Pose pose = lattice.rig().rest_pose();
      for (std::size_t joint = 0; joint < count; ++joint) {
        turn(pose, joint, random_rotation(random, round % 2 == 0 ? 3.14F : 0.1F));
      }
      const Placement root = random_root(random, 1e5);
      lattice.quantise(test::quantiser_scratch(), root, pose, frame, &memory);
      ASSERT_LE(error_of(lattice, root, pose, frame), 0.001) << count << " joints";
    }
  }
}

TEST(Tolerance, HoldsAtEveryLevel) {
  std::mt19937 random(4);
  const SharedRig rig = share(test::random_rig(random, {.joints = 30}));
  MotionMemory memory;  // Must notice that the lattice has changed.
  Frame frame;
  Pose pose = test::random_pose(random, *rig);
  for (int level = kLevelCount - 1; level >= 0; --level) {
    const Lattice lattice(rig, static_cast<Level>(level));
    for (int tick = 0; tick < 5; ++tick) {
      if (tick > 0) disturb(random, *rig, false, pose);
      const Placement root = random_root(random, 100);
      lattice.quantise(test::quantiser_scratch(), root, pose, frame, &memory);
      ASSERT_LE(error_of(lattice, root, pose, frame), tolerance_of(lattice.level()));
    }
  }
}

TEST(Tolerance, HoldsForARootAlone) {
  std::mt19937 random(5);
  for (int round = 0; round < 300; ++round) {
    const SharedRig rig = round % 2 == 0 ? awkward_rig(random) : chain(8, 0.3F);
    const Lattice lattice(rig, level_for(0.001));
    Pose pose = rig->rest_pose();
    for (std::size_t joint = 0; joint < pose.joint_count(); joint += 3) {
      turn(pose, joint, random_rotation(random));
    }
    const Placement root =
        round % 3 == 0 ? test::stroll(1, 1, 1, round)[0] : random_root(random, 1e8);
    Frame frame;
    lattice.quantise(test::quantiser_scratch(), root, Pose(), anim::JointSet(), frame);
    ASSERT_EQ(frame.coverage, Coverage::kRootOnly);
    ASSERT_LE(error_of(lattice, root, pose, frame), 0.001) << round;

    Trs top = pose.joint(0);
    top.translation.x += 50;
    pose.set_joint(0, top);
    lattice.quantise_root(root, lattice.reach() + 50, frame);
    ASSERT_LE(error_of(lattice, root, pose, frame), 0.001) << round;
  }
}

TEST(Lattice, RestAndIdentityComeBackExactly) {
  std::mt19937 random(6);
  const SharedRig rig =
      share(test::random_rig(random, {.pre_and_post = true, .scale = true, .properties = true}));
  const Pose identity(rig->joints().size(), rig->properties().size());
  for (const double tolerance : {0.0001, 0.01, 5.0}) {
    const Lattice lattice(rig, level_for(tolerance));
    MotionMemory memory;
    Frame frame;
    for (const Pose& pose : {rig->rest_pose(), identity}) {
      lattice.quantise(test::quantiser_scratch(), {}, test::random_pose(random, *rig, true), frame,
                       &memory);
      lattice.quantise(test::quantiser_scratch(), {}, pose, frame, &memory);
      EXPECT_TRUE(applied(lattice, frame) == pose);
      EXPECT_EQ(lattice.root(frame), Placement{});
      EXPECT_EQ(frame.cells.empty(), pose == rig->rest_pose());
    }
  }
}

TEST(Lattice, StillJointsDoNotShimmerWhileOthersAndTheRootMove) {
  for (unsigned seed = 0; seed < 40; ++seed) {
    std::mt19937 random(seed);
    const SharedRig rig = share(test::random_rig(random, {.joints = 30, .pre_and_post = true}));
    const Lattice lattice(rig, level_for(seed % 2 == 0 ? 0.001 : 0.01));
    MotionMemory memory;
    MotionMemory* const used = seed % 4 < 3 ? &memory : nullptr;
    Pose pose = test::random_pose(random, *rig);
    Frame frame;
    lattice.quantise(test::quantiser_scratch(), {}, pose, frame, used);
    const Pose first = applied(lattice, frame);
    for (const Placement& root : test::stroll(20, 1.4, 1, seed)) {
      for (std::size_t joint = 0; joint < 30; joint += 3) {
        turn(pose, joint, random_rotation(random, 0.2F));
      }
      lattice.quantise(test::quantiser_scratch(), root, pose, frame, used);
      const Pose shown = applied(lattice, frame);
      for (std::size_t joint = 0; joint < 30; ++joint) {
        if (joint % 3 == 0) continue;
        ASSERT_EQ(shown.joint(joint), first.joint(joint)) << "seed " << seed << ", joint " << joint;
      }
    }
  }
}

TEST(Lattice, APoseSettlesTheTickAfterItStopsAndIgnoresRoundingNoise) {
  std::mt19937 random(7);
  const SharedRig rig = share(test::random_rig(random));
  const Lattice lattice(rig, level_for(0.001));
  MotionMemory memory;
  Frame settled;
  lattice.quantise(test::quantiser_scratch(), {}, test::random_pose(random, *rig), settled,
                   &memory);
  const Pose pose = test::random_pose(random, *rig);
  lattice.quantise(test::quantiser_scratch(), {}, pose, settled, &memory);
  lattice.quantise(test::quantiser_scratch(), {}, pose, settled, &memory);
  for (int tick = 0; tick < 20; ++tick) {
    Pose noisy = pose;
    for (std::size_t joint = 0; joint < pose.joint_count(); ++joint) {
      turn(noisy, joint, random_rotation(random, 1e-7F));
    }
    Frame frame;
    lattice.quantise(test::quantiser_scratch(), {}, noisy, frame, &memory);
    ASSERT_TRUE(frame == settled) << tick;
  }
}

TEST(Lattice, WithoutMemoryAFrameDependsOnlyOnItsInput) {
  std::mt19937 random(8);
  const SharedRig rig = share(test::random_rig(random, {.scale = true, .properties = true}));
  const Lattice lattice(rig, level_for(0.001));
  const Pose pose = test::random_pose(random, *rig, true);
  const Placement root = random_root(random, 10);
  Frame fresh;
  Frame reused;
  lattice.quantise(test::quantiser_scratch(), root, pose, fresh);
  lattice.quantise(test::quantiser_scratch(), {}, test::random_pose(random, *rig),
                   anim::JointSet(5), reused);
  Lattice(rig, lattice.level()).quantise(test::quantiser_scratch(), root, pose, reused);
  EXPECT_TRUE(fresh == reused);
}

TEST(Lattice, APartialFrameLeavesOtherJointsAndPropertiesAlone) {
  std::mt19937 random(9);
  const SharedRig rig = share(test::random_rig(random, {.joints = 200, .properties = true}));
  const Lattice lattice(rig, level_for(0.001));
  anim::JointSet only;
  for (const std::size_t joint : {0U, 23U, 24U, 71U, 72U, 199U}) only.set(joint);
  Frame frame;
  lattice.quantise(test::quantiser_scratch(), {}, rig->rest_pose(), only, frame);
  EXPECT_FALSE(lattice.is_complete(frame));

  Pose expected = test::random_pose(random, *rig, true);
  expected.properties()[0] = 7;
  Pose pose = expected;
  lattice.apply(frame, pose);
  for (std::size_t joint = 0; joint < 200; ++joint) {
    if (only[joint]) expected.set_joint(joint, rig->joints()[joint].rest);
  }
  EXPECT_TRUE(pose == expected);
}

TEST(Lattice, PropertiesAreWithinTheToleranceAndVisibleIsExact) {
  const Lattice lattice(chain(1, 0, {{"j0", "glow", 0.3F}, {"j0", "visible", 1}}), level_for(0.01));
  Pose pose = lattice.rig().rest_pose();
  Frame frame;
  for (const float value : {0.0F, 1.0F, 0.3F, 0.49999F, 0.5F, -12.345F, 1e9F, -1e9F}) {
    pose.properties()[0] = pose.properties()[1] = value;
    lattice.quantise(test::quantiser_scratch(), {}, pose, frame);
    const Pose shown = applied(lattice, frame);
    EXPECT_NEAR(shown.properties()[0], value, value == std::round(value) ? 0 : 0.01);
    EXPECT_EQ(shown.properties()[1], value);
  }
}

TEST(Lattice, NumbersBeyondAFloatStillGiveAFrameThatDecodes) {
  const Lattice lattice(chain(40, 1, {{"j0", "glow"}}), 0);
  MotionMemory memory;
  for (const float value : {1e9F, -1e9F, 1e-30F, 3e38F, INFINITY, NAN, 0.0F}) {
    Pose pose = lattice.rig().rest_pose();
    std::ranges::fill(pose.values(), value);
    Frame frame;
    lattice.quantise(test::quantiser_scratch(), {glm::dvec3(value), {value, value, 0, 0}}, pose,
                     frame, &memory);
    Parts parts;
    encode(lattice, Tables::built_in(), frame, nullptr, parts);
    Frame decoded;
    ASSERT_TRUE(test::decode_whole(lattice, parts, nullptr, decoded)) << value;
    EXPECT_TRUE(decoded == frame) << value;
    const Pose shown = applied(lattice, decoded);
    for (const float number : shown.values()) ASSERT_TRUE(in_range(number)) << value;
  }
}

}  // namespace
}  // namespace posewire::codec
