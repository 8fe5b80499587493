#include "server/content/formats/gltf/gltf.h"

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include "common/base/text.h"
#include "server/content/formats/binary_reader.h"
#include "server/content/formats/gltf/animations.h"
#include "server/content/formats/gltf/constants.h"
#include "server/content/formats/gltf/level.h"
#include "server/content/formats/gltf/pack.h"
#include "server/content/formats/gltf/skins.h"
#include "server/content/formats/text.h"

namespace posewire::formats::gltf {
namespace {

void check_version(const Json& root) {
  if (!root["asset"]) fail({}, "it is JSON but not glTF: it has no 'asset'");
  const Json version = root["asset"]["version"];
  if (version.text() != "2" && !version.text().starts_with("2.")) {
    fail(version.place(), "glTF {} is not supported, only version 2", quote(version.text()));
  }
}

// Many change only how meshes look, and so nothing that is read here.
void check_extensions(const Json& required, Warnings& warnings) {
  constexpr auto kKnown = std::to_array<std::string_view>(
      {kAnimationPointer, kNodeVisibility, "EXT_meshopt_compression", "KHR_meshopt_compression",
       "KHR_mesh_quantization", "KHR_draco_mesh_compression", "KHR_lights_punctual",
       "KHR_materials_", "KHR_texture_", "EXT_texture_", "VRM"});
  for (std::size_t index = 0; index < required.size(); ++index) {
    const std::string_view name = required.item(index).text();
    if (std::ranges::none_of(kKnown,
                             [name](std::string_view known) { return name.starts_with(known); }))
      warnings.add(required.item(index).place(),
                   "the file requires {}, which is unknown here, so it may be misread",
                   quote(name));
  }
}

void use_joints_names(std::span<const anim::Joint> joints, Animations& animations) {
  std::map<std::string_view, std::string_view> names;
  for (const anim::Joint& joint : joints) {
    if (!joint.alias.empty()) names.emplace(joint.alias, joint.name);
  }
  const auto rename = [&](std::string& name) {
    if (const auto found = names.find(name); found != names.end()) name = found->second;
  };
  for (anim::Property& property : animations.properties) rename(property.target);
  for (auto& [name, clip] : animations.clips) {
    for (anim::JointCurves& curves : clip.joints) rename(curves.joint);
    for (anim::PropertyCurve& keyed : clip.properties) rename(keyed.target);
  }
}

// As joints, props would renumber the rig and be sent in every pose. A property does neither.
void add_props(const Nodes& nodes, std::vector<anim::Property>& properties) {
  for (std::string& name : nodes.props()) {
    if (properties.size() >= limits::kProperties) return;
    if (check_name("target", name))
      properties.push_back({std::move(name), std::string(anim::kVisible), 1});
  }
}

Draft read_document(std::string_view text, std::optional<ByteView> binary_chunk,
                    ImportContext& context) {
  const JsonDocument document(text);
  const Json root = document.root();
  check_version(root);
  read_if_sound([&] { check_extensions(root["extensionsRequired"], context.warnings); });
  KeyBudget budget;
  budget.earn(text.size() + (binary_chunk ? binary_chunk->size() : 0));
  Accessors accessors(root, binary_chunk, context, budget);
  Nodes nodes(root);
  const Vrm vrm = read_vrm(root, context.warnings);
  nodes.set_bones(vrm.bones);
  Animations animations = read_animations(root, vrm, accessors, nodes, budget, context.warnings);

  std::vector<anim::Joint> joints = nodes.joints(context.warnings);
  add_flesh(root, nodes, accessors, joints);
  use_joints_names(joints, animations);
  add_props(nodes, animations.properties);
  Draft draft{.clips = std::move(animations.clips)};
  // Properties need a rig to live in, even when only materials are animated.
  if (joints.empty() && !animations.properties.empty()) joints.push_back({.name = "root"});
  if (!joints.empty())
    draft.rigs.push_back({"", std::move(joints), std::move(animations.properties)});
  return draft;
}

struct Chunks {
  ByteView json;
  std::optional<ByteView> binary;
};

Chunks split_glb(ByteView bytes) {
  BinaryReader header(bytes, "the GLB header");
  header.take(sizeof kGlbMagic);
  if (const auto version = header.read<std::uint32_t>(); version != 2) {
    fail(Place::byte(4), "GLB version {} is not supported, only version 2", version);
  }
  const auto length = header.read<std::uint32_t>();
  if (length > bytes.size() || length < header.offset()) {
    fail(Place::byte(8),
         "the header gives a length of {} bytes but the file has {}; is it cut off?", length,
         bytes.size());
  }

  BinaryReader chunks(header.take(length - header.offset()), "a GLB chunk", 12);
  std::optional<ByteView> json;
  std::optional<ByteView> binary;
  while (chunks.remaining() > 0) {
    const auto size = chunks.read<std::uint32_t>();
    const auto type = chunks.read<std::uint32_t>();
    const ByteView data = chunks.take(size);
    if (type == kJsonChunk && !json) json = data;
    if (type == kBinaryChunk && !binary) binary = data;
  }
  if (!json) fail(Place::byte(12), "the GLB has no JSON chunk");
  return {*json, binary};
}

}  // namespace

bool is_glb(ByteView bytes) {
  return text_of(bytes).starts_with("glTF");
}

Draft read_glb(ByteView bytes, ImportContext& context) {
  const auto [json, binary] = split_glb(bytes);
  return read_document(decode_text(json, context.warnings), binary, context);
}

physics::TriangleMesh read_triangles(ByteView bytes, ImportContext& context) {
  const auto [json, binary] = is_glb(bytes) ? split_glb(bytes) : Chunks{bytes};
  const std::string text = decode_text(json, context.warnings);
  if (!trim(text).starts_with('{')) fail({}, "it is not a glTF or a GLB");
  const JsonDocument document(text);
  const Json root = document.root();
  check_version(root);
  KeyBudget budget;
  budget.earn(bytes.size());
  Accessors accessors(root, binary, context, budget);
  return read_level(root, Nodes(root), accessors);
}

Bytes pack_meshes(ByteView bytes, ImportContext& context) {
  const auto [json, binary] = is_glb(bytes) ? split_glb(bytes) : Chunks{bytes};
  const std::string text = decode_text(json);
  if (!trim(text).starts_with('{')) return {};
  const JsonDocument document(text);
  const Json root = document.root();
  if (root["meshes"].size() == 0) return {};
  KeyBudget budget;
  budget.earn(bytes.size());
  Accessors accessors(root, binary, context, budget);
  return pack(text, root, accessors, context.warnings);
}

Draft read_gltf(std::string_view text, ImportContext& context) {
  return read_document(text, std::nullopt, context);
}

}  // namespace posewire::formats::gltf
