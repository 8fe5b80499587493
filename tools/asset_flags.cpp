#include "tools/asset_flags.h"

#include <algorithm>
#include <string>

#include "common/anim/bake/conform.h"
#include "common/base/error.h"
#include "common/base/limits.h"
#include "common/base/text.h"
#include "server/content/formats/roblox/built_in_rigs.h"
#include "server/retarget/fit.h"
#include "server/retarget/retarget.h"
#include "server/support/cli/output.h"

namespace posewire::tools {
namespace {

Result<anim::Bundle> load_with(const std::filesystem::path& file,
                               const formats::ImportOptions& options,
                               formats::Provenance& provenance) {
  Result<formats::Imported> imported = formats::import_file(file, options, provenance);
  if (!imported) return imported.error();
  for (const std::string& warning : imported->warnings) cli::note("warning: " + warning);
  return std::move(imported->bundle);
}

std::shared_ptr<const anim::Rig> best_rig(const anim::Bundle& bundle,
                                          std::span<const anim::Bundle::NamedClip> clips) {
  const auto fit = [clips](const anim::Bundle::NamedRig& candidate) {
    std::size_t bound = 0;
    for (const auto& named : clips) bound += retarget::match(*named.clip, *candidate.rig).bound;
    return bound;
  };
  return std::ranges::max_element(bundle.rigs, {}, fit)->rig;
}

Result<std::shared_ptr<const anim::Rig>> find_rig(const anim::Bundle& bundle,
                                                  std::string_view name) {
  std::vector<std::string_view> known;
  for (const anim::Bundle::NamedRig& rig : bundle.rigs) {
    if (name == rig.name || name == bundle.full_name(rig.name)) return rig.rig;
    known.emplace_back(rig.name.empty() ? bundle.name : rig.name);
  }
  return unknown_name("rig", name, known);
}

}  // namespace

void AssetFlags::declare(CLI::App& app) {
  cli::add_number(app, "--scale", options_.scale, "Multiply every length by this",
                  {1e-9, limits::kMagnitude});
  cli::add_number(app, "--skip-frames", options_.skip_frames, "BVH frames to drop from the start");
  app.add_flag("--bare-poses-are-placeholders", options_.bare_poses_are_placeholders,
               "In a Lua module, poses that only hold their children key nothing");
}

Result<anim::Bundle> AssetFlags::load(const std::filesystem::path& file) {
  loaded_file_ = file;
  formats::Provenance unwanted;
  return load_with(file, options_, unwanted);
}

void RigFlags::declare(CLI::App& app) {
  cli::add_path(app, "--rig", file_, "Use the rig in this file, or the built-in r6 or r15");
  cli::add_text(app, "--rig-name", name_, "Which of several rigs [default: the best fit]")
      ->type_name("NAME");
  app.add_flag("--retarget", retarget_,
               "Carry the clips over to that rig, whatever its names and proportions");
}

Result<ChosenRig> RigFlags::load(const AssetFlags& assets, const anim::Bundle& bundle,
                                 std::span<const anim::Bundle::NamedClip> clips) const {
  formats::Provenance provenance;
  const auto choose_in = [&](const anim::Bundle& holder) -> Result<ChosenRig> {
    const std::string file = printable(file_.value_or(assets.loaded_file()).string());
    if (holder.rigs.empty()) {
      return invalid("{}: it holds no rig; name a file that does with --rig", file);
    }
    const auto rig = name_ ? find_rig(holder, *name_) : best_rig(holder, clips);
    if (!rig) return rig.error();
    return ChosenRig{*rig, holder.clips.empty() ? nullptr : holder.clips[0].clip, provenance};
  };
  if (retarget_ && !file_ && !name_)
    return invalid("--retarget needs --rig, for the rig to carry the clips to");
  if (!file_) return choose_in(bundle);
  const double scale = assets.options().scale;
  Result<anim::Bundle> other = formats::built_in_rig(file_->string(), scale);
  if (!other) other = load_with(*file_, {.scale = scale}, provenance);
  if (!other) return other.error();
  return choose_in(*other);
}

Result<FittedClip> RigFlags::fit(const anim::Bundle& bundle, const anim::Bundle::NamedClip& named,
                                 const ChosenRig& chosen) const {
  const anim::Rig& rig = *chosen.rig;
  const std::string place = "clip " + quote(bundle.full_name(named.name));
  const std::optional<std::size_t> index = retarget::home_of(*named.clip, bundle);
  const anim::Rig* home = index ? bundle.rigs[*index].rig.get() : nullptr;
  const bool is_empty = named.clip->joints.empty() && named.clip->properties.empty();
  if (is_empty || (home != nullptr && *home == rig) || (!file_ && !retarget_))
    return FittedClip{named.clip};
  if (home == nullptr && retarget_)
    return invalid("{}: --retarget needs a rig in the clip's own file", place);
  if (home != nullptr && (retarget_ || named.clip->always_retarget)) {
    const Result<retarget::Retargeted> made =
        retarget::retarget({*home, named.clip}, {rig, chosen.own_clip});
    if (!made) return located(place, made.error());
    return FittedClip{
        .clip = made->clip,
        .original = formats::Original{{}, bundle.rigs[*index].rig, named.clip, made->travel}};
  }
  const auto clip = home != nullptr ? retarget::without_made_up_names(named.clip, rig) : named.clip;
  if (clip->joints.empty() && clip->properties.empty())
    return invalid("{}: its joints have no names, and so match no other file's; try --retarget",
                   place);
  const std::string misfit = retarget::misfit(*named.clip, home, rig);
  return FittedClip{anim::conform(rig, clip),
                    misfit.empty() ? "" : fmt::format("{}: {}; try --retarget", place, misfit)};
}

Result<anim::Bundle::NamedClip> find_clip(const anim::Bundle& bundle, std::string_view name) {
  std::vector<std::string_view> known;
  for (const anim::Bundle::NamedClip& clip : bundle.clips) {
    if (name == clip.name || name == bundle.full_name(clip.name)) return clip;
    known.emplace_back(clip.name);
  }
  for (std::size_t index = 0; index < bundle.clips.size(); ++index) {
    const std::string numbered = fmt::format("#{}", index);
    if (name == numbered || name == bundle.full_name(numbered)) return bundle.clips[index];
  }
  if (bundle.clips.size() == 1 && name == bundle.name) return bundle.clips.front();
  if (name.starts_with('#')) {
    return make_error(ErrorCode::kNotFound, "there is no clip {}: there are {}, counted from #0",
                      quote(name), bundle.clips.size());
  }
  return unknown_name("clip", name, known);
}

}  // namespace posewire::tools
