#include "tests/support/made_meshes.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <string>
#include <vector>

#include "common/base/math.h"

namespace posewire::test {
namespace {

class GlbWriter {
 public:
  // Returns the accessor's index.
  template <typename Element>
  std::size_t add(const std::vector<Element>& elements, std::string_view type, int component = 5126,
                  std::string_view more = "") {
    const std::size_t bytes = elements.size() * sizeof(Element);
    views_.push_back(fmt::format(R"({{"buffer": 0, "byteOffset": {}, "byteLength": {}}})",
                                 binary_.size(), bytes));
    accessors_.push_back(
        fmt::format(R"({{"bufferView": {}, "componentType": {}, "type": "{}", "count": {} {}}})",
                    accessors_.size(), component, type, elements.size(), more));
    binary_.append(reinterpret_cast<const char*>(elements.data()), bytes);
    return accessors_.size() - 1;
  }

  Bytes finish(std::string_view members) const {
    std::string json = fmt::format(
        R"({{"asset": {{"version": "2.0"}}, "buffers": [{{"byteLength": {}}}],
            "bufferViews": [{}], "accessors": [{}], {}}})",
        binary_.size(), fmt::join(views_, ","), fmt::join(accessors_, ","), members);
    json.resize((json.size() + 3) / 4 * 4, ' ');
    const auto word = [](std::size_t value) {
      const auto narrow = static_cast<std::uint32_t>(value);
      return std::string(reinterpret_cast<const char*>(&narrow), sizeof narrow);
    };
    const std::string file = "glTF" + word(2) + word(28 + json.size() + binary_.size()) +
                             word(json.size()) + "JSON" + json + word(binary_.size()) +
                             std::string("BIN\0", 4) + binary_;
    return {file.begin(), file.end()};
  }

 private:
  std::vector<std::string> views_;
  std::vector<std::string> accessors_;
  std::string binary_;
};

// Three vertices for each triangle.
void add_block(const Trs& block, std::vector<glm::vec3>& out) {
  constexpr std::array<glm::vec2, 6> kFace{{{-1, -1}, {1, -1}, {1, 1}, {-1, -1}, {1, 1}, {-1, 1}}};
  for (int face = 0; face < 6; ++face) {
    for (const glm::vec2& place : kFace) {
      glm::vec3 corner(face < 3 ? 1.0F : -1.0F);
      corner[(face + 1) % 3] = place.x;
      corner[(face + 2) % 3] = place.y;
      out.push_back(block.translation + block.rotation * (corner * block.scale / 2.0F));
    }
  }
}

struct SkinnedBone {
  std::string name;
  int parent = -1;
  glm::vec3 place{0};  // These are in the model's space.
  glm::vec3 centre{0};
  glm::vec3 size{0};  // Of its skin.
};

std::vector<SkinnedBone> skinned_bones() {
  std::vector<SkinnedBone> bones{{"Root"},
                                 {"Hips", 0, {0, 0.9F, 0}, {0, 0.925F, 0}, {0.34F, 0.15F, 0.22F}},
                                 {"Spine", 1, {0, 1, 0}, {0, 1.1F, 0}, {0.3F, 0.2F, 0.2F}},
                                 {"Chest", 2, {0, 1.2F, 0}, {0, 1.35F, 0}, {0.36F, 0.3F, 0.24F}},
                                 {"Head", 3, {0, 1.5F, 0}, {0, 1.95F, 0.05F}, glm::vec3(0.9F)},
                                 {"Cape", 3, {0, 1.4F, -0.2F}, {0, 1, -0.4F}, {0.6F, 0.9F, 0.02F}},
                                 {"FootIK", 0, {0.1F, 0.1F, 0.6F}}};
  for (const auto& [side, x] : {std::pair<std::string, float>{"Left", 1}, {"Right", -1}}) {
    const auto next = [&] { return static_cast<int>(bones.size()) - 1; };
    bones.push_back(
        {side + "UpperLeg", 1, {0.1F * x, 0.85F, 0}, {0.1F * x, 0.66F, 0}, {0.15F, 0.38F, 0.15F}});
    bones.push_back({side + "LowerLeg",
                     next(),
                     {0.1F * x, 0.47F, 0},
                     {0.1F * x, 0.28F, 0},
                     {0.11F, 0.38F, 0.11F}});
    bones.push_back({side + "Foot",
                     next(),
                     {0.1F * x, 0.09F, 0},
                     {0.1F * x, 0.045F, 0.06F},
                     {0.1F, 0.09F, 0.24F}});
    bones.push_back(
        {side + "UpperArm", 3, {0.18F * x, 1.42F, 0}, {0.32F * x, 1.42F, 0}, {0.28F, 0.1F, 0.1F}});
    bones.push_back({side + "LowerArm",
                     next(),
                     {0.46F * x, 1.42F, 0},
                     {0.59F * x, 1.42F, 0},
                     {0.26F, 0.08F, 0.08F}});
    bones.push_back({side + "Hand",
                     next(),
                     {0.72F * x, 1.42F, 0},
                     {0.8F * x, 1.42F, 0},
                     {0.16F, 0.05F, 0.09F}});
  }
  bones.push_back({"Slot", static_cast<int>(bones.size()) - 1, {-0.8F, 1.42F, 0}});
  return bones;
}

// The nodes after the bones are the helmet, the knife and the skin.
std::string node_of(std::span<const SkinnedBone> bones, std::size_t index) {
  const SkinnedBone& bone = bones[index];
  std::vector<std::size_t> children;
  for (std::size_t child = 0; child < bones.size(); ++child) {
    if (bones[child].parent == static_cast<int>(index)) children.push_back(child);
  }
  if (bone.name == "Head") children.push_back(bones.size());
  if (bone.name == "Slot") children.push_back(bones.size() + 1);
  const glm::vec3 offset = bone.parent < 0 ? bone.place : bone.place - bones[bone.parent].place;
  return fmt::format(R"({{"name": "{}", "translation": [{}, {}, {}], "children": [{}]}})",
                     bone.name, offset.x, offset.y, offset.z, fmt::join(children, ","));
}

}  // namespace

Bytes level_glb(std::span<const SolidBox> boxes, std::string_view nodes) {
  std::vector<glm::vec3> vertices;
  for (const SolidBox& box : boxes)
    add_block({to_glm(box.center), to_glm(box.rotation), to_glm(box.size)}, vertices);
  GlbWriter writer;
  writer.add(vertices, "VEC3");
  return writer.finish(fmt::format(
      R"("meshes": [{{"primitives": [{{"attributes": {{"POSITION": 0}}}}]}}], "nodes": {})",
      nodes));
}

Bytes skinned_person_glb() {
  const std::vector<SkinnedBone> bones = skinned_bones();
  std::vector<glm::vec3> vertices;
  std::vector<std::array<std::uint8_t, 4>> joints;
  std::vector<glm::mat4> unbind;
  std::vector<std::string> nodes;
  std::vector<std::size_t> members;
  for (std::size_t index = 0; index < bones.size(); ++index) {
    const SkinnedBone& bone = bones[index];
    if (bone.size.x > 0) add_block({.translation = bone.centre, .scale = bone.size}, vertices);
    joints.resize(vertices.size(), {0, static_cast<std::uint8_t>(index), 0, 0});
    unbind.push_back(to_matrix({-bone.place}));
    nodes.push_back(node_of(bones, index));
    members.push_back(index);
  }
  std::vector<glm::vec3> cube;
  add_block({}, cube);
  GlbWriter writer;
  writer.add(vertices, "VEC3");
  writer.add(joints, "VEC4", 5121);
  writer.add(std::vector(vertices.size(), glm::vec4(0.001F, 0.999F, 0, 0)), "VEC4");
  writer.add(unbind, "MAT4");
  writer.add(cube, "VEC3", 5126, R"(, "min": [-0.5, -0.5, -0.5], "max": [0.5, 0.5, 0.5])");
  return writer.finish(fmt::format(
      R"("meshes": [{{"primitives": [{{"attributes": {{"POSITION": 0, "JOINTS_0": 1, "WEIGHTS_0": 2}}}}]}},
                    {{"primitives": [{{"attributes": {{"POSITION": 4}}}}]}}],
         "skins": [{{"inverseBindMatrices": 3, "joints": [{}]}}],
         "nodes": [{}, {{"name": "Helmet", "mesh": 1, "translation": [0, 0.6, 0.1], "scale": [1.2, 1.2, 1.2]}},
                   {{"name": "Knife", "mesh": 1, "translation": [0, 0, 0.4], "scale": [0.1, 0.1, 0.6]}},
                   {{"name": "Body", "mesh": 0, "skin": 0}}])",
      fmt::join(members, ","), fmt::join(nodes, ",")));
}

}  // namespace posewire::test
