// FBX's nodes as joints. A node has pivots, rotations before and after its own, and a choice of how
// to inherit scale. All of that is worked out here, and folded into one plain transform.
#pragma once

#include <posewire/result.h>

#include <set>
#include <span>
#include <string>
#include <vector>

#include "common/anim/data/rig.h"
#include "server/content/fbx_reader/reader.h"

struct aiScene;  // NOLINT(readability-identifier-naming): the name is assimp's.

namespace posewire::fbx {

// Between a node's name and that of one of its parts, in the names that assimp makes up.
inline constexpr std::string_view kPartMark = "_$AssimpFbx$_";

enum class Inheritance : std::uint8_t {
  kScaleAfterRotation,
  kPlain,
  kNoParentScale
};  // As stored.

struct Node {
  std::string name;  // In the file, where it may not be the only one.
  int parent = anim::kNoParent;
  Trs own;  // What a take animates.
  glm::quat pre_rotation = kNoRotation;
  glm::quat post_rotation = kNoRotation;  // Inverted, as it is applied.
  glm::vec3 rotation_offset{0};
  glm::vec3 rotation_pivot{0};
  glm::vec3 scaling_offset{0};
  glm::vec3 scaling_pivot{0};
  Inheritance inheritance = Inheritance::kPlain;
};

class Nodes {
 public:
  // All but the meshes, cameras and lights that neither move nor carry anything.
  static Result<Nodes> read(const aiScene& scene, const std::set<std::string>& animated,
                            const Warn& warn);

  std::span<const Node> all() const { return nodes_; }
  // Each under a name of its own, and at rest.
  const std::vector<anim::Joint>& joints() const { return joints_; }

  // From each node's own transform to its joint's. Returns whether any shear had to be left out.
  bool fold(std::span<const Trs> own, std::vector<Trs>& out) const;

 private:
  std::vector<Node> nodes_;
  std::vector<anim::Joint> joints_;
  glm::mat3 axes_{1};  // From the file's to ours.
  float metres_ = 1;
};

}  // namespace posewire::fbx
