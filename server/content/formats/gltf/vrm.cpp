#include "server/content/formats/gltf/vrm.h"

#include <algorithm>
#include <array>

#include "server/content/formats/text.h"
#include "server/retarget/bones.h"

namespace posewire::formats::gltf {
namespace {

void add_bone(const Json& root, std::string_view name, const Json& entry, Vrm& vrm,
              Warnings& warnings) {
  const Result<retarget::Bone> bone = retarget::find_bone(name);
  if (!bone) return warnings.add(entry.place(), "{}", bone.error().message);
  vrm.bones.emplace(entry["node"].index_into(root["nodes"]), name);
}

// VRM 1.0 moved the thumb's names one bone out.
std::string newer_bone_name(std::string_view old) {
  for (const auto& [was, now] :
       {std::pair<std::string_view, std::string_view>{"ThumbProximal", "ThumbMetacarpal"},
        {"ThumbIntermediate", "ThumbProximal"}}) {
    if (old.ends_with(was)) return fmt::format("{}{}", old.substr(0, old.size() - was.size()), now);
  }
  return std::string(old);
}

std::string_view newer_expression_name(const Json& group) {
  constexpr auto kPresets =
      std::to_array<std::pair<std::string_view, std::string_view>>({{"neutral", "neutral"},
                                                                    {"joy", "happy"},
                                                                    {"angry", "angry"},
                                                                    {"sorrow", "sad"},
                                                                    {"fun", "relaxed"},
                                                                    {"a", "aa"},
                                                                    {"i", "ih"},
                                                                    {"u", "ou"},
                                                                    {"e", "ee"},
                                                                    {"o", "oh"},
                                                                    {"blink", "blink"},
                                                                    {"blink_l", "blinkLeft"},
                                                                    {"blink_r", "blinkRight"},
                                                                    {"lookup", "lookUp"},
                                                                    {"lookdown", "lookDown"},
                                                                    {"lookleft", "lookLeft"},
                                                                    {"lookright", "lookRight"}});
  for (const auto& [was, now] : kPresets) {
    if (same_word(group["presetName"].text_or(""), was)) return now;
  }
  const std::string_view name = group["name"].text_or("");
  return same_word(name, "surprised") ? "surprised" : name;  // Which 0.x had no preset for.
}

void check_bind_count(std::size_t& count, const Json& bind) {
  if (++count > 16 * limits::kProperties)
    fail_limit(bind.place(), "the expressions have too many binds");
}

void read_older(const Json& root, const Json& extension, Vrm& vrm, Warnings& warnings) {
  const Json bones = extension["humanoid"]["humanBones"];
  for (std::size_t index = 0; index < bones.size(); ++index) {
    const Json bone = bones.item(index);
    if (bone["node"].number_or(-1) >= 0)
      add_bone(root, newer_bone_name(bone["bone"].text()), bone, vrm, warnings);
  }
  std::multimap<std::size_t, std::size_t> nodes_by_mesh;
  for (std::size_t node = 0; node < root["nodes"].size(); ++node) {
    if (const Json mesh = root["nodes"].item(node)["mesh"])
      nodes_by_mesh.emplace(mesh.count(), node);
  }
  const Json groups = extension["blendShapeMaster"]["blendShapeGroups"];
  std::size_t count = 0;
  for (std::size_t group = 0; group < groups.size(); ++group) {
    const Json binds = groups.item(group)["binds"];
    std::vector<Vrm::Bind>& out =
        vrm.expressions[std::string(newer_expression_name(groups.item(group)))];
    for (std::size_t index = 0; index < binds.size(); ++index) {
      const Json bind = binds.item(index);
      if (bind["mesh"].number() < 0 || bind["index"].number() < 0)
        continue;  // As UniVRM leaves a deleted one.
      for (auto [user, end] = nodes_by_mesh.equal_range(bind["mesh"].count()); user != end;
           ++user) {
        check_bind_count(count, bind);
        out.push_back({user->second, bind["index"].count(),
                       static_cast<float>(bind["weight"].number_or(100) / 100)});
      }
    }
  }
}

void read_newer(const Json& root, const Json& extension, Vrm& vrm, Warnings& warnings) {
  for (const auto& [name, bone] : extension["humanoid"]["humanBones"].members()) {
    if (bone) add_bone(root, name, bone, vrm, warnings);
  }
  std::size_t count = 0;
  for (const std::string_view kind : {"preset", "custom"}) {
    for (const auto& [name, expression] : extension["expressions"][kind].members()) {
      std::vector<Vrm::Bind>& out = vrm.expressions[std::string(name)];
      if (vrm.is_animation)
        vrm.expression_nodes.emplace(expression["node"].index_into(root["nodes"]), name);
      const Json binds = expression["morphTargetBinds"];
      for (std::size_t index = 0; index < binds.size(); ++index) {
        const Json bind = binds.item(index);
        check_bind_count(count, bind);
        out.push_back({bind["node"].index_into(root["nodes"]), bind["index"].count(),
                       static_cast<float>(bind["weight"].number_or(1))});
      }
    }
  }
  if (vrm.is_animation && extension["lookAt"]["node"])
    vrm.gaze_node = extension["lookAt"]["node"].count();
}

}  // namespace

Vrm read_vrm(const Json& root, Warnings& warnings) {
  Vrm vrm;
  try {
    const Json extensions = root["extensions"];
    vrm.is_animation = static_cast<bool>(extensions["VRMC_vrm_animation"]);
    if (vrm.is_animation || extensions["VRMC_vrm"]) {
      read_newer(root, extensions[vrm.is_animation ? "VRMC_vrm_animation" : "VRMC_vrm"], vrm,
                 warnings);
    } else if (extensions["VRM"]) {
      read_older(root, extensions["VRM"], vrm, warnings);
    }
  } catch (const ImportFailure& failure) {
    // It is a sound glTF all the same.
    warnings.add(failure.place, "{}; the rest of the VRM extension is left out",
                 failure.error.message);
  }
  vrm.expressions.erase("");
  return vrm;
}

}  // namespace posewire::formats::gltf
