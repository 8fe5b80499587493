#include "server/content/formats/gltf/skins.h"

#include <glm/gtc/type_ptr.hpp>
#include <map>
#include <set>
#include <utility>

#include "server/content/formats/gltf/primitives.h"
#include "server/content/skin/skin_fitter.h"

namespace posewire::formats::gltf {
namespace {

std::vector<skin::Binding> read_bindings(const Json& root, const Json& of_skin,
                                         const std::vector<int>& joint_of, Accessors& accessors) {
  const Json members = of_skin["joints"];
  const Json stored = of_skin["inverseBindMatrices"];
  const std::vector<float> matrices = stored ? accessors.read(stored, 16) : std::vector<float>();
  if (stored && matrices.size() < 16 * members.size())
    fail(stored.place(), "it has fewer matrices than the skin has joints");
  std::vector<skin::Binding> bindings(members.size());
  for (std::size_t item = 0; item < bindings.size(); ++item) {
    const int joint = joint_of[members.item(item).index_into(root["nodes"])];
    bindings[item].joint = static_cast<std::size_t>(joint);
    if (stored) bindings[item].to_joint = glm::make_mat4(&matrices[16 * item]);
  }
  return bindings;
}

std::vector<skin::Owner> read_owners(const Json& attributes, std::size_t vertices,
                                     std::size_t bindings, Accessors& accessors) {
  std::vector<skin::Owner> owners(vertices);
  for (int set = 0; vertices > 0; ++set) {
    const Json stored = attributes[fmt::format("JOINTS_{}", set)];
    if (!stored) break;
    const std::vector<float> members = accessors.read(stored, 4);
    const std::vector<float> weights =
        accessors.read(attributes[fmt::format("WEIGHTS_{}", set)], 4);
    if (members.size() != 4 * vertices || weights.size() != 4 * vertices)
      fail(stored.place(), "it does not have one element for each vertex");
    for (std::size_t at = 0; at < members.size(); ++at) {
      if (members[at] >= 0 && members[at] < static_cast<float>(bindings))
        owners[at / 4].offer({static_cast<std::size_t>(members[at]), weights[at]});
    }
  }
  return owners;
}

void add_skinned_meshes(const Json& root, const Nodes& nodes, Accessors& accessors,
                        skin::SkinFitter& fitter) {
  const std::vector<int> joint_of = nodes.joint_numbers();
  std::map<std::size_t, std::vector<skin::Binding>> skins;
  std::set<std::size_t> meshes;  // Each is read once, however many nodes show it.
  for (const std::size_t index : nodes.parents_first()) {
    const Json node = root["nodes"].item(index);
    if (!node["skin"] || !node["mesh"] || !meshes.insert(node["mesh"].count()).second) continue;
    const auto [known, is_new] = skins.try_emplace(node["skin"].count());
    std::vector<skin::Binding>& bindings = known->second;
    if (is_new)
      bindings = read_bindings(root, root["skins"].item(node["skin"]), joint_of, accessors);
    const Json primitives = root["meshes"].item(node["mesh"])["primitives"];
    for (std::size_t item = 0; item < primitives.size(); ++item) {
      const Json primitive = primitives.item(item);
      const auto [vertices, triangles] = read_primitive(root, primitive, accessors);
      const std::vector<skin::Owner> owners =
          read_owners(primitive["attributes"], vertices.size(), bindings.size(), accessors);
      fitter.add({nodes.name(index), bindings, vertices, owners, triangles});
    }
  }
}

}  // namespace

void add_flesh(const Json& root, const Nodes& nodes, Accessors& accessors,
               std::vector<anim::Joint>& joints) {
  skin::SkinFitter fitter(joints.size());
  if (read_if_sound([&] { add_skinned_meshes(root, nodes, accessors, fitter); }))
    fitter.finish(joints);
}

}  // namespace posewire::formats::gltf
