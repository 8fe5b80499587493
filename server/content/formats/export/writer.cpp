#include "server/content/formats/export/writer.h"

#include <algorithm>
#include <array>
#include <map>
#include <nlohmann/json.hpp>
#include <utility>

#include "common/anim/eval/model_pose.h"
#include "common/base/base64.h"
#include "common/base/limits.h"
#include "server/content/formats/export/box_meshes.h"
#include "server/content/formats/export/joint_motion.h"
#include "server/content/formats/export/property_groups.h"
#include "server/content/formats/gltf/constants.h"
#include "server/content/formats/gltf/pack.h"
#include "server/content/formats/unique_names.h"

namespace posewire::formats::gltf {
namespace {

using Value = nlohmann::json;
using Kind = PropertyGroup::Kind;
using NamedClip = anim::Bundle::NamedClip;

constexpr int kVertexBuffer = 34962;
constexpr int kIndexBuffer = 34963;

bool is_ever_translucent(const PropertyGroup& group) {
  if (group.material != &kBaseColorValue) return false;
  const auto translucent = [](const glm::vec4& color) { return color.a < 1; };
  return translucent(group.rest) || std::ranges::any_of(group.keys, [&](const auto& keys) {
           return keys && std::ranges::any_of(keys->values, translucent);
         });
}

Value numbers(const glm::vec4& value, std::size_t width) {
  if (width == 1) return value.x;
  Value array = Value::array();
  for (std::size_t part = 0; part < width; ++part) array.push_back(value[static_cast<int>(part)]);
  return array;
}

Value numbers(const glm::vec3& value) {
  return numbers(glm::vec4(value, 0), 3);
}

template <typename Item>
ByteView raw_bytes(const std::vector<Item>& items) {
  return {reinterpret_cast<const std::uint8_t*>(items.data()), items.size() * sizeof(Item)};
}

class Writer {
 public:
  explicit Writer(Warnings& warnings) : warnings_(warnings) {
    root_["asset"]["version"] = "2.0";
    root_["asset"]["generator"] = "Posewire";
    root_["scene"] = 0;
  }

  void add_clips(const anim::Rig& rig, std::span<const NamedClip> clips) {
    add_rig(rig, clips, std::nullopt);
    for (std::size_t index = 0; index < clips.size(); ++index) add_animation(clips[index], index);
  }

  void add_actors(std::span<const Actor> actors) {
    const anim::Rig lone_joint = *anim::Rig::create({{"root"}});
    Value animation;
    for (const Actor& actor : actors) {
      Value node;
      node["name"] = node_names_.claim(actor.name, root_["nodes"].size());
      const Trs start = anim::sample(actor.root, 0, {});
      place(node, start);
      prefix_ = node["name"].get<std::string>() + "/";
      const std::size_t stand = add("nodes", std::move(node));
      root_["scenes"][0]["nodes"].push_back(stand);

      anim::Clip travel{.duration = actor.clip->duration, .joints = {actor.root}};
      travel.joints[0].joint = "root";
      add_joint_channels(animation, stand,
                         joint_channels(lone_joint, travel, true, Between::kJumps));
      add_rig(*actor.rig, std::array{NamedClip{"", actor.clip}}, stand);
      add_property_channels(animation, 0);
      add_joint_channels(animation, first_node_,
                         joint_channels(*actor.rig, *actor.clip, false, Between::kJumps));
    }
    add("animations", std::move(animation));
  }

  Bytes write(Container container) {
    if (!buffer_.empty()) {
      Value& buffer = root_["buffers"][0];
      buffer["byteLength"] = buffer_.size();
      if (container == Container::kGltf) {
        buffer["uri"] = "data:application/octet-stream;base64," + encode_base64(buffer_);
      }
    }
    const std::string json = root_.dump(-1, ' ', false, Value::error_handler_t::replace);
    return container == Container::kGlb ? gltf::join_glb(json, buffer_)
                                        : Bytes(json.begin(), json.end());
  }

 private:
  // Where a joint's mesh hangs, and the weights of its morph targets.
  struct Look {
    std::size_t node = 0;
    std::vector<std::string> morph_names;
    std::vector<float> morph_weights;
  };

  std::size_t add(const char* array, Value item) {
    Value& items = root_[array];
    items.push_back(std::move(item));
    return items.size() - 1;
  }

  void use_extension(const char* name) {
    Value& used = root_["extensionsUsed"];
    if (std::find(used.begin(), used.end(), name) == used.end()) used.push_back(name);
  }

  static void place(Value& node, const Trs& local) {
    if (local.translation != glm::vec3(0)) node["translation"] = numbers(local.translation);
    if (local.rotation != kNoRotation) {
      node["rotation"] =
          numbers(glm::clamp(glm::normalize(to_xyzw(local.rotation)), -1.0F, 1.0F), 4);
    }
    if (local.scale != glm::vec3(1)) node["scale"] = numbers(local.scale);
  }

  // The calls that follow are about this rig.
  void add_rig(const anim::Rig& rig, std::span<const NamedClip> clips,
               std::optional<std::size_t> parent_node) {
    rig_ = &rig;
    groups_ = property_groups(rig, clips, warnings_);
    meshes_ = box_meshes(rig, clips);
    pointers_.clear();
    looks_.clear();
    target_materials_.clear();
    add_nodes(parent_node);
    for (const PropertyGroup& group : groups_) pointers_.push_back(place_group(group));
    for (std::size_t joint = 0; joint < meshes_.size(); ++joint) add_mesh(joint);
  }

  // Each root gets a skin of its whole tree. That makes an armature of it in other programs, and
  // keeps the joints that no clip moves when it is imported again.
  void add_nodes(std::optional<std::size_t> parent_node) {
    first_node_ = root_["nodes"].size();
    std::vector<std::size_t> skin_of;
    for (const anim::Joint& joint : rig_->joints()) {
      Value node;
      node["name"] = node_names_.claim(prefix_ + joint.name, first_node_);
      place(node, anim::local_transform(joint, joint.rest));
      const std::size_t index = add("nodes", std::move(node));
      looks_.push_back({index});
      const auto parent = static_cast<std::size_t>(joint.parent);
      if (joint.parent == anim::kNoParent) {
        Value& siblings =
            parent_node ? root_["nodes"][*parent_node]["children"] : root_["scenes"][0]["nodes"];
        siblings.push_back(index);
        skin_of.push_back(add("skins", Value::object()));
      } else {
        root_["nodes"][first_node_ + parent]["children"].push_back(index);
        skin_of.push_back(skin_of[parent]);
      }
      root_["skins"][skin_of.back()]["joints"].push_back(index);
    }
  }

  // Writes the group's rest value, and returns the pointer to it.
  std::string place_group(const PropertyGroup& group) {
    if (group.kind == Kind::kMaterial) return place_material_value(group);
    const std::size_t joint = *group.joint;
    const std::size_t joint_node = first_node_ + joint;
    if (group.kind == Kind::kVisible) {
      if (group.rest.x != 0 && !group.is_keyed()) return {};
      use_extension(kNodeVisibility);
      root_["nodes"][joint_node]["extensions"][kNodeVisibility]["visible"] = group.rest.x != 0;
      return fmt::format("/nodes/{}/extensions/{}/visible", joint_node, kNodeVisibility);
    }
    if (group.kind == Kind::kDeform) {
      // Children do not inherit a deform, so the mesh needs a node of its own.
      Value node;
      node["name"] = node_names_.claim(prefix_ + group.target + " shape", joint);
      node["scale"] = numbers(group.rest, 3);
      looks_[joint].node = add("nodes", std::move(node));
      root_["nodes"][joint_node]["children"].push_back(looks_[joint].node);
    } else {
      warnings_.add({}, "morph weights are carried, but not the shapes that they blend");
      looks_[joint].morph_names.push_back(
          group.names[0].substr(property_names::kWeightPrefix.size()));
      looks_[joint].morph_weights.push_back(group.rest.x);
      // Weights belong to a mesh, so there has to be one.
      if (meshes_[joint].empty()) meshes_[joint].add_box(glm::vec3(0), {});
    }
    return {};
  }

  std::string place_material_value(const PropertyGroup& group) {
    const auto [found, added] = target_materials_.try_emplace(group.target);
    if (added)
      found->second = add_material(prefix_ + group.target,
                                   (group.joint ? meshes_[*group.joint] : Mesh()).color);
    Value& material = root_["materials"][found->second];
    const std::string_view path = group.material->pointer;
    const std::size_t slash = path.find('/');
    Value& owner = slash == std::string_view::npos ? material : material[path.substr(0, slash)];
    owner[path.substr(slash + 1)] = numbers(group.rest, group.names.size());
    if (is_ever_translucent(group)) material["alphaMode"] = "BLEND";
    if (group.strength > 1) {
      use_extension(kEmissiveStrength);
      material["extensions"][kEmissiveStrength]["emissiveStrength"] = group.strength;
    }
    return fmt::format("/materials/{}/{}", found->second, path);
  }

  std::size_t add_material(const std::string& name, const glm::vec4& color) {
    Value material;
    material["name"] =
        material_names_.claim(name, target_materials_.size() + color_materials_.size());
    Value& surface = material["pbrMetallicRoughness"];
    surface["baseColorFactor"] = numbers(glm::clamp(color, 0.0F, 1.0F), 4);
    surface["metallicFactor"] = 0;
    surface["roughnessFactor"] = 0.5;
    if (color.a < 1) material["alphaMode"] = "BLEND";
    return add("materials", std::move(material));
  }

  std::size_t material_of(std::size_t joint) {
    const auto own = target_materials_.find(rig_->joints()[joint].name);
    if (own != target_materials_.end()) return own->second;
    const glm::vec4 color = meshes_[joint].color;
    const auto [found, added] = color_materials_.try_emplace({color.r, color.g, color.b, color.a});
    if (added) found->second = add_material("box", color);
    return found->second;
  }

  void add_mesh(std::size_t joint) {
    const Mesh& solid = meshes_[joint];
    if (solid.empty()) return;
    glm::vec3 low = solid.positions.front();
    glm::vec3 high = low;
    for (const glm::vec3& position : solid.positions) {
      low = glm::min(low, position);
      high = glm::max(high, position);
    }
    const std::size_t vertices = solid.positions.size();
    Value primitive;
    primitive["attributes"]["POSITION"] =
        bounded(add_accessor(raw_bytes(solid.positions), kFloat, vertices, 3, kVertexBuffer),
                numbers(low), numbers(high));
    primitive["attributes"]["NORMAL"] =
        add_accessor(raw_bytes(solid.normals), kFloat, vertices, 3, kVertexBuffer);
    primitive["indices"] =
        add_accessor(raw_bytes(solid.indices), kUint16, solid.indices.size(), 1, kIndexBuffer);
    primitive["material"] = material_of(joint);

    const Look& look = looks_[joint];
    Value mesh;
    if (!look.morph_names.empty()) {
      const Value zero = numbers(glm::vec3(0));
      Value unmoved;
      unmoved["POSITION"] = bounded(add_accessor({}, kFloat, vertices, 3), zero, zero);
      primitive["targets"] = Value(look.morph_names.size(), unmoved);
      mesh["extras"]["targetNames"] = look.morph_names;
      root_["nodes"][look.node]["weights"] = look.morph_weights;
    }
    mesh["primitives"].push_back(std::move(primitive));
    root_["nodes"][look.node]["mesh"] = add("meshes", std::move(mesh));
  }

  // With no bytes it is all zeros.
  std::size_t add_accessor(ByteView bytes, std::size_t component_type, std::size_t count,
                           std::size_t width, int buffer_target = 0) {
    Value accessor;
    accessor["componentType"] = component_type;
    accessor["count"] = count;
    accessor["type"] = width == 1 ? "SCALAR" : fmt::format("VEC{}", width);
    if (!bytes.empty()) {
      if (buffer_.size() + bytes.size() > limits::kFileBytes) {
        fail_limit({}, "it would be over the limit of {} bytes", limits::kFileBytes);
      }
      Value view;
      view["buffer"] = 0;
      view["byteOffset"] = buffer_.size();
      view["byteLength"] = bytes.size();
      if (buffer_target != 0) view["target"] = buffer_target;
      gltf::append_aligned(buffer_, bytes, 0);
      accessor["bufferView"] = add("bufferViews", std::move(view));
    }
    return add("accessors", std::move(accessor));
  }

  std::size_t bounded(std::size_t accessor, const Value& least, const Value& most) {
    root_["accessors"][accessor]["min"] = least;
    root_["accessors"][accessor]["max"] = most;
    return accessor;
  }

  // Motion capture has the same times in every channel.
  std::size_t input_of(const std::vector<float>& times) {
    const auto [found, added] = inputs_.try_emplace(times);
    if (added) {
      found->second = bounded(add_accessor(raw_bytes(times), kFloat, times.size(), 1),
                              Value::array({times.front()}), Value::array({times.back()}));
    }
    return found->second;
  }

  std::size_t output_of(const Keys& keys, std::size_t width, bool boolean) {
    std::vector<float> flat;
    for (const glm::vec4& value : keys.values) {
      for (std::size_t part = 0; part < width; ++part)
        flat.push_back(value[static_cast<int>(part)]);
    }
    if (boolean) return add_accessor(Bytes(flat.begin(), flat.end()), kUint8, flat.size(), 1);
    return add_accessor(raw_bytes(flat), kFloat, keys.values.size(), width);
  }

  void add_channel(Value& animation, Value target, const Keys& keys, std::size_t width,
                   bool boolean = false) {
    static constexpr std::array kNames{"LINEAR", "STEP", "CUBICSPLINE"};
    Value sampler;
    sampler["input"] = input_of(keys.times);
    sampler["output"] = output_of(keys, width, boolean);
    sampler["interpolation"] =
        boolean ? "STEP" : kNames[static_cast<std::size_t>(keys.interpolation)];
    Value channel;
    channel["sampler"] = animation["samplers"].size();
    channel["target"] = std::move(target);
    animation["samplers"].push_back(std::move(sampler));
    animation["channels"].push_back(std::move(channel));
  }

  static Value node_target(std::size_t node, std::string_view path) {
    Value target;
    target["node"] = node;
    target["path"] = path;
    return target;
  }

  Value target_of(const PropertyGroup& group, std::string pointer) {
    if (group.kind == Kind::kDeform) return node_target(looks_[*group.joint].node, "scale");
    if (group.kind == Kind::kWeight) {
      const Look& look = looks_[*group.joint];
      const std::string name = group.names[0].substr(property_names::kWeightPrefix.size());
      pointer = fmt::format("/nodes/{}/weights/{}", look.node,
                            std::ranges::find(look.morph_names, name) - look.morph_names.begin());
    }
    use_extension(kAnimationPointer);
    Value target;
    target["path"] = "pointer";
    target["extensions"][kAnimationPointer]["pointer"] = std::move(pointer);
    return target;
  }

  void add_property_channels(Value& animation, std::size_t clip) {
    for (std::size_t item = 0; item < groups_.size(); ++item) {
      const PropertyGroup& group = groups_[item];
      if (!group.keys[clip]) continue;
      add_channel(animation, target_of(group, pointers_[item]), *group.keys[clip],
                  group.names.size(), group.kind == Kind::kVisible);
    }
  }

  void add_joint_channels(Value& animation, std::size_t first_node,
                          std::span<const NodeChannel> channels) {
    for (const NodeChannel& channel : channels) {
      add_channel(animation, node_target(first_node + channel.node, channel.path), channel.keys,
                  channel.width);
    }
  }

  void add_animation(const NamedClip& named, std::size_t index) {
    const auto& [name, clip] = named;
    Value animation;
    if (!name.empty()) animation["name"] = name;
    add_property_channels(animation, index);
    // glTF needs a channel in every animation, and takes the duration from them.
    const bool even_if_still = !animation.contains("channels");
    add_joint_channels(animation, first_node_,
                       joint_channels(*rig_, *clip, even_if_still, Between::kEverything));
    Value& extras = animation["extras"];
    extras["loop"] = clip->looped;
    extras["priority"] = anim::name_of(clip->priority);
    for (const Marker& marker : clip->markers) {
      extras["markers"].push_back(
          {{"name", marker.name}, {"time", marker.time}, {"value", marker.value}});
    }
    add("animations", std::move(animation));
  }

  Warnings& warnings_;

  // Of the latest rig.
  const anim::Rig* rig_ = nullptr;
  std::string prefix_;  // Of the names of its nodes and materials.
  std::size_t first_node_ = 0;
  std::map<std::string, std::size_t> target_materials_;
  std::vector<PropertyGroup> groups_;
  std::vector<Mesh> meshes_;           // By joint.
  std::vector<std::string> pointers_;  // By group.
  std::vector<Look> looks_;            // By joint.

  Value root_;
  Bytes buffer_;
  UniqueNames node_names_;
  UniqueNames material_names_;
  std::map<std::array<float, 4>, std::size_t> color_materials_;
  std::map<std::vector<float>, std::size_t> inputs_;
};

}  // namespace

Bytes write_document(const anim::Rig& rig, std::span<const NamedClip> clips, Container container,
                     Warnings& warnings) {
  Writer writer(warnings);
  writer.add_clips(rig, clips);
  return writer.write(container);
}

Bytes write_scene(std::span<const Actor> actors, Container container, Warnings& warnings) {
  Writer writer(warnings);
  writer.add_actors(actors);
  return writer.write(container);
}

}  // namespace posewire::formats::gltf
