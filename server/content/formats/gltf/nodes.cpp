#include "server/content/formats/gltf/nodes.h"

#include <algorithm>
#include <array>
#include <glm/gtc/type_ptr.hpp>
#include <limits>
#include <map>
#include <utility>

#include "common/base/limits.h"
#include "server/content/formats/gltf/accessors.h"
#include "server/content/formats/gltf/materials.h"
#include "server/content/formats/unique_names.h"

namespace posewire::formats::gltf {
namespace {

glm::mat4 matrix_of(const Json& node) {
  glm::mat4 matrix(1);
  node["matrix"].read_into({glm::value_ptr(matrix), 16});
  return matrix;
}

// An axis-aligned box around some meshes, in the colour of the first.
struct Bounds {
  glm::vec3 low{std::numeric_limits<float>::max()};
  glm::vec3 high{std::numeric_limits<float>::lowest()};
  glm::vec4 color = anim::Box().color;

  bool empty() const { return low.x > high.x; }

  void add(const Bounds& other, const glm::mat4& placed) {
    if (other.empty()) return;
    if (empty()) color = other.color;
    for (int corner = 0; corner < 8; ++corner) {
      const glm::bvec3 is_high((corner & 1) != 0, (corner & 2) != 0, (corner & 4) != 0);
      const glm::vec3 point(placed * glm::vec4(glm::mix(other.low, other.high, is_high), 1));
      low = glm::min(low, point);
      high = glm::max(high, point);
    }
  }
};

Bounds bounds_of_primitive(const Json& root, const Json& primitive) {
  const Json positions = root["accessors"].item(primitive["attributes"]["POSITION"]);
  Bounds bounds;
  if (!positions["min"] || !positions["max"]) return bounds;
  positions["min"].read_into({glm::value_ptr(bounds.low), 3});
  positions["max"].read_into({glm::value_ptr(bounds.high), 3});
  bounds.low /= divisor_of(positions);
  bounds.high /= divisor_of(positions);
  if (const Json material = primitive["material"]) {
    bounds.color =
        glm::make_vec4(stored_value(root["materials"].item(material), kBaseColorValue).data());
  }
  return bounds;
}

// Reads each mesh once, however many nodes show it.
class MeshBounds {
 public:
  explicit MeshBounds(Json root) : root_(std::move(root)) {}

  const Bounds& of(const Json& index) {
    const Json primitives = root_["meshes"].item(index)["primitives"];
    const auto [found, added] = known_.try_emplace(index.count());
    for (std::size_t item = 0; added && item < primitives.size(); ++item) {
      found->second.add(bounds_of_primitive(root_, primitives.item(item)), glm::mat4(1));
    }
    return found->second;
  }

 private:
  Json root_;
  std::map<std::size_t, Bounds> known_;
};

}  // namespace

// Some exporters write an identity matrix beside the real translation, rotation and scale.
Trs transform_of(const Json& node, const std::optional<glm::vec3>& keyed_scale) {
  const glm::mat4 matrix = matrix_of(node);
  // A plain reflection is on its own axis, and has no turn.
  const glm::vec3 diagonal(matrix[0][0], matrix[1][1], matrix[2][2]);
  const bool is_plain = angle_between(decomposed(matrix, diagonal).rotation, kNoRotation) < 1e-3F;
  Trs result = decomposed(matrix, keyed_scale.value_or(is_plain ? diagonal : glm::vec3(1)));
  node["translation"].read_into({glm::value_ptr(result.translation), 3});
  node["scale"].read_into({glm::value_ptr(result.scale), 3});
  if (const Json rotation = node["rotation"]) {
    std::array<float, 4> xyzw{};
    rotation.read_into(xyzw);
    const glm::dquat turn(xyzw[3], xyzw[0], xyzw[1], xyzw[2]);
    if (glm::length(turn) == 0) fail(rotation.place(), "all zeros is not a rotation");
    result.rotation = glm::quat(glm::normalize(turn));
  }
  return result;
}

std::vector<std::string> names_in(const Json& array) {
  std::vector<std::string> names;
  names.reserve(array.size());
  for (std::size_t index = 0; index < array.size(); ++index) {
    names.emplace_back(array.item(index)["name"].text_or(""));
  }
  return names;
}

Nodes::Nodes(Json root)
    : root_(std::move(root)),
      nodes_(root_["nodes"]),
      names_(unique_names(names_in(nodes_))),
      parents_(names_.size()),
      moving_(names_.size()) {
  link_children();
  sort_parents_first();
  const Json skins = root_["skins"];
  for (std::size_t skin = 0; skin < skins.size(); ++skin) {
    const Json members = skins.item(skin)["joints"];
    for (std::size_t item = 0; item < members.size(); ++item) {
      mark_moving(members.item(item).index_into(nodes_));
    }
  }
}

void Nodes::link_children() {
  for (std::size_t node = 0; node < parents_.size(); ++node) {
    const Json children = nodes_.item(node)["children"];
    for (std::size_t item = 0; item < children.size(); ++item) {
      const std::size_t child = children.item(item).index_into(nodes_);
      if (parents_[child]) {
        fail(children.place(), "node {} is already a child of node {}, so the nodes are not a tree",
             child, *parents_[child]);
      }
      parents_[child] = node;
    }
  }
}

void Nodes::sort_parents_first() {
  std::vector<std::size_t> depths(parents_.size());
  std::vector<std::size_t> waiting;
  for (std::size_t node = parents_.size(); node-- > 0;) {
    if (!parents_[node]) waiting.push_back(node);
  }
  while (!waiting.empty()) {
    const std::size_t node = order_.emplace_back(waiting.back());
    waiting.pop_back();
    depths[node] = parents_[node] ? depths[*parents_[node]] + 1 : 1;
    if (depths[node] > limits::kNesting) {
      fail_limit(nodes_.item(node).place(), "nodes are nested over the limit of {}",
                 limits::kNesting);
    }
    const Json children = nodes_.item(node)["children"];
    for (std::size_t item = children.size(); item-- > 0;) {
      waiting.push_back(children.item(item).count());
    }
  }
  if (order_.size() == parents_.size()) return;
  // What no root leads to is in a cycle or below one, and going up from it ends inside the cycle.
  auto node = static_cast<std::size_t>(std::ranges::find(depths, 0U) - depths.begin());
  for (std::size_t step = 0; step < parents_.size(); ++step) node = *parents_[node];
  fail(nodes_.item(node).place(), "it is its own ancestor: the hierarchy has a cycle");
}

std::vector<bool> Nodes::choose_joints() const {
  std::vector<bool> chosen = moving_;
  if (std::find(chosen.begin(), chosen.end(), true) == chosen.end()) chosen.flip();
  for (std::size_t position = order_.size(); position-- > 0;) {
    const std::size_t node = order_[position];
    if (chosen[node] && parents_[node]) chosen[*parents_[node]] = true;
  }
  return chosen;
}

std::vector<int> Nodes::joint_numbers() const {
  const std::vector<bool> chosen = choose_joints();
  std::vector<int> joint_of(chosen.size(), anim::kNoParent);
  int count = 0;
  for (const std::size_t index : order_) {
    if (chosen[index]) joint_of[index] = count++;
  }
  return joint_of;
}

std::vector<anim::Joint> Nodes::joints(Warnings& warnings) const {
  const std::vector<int> joint_of = joint_numbers();
  std::vector<anim::Joint> joints;
  for (const std::size_t index : order_) {
    if (joint_of[index] == anim::kNoParent) continue;
    const Json node = nodes_.item(index);
    if (joints.size() == limits::kJoints) {
      fail_limit(node.place(), "the rig is over the limit of {} joints", limits::kJoints);
    }
    if (has_shear(matrix_of(node))) warnings.add(node.place(), "a matrix's shear is left out");
    const auto keyed = keyed_scales_.find(index);
    joints.push_back(
        {.name = names_[index],
         .parent = parents_[index] ? joint_of[*parents_[index]] : anim::kNoParent,
         .rest = transform_of(
             node, keyed != keyed_scales_.end() ? std::optional(keyed->second) : std::nullopt),
         .bone = bones_.contains(index) ? bones_.at(index) : ""});
  }
  restore_names(joint_of, joints);
  add_boxes(joint_of, joints);
  return joints;
}

std::vector<std::string> Nodes::props() const {
  std::vector<std::string> names;
  if (root_["skins"].size() == 0) return names;
  const std::vector<bool> is_joint = choose_joints();
  std::vector<bool> is_carried(is_joint.size());
  for (const std::size_t index : order_) {
    const std::optional<std::size_t> parent = parents_[index];
    is_carried[index] = !is_joint[index] && parent && (moving_[*parent] || is_carried[*parent]);
    const Json node = nodes_.item(index);
    if (is_carried[index] && node["mesh"] && !node["skin"]) names.push_back(names_[index]);
  }
  return names;
}

void Nodes::set_bones(std::map<std::size_t, std::string> bones) {
  bones_ = std::move(bones);
  for (const auto& [node, bone] : bones_) mark_moving(node);
}

void Nodes::restore_names(const std::vector<int>& joint_of,
                          std::vector<anim::Joint>& joints) const {
  const std::vector<std::string> written = names_in(nodes_);
  std::map<std::string_view, int> holders;
  for (std::size_t node = 0; node < written.size(); ++node)
    holders[written[node]] += joint_of[node] != anim::kNoParent ? 1 : 0;
  for (std::size_t node = 0; node < written.size(); ++node) {
    if (joint_of[node] == anim::kNoParent || written[node].empty() ||
        written[node] == names_[node] || holders[written[node]] > 1)
      continue;
    anim::Joint& joint = joints[static_cast<std::size_t>(joint_of[node])];
    joint.alias = std::exchange(joint.name, written[node]);
  }
}

// A joint's box holds its own mesh and, if it can move, the meshes fixed below it.
void Nodes::add_boxes(const std::vector<int>& joint_of, std::vector<anim::Joint>& joints) const {
  struct Carried {
    std::size_t by = 0;  // A node that is a joint.
    glm::mat4 placed{1};
  };
  std::map<std::size_t, Carried> carried;
  std::map<std::size_t, Bounds> bounds;
  MeshBounds meshes(root_);
  for (const std::size_t index : order_) {
    const Json node = nodes_.item(index);
    const auto above = parents_[index] ? carried.find(*parents_[index]) : carried.end();
    const bool is_joint = joint_of[index] != anim::kNoParent;
    if (!is_joint && (above == carried.end() || !moving_[above->second.by])) continue;
    read_if_sound([&] {
      const Carried here = is_joint ? Carried{index}
                                    : Carried{above->second.by,
                                              above->second.placed * to_matrix(transform_of(node))};
      carried.emplace(index, here);
      if (node["mesh"] && !node["skin"]) bounds[here.by].add(meshes.of(node["mesh"]), here.placed);
    });
  }
  for (const auto& [node, solid] : bounds) {
    const anim::Box box{solid.high - solid.low, {(solid.low + solid.high) / 2.0F}, solid.color};
    if (!solid.empty() && in_range(box.size) && in_range(box.offset.translation)) {
      joints[static_cast<std::size_t>(joint_of[node])].box = box;
    }
  }
}

}  // namespace posewire::formats::gltf
