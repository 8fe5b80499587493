#include "server/content/skin/skin_fitter.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "common/anim/data/joint_words.h"
#include "common/anim/eval/model_pose.h"
#include "server/retarget/bones.h"

namespace posewire::skin {
namespace {

// A stylised character is far bulkier than a person, and its head or helmet may be half of it. By
// volume it would weigh a tonne, which no blow would move and no neck would hold up. So a humanoid
// weighs at most what a person of its height does, and its head at most twice a person's share.
constexpr float kPersonsMass = 13;  // Kilograms over the cube of the height: 76 kg at 1.8 m.
constexpr float kHeaviestHead = 0.15F;

// Under this share of the volume of its boxes, a skin is a detail, such as a robot's hands.
constexpr float kLeastSkinShare = 0.25F;

bool is_worn(std::string_view name) {
  constexpr auto kSigns = std::to_array<std::string_view>(
      {"cape", "cloak", "hair", "prop", "shield", "sword", "weapon"});
  return std::ranges::any_of(anim::words_of(name), [&](const std::string& word) {
    return std::ranges::binary_search(kSigns, word);
  });
}

float volume_of(const anim::Flesh& flesh, const anim::ModelJoint& placed) {
  const float round = std::numbers::pi_v<float> * flesh.radius * flesh.radius;
  const float volume = flesh.radius > 0 ? round * (flesh.size.y + flesh.radius * 4 / 3)
                                        : flesh.size.x * flesh.size.y * flesh.size.z;
  return volume * std::abs(glm::determinant(placed.basis));
}

// The longest side of a box around it all: the height, or in a T-pose the like span of the arms.
float height_of(std::span<const anim::Joint> joints, std::span<const anim::ModelJoint> rest) {
  glm::vec3 low(kInfinity);
  glm::vec3 high(-kInfinity);
  for (std::size_t index = 0; index < joints.size(); ++index) {
    const std::optional<anim::Flesh>& flesh = joints[index].flesh;
    if (!flesh) continue;
    const glm::mat3 axes = rest[index].basis * glm::mat3_cast(flesh->offset.rotation);
    const glm::vec3 centre = rest[index].position + rest[index].basis * flesh->offset.translation;
    glm::vec3 reach(flesh->radius * glm::length(axes[0]));
    for (int axis = 0; axis < 3; ++axis) reach += glm::abs(axes[axis]) * flesh->size[axis] / 2.0F;
    low = glm::min(low, centre - reach);
    high = glm::max(high, centre + reach);
  }
  return std::max({high.x - low.x, high.y - low.y, high.z - low.z});
}

void weigh_as_a_person(const anim::Rig& rig, const retarget::Humanoid& map,
                       std::span<const anim::ModelJoint> rest, std::vector<anim::Joint>& joints) {
  anim::JointSet head;
  if (const auto joint = map[retarget::Bone::kHead]) head = rig.with_subtrees(head.set(*joint));
  float head_volume = 0;
  float body_volume = 0;
  for (std::size_t index = 0; index < joints.size(); ++index) {
    if (joints[index].flesh)
      (head[index] ? head_volume : body_volume) += volume_of(*joints[index].flesh, rest[index]);
  }
  const float most_head = body_volume * kHeaviestHead / (1 - kHeaviestHead);
  const float lightening = head_volume > most_head ? most_head / head_volume : 1;
  const float density =
      std::min(anim::Flesh().density, kPersonsMass * std::pow(height_of(joints, rest), 3.0F) /
                                          (body_volume + head_volume * lightening));
  if (!std::isnormal(density * lightening)) return;
  for (std::size_t index = 0; index < joints.size(); ++index) {
    if (joints[index].flesh)
      joints[index].flesh->density = density * (head[index] ? lightening : 1);
  }
}

bool is_mostly_boxes(std::span<const anim::Joint> joints, std::span<const anim::ModelJoint> rest) {
  float skin = 0;
  float boxes = 0;
  for (std::size_t index = 0; index < joints.size(); ++index) {
    const anim::Joint& joint = joints[index];
    if (joint.flesh) skin += volume_of(*joint.flesh, rest[index]);
    if (!joint.flesh && joint.box) boxes += volume_of({joint.box->size}, rest[index]);
  }
  return skin < kLeastSkinShare * boxes;
}

}  // namespace

void SkinFitter::add(const Mesh& mesh) {
  Layer& layer = is_worn(mesh.name) ? worn_ : body_;
  layer.triangles += mesh.triangles.size();
  const auto give = [&](const Owner& owner, const glm::vec3& place) {
    if (!(owner.weight > 0)) return;
    const Binding& binding = mesh.bindings[owner.binding];
    layer.outlines[binding.joint].add(glm::vec3(binding.to_joint * glm::vec4(place, 1)));
  };
  std::vector<bool> given(mesh.vertices.size());
  for (const auto& corners : mesh.triangles) {
    for (std::size_t side = 0; side < 3; ++side) {
      const std::uint32_t from = corners[side];
      const std::uint32_t to = corners[(side + 1) % 3];
      if (!given[from]) give(mesh.owners[from], mesh.vertices[from]);
      given[from] = true;
      if (mesh.owners[from].binding == mesh.owners[to].binding) continue;
      // Neighbours meet half way, or a coarse mesh would leave a gap at every joint.
      const glm::vec3 middle = (mesh.vertices[from] + mesh.vertices[to]) / 2.0F;
      give(mesh.owners[from], middle);
      give(mesh.owners[to], middle);
    }
  }
}

void SkinFitter::finish(std::vector<anim::Joint>& joints) {
  if (body_.triangles + worn_.triangles == 0) return;
  const Result<anim::Rig> rig = anim::Rig::create(joints);
  if (!rig) return;  // The importer will say why.
  std::vector<anim::ModelJoint> rest(joints.size());
  anim::local_to_model(*rig, rig->rest_pose(), rest);
  const retarget::Humanoid map = retarget::humanoid_of(*rig);
  anim::JointSet bones;
  for (const retarget::Bone bone : retarget::kBones) {
    if (map[bone]) bones.set(*map[bone]);
  }

  for (std::size_t index = 0; index < joints.size(); ++index) {
    if (!bones[index] && is_worn(joints[index].name)) continue;
    // So much is no cape, but a character with a name such as "ShieldMaiden".
    if (worn_.triangles > body_.triangles) body_.outlines[index].add(worn_.outlines[index]);
    joints[index].flesh = body_.outlines[index].fit();
  }
  if (is_mostly_boxes(joints, rest)) {
    for (anim::Joint& joint : joints) joint.flesh.reset();
    return;
  }
  // A rigid mesh on a bone with no skin, such as a head, is that part of the body.
  for (std::size_t index = 0; index < joints.size(); ++index) {
    anim::Joint& joint = joints[index];
    if (bones[index] && !joint.flesh && joint.box)
      joint.flesh = {joint.box->size, joint.box->offset};
  }
  if (map.missing().empty()) weigh_as_a_person(*rig, map, rest, joints);
}

}  // namespace posewire::skin
