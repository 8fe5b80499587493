#include "common/assets/assets.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <posewire/clip_builder.h>

#include <cmath>

#include "common/assets/content_hash.h"
#include "tests/support/random_anim.h"

namespace posewire::wire {
namespace {

using anim::Clip;
using anim::Rig;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

Rig varied_rig(std::mt19937& random, std::size_t joint_count) {
  const Rig plain = test::random_rig(
      random, {.joints = joint_count, .pre_and_post = true, .scale = true, .properties = true});
  std::vector<anim::Joint> joints(plain.joints().begin(), plain.joints().end());
  joints[0].box = anim::Box();
  joints[1].box = {{0, 2, 3}, {{4, 5, 6}, test::random_rotation(random)}, {0, 1, 0, 0.5F}, 30};
  joints[1].drive = {false, 0, 2, 3, 4, 5, 6};
  return *Rig::create(joints, {plain.properties().begin(), plain.properties().end()});
}

template <typename T>
std::string error_of(const Result<T>& result) {
  return result ? "accepted" : result.error().message;
}

Bytes repeated(const Bytes& record, std::size_t count) {
  Bytes bytes;
  while (count-- > 0) bytes.insert(bytes.end(), record.begin(), record.end());
  return bytes;
}

TEST(Assets, ARigComesBackTheSame) {
  std::mt19937 random(1);
  const Rig rig = varied_rig(random, 30);
  const Rig decoded = *decode_rig(encode(rig));
  EXPECT_TRUE(std::ranges::equal(decoded.joints(), rig.joints()));
  EXPECT_TRUE(std::ranges::equal(decoded.properties(), rig.properties()));
}

TEST(Assets, AClipComesBackSamplingTheSameAndEncodingTheSame) {
  for (unsigned seed = 0; seed < 20; ++seed) {
    std::mt19937 random(seed);
    const Rig rig = varied_rig(random, 10);
    Clip clip = test::random_clip(random, rig, {.scale = true, .eases = seed % 4 != 0});
    clip.looped = seed % 2 == 0;
    clip.priority = static_cast<Priority>(seed % 7);
    clip.markers = {{"pas", 0.1, "gauche \xC3\xA9"}, {"end", 1}};
    const Bytes bytes = encode(clip);
    const Clip decoded = *decode_clip(bytes);
    EXPECT_EQ(encode(decoded), bytes);
    EXPECT_EQ(std::tie(decoded.duration, decoded.looped, decoded.priority, decoded.markers),
              std::tie(clip.duration, clip.looped, clip.priority, clip.markers));
    for (int step = 0; step <= 20; ++step) {
      ASSERT_EQ(sample(decoded, rig, step / 20.0), sample(clip, rig, step / 20.0)) << seed;
    }
  }
}

TEST(Assets, EqualKeysWithSlopesAreNotAConstant) {
  const anim::ScalarCurve arch{
      {0, 1}, {2, 2}, {anim::Ease::kHermite, anim::Ease::kHermite}, {{0, 4}, {-4, 0}}};
  const Clip clip{.duration = 1, .joints = {{"a", {arch}}}};
  EXPECT_EQ(*decode_clip(encode(clip)), clip);
}

// These bytes are the format. If this fails, old clients and stored files break.
TEST(Assets, SharesTimesAndCollapsesConstantsInAFixedForm) {
  const std::vector<float> times{0, 1};
  const Clip clip{.duration = 1,
                  .joints = {{.joint = "a",
                              .translation = {{{times, {0, 2}}, {times, {2, 0}}}},
                              .scale = {{{times, {1, 1}}}}}}};
  EXPECT_EQ(to_hex(encode(clip)),
            "0a24"                              // A joint:
            "0a0161"                            // its name,
            "1a0a08011206008080808008"          // x on the first timeline, by steps of 0 and 2^30,
            "220e0801120a8080808008ffffffff07"  // y on the same, by 2^30 and back,
            "3203120100"                        // and a scale that stays 1.
            "1a080a0600808080f807"              // The timeline.
            "29000000000000f03f"                // The duration,
            "3803"                              // the priority
            "7001");                            // and the version.
}

TEST(Assets, ABundleKeepsItsNamesAndOrder) {
  std::mt19937 random(1);
  const auto rig = std::make_shared<Rig>(varied_rig(random, 3));
  const auto clip = std::make_shared<Clip>(test::random_clip(random, *rig));
  const Bytes bytes = encode(anim::Bundle{"hero", {{"", rig}}, {{"Walk", clip}, {"Idle", clip}}});
  ASSERT_TRUE(is_bundle(bytes));
  const anim::Bundle bundle = *decode_bundle(bytes);
  EXPECT_EQ(bundle.name, "hero");
  ASSERT_EQ(bundle.rigs.size(), 1);
  EXPECT_EQ(encode(*bundle.rigs[0].rig), encode(*rig));
  ASSERT_EQ(bundle.clips.size(), 2);
  EXPECT_EQ(bundle.clips[1].name, "Idle");
  EXPECT_EQ(encode(*bundle.clips[1].clip), encode(*clip));

  EXPECT_FALSE(is_bundle(encode(*clip)));
  EXPECT_EQ(error_of(decode_bundle(encode(anim::Bundle{.clips = {{"A", clip}, {"A", clip}}}))),
            "clip 'A' is in the bundle twice");
}

TEST(Assets, RefusesAnotherKindOrVersion) {
  const Bytes rig = encode(*Rig::create({{.name = "a"}}));
  Bytes clip = encode(Clip{});
  EXPECT_FALSE(decode_clip(rig));
  EXPECT_FALSE(decode_rig(clip));
  EXPECT_FALSE(decode_bundle(rig));
  clip.back() = 2;
  EXPECT_EQ(error_of(decode_clip(clip)),
            "the clip is in version 2 of the format, and this build reads version 1");
}

TEST(Assets, RefusesEveryTruncationAndSurvivesEveryChangedByteInSilence) {
  std::mt19937 random(1);
  const Rig rig = varied_rig(random, 2);
  const Clip clip = test::random_clip(random, rig, {.most_keys = 3, .keyed_share = 1});
  const Bytes rig_bytes = encode(rig);
  const Bytes clip_bytes = encode(clip);
  ::testing::internal::CaptureStderr();
  for (std::size_t place = 0; place < rig_bytes.size(); ++place) {
    EXPECT_FALSE(decode_rig(ByteView(rig_bytes).first(place)));
    Bytes changed = rig_bytes;
    changed[place] = static_cast<std::uint8_t>(random());
    if (const auto decoded = decode_rig(changed)) {
      EXPECT_TRUE(decode_rig(encode(*decoded)));
    }
  }
  for (std::size_t place = 0; place < clip_bytes.size(); ++place) {
    EXPECT_FALSE(decode_clip(ByteView(clip_bytes).first(place)));
    Bytes changed = clip_bytes;
    changed[place] = static_cast<std::uint8_t>(random());
    if (const auto decoded = decode_clip(changed)) {
      EXPECT_TRUE(
          std::isfinite(test::worst_distance(rig, rig.rest_pose(), sample(*decoded, rig, 0.5))));
    }
  }
  EXPECT_EQ(::testing::internal::GetCapturedStderr(), "");
}

TEST(Assets, RefusesNamesThatAreNotTextAndNumbersThatAreNotFinite) {
  EXPECT_THAT(error_of(decode_clip(encode(Clip{.markers = {{"\xFF"}}}))), HasSubstr("not UTF-8"));
  EXPECT_THAT(error_of(decode_clip(encode(Clip{.joints = {{"a", {{{{0}, {INFINITY}}}}}}}))),
              HasSubstr("joint 'a': the value of key 0"));
}

TEST(Assets, RefusesFloodsOfEmptyRecordsBeforeBuildingThem) {
  EXPECT_EQ(error_of(decode_rig(repeated({0x0A, 0}, 5000))),
            "the rig has 5000 joints; the limit is 1024");
  EXPECT_THAT(error_of(decode_clip(repeated({0x1A, 0}, 20'000))), HasSubstr("20000 timelines"));

  auto hollow = std::make_shared<Clip>();
  for (int count = 0; count < 1000; ++count) hollow->joints.push_back({std::to_string(count)});
  anim::Bundle bundle;
  for (int count = 0; count < 40; ++count) bundle.clips.push_back({std::to_string(count), hollow});
  EXPECT_THAT(error_of(decode_bundle(encode(bundle))), HasSubstr("too much memory"));
}

TEST(ContentHash, IsBlake2bOfSixteenBytes) {
  // printf abc | b2sum -l 128
  EXPECT_EQ(to_hex(content_hash(bytes_of("abc"))), "cf4ab791c62b8d2b2109c90275287816");
}

Clip built(const ClipBuilder& builder) {
  const anim::Bundle bundle = *decode_bundle(*builder.build());
  EXPECT_EQ(bundle.clips.size(), 1);
  EXPECT_EQ(bundle.clips[0].name, "");
  return *bundle.clips[0].clip;
}

TEST(ClipBuilder, MakesAClipFromKeysInAnyOrder) {
  ClipBuilder builder;
  builder.translation("lid", 2, {4, 0, 8})
      .translation("lid", 0, {0, 0, 0})
      .rotation("lid", 0, {})
      .rotation("lid", 2, {0, 3, 0, 3})
      .scale("lid", 0, {1, 2, 3}, Interpolation::kStep)
      .scale("lid", 1.5, {5, 5, 5})
      .property("lid", "glow", 1, 2)
      .property("lid", "glow", 0, 0)
      .property("lid", "glow", 1, 7)
      .marker("shut", 3)
      .marker("creak", 0.5, "loud")
      .looped()
      .priority(Priority::kIdle);
  const Clip clip = built(builder);
  EXPECT_EQ(clip.duration, 3);
  EXPECT_TRUE(clip.looped);
  EXPECT_EQ(clip.priority, Priority::kIdle);
  EXPECT_THAT(clip.markers, ElementsAre(Marker{"creak", 0.5, "loud"}, Marker{"shut", 3}));

  const Rig rig = *Rig::create({{.name = "lid"}}, {{"lid", "glow"}});
  const anim::Pose pose = sample(clip, rig, 1);
  EXPECT_EQ(pose.joint(0).translation, glm::vec3(2, 0, 4));
  EXPECT_LT(angle_between(pose.joint(0).rotation,
                          glm::angleAxis(glm::radians(45.0F), glm::vec3(0, 1, 0))),
            1e-6);
  EXPECT_EQ(pose.joint(0).scale, glm::vec3(1, 2, 3));
  EXPECT_EQ(pose.properties()[0], 7);
  EXPECT_EQ(sample(clip, rig, 0.5).properties()[0], 1);
  EXPECT_EQ(built(builder.duration(10)).duration, 10);
}

TEST(ClipBuilder, SaysWhatIsWrong) {
  const auto refusal = [](const ClipBuilder& builder) { return error_of(builder.build()); };
  EXPECT_EQ(refusal(ClipBuilder()), "the clip has no keys");
  EXPECT_THAT(refusal(ClipBuilder().scale("a", NAN, {})), HasSubstr("a key of 'a': the time nan"));
  EXPECT_THAT(refusal(ClipBuilder().scale("a", 0, {}).marker("m", -1)), HasSubstr("marker 'm'"));
  EXPECT_THAT(refusal(ClipBuilder().scale("a", 0, {}).marker("m", 2).duration(1)),
              HasSubstr("outside the clip"));
  EXPECT_THAT(refusal(ClipBuilder().rotation("a", 0, {0, 0, 0, 0})), HasSubstr("joint 'a'"));
  EXPECT_THAT(refusal(ClipBuilder().translation("a", 0, {INFINITY})), HasSubstr("joint 'a'"));
  EXPECT_THAT(refusal(ClipBuilder().property("a", "", 0, 1)), HasSubstr("name is empty"));
}

}  // namespace
}  // namespace posewire::wire
