// The view of a file: its blends and machines, its bodies, and the files that it watches.
#include "tools/view/file_source.h"

#include <gmock/gmock.h>

#include <thread>

#include "server/retarget/clip_edits.h"
#include "tests/support/files.h"
#include "tests/support/made_meshes.h"
#include "tests/support/people.h"
#include "tests/support/sets.h"
#include "tests/support/stage.h"
#include "tests/tools/view/frames.h"
#include "tools/view/body.h"

namespace posewire::view {
namespace {

using testing::HasSubstr;

class SetView : public testing::Test {
 protected:
  static Result<Preview> read(formats::Provenance& /*provenance*/) {
    const anim::Bundle set = test::graph_bundle();
    return Preview{.takes = {{"ten", set.rigs[0], set.clips[0].clip}}, .set = set};
  }

  nlohmann::json play(const std::string& graph, double time,
                      std::map<std::string, double> parameters = {}, std::string page = "p") {
    const Query query{.time = time,
                      .clip = graph,
                      .details = true,
                      .page = std::move(page),
                      .parameters = std::move(parameters)};
    shown = show(*source, query, Instant());
    EXPECT_FALSE(shown.state.contains("problem")) << shown.state["problem"];
    return shown.state["rehearsal"];
  }

  Status cue(const Cue& cue) const { return source->act(cue).get(); }

  std::unique_ptr<Source> source = *open_file(read);
  Shown shown;
};

TEST_F(SetView, ABlendFollowsItsParametersEvenWhilePaused) {
  play("Plane", 0);
  const float at_origin = shown.joint(0).x;
  const nlohmann::json weights = play("Plane", 0, {{"x", 0.25}, {"y", 0.5}})["mixes"][0]["weights"];
  EXPECT_THAT(weights.get<std::vector<double>>(),
              testing::Pointwise(testing::DoubleNear(1e-6), {0.25, 0.25, 0.5}));
  EXPECT_NEAR(at_origin, 10, 1e-3);
  EXPECT_NEAR(shown.joint(0).x, 0.25 * 10 + 0.25 * 20 + 0.5 * 40, 1e-3);
}

TEST_F(SetView, ABlendKeepsToThePlayheadAndCanBeScrubbed) {
  play("Gait", 7, {{"speed", 1}});
  for (const double time : {7.013, 7.2, 7.2, 7.5}) {
    EXPECT_NEAR(play("Gait", time, {{"speed", 1}})["phase"].get<double>(), (time - 7) / 2, 1e-4);
  }
  ASSERT_TRUE(test::succeeds(cue({.page = "p", .phase = 0.9})));
  EXPECT_NEAR(play("Gait", 7.5, {{"speed", 1}})["phase"].get<double>(), 0.9, 1e-4);
}

TEST_F(SetView, AMachineTakesTriggersByItsRulesForEachPageAlone) {
  EXPECT_TRUE(test::fails_with(cue({.page = "p", .trigger = "jump"}), "no blend or machine"));
  EXPECT_EQ(play("", 0, {{"tired", 1}})["state"], "Ground") << "a machine leads the list";
  EXPECT_EQ(play("Body", 0, {}, "other")["state"], "Ground");
  EXPECT_TRUE(test::fails_with(cue({.page = "p", .trigger = "jmup"}), "did you mean 'jump'"));
  ASSERT_TRUE(test::succeeds(cue({.page = "p", .trigger = "jump"})));
  EXPECT_EQ(play("Body", 0.1, {{"tired", 0}})["state"], "Ground");

  ASSERT_TRUE(test::succeeds(cue({.page = "p", .trigger = "jump"})));
  EXPECT_EQ(play("Body", 0.2, {{"tired", 0}})["state"], "Air");
  EXPECT_EQ(play("Body", 0.2, {}, "other")["state"], "Ground");
  EXPECT_EQ(play("Body", 2.2, {{"tired", 0}})["state"], "Ground");
  ASSERT_TRUE(test::succeeds(cue({.page = "p", .state = "Air"})));
  EXPECT_EQ(play("Body", 2.2, {{"tired", 0}})["state"], "Air");
}

// What it watches gives the warnings about its meshes.
class WatchedFiles : public testing::Test {
 protected:
  void open(const std::filesystem::path& file) {
    const auto read = [file](formats::Provenance& provenance) -> Result<std::vector<std::string>> {
      const Result<formats::Imported> imported = formats::import_file(file, {}, provenance);
      if (!imported) return imported.error();
      std::vector<std::string> warnings;
      load_mesh(file, provenance, warnings);
      return warnings;
    };
    auto opened = Watched<std::vector<std::string>>::open(read);
    ASSERT_TRUE(opened) << opened.error().message;
    watched.emplace(*std::move(opened));
  }

  void save(const std::string& name, std::string_view content) const {
    std::filesystem::create_directories((folder.path() / name).parent_path());
    folder.write(name, content);
  }

  template <typename Condition>
  bool comes_to(Condition holds) {
    for (int round = 0; round < 60'000 && !holds(); ++round) {
      watched->update(now += FileStamps::kInterval);
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    return holds();
  }

  test::ScratchFolder folder;
  Instant now;
  std::optional<Watched<std::vector<std::string>>> watched;
};

TEST_F(WatchedFiles, IncludeAnIncludeOfAnIncludeEvenWhileItIsMissing) {
  save("scene.mc3.xml", R"(<mc3 version="0.3"><include file="parts/a.xml"/>
                           <objects><box name="B" size="1 1 1"/></objects></mc3>)");
  save("parts/a.xml", R"(<mc3 version="0.3"><include file="b.xml"/></mc3>)");
  save("parts/b.xml", R"(<mc3 version="0.3"/>)");
  open(folder.path() / "scene.mc3.xml");
  std::filesystem::remove(folder.path() / "parts/b.xml");
  ASSERT_TRUE(comes_to([&] { return watched->failure().has_value(); }));
  EXPECT_THAT(watched->failure()->message, HasSubstr("b.xml"));
  save("parts/b.xml", R"(<mc3 version="0.3"></mc3>)");
  EXPECT_TRUE(comes_to([&] { return !watched->failure(); }));
}

TEST_F(WatchedFiles, IncludeBuffersAndImagesInSubfoldersButNoneOutside) {
  save("secret.png", "not for the page");
  save("art/data/the keys.bin", std::string(12, '\0'));
  save("art/m.gltf", R"({"asset": {"version": "2.0"}, "nodes": [{"mesh": 0}],
      "meshes": [{"primitives": []}], "bufferViews": [{"buffer": 0, "byteLength": 12}],
      "buffers": [{"uri": "data/the%20keys.bin", "byteLength": 12}],
      "images": [{"uri": "../secret.png"}, {"uri": "maps/skin.png"}]})");
  open(folder.path() / "art/m.gltf");
  EXPECT_THAT(watched->content(), testing::ElementsAre(HasSubstr("secret.png"), HasSubstr("skin")));

  save("art/maps/skin.png", "a key, which is not for the page");
  formats::Provenance provenance;
  const auto packed = [&] {
    return std::string(
        text_of(formats::pack_meshes(folder.path() / "art/m.gltf", provenance)->glb));
  };
  EXPECT_THAT(packed(), Not(HasSubstr("not for the page")));

  save("art/maps/skin.png", "\x89PNG the skin");
  ASSERT_TRUE(comes_to([&] { return watched->content().size() == 1; }));
  EXPECT_THAT(packed(), testing::AllOf(HasSubstr("the skin"), Not(HasSubstr("not for the page"))));

  save("art/data/the keys.bin", "short");
  EXPECT_TRUE(comes_to([&] { return watched->content()[0].find("cut off") != std::string::npos; }));
}

TEST(Bodies, OfASkinLeaveOutItsPropsCapeAndControls) {
  const auto rig = formats::import_bytes(test::skinned_person_glb(), {"p"})->bundle.rigs[0].rig;
  const Body body = fit_body(*rig);
  for (const char* name : {"Cape", "FootIK", "Slot"}) {
    const std::size_t joint = *rig->require_joint(name);
    EXPECT_TRUE(body.controls[joint]) << name;
    EXPECT_EQ(std::ranges::count(body.parts, joint, &BodyPart::joint), 0) << name;
  }
  EXPECT_EQ(std::ranges::count(body.parts, *rig->require_joint("Head"), &BodyPart::joint), 1);
}

TEST(Bodies, OfABareHumanoidAreTheSameWhateverItsAxesAndUnits) {
  const auto centres = [](const test::Build& build) {
    const auto rig = test::person("p", build).rigs[0].rig;
    const std::vector<anim::ModelJoint> rest = test::posed(*rig, {}, 0);
    std::vector<float> numbers;
    for (const BodyPart& part : fit_body(*rig).parts) {
      const anim::ModelJoint& joint = rest[part.joint];
      const glm::vec3 centre = joint.position + joint.basis * part.offset.translation;
      numbers.insert(numbers.end(),
                     {centre.x, centre.y, centre.z, glm::length(joint.basis[0]) * part.radius});
    }
    return numbers;
  };
  const std::vector<float> plain = centres({});
  EXPECT_GT(plain.size(), 4 * 16);
  EXPECT_THAT(centres({.armature_turn = glm::angleAxis(1.5F, glm::vec3(1, 0, 0)),
                       .armature_scale = 0.01F,
                       .axes_seed = 3}),
              testing::Pointwise(testing::FloatNear(1e-3F), plain));
}

TEST(Frames, AreTheFilesOwnHoweverFewAreKeyed) {
  const auto rate_of = [](std::vector<float> times) {
    anim::Clip clip{.joints = {{.joint = "j"}}};
    clip.joints[0].translation[0].times = std::move(times);
    return 1 / retarget::authored_frame_time(clip);
  };
  std::vector<float> capture(30'000);
  for (std::size_t key = 0; key < capture.size(); ++key)
    capture[key] = static_cast<float>(static_cast<double>(key) * 0.0083333);
  EXPECT_NEAR(rate_of(capture), 1 / 0.0083333, 1e-4);
  EXPECT_NEAR(rate_of({1 / 24.0F, 4 / 24.0F, 11 / 24.0F, 30 / 24.0F}), 24, 1e-9);
  EXPECT_NEAR(rate_of({0, 2}), 30, 1e-9);
  EXPECT_NEAR(rate_of({}), 30, 1e-9);
}

}  // namespace
}  // namespace posewire::view
