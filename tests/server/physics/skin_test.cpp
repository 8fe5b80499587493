// Bodies and hit shapes that are fitted to a skin.
#include <gtest/gtest.h>

#include <algorithm>
#include <cstring>
#include <glm/gtc/type_ptr.hpp>
#include <random>

#include "common/assets/assets.h"
#include "common/files/files.h"
#include "server/content/formats/gltf/accessors.h"
#include "server/content/formats/import.h"
#include "server/physics/scenery.h"
#include "server/room/hit_shapes.h"
#include "tests/server/physics/stage.h"
#include "tests/support/files.h"
#include "tests/support/made_meshes.h"
#include "tests/support/people.h"

namespace posewire::test {
namespace {

RigPointer helmeted_rig(double scale = 1) {
  return formats::import_bytes(skinned_person_glb(), {"p", scale})->bundle.rigs[0].rig;
}

// What a ray along -Z hits at rest, and at what Z.
std::pair<std::string, double> shoot(const anim::Rig& rig, double x, double y) {
  std::vector<anim::ModelJoint> model(rig.joints().size());
  anim::local_to_model(rig, rig.rest_pose(), model);
  const auto hit = room::HitShapes::create(rig, {})->cast({{x, y, 9}, {0, 0, -1}}, model);
  return hit ? std::pair(rig.joints()[hit->joint].name, 9 - hit->distance) : std::pair("", 0.0);
}

TEST(Skin, RaysHitTheBodyAndNotItsPropsCapeOrControls) {
  const RigPointer rig = helmeted_rig();
  EXPECT_EQ(shoot(*rig, 0, 2).first, "Head");
  EXPECT_NEAR(shoot(*rig, 0, 2).second, 0.5, 0.01) << "the skin, and not the helmet";
  EXPECT_EQ(shoot(*rig, 0.6, 1.42).first, "LeftLowerArm");
  EXPECT_EQ(shoot(*rig, -0.8, 1.42).first, "RightHand") << "behind the knife";
  EXPECT_EQ(shoot(*rig, 0.1, 0.05).first, "LeftFoot");
  EXPECT_EQ(shoot(*rig, 0.27, 0.7).first, "") << "only the cape is there";
  EXPECT_EQ(shoot(*rig, 0.55, 2).first, "") << "only the helmet is there";
}

TEST(Skin, ShapesTakeTheImportsScaleAndSurviveBeingStored) {
  const RigPointer rig = helmeted_rig(2);
  EXPECT_NEAR(shoot(*rig, 0, 4).second, 1, 0.02);
  EXPECT_EQ(*wire::decode_rig(wire::encode(*rig)), *rig);
}

TEST(Skin, APropCanBeHiddenThoughItIsNoJoint) {
  const RigPointer rig = helmeted_rig();
  EXPECT_FALSE(rig->find_joint("Knife"));
  anim::Clip sheathe{.duration = 1};
  sheathe.properties.push_back(
      {"Knife", "visible", {.times = {0}, .values = {0}, .eases = {anim::Ease::kStep}}});
  const anim::Pose pose = anim::sample(sheathe, *rig, 0.5);
  EXPECT_EQ(pose.properties()[rig->find_property("Knife", "visible").value()], 0);
  EXPECT_EQ(pose.properties()[rig->find_property("Helmet", "visible").value()], 1);
}

TEST(Skin, AControlBoneBecomesABodyOnlyByName) {
  Stage stage(helmeted_rig());
  stage.drive(ragdoll());
  stage.run(0.1);
  const auto is_body = [&](std::string_view name) {
    return stage.articulation().moved_joints()[*stage.rig().find_joint(name)];
  };
  EXPECT_TRUE(is_body("Root") && is_body("LeftHand"));
  EXPECT_FALSE(is_body("FootIK") || is_body("Slot") || is_body("Cape"));
  stage.drive({.joints = {"Cape"}, .kinematic = false, .angular_strength = 0});
  stage.run(0.1);
  EXPECT_TRUE(is_body("Cape"));
  stage.drive({.kinematic = true, .fade = 0});
  stage.run(0.1);
  EXPECT_TRUE(stage.articulation().idle());
}

// The manual's recipes, for the spine, chest, head and upper arms.
void expect_recipes_work(const RigPointer& rig, const std::vector<std::string>& joints) {
  Stage stage(rig);
  stage.environment.ground = 0;
  const glm::dvec3 head = stage.position(joints[2]);
  stage.drive(
      {.joints = joints, .kinematic = false, .angular_strength = 0.2F, .angular_damping = 2});
  stage.run(3);
  EXPECT_LT(glm::distance(stage.position(joints[2]), head), 0.02);
  stage.impulse({.joint = joints[1], .linear = {0, 0, -80}});
  stage.run(0.2);
  EXPECT_LT(stage.position(joints[2]).z, head.z - 0.01);
  stage.run(3);
  EXPECT_LT(glm::distance(stage.position(joints[2]), head), 0.02);

  stage.drive(ragdoll());
  ASSERT_TRUE(stage.run_until_asleep(10));
  EXPECT_NEAR(stage.position(joints[2]).y, 0.4, 0.4);
  stage.drive({.kinematic = true, .linear_strength = 1, .angular_strength = 1, .fade = 1});
  stage.run(1.2);
  EXPECT_EQ(stage.pose(), stage.animated);
}

TEST(Skin, TheRecipesWorkUnderALargeHelmet) {
  expect_recipes_work(helmeted_rig(), {"Spine", "Chest", "Head", "LeftUpperArm", "RightUpperArm"});
}

TEST(Skin, TheRecipesWorkOnARealCharacter) {
  SKIP_WITHOUT_CORPUS();
  expect_recipes_work(import_bundle(corpus_folder() / "humanoids/Rogue.glb").rigs.at(0).rig,
                      {"spine", "chest", "head", "upperarm.l", "upperarm.r"});
}

// A GLB's skinned meshes as a renderer would draw them, for rays to be judged against.
struct DrawnSkin {
  DrawnSkin(ByteView glb, const anim::Rig& rig, std::span<const anim::ModelJoint> model) {
    std::uint32_t length = 0;
    std::memcpy(&length, &glb[12], sizeof length);
    const formats::JsonDocument document(text_of(glb.subspan(20, length)));
    const formats::Json root = document.root();
    const formats::ImportContext context;
    formats::KeyBudget budget;
    formats::gltf::Accessors accessors(root, glb.subspan(28 + length), context, budget);
    const formats::Json skin = root["skins"].item(0);
    const std::vector<float> unbind = accessors.read(skin["inverseBindMatrices"], 16);
    for (std::size_t item = 0; item < skin["joints"].size(); ++item) {
      joints.push_back(
          *rig.find_joint(root["nodes"].item(skin["joints"].item(item))["name"].text()));
      glm::mat4 placed(model[joints.back()].basis);
      placed[3] = glm::vec4(model[joints.back()].position, 1);
      matrices.push_back(placed * glm::make_mat4(&unbind[16 * item]));
    }
    for (std::size_t node = 0; node < root["nodes"].size(); ++node) {
      if (!root["nodes"].item(node)["skin"]) continue;
      const formats::Json parts =
          root["meshes"].item(root["nodes"].item(node)["mesh"])["primitives"];
      for (std::size_t part = 0; part < parts.size(); ++part) add(parts.item(part), accessors);
    }
  }

  void add(const formats::Json& primitive, formats::gltf::Accessors& accessors) {
    const std::vector<float> corners = accessors.read(primitive["indices"], 1);
    const auto corner = [&, first = mesh.vertices.size()](std::size_t at) {
      return static_cast<std::uint32_t>(first + static_cast<std::size_t>(corners[at]));
    };
    for (std::size_t at = 0; at < corners.size(); at += 3)
      mesh.triangles.push_back({corner(at), corner(at + 1), corner(at + 2)});
    const std::vector<float> places = accessors.read(primitive["attributes"]["POSITION"], 3);
    const std::vector<float> members = accessors.read(primitive["attributes"]["JOINTS_0"], 4);
    const std::vector<float> weights = accessors.read(primitive["attributes"]["WEIGHTS_0"], 4);
    for (std::size_t vertex = 0; vertex < places.size() / 3; ++vertex) {
      glm::vec4 sum(0);
      std::size_t heaviest = 4 * vertex;
      for (std::size_t at = 4 * vertex; at < 4 * vertex + 4; ++at) {
        sum += matrices[static_cast<std::size_t>(members[at])] *
               glm::vec4(glm::make_vec3(&places[3 * vertex]), 1) * weights[at];
        if (weights[at] > weights[heaviest]) heaviest = at;
      }
      mesh.vertices.emplace_back(sum);
      owners.push_back(joints[static_cast<std::size_t>(members[heaviest])]);
    }
  }

  std::size_t owner_near(const glm::dvec3& place) const {
    const auto nearest = std::ranges::min_element(
        mesh.vertices, {}, [&](const glm::dvec3& vertex) { return glm::distance(vertex, place); });
    return owners[static_cast<std::size_t>(nearest - mesh.vertices.begin())];
  }

  std::vector<std::size_t> joints;
  std::vector<glm::mat4> matrices;
  physics::TriangleMesh mesh;
  std::vector<std::size_t> owners;
};

struct Score {
  double on_skin = 0;
  double right = 0;  // Of those: they hit that joint's shape, its parent's or a child's.
  double on_shapes = 0;
  double on_air = 0;  // Of those.
};

// From every side, through random points of the skin's bounds.
void shoot_at(ByteView glb, const anim::Rig& rig, std::span<const anim::ModelJoint> model,
              Score& score) {
  const DrawnSkin skin(glb, rig, model);
  const physics::Obstacle surface(skin.mesh);
  const room::HitShapes shapes = *room::HitShapes::create(rig, {});
  std::mt19937 random(1);
  std::normal_distribution<double> any;
  std::uniform_real_distribution<double> share(-0.1, 1.1);
  for (int shot = 0; shot < 2000; ++shot) {
    const glm::dvec3 way = glm::normalize(glm::dvec3{any(random), any(random), any(random)});
    const glm::dvec3 from = glm::mix(surface.bounds().low, surface.bounds().high,
                                     glm::dvec3{share(random), share(random), share(random)}) -
                            way * 9.0;
    const auto truth = surface.cast(from, way, 99);
    const auto hit = shapes.cast({from, way}, model);
    score.on_skin += truth ? 1 : 0;
    score.on_shapes += hit ? 1 : 0;
    score.on_air += hit && !truth ? 1 : 0;
    if (!hit || !truth) continue;
    const std::size_t owner = skin.owner_near(from + way * truth->distance);
    const bool is_near = hit->joint == owner ||
                         rig.joints()[owner].parent == static_cast<int>(hit->joint) ||
                         rig.joints()[hit->joint].parent == static_cast<int>(owner);
    score.right += is_near ? 1 : 0;
  }
}

TEST(Skin, RaysAtARealCharacterHitWhatIsDrawn) {
  SKIP_WITHOUT_CORPUS();
  const auto file = corpus_folder() / "humanoids/Rogue.glb";
  const Bytes glb = *read_file(file, limits::kFileBytes);
  const anim::Bundle bundle = import_bundle(file);
  const anim::Rig& rig = *bundle.rigs.at(0).rig;
  for (const std::string name : {"T-Pose", "Idle", "Running_A", "2H_Melee_Attack_Chop"}) {
    const auto& clip =
        *std::ranges::find(bundle.clips, name, [](const auto& each) { return each.name; });
    Score score;
    shoot_at(glb, rig, posed(rig, *clip.clip, clip.clip->duration / 2), score);
    EXPECT_GT(score.right / score.on_skin, 0.9) << name;
    EXPECT_LT(score.on_air / score.on_shapes, 0.15) << name;
    RecordProperty(name, std::to_string(score.right / score.on_skin) + " right, " +
                             std::to_string(score.on_air / score.on_shapes) + " on air");
  }
}

}  // namespace
}  // namespace posewire::test
