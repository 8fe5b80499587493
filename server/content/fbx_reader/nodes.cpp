#include "server/content/fbx_reader/nodes.h"

#include <assimp/scene.h>

#include <algorithm>
#include <glm/gtc/type_ptr.hpp>
#include <map>

#include "common/base/error.h"
#include "common/base/text.h"
#include "server/content/fbx_reader/skins.h"

namespace posewire::fbx {
namespace {

template <typename Value>
Value setting(const aiMetadata* settings, const char* key, Value absent) {
  if (settings != nullptr) settings->Get(key, absent);
  return absent;
}

glm::mat3 axes_of(const aiMetadata* settings) {
  glm::mat3 axes(0);
  int ours = 0;
  for (const std::string key : {"CoordAxis", "UpAxis", "FrontAxis"}) {
    const int theirs = std::clamp(setting(settings, key.c_str(), ours), 0, 2);
    axes[theirs][ours++] = setting(settings, (key + "Sign").c_str(), 1) < 0 ? -1 : 1;
  }
  return glm::determinant(axes) == 0 ? glm::mat3(1) : axes;
}

Trs transform_of(const aiNode& node) {
  return decomposed(glm::transpose(glm::make_mat4(node.mTransformation[0])));
}

// A part that is not named here is an inverse of one that is, or moves only the node's own mesh.
void take_part(std::string_view part, const aiNode& source, Node& node) {
  const Trs value = transform_of(source);
  const aiMatrix4x4& matrix = source.mTransformation;
  if (part == "Translation") node.own.translation = value.translation;
  if (part == "Rotation") node.own.rotation = value.rotation;
  if (part == "Scaling") node.own.scale = {matrix.a1, matrix.b2, matrix.c3};
  if (part == "PreRotation") node.pre_rotation = value.rotation;
  if (part == "PostRotation") node.post_rotation = value.rotation;
  if (part == "RotationOffset") node.rotation_offset = value.translation;
  if (part == "RotationPivot") node.rotation_pivot = value.translation;
  if (part == "ScalingOffset") node.scaling_offset = value.translation;
  if (part == "ScalingPivot") node.scaling_pivot = value.translation;
}

std::set<std::string> fixtures_in(const aiScene& scene) {
  std::set<std::string> names;
  for (const aiCamera* camera : std::span(scene.mCameras, scene.mNumCameras))
    names.emplace(camera->mName.C_Str());
  for (const aiLight* light : std::span(scene.mLights, scene.mNumLights))
    names.emplace(light->mName.C_Str());
  return names;
}

// With parents first. `is_scenery` says which are meshes, cameras or lights.
std::vector<Node> list_nodes(const aiScene& scene, std::vector<bool>& is_scenery) {
  const std::set<std::string> fixtures = fixtures_in(scene);
  std::vector<Node> nodes;
  std::vector<std::pair<const aiNode*, Node>> waiting;
  const auto wait_for_children = [&](const aiNode& source, const Node& so_far) {
    for (unsigned child = source.mNumChildren; child-- > 0;)
      waiting.emplace_back(source.mChildren[child], so_far);
  };
  wait_for_children(*scene.mRootNode, {});
  while (!waiting.empty()) {
    auto [source, node] = std::move(waiting.back());
    waiting.pop_back();
    const std::string_view name = source->mName.C_Str();
    if (const std::size_t mark = name.rfind(kPartMark); mark != std::string_view::npos) {
      take_part(name.substr(mark + kPartMark.size()), *source, node);
      wait_for_children(*source, node);
      continue;
    }
    node.name = name;
    if (source->mTransformation != aiMatrix4x4()) node.own = transform_of(*source);
    node.inheritance =
        static_cast<Inheritance>(std::clamp(setting(source->mMetaData, "InheritType", 0), 0, 2));
    wait_for_children(*source, {.parent = static_cast<int>(nodes.size())});
    is_scenery.push_back(source->mNumMeshes > 0 || fixtures.contains(node.name));
    nodes.push_back(std::move(node));
  }
  return nodes;
}

std::vector<Node> keep_joints(std::vector<Node> nodes, const std::vector<bool>& is_scenery,
                              const std::set<std::string>& animated) {
  std::vector<bool> kept(nodes.size());
  for (std::size_t index = nodes.size(); index-- > 0;) {
    kept[index] = kept[index] || !is_scenery[index] || animated.contains(nodes[index].name);
    if (kept[index] && nodes[index].parent != anim::kNoParent)
      kept[static_cast<std::size_t>(nodes[index].parent)] = true;
  }
  if (std::find(kept.begin(), kept.end(), true) == kept.end()) return nodes;  // A still prop.
  std::vector<Node> joints;
  std::vector<int> places(nodes.size());
  for (std::size_t index = 0; index < nodes.size(); ++index) {
    if (!kept[index]) continue;
    places[index] = static_cast<int>(joints.size());
    Node& node = joints.emplace_back(std::move(nodes[index]));
    if (node.parent != anim::kNoParent) node.parent = places[static_cast<std::size_t>(node.parent)];
  }
  return joints;
}

Trs with_pivots(const Node& node, const Trs& own) {
  const glm::quat rotation = node.pre_rotation * own.rotation * node.post_rotation;
  const glm::vec3 scaled =
      node.scaling_offset + node.scaling_pivot - own.scale * node.scaling_pivot;
  return {own.translation + node.rotation_offset + node.rotation_pivot +
              rotation * (scaled - node.rotation_pivot),
          glm::normalize(rotation), own.scale};
}

bool is_uniform(const glm::vec3& scale) {
  return glm::distance(scale, glm::vec3(scale.x)) <= 1e-4F * std::abs(scale.x);
}

// A node in the file's model space.
struct Placed {
  glm::mat4 truth{1};  // As FBX has it.

  glm::mat4 shown{1};  // As its joint has it, which cannot shear by itself.
  glm::quat rotation = kNoRotation;
  glm::vec3 scale{1};  // The product of those that it inherits.
  glm::vec3 inherited_scale{1};
};

Placed place(const Placed& parent, const Trs& local, Inheritance inheritance) {
  const bool inherits = inheritance != Inheritance::kNoParentScale;
  Placed placed{.rotation = parent.rotation * local.rotation,
                .inherited_scale = inherits ? parent.scale : parent.inherited_scale};
  placed.scale = placed.inherited_scale * local.scale;
  const glm::mat4 unscaled =
      inheritance == Inheritance::kPlain
          ? parent.truth * glm::mat4_cast(local.rotation)
          : to_matrix({.rotation = placed.rotation, .scale = placed.inherited_scale});
  placed.truth = unscaled * to_matrix({.scale = local.scale});
  placed.truth[3] = parent.truth * glm::vec4(local.translation, 1);
  return placed;
}

}  // namespace

Result<Nodes> Nodes::read(const aiScene& scene, const std::set<std::string>& animated,
                          const Warn& warn) {
  Nodes result;
  result.axes_ = axes_of(scene.mMetaData);
  const float centimetres = setting(scene.mMetaData, "UnitScaleFactor", 1.0F);
  result.metres_ = (std::isnormal(centimetres) && centimetres > 0 ? centimetres : 1) / 100;
  std::vector<bool> is_scenery;
  std::vector<Node> listed = list_nodes(scene, is_scenery);
  result.nodes_ = keep_joints(std::move(listed), is_scenery, animated);
  if (result.nodes_.size() > limits::kJoints)
    return make_error(ErrorCode::kLimit, "the rig has {} joints; the limit is {}",
                      result.nodes_.size(), limits::kJoints);

  std::map<std::string_view, int> holders;
  std::vector<Trs> own;
  for (const Node& node : result.nodes_) {
    if (++holders[node.name] == 2 && animated.contains(node.name))
      warn(fmt::format("several nodes are named {}, and all get the same keys; rename them",
                       quote(node.name)));
    own.push_back(node.own);
  }
  std::vector<Trs> rest;
  if (result.fold(own, rest))
    warn("a node is sheared by the way that it inherits scale, and that is left out");
  for (const Node& node : result.nodes_) {
    const std::size_t index = result.joints_.size();
    std::string name = is_utf8(node.name) ? node.name : printable(node.name);
    if (name.empty() || holders[node.name] > 1) name += fmt::format("#{}", index);
    result.joints_.push_back({.name = std::move(name), .parent = node.parent, .rest = rest[index]});
  }
  add_flesh(scene, result.nodes_, result.metres_, result.joints_);
  return result;
}

bool Nodes::fold(std::span<const Trs> own, std::vector<Trs>& out) const {
  std::vector<Placed> placed;
  bool is_sheared = false;
  out.clear();
  for (std::size_t index = 0; index < nodes_.size(); ++index) {
    const Node& node = nodes_[index];
    const Placed parent =
        node.parent == anim::kNoParent ? Placed() : placed[static_cast<std::size_t>(node.parent)];
    Trs local = with_pivots(node, own[index]);
    Placed& here = placed.emplace_back(place(parent, local, node.inheritance));
    const bool is_plain = node.inheritance == Inheritance::kPlain ||
                          (is_uniform(parent.scale) && here.inherited_scale == parent.scale);
    if ((!is_plain || parent.shown != parent.truth) &&
        std::isnormal(glm::determinant(parent.shown))) {
      const glm::mat4 relative = glm::inverse(parent.shown) * here.truth;
      is_sheared = is_sheared || has_shear(relative);
      local = decomposed(relative, local.scale);
      here.shown = parent.shown * to_matrix(local);
    } else {
      here.shown = here.truth;
    }
    if (node.parent == anim::kNoParent && axes_ != glm::mat3(1)) {
      const glm::vec3 mirror(glm::determinant(axes_), 1, 1);
      const glm::quat turn = glm::quat_cast(axes_ * glm::mat3_cast(local.rotation) *
                                            glm::mat3(to_matrix({.scale = mirror})));
      local = {axes_ * local.translation, glm::normalize(turn), local.scale * mirror};
    }
    local.translation *= metres_;
    out.push_back(local);
  }
  return is_sheared;
}

}  // namespace posewire::fbx
