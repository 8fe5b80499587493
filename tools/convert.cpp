#include <algorithm>
#include "common/assets/assets.h"
#include "common/base/error.h"
#include "common/base/text.h"
#include "common/files/files.h"
#include "server/content/formats/export.h"
#include "server/content/formats/import.h"
#include "server/content/formats/text.h"
#include "server/content/recording/replay.h"
#include "server/support/cli/output.h"
#include "tools/asset_flags.h"
#include "tools/commands.h"
#include "tools/recordings.h"

namespace posewire::tools {
namespace {

using NamedClip = anim::Bundle::NamedClip;

bool same_file(const std::filesystem::path& first, const std::filesystem::path& second) {
  std::error_code one_is_missing;
  return std::filesystem::equivalent(first, second, one_is_missing);
}

class Convert : public cli::Command {
 public:
  void declare(CLI::App& app) override {
    app.name("convert")->description(
        "Write a rig and its clips, or a recording, as glTF, with boxes to look at; or pack a set "
        "into a bundle");
    cli::add_path(app, "FILE", file_,
                  "A glTF, FBX, BVH, MeshCraft or Roblox file, a set or a recording")
        ->required();
    cli::add_path(app, "-o,--output", output_,
                  "The GLB to write; JSON if it ends in .gltf, or a bundle in .pwb")
        ->required();
    app.add_option("--clip", clip_names_, "Only this clip; may be repeated")
        ->type_name("NAME|#INDEX");
    rig_.declare(app);
    assets_.declare(app);
    excerpt_.declare(app);
    app.footer("Example:\n  posewire convert walk.rbxm --rig avatar.rbxm -o walk.glb");
  }

  cli::Outcome run() override {
    // Meshes and textures are not carried, so this would lose them for good.
    std::vector<std::filesystem::path> inputs = formats::files_named_by(file_);
    inputs.push_back(file_);
    if (rig_.file()) inputs.push_back(*rig_.file());
    if (std::ranges::any_of(inputs,
                            [this](const auto& input) { return same_file(output_, input); })) {
      return cli::wrong_call("the output would overwrite an input");
    }
    const bool packs = formats::same_word(output_.extension().string(), ".pwb");
    if (packs && (recording::is_recording_file(file_) || !clip_names_.empty() || rig_.is_given()))
      return cli::wrong_call(
          "a bundle holds one whole animation file or set; --clip and --rig do not apply");
    if (recording::is_recording_file(file_)) {
      if (!clip_names_.empty() || rig_.is_given() || assets_.is_given()) {
        return cli::wrong_call("--clip, --rig, --scale and their like do not apply to a recording");
      }
      return excerpt_.convert(file_, output_);
    }
    if (excerpt_.any()) return cli::wrong_call("--from, --to and --character are for a recording");
    const Result<anim::Bundle> bundle = assets_.load(file_);
    if (!bundle) return bundle.error();
    if (packs) return pack(*bundle);
    if (!bundle->graphs.empty())
      cli::note("warning: glTF cannot hold blends or machines; a .pwb file can");
    Result<std::vector<NamedClip>> clips = choose_clips(*bundle);
    if (!clips) return located(file_.string(), clips.error());
    const auto rig = rig_.load(assets_, *bundle, *clips);
    if (!rig) return rig.error();
    for (NamedClip& named : *clips) {
      const Result<FittedClip> fitted = rig_.fit(*bundle, named, *rig);
      if (!fitted) return located(file_.string(), fitted.error());
      if (!fitted->warning.empty()) cli::note("warning: " + fitted->warning);
      named.clip = fitted->clip;
      if (named.name.empty()) named.name = bundle->name;
    }
    const Result<std::vector<std::string>> warnings =
        formats::export_file(output_, *rig->rig, *clips);
    if (!warnings) return warnings.error();
    for (const std::string& warning : *warnings) cli::note("warning: " + warning);
    return {};
  }

 private:
  cli::Outcome pack(const anim::Bundle& bundle) const {
    const Bytes bytes = wire::encode(bundle);
    // A bundle has limits of its own, and one that could not be loaded is of no use.
    const Result<anim::Bundle> loadable = wire::decode_bundle(bytes);
    const Status written = loadable ? replace_file(output_, bytes) : loadable.error();
    if (!written) return located(printable(output_.string()), written.error());
    return {};
  }

  Result<std::vector<NamedClip>> choose_clips(const anim::Bundle& bundle) const {
    std::vector<NamedClip> clips;
    if (clip_names_.empty()) clips = bundle.clips;
    for (const std::string& name : clip_names_) {
      const Result<NamedClip> clip = find_clip(bundle, name);
      if (!clip) return clip.error();
      clips.push_back(*clip);
    }

    return clips;
  }

  std::filesystem::path file_;
  std::filesystem::path output_;
  std::vector<std::string> clip_names_;
  RigFlags rig_;
  AssetFlags assets_;
  ExcerptFlags excerpt_;
};

}  // namespace

std::unique_ptr<cli::Command> convert_command() {
  return std::make_unique<Convert>();
}

}  // namespace posewire::tools
