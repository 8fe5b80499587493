#include "server/content/fbx_reader/skins.h"

#include <assimp/scene.h>

#include <algorithm>
#include <glm/gtc/type_ptr.hpp>
#include <map>

#include "server/content/skin/skin_fitter.h"

namespace posewire::fbx {
namespace {

// Polygons are cut into fans.
std::vector<std::array<std::uint32_t, 3>> triangles_of(const aiMesh& mesh) {
  std::vector<std::array<std::uint32_t, 3>> triangles;
  for (const aiFace& face : std::span(mesh.mFaces, mesh.mNumFaces)) {
    for (unsigned corner = 2; corner < face.mNumIndices; ++corner) {
      const std::array triangle{face.mIndices[0], face.mIndices[corner - 1], face.mIndices[corner]};
      if (std::ranges::max(triangle) < mesh.mNumVertices) triangles.push_back(triangle);
    }
  }
  return triangles;
}

void add_mesh(const aiMesh& mesh, const std::map<std::string_view, std::size_t>& joint_of,
              float metres, skin::SkinFitter& fitter) {
  std::vector<skin::Binding> bindings;
  std::vector<skin::Owner> owners(mesh.mNumVertices);
  for (const aiBone* bone : std::span(mesh.mBones, mesh.mNumBones)) {
    const auto joint = joint_of.find(bone->mName.C_Str());
    if (joint == joint_of.end()) continue;
    for (const aiVertexWeight& pull : std::span(bone->mWeights, bone->mNumWeights)) {
      if (pull.mVertexId < owners.size())
        owners[pull.mVertexId].offer({bindings.size(), pull.mWeight});
    }
    bindings.push_back({joint->second, to_matrix({.scale = glm::vec3(metres)}) *
                                           glm::transpose(glm::make_mat4(bone->mOffsetMatrix[0]))});
  }
  std::vector<glm::vec3> vertices;
  for (const aiVector3D& vertex : std::span(mesh.mVertices, mesh.mNumVertices))
    vertices.emplace_back(vertex.x, vertex.y, vertex.z);
  fitter.add({mesh.mName.C_Str(), bindings, vertices, owners, triangles_of(mesh)});
}

}  // namespace

void add_flesh(const aiScene& scene, std::span<const Node> nodes, float metres,
               std::vector<anim::Joint>& joints) {
  std::map<std::string_view, std::size_t> joint_of;
  for (std::size_t index = 0; index < nodes.size(); ++index)
    joint_of.emplace(nodes[index].name, index);
  skin::SkinFitter fitter(joints.size());
  for (const aiMesh* mesh : std::span(scene.mMeshes, scene.mNumMeshes)) {
    if (mesh->HasBones() && mesh->HasPositions()) add_mesh(*mesh, joint_of, metres, fitter);
  }
  fitter.finish(joints);
}

}  // namespace posewire::fbx
