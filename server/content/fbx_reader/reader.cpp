#include "server/content/fbx_reader/reader.h"

#include <assimp/config.h>
#include <assimp/scene.h>

#include <assimp/Importer.hpp>
#include <set>

#include "common/base/error.h"
#include "server/content/fbx_reader/limits.h"
#include "server/content/fbx_reader/nodes.h"
#include "server/content/fbx_reader/takes.h"

namespace posewire::fbx {
namespace {

using namespace std::string_literals;

// With its pivots kept as nodes, assimp applies a joint's orientation twice to its animation. With
// them folded away, it loses them. So takes are read the second way, and nodes the first.
Result<const aiScene*> parse(Assimp::Importer& importer, ByteView file, bool for_takes) {
  importer.SetPropertyBool(AI_CONFIG_IMPORT_FBX_PRESERVE_PIVOTS, !for_takes);
  importer.SetPropertyBool(AI_CONFIG_IMPORT_FBX_READ_ANIMATIONS, for_takes);
  for (const char* unwanted :
       {AI_CONFIG_IMPORT_FBX_OPTIMIZE_EMPTY_ANIMATION_CURVES, AI_CONFIG_IMPORT_FBX_READ_MATERIALS,
        AI_CONFIG_IMPORT_FBX_READ_TEXTURES, AI_CONFIG_IMPORT_REMOVE_EMPTY_BONES})
    importer.SetPropertyBool(unwanted, false);
  if (const aiScene* scene = importer.ReadFileFromMemory(file.data(), file.size(), 0, "fbx"))
    return scene;

  const std::string_view cause = importer.GetErrorString();
  if (cause.find("bad_alloc") != std::string_view::npos)
    return make_error(ErrorCode::kLimit, "reading it needs over the limit of {} bytes of memory",
                      kMostMemory);
  if (cause.find("old format version") != std::string_view::npos)
    return invalid("it is FBX 6.1 or older, which is not read; export it as FBX 2013 or later");
  return invalid("it is damaged or cut off: {}", cause.substr(0, 200));
}

std::size_t count_in(std::string_view text, std::string_view mark) {
  std::size_t count = 0;
  for (std::size_t at = text.find(mark); at != std::string_view::npos; at = text.find(mark, at + 1))
    ++count;
  return count;
}

// assimp drops these without a word. An object's name is never compressed, so a search finds them.
void warn_of_what_is_lost(std::string_view file, const Warn& warn) {
  const auto objects = [&](const std::string& kind, const std::string& name = "") {
    return count_in(file, '"' + kind + "::" + name) + count_in(file, name + "\0\1"s + kind);
  };
  if (objects("AnimLayer") > objects("AnimStack"))
    warn(
        "a take has several animation layers, which are not mixed; if more than one has keys, "
        "merge them before you export");
  for (const char* name : {"RotationPivot", "RotationOffset", "ScalingPivot", "ScalingOffset",
                           "PreRotation", "PostRotation", "Visibility"}) {
    if (objects("AnimCurveNode", name) > 0) warn(fmt::format("any keys on {} are left out", name));
  }
}

}  // namespace

Result<anim::Bundle> read(ByteView file, const Warn& warn) {
  Assimp::Importer first;
  const Result<const aiScene*> animated = parse(first, file, true);
  if (!animated) return animated.error();
  Assimp::Importer second;
  const Result<const aiScene*> still = parse(second, file, false);
  if (!still) return still.error();
  warn_of_what_is_lost(text_of(file), warn);

  const Result<Nodes> nodes = Nodes::read(**still, animated_names(**animated), warn);
  if (!nodes) return nodes.error();
  return read_takes(**animated, *nodes, warn);
}

}  // namespace posewire::fbx
