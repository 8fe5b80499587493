// Holds the SIMD paths to the reference. The worst errors are recorded as test properties.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <map>
#include <vector>

#include "common/anim/bake/baked_clip.h"
#include "common/anim/eval/blend.h"
#include "common/anim/eval/model_pose.h"
#include "server/content/formats/import.h"
#include "tests/support/files.h"
#include "tests/support/random_anim.h"
#include "tests/support/simd_targets.h"

namespace posewire::anim {
namespace {

using test::random_between;
using ::testing::HasSubstr;
using Clips = std::vector<std::shared_ptr<const BoundClip>>;

constexpr float kBound = 0.5e-3F;

std::shared_ptr<const BoundClip> bound(const Rig& rig, Clip clip) {
  EXPECT_TRUE(validate(clip));
  return *BoundClip::bind(rig, std::make_shared<Clip>(std::move(clip)));
}

// Between the two evaluators, on the worst target.
float distance(const Rig& rig, const std::vector<Layer>& layers, Ties ties = Ties::kLatest) {
  Pose expected = rig.rest_pose();
  blend_reference(rig, layers, ties, expected);
  float worst = 0;
  test::on_every_simd_target([&](std::string_view target) {
    Pose pose = rig.rest_pose();
    blend(rig, layers, ties, pose);
    worst = std::max(worst, test::worst_distance(rig, expected, pose));
    for (std::size_t index = 0; index < rig.properties().size(); ++index) {
      if (rig.properties()[index].name == kVisible) continue;  // Rounding can tip it either way.
      const float value = expected.properties()[index];
      EXPECT_NEAR(pose.properties()[index], value, 1e-3F * std::max(std::abs(value), 1.0F))
          << target;
    }
  });
  return worst;
}

// Half are baked frames' own times and their neighbours, where the jumps are.
float random_time(std::mt19937& random, const BoundClip& clip) {
  const BakedClip& baked = clip.baked();
  if (random() % 2 == 0) return random_between(random, 0, baked.duration);
  const float time = baked.times[random() % (baked.times.size() - 1)];
  return std::nextafter(time, std::array{0.0F, time, baked.duration}[random() % 3]);
}

// Contributors may flip when they are within a degree or so of half a turn apart.
bool may_flip(const Rig& rig, const std::vector<Layer>& layers) {
  std::vector<Pose> poses{rig.rest_pose()};
  for (const Layer& layer : layers) {
    poses.push_back(sample(layer.clip->clip(), rig, layer.time));
    if (layer.additive_base != nullptr)
      poses.push_back(sample(layer.additive_base->clip(), rig, 0));
  }
  for (std::size_t joint = 0; joint < rig.joints().size(); ++joint) {
    for (std::size_t first = 0; first < poses.size(); ++first) {
      for (std::size_t second = 0; second < first; ++second) {
        const float dot =
            glm::dot(poses[first].joint(joint).rotation, poses[second].joint(joint).rotation);
        if (std::abs(dot) < 0.01F) return true;
      }
    }
  }
  return false;
}

float worst_alone(std::mt19937& random, const Rig& rig, const BoundClip& clip, int tries) {
  float worst = 0;
  for (int attempt = 0; attempt < tries; ++attempt) {
    worst = std::max(worst, distance(rig, {{.clip = &clip, .time = random_time(random, clip)}}));
  }
  return worst;
}

float worst_blended(std::mt19937& random, const Rig& rig, const Clips& clips, int tries) {
  const auto any_clip = [&] { return clips[random() % clips.size()].get(); };
  float worst = 0;
  for (int attempt = 0; attempt < tries; ++attempt) {
    const JointSet mask = rig.with_subtrees(JointSet().set(random() % rig.joints().size()));
    std::vector<Layer> layers(2 + random() % 4);
    for (Layer& layer : layers) {
      layer.clip = any_clip();
      layer.time = random_time(random, *layer.clip);
      layer.weight = std::min(random_between(random, 0, 1.3F), 1.0F);
      layer.priority = static_cast<Priority>(random() % 3);
      if (random() % 4 == 0) layer.mask = &mask;
      if (random() % 5 == 0) layer.additive_base = any_clip();
    }
    const float error = distance(rig, layers, attempt % 2 == 0 ? Ties::kLatest : Ties::kMix);
    if (error > worst && !may_flip(rig, layers)) worst = error;
  }
  return worst;
}

void expect_within_bound(const std::string& name, float worst) {
  ::testing::Test::RecordProperty(name + "_mm", std::to_string(worst * 1000));
  EXPECT_LE(worst, kBound) << name;
}

TEST(Accuracy, RandomClipsWithEveryEase) {
  float alone = 0;
  float blended = 0;
  for (unsigned seed = 0; seed < 12; ++seed) {
    std::mt19937 random(seed);
    const Rig rig = test::random_rig(random, {.joints = 1 + seed * 2,
                                              .reach = seed % 2 == 0 ? 1.0F : 2.0F,
                                              .pre_and_post = seed % 3 == 0,
                                              .scale = seed % 4 == 1,
                                              .properties = true});
    Clips clips;
    for (const double duration : {0.3, 1.0, 40.0}) {
      clips.push_back(bound(
          rig,
          test::random_clip(random, rig, {.duration = duration, .most_keys = 4, .scale = true})));
      alone = std::max(alone, worst_alone(random, rig, *clips.back(), 100));
    }
    blended = std::max(blended, worst_blended(random, rig, clips, 200));
  }
  expect_within_bound("alone", alone);
  expect_within_bound("blended", blended);
}

TEST(Accuracy, ALargeRigWithLargeTurns) {
  std::mt19937 random(1);
  const Rig rig = test::random_rig(random, {.joints = 300, .properties = true});
  Clips clips;
  for (int count = 0; count < 2; ++count) {
    clips.push_back(
        bound(rig, test::random_clip(random, rig, {.most_keys = 3, .turn = 2.5F, .eases = false})));
    expect_within_bound("alone", worst_alone(random, rig, *clips.back(), 40));
  }
  expect_within_bound("blended", worst_blended(random, rig, clips, 40));
}

TEST(Accuracy, ScaleAboveAJointMagnifiesItsErrors) {
  const Rig rig =
      *Rig::create({{.name = "armature", .rest = {.scale = glm::vec3(100)}},
                    {.name = "hip", .parent = 0},
                    {.name = "toe", .parent = 1, .rest = {.translation = {0.01F, 0, 0}}}});
  const ScalarCurve slide{{0, 1}, {0, 0.001F}, {Ease::kBounceOut, Ease::kLinear}};
  const QuatCurve swing{{0, 1}, {kNoRotation, glm::angleAxis(1.0F, glm::vec3(0, 1, 0))}};
  const auto clip = bound(rig, {.duration = 1, .joints = {{"hip", {slide}, swing}}});
  std::mt19937 random(1);
  expect_within_bound("alone", worst_alone(random, rig, *clip, 200));
}

// The longest side of the box around a rig's joints, over the 2 m that the bound is stated for.
float size_factor(const Rig& rig) {
  std::vector<ModelJoint> joints(rig.joints().size());
  local_to_model(rig, rig.rest_pose(), joints);
  glm::vec3 low = joints[0].position;
  glm::vec3 high = low;
  for (const ModelJoint& joint : joints) {
    low = glm::min(low, joint.position);
    high = glm::max(high, joint.position);
  }
  const glm::vec3 size = high - low;
  return std::max({size.x, size.y, size.z, 2.0F}) / 2;
}

// Roblox keeps rigs and clips in separate files, so there every clip is tried on every rig.
std::map<std::string, Bundle> corpus_groups(const std::string& format) {
  std::map<std::string, Bundle> groups;
  for (const auto& file : *formats::list_asset_files(test::corpus_folder() / format)) {
    const auto imported = formats::import_file(file, {.scale = format == "bvh" ? 0.056444 : 1});
    if (!imported) continue;
    Bundle& group = groups[format == "roblox" ? format : file.string()];
    std::ranges::copy(imported->bundle.rigs, std::back_inserter(group.rigs));
    std::ranges::copy(imported->bundle.clips, std::back_inserter(group.clips));
  }
  return groups;
}

TEST(Accuracy, EveryCorpusFormat) {
  SKIP_WITHOUT_CORPUS();
  std::mt19937 random(1);
  for (const std::string format : {"bvh", "gltf", "meshcraft", "roblox"}) {
    int tested = 0;
    float alone = 0;
    float blended = 0;
    for (const auto& [name, group] : corpus_groups(format)) {
      for (const auto& [rig_name, rig] : group.rigs) {
        Clips clips;
        for (const auto& [clip_name, clip] : group.clips) {
          const auto result = BoundClip::bind(*rig, clip);
          if (result) {
            clips.push_back(*result);
            alone = std::max(alone, worst_alone(random, *rig, **result, 30) / size_factor(*rig));
            ++tested;
          } else {
            EXPECT_EQ(result.error().code, ErrorCode::kInvalid) << result.error().message;
          }
        }
        if (clips.empty()) continue;
        blended = std::max(blended, worst_blended(random, *rig, clips, 100) / size_factor(*rig));
      }
    }
    EXPECT_GT(tested, 0) << format;
    RecordProperty(format + "_clips", tested);
    expect_within_bound(format + "_alone", alone);
    expect_within_bound(format + "_blended", blended);
  }
}

TEST(Bake, KeepsOnlyWhatMoves) {
  std::mt19937 random(1);
  const Rig rig = test::random_rig(random, {.joints = 20});
  Clip clip{.duration = 2};
  for (const Joint& joint : rig.joints()) {
    const float x = joint.rest.translation.x;
    clip.joints.push_back({.joint = joint.name,
                           .translation = {ScalarCurve{{0, 0.7F, 2}, {x, x + 1e-7F, x}}},
                           .rotation = QuatCurve{{0, 0.3F}, {kNoRotation, kNoRotation}}});
  }
  clip.joints[9].scale[1] = {{0, 1, 5}, {1, 2, 3}};
  const auto result = bound(rig, clip);
  EXPECT_THAT(result->baked().times, ::testing::ElementsAre(0, 1, 2, INFINITY));
  EXPECT_EQ(result->baked().frame_size, 1);
}

TEST(Bake, PlaysAClipOfNoLengthAndClampsAnyTime) {
  const Rig rig = *Rig::create({{.name = "a"}});
  for (const double duration : {0, 1}) {
    const auto clip =
        bound(rig, {.duration = duration, .joints = {{"a", {ScalarCurve{{-1, 3}, {0, 4}}}}}});
    for (const float time : {-1.0F, NAN, 1e30F}) {
      Pose pose = rig.rest_pose();
      blend(rig, std::array{Layer{.clip = clip.get(), .time = time}}, Ties::kLatest, pose);
      EXPECT_EQ(pose.joint(0).translation.x, time > 0 ? 1 + duration : 1);
    }
  }
}

TEST(Bake, RefusesAClipThatWouldTakeTooMuchMemory) {
  std::mt19937 random(1);
  const Rig rig = test::random_rig(random, {.joints = limits::kJoints});
  Clip clip = test::random_clip(random, rig, {.most_keys = 20, .keyed_share = 1, .eases = false});
  const auto result = BoundClip::bind(rig, std::make_shared<Clip>(std::move(clip)));
  ASSERT_FALSE(result);
  EXPECT_EQ(result.error().code, ErrorCode::kLimit);
  EXPECT_THAT(result.error().message, HasSubstr("268435456 bytes"));
}

TEST(Bake, RefusesASmallClipThatWouldTakeTooLong) {
  std::vector<Joint> joints;
  Clip clip{.duration = 1000};
  ScalarCurve shake;
  for (int key = 0; key < 1000; ++key) {
    shake.times.push_back(static_cast<float>(key));
    shake.values.push_back(key % 2 == 0 ? -1 : 1);
    shake.eases.push_back(Ease::kBounceInOut);
  }
  for (int count = 0; count < 8; ++count) {
    joints.push_back({.name = std::to_string(count), .parent = count - 1});
    clip.joints.push_back({joints.back().name, {shake, shake, shake}});
  }
  const auto result =
      BoundClip::bind(*Rig::create(joints), std::make_shared<Clip>(std::move(clip)));
  ASSERT_FALSE(result);
  EXPECT_EQ(result.error().code, ErrorCode::kLimit);
  EXPECT_THAT(result.error().message, HasSubstr("too intricate"));
}

TEST(LocalToModel, AgreesWithOneJointAtATime) {
  std::mt19937 random(1);
  for (const std::size_t count : {1, 8, 31, 64, 65, 200}) {
    const Rig single =
        test::random_rig(random, {.joints = count, .pre_and_post = count % 2 == 1, .scale = true});
    std::vector<Joint> joints(single.joints().begin(), single.joints().end());
    joints[count / 2].parent = kNoParent;
    const Rig rig = *Rig::create(joints);
    const Pose pose = test::random_pose(random, rig, true);

    std::vector<ModelJoint> expected;
    for (const Joint& joint : joints) {
      const ModelJoint parent =
          joint.parent < 0 ? ModelJoint() : expected[static_cast<std::size_t>(joint.parent)];
      expected.push_back(child_of(parent, local_transform(joint, pose.joint(expected.size()))));
    }
    test::on_every_simd_target([&](std::string_view target) {
      std::vector<ModelJoint> model(count);
      local_to_model(rig, pose, model);
      for (std::size_t index = 0; index < count; ++index) {
        const glm::mat3 apart = model[index].basis - expected[index].basis;
        ASSERT_LT(glm::distance(model[index].position, expected[index].position), 1e-5) << target;
        ASSERT_LT(glm::length(model[index].rotation - expected[index].rotation), 1e-5) << target;
        ASSERT_LT(glm::length(apart[0]) + glm::length(apart[1]) + glm::length(apart[2]), 1e-4)
            << target;
      }
    });
  }
}

}  // namespace
}  // namespace posewire::anim
