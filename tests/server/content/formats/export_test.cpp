#include "server/content/formats/export.h"

#include <random>

#include "common/files/files.h"
#include "tests/server/content/formats/fixtures.h"
#include "tests/support/files.h"
#include "tests/support/random_anim.h"

namespace posewire::test {
namespace {

namespace fs = std::filesystem;
using NamedClip = anim::Bundle::NamedClip;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr float kPromised = 0.5e-3F;

Asset round_trip(const anim::Rig& rig, std::span<const NamedClip> clips,
                 formats::Container container = formats::Container::kGlb) {
  const Result<formats::Exported> exported = formats::export_gltf(rig, clips, container);
  return exported ? Asset(text_of(exported->bytes)) : Asset(exported.error());
}

Asset round_trip(const Asset& asset) {
  return round_trip(asset.rig(), asset.bundle().clips);
}

std::vector<anim::ModelJoint> model_pose(const anim::Rig& rig, const anim::Clip& clip,
                                         double time) {
  std::vector<anim::ModelJoint> model(rig.joints().size());
  anim::local_to_model(rig, anim::sample(clip, rig, time), model);
  return model;
}

// The furthest that a joint, or a point 10 cm from it, is from its copy at evenly spread times.
float worst_error(const anim::Rig& rig, const anim::Clip& clip, const Asset& copy,
                  const anim::Clip& copied, int steps) {
  float worst = 0;
  for (int step = 0; step <= steps; ++step) {
    const double time = clip.duration * step / steps;
    const std::vector<anim::ModelJoint> wanted = model_pose(rig, clip, time);
    const std::vector<anim::ModelJoint> found = model_pose(copy.rig(), copied, time);
    for (std::size_t index = 0; index < wanted.size(); ++index) {
      const anim::ModelJoint& other =
          found[copy.rig().find_joint(rig.joints()[index].name).value()];
      const float error = glm::distance(wanted[index].position, other.position) +
                          0.1F * angle_between(wanted[index].rotation, other.rotation);
      if (std::isnan(error)) return limits::kMagnitude;
      worst = std::max(worst, error);
    }
  }
  return worst;
}

TEST(Export, RandomClipsOnRandomRigsSampleBackWithinHalfAMillimetre) {
  for (unsigned number = 0; number < 24; ++number) {
    std::mt19937 random(number);
    const bool scale = number % 3 == 0;
    const anim::Rig rig =
        random_rig(random, {.joints = 8, .pre_and_post = number % 2 == 0, .scale = scale});
    const NamedClip clip{"c",
                         std::make_shared<anim::Clip>(random_clip(random, rig, {.scale = scale}))};
    const Asset copy = round_trip(
        rig, {&clip, 1}, number % 4 == 0 ? formats::Container::kGltf : formats::Container::kGlb);
    EXPECT_LE(worst_error(rig, *clip.clip, copy, copy.clip("c"), 307), kPromised)
        << "seed " << number;
  }
}

TEST(Export, PivotsStepsAndFullTurnsSurvive) {
  const Asset crane(seed("meshcraft/crane.mc3.xml"));
  const Asset copy = round_trip(crane);
  for (const char* name : {"Swing", "Swing::Back"}) {
    EXPECT_LE(worst_error(crane.rig(), crane.clip(name), copy, copy.clip(name), 500), kPromised);
  }
  for (const double time : {0.4999999, 0.5, 0.5000001}) {
    for (const char* name : {"Swing", "Swing::Back"}) {
      EXPECT_TRUE(
          near(copy.position(name, time, "Hook"), crane.position(name, time, "Hook"), kPromised));
    }
  }
}

TEST(Export, CurvesThatGltfCanExpressKeepTheirKeys) {
  const Asset arm(seed("gltf/arm.gltf"));
  const Asset copy = round_trip(arm);
  EXPECT_EQ(copy.joint_names(), arm.joint_names());
  for (const char* name : {"cubic move", "sparse", "step"}) {
    EXPECT_TRUE(copy.clip(name) == arm.clip(name)) << name;
  }
  EXPECT_EQ(std::get<anim::QuatCurve>(copy.clip("cubic turn").joints.at(0).rotation).times.size(),
            2);
  EXPECT_TRUE(copy.clip("packed").looped);
  EXPECT_EQ(copy.clip("packed").priority, Priority::kIdle);
  EXPECT_EQ(copy.clip("packed").markers, arm.clip("packed").markers);
}

TEST(Export, PropertiesTravelAsPointers) {
  const Asset arm = round_trip(Asset(seed("gltf/arm.gltf")));
  EXPECT_EQ(arm.property("tint", 0.25, "paint", "material.baseColor.r"), 0.75);
  EXPECT_EQ(arm.property("morph", 0.5, "tip", "weights.1"), 0.75);
  EXPECT_EQ(arm.property("step", 0, "tip", "weights.smile"), 0.25);

  const Asset crane = round_trip(Asset(seed("meshcraft/crane.mc3.xml")));
  EXPECT_EQ(crane.property("Swing", 0.499, "Hook", "visible"), 1);
  EXPECT_EQ(crane.property("Swing", 0.501, "Hook", "visible"), 0);
  EXPECT_NEAR(crane.property("Swing", 0.9, "Jib", "material.emissive.g"), 2.7, 1e-3);
  EXPECT_NEAR(crane.at(crane.clip("Swing"), 1, "Jib shape").basis[0].x,
              1.5 * std::cos(glm::radians(15.0)), 1e-3);
}

TEST(Export, BoxesKeepTheirSizeAndSkeletonsGetBones) {
  const anim::Box box = *round_trip(Asset(seed("gltf/arm.gltf"))).joint("tip").box;
  EXPECT_TRUE(near(box.size, {4, 2, 2}));
  EXPECT_EQ(box.color, glm::vec4(0, 1, 0, 1));
  EXPECT_NEAR(round_trip(Asset(seed("bvh/arm.bvh"))).joint("Upper Arm").box->size.y, 2, 0.1);
}

TEST(Export, NamesWhatItCannotCarry) {
  const anim::Rig rig =
      *anim::Rig::create({{.name = "Head", .drive = {.kinematic = false}}}, {{"Head", "JawDrop"}});
  const auto talk = std::make_shared<anim::Clip>(
      anim::Clip{.duration = 2, .properties = {{"Head", "JawDrop", {{0}, {1}}}}});
  const auto wag = std::make_shared<anim::Clip>(anim::Clip{.joints = {{.joint = "Tail"}}});
  const std::vector<NamedClip> clips{{"talk", talk}, {"wag", wag}};
  const std::vector<std::string> warnings = formats::export_gltf(rig, clips)->warnings;
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("force-based"), HasSubstr("'wag' is left out"),
                                    HasSubstr("'JawDrop'")));
  EXPECT_EQ(round_trip(rig, clips).clip("talk").duration, 2);
  EXPECT_THAT(formats::export_gltf(rig, {&clips[1], 1}).error().message,
              HasSubstr("matches no joint"));

  const Asset crane(replaced(seed("meshcraft/crane.mc3.xml"), "emissive.g", "metallic"));
  EXPECT_THAT(formats::export_gltf(crane.rig(), crane.bundle().clips)->warnings,
              Contains(HasSubstr("is clamped")));
}

TEST(Export, PropertiesThatNothingKeysCostNoWarningAndNoBlending) {
  const anim::Rig rig = *anim::Rig::create(
      {{.name = "Head"}}, {{"Head", "JawDrop"}, {"Head", "material.baseColor.a", 1}});
  const auto written = [&](const std::vector<NamedClip>& clips) {
    const formats::Exported exported = *formats::export_gltf(rig, clips, formats::Container::kGltf);
    EXPECT_THAT(exported.warnings, testing::IsEmpty());
    return std::string(text_of(exported.bytes));
  };
  const auto fade = std::make_shared<anim::Clip>(anim::Clip{
      .duration = 1, .properties = {{"Head", "material.baseColor.a", {{0, 1}, {1, 0}}}}});
  EXPECT_THAT(written({}), testing::Not(HasSubstr("BLEND")));
  EXPECT_THAT(written({{"fade", fade}}), HasSubstr("BLEND"));
}

TEST(Export, ReplacesAFileWholeOrNotAtAll) {
  const ScratchFolder folder;
  const Asset arm(seed("bvh/arm.bvh"));
  const fs::path file = folder.write("out.GLTF", "precious");
  EXPECT_FALSE(formats::export_file(file, arm.rig(), Asset(seed("gltf/arm.gltf")).bundle().clips));
  EXPECT_EQ(text_of(*read_file(file)), "precious");
  EXPECT_TRUE(formats::export_file(file, arm.rig(), arm.bundle().clips));
  EXPECT_EQ(read_file(file)->front(), '{');
  EXPECT_EQ(std::distance(fs::directory_iterator(folder.path()), {}), 1);
  EXPECT_THAT(formats::export_file(folder.path() / "no/out.glb", arm.rig(), {}).error().message,
              HasSubstr("out.glb: cannot write it"));
}

// Returns how many clips it checked.
std::size_t expect_all_sample_back(const fs::path& file, const anim::Bundle& bundle) {
  const anim::Rig& rig = *bundle.rigs.at(0).rig;
  const Asset copy = round_trip(rig, bundle.clips);
  for (std::size_t index = 0; index < bundle.clips.size(); ++index) {
    const anim::Clip& clip = *bundle.clips[index].clip;
    const anim::Clip& copied = *copy.bundle().clips.at(index).clip;
    EXPECT_FLOAT_EQ(static_cast<float>(copied.duration), static_cast<float>(clip.duration));
    EXPECT_LE(worst_error(rig, clip, copy, copied, 53), kPromised) << file << " #" << index;
  }
  return bundle.clips.size();
}

TEST(Corpus, EveryAnimationSamplesBackAfterExport) {
  SKIP_WITHOUT_CORPUS();
  std::size_t clips = 0;
  for (const char* kind : {"bvh", "gltf", "meshcraft", "roblox"}) {
    for (const fs::path& file : *formats::list_asset_files(corpus_folder() / kind)) {
      if (file.stem() == "cframe_special_cases") continue;  // It has neither rig nor clip.
      clips += expect_all_sample_back(file, Asset(formats::import_file(file)).bundle());
    }
  }
  EXPECT_GT(clips, 150);
}

}  // namespace
}  // namespace posewire::test
