#include "tests/support/corpus_crowds.h"

#include "server/content/formats/import.h"
#include "server/content/packs.h"
#include "tests/support/files.h"

namespace posewire::test {

std::vector<std::shared_ptr<const room::AssetPack>> capture_takes() {
  static const auto takes = [] {
    std::vector<std::shared_ptr<const room::AssetPack>> packs;
    for (const std::filesystem::path& file : *formats::list_asset_files(corpus_folder() / "bvh")) {
      const bool is_variant = file.stem().string().find('-') != std::string::npos;
      if (!is_variant)
        packs.push_back(*content::import_pack(
            Load{.path = file.string(), .scale = 0.056444, .skip_frames = 1}));
    }
    return packs;
  }();
  return takes;
}

std::shared_ptr<const room::AssetPack> humanoid() {
  static const auto pack = *content::import_pack(
      Load{.name = "man",
           .path = (corpus_folder() / "gltf/AnimationLibrary_Godot_Standard.gltf").string()});
  return pack;
}

std::vector<std::string> humanoid_loops() {
  std::vector<std::string> names;
  for (const anim::Bundle::NamedClip& clip : humanoid()->bundle.clips) {
    if (clip.name.ends_with("_Loop")) names.push_back("man/" + clip.name);
  }
  return names;
}

}  // namespace posewire::test
