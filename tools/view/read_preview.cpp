#include "tools/view/read_preview.h"

#include <algorithm>
#include <map>
#include <utility>

#include "common/base/error.h"
#include "common/base/text.h"
#include "server/retarget/fit.h"

namespace posewire::tools {
namespace {

class PreviewReader {
 public:
  PreviewReader(std::filesystem::path file, formats::Imported imported,
                formats::Provenance& provenance)
      : file_(std::move(file)),
        bundle_(std::move(imported.bundle)),
        provenance_(&provenance),
        own_rig_file_(provenance.source.empty() ? file_ : provenance.source),
        rig_file_(own_rig_file_),
        preview_{.title = file_.filename().string(), .warnings = std::move(imported.warnings)} {
    for (const auto& [name, rig] : bundle_.rigs) rigs_.push_back({bundle_.full_name(name), rig});
  }

  // Moves every clip to the rig that the flags choose.
  Status choose_rig(const AssetFlags& assets, const RigFlags& flags) {
    if (flags.file()) provenance_->files.insert(*flags.file());
    const Result<ChosenRig> chosen = flags.load(assets, bundle_, bundle_.clips);
    if (!chosen) return chosen.error();
    rigs_ = {{flags.file().value_or(file_).stem().string(), chosen->rig}};
    if (flags.file()) {
      const formats::Provenance& of_rig = chosen->provenance;
      provenance_->files.insert(of_rig.files.begin(), of_rig.files.end());
      rig_file_ = of_rig.source.empty() ? *flags.file() : of_rig.source;
      if (of_rig.files.empty()) rig_file_.clear();  // It is built in.
    }
    for (anim::Bundle::NamedClip& named : bundle_.clips) {
      Result<FittedClip> fitted = flags.fit(bundle_, named, *chosen);
      if (!fitted) return fitted.error();
      named.clip = fitted->clip;
      if (!fitted->warning.empty()) preview_.warnings.push_back(std::move(fitted->warning));
      if (!fitted->original) continue;
      fitted->original->file = own_rig_file_;
      provenance_->originals[named.name] = *std::move(fitted->original);
    }
    return {};
  }

  view::Preview finish() && {
    preview_.mesh = mesh_of(rig_file_);
    for (const anim::Bundle::NamedClip& named : bundle_.clips) add_take(named);
    for (const anim::Bundle::NamedRig& rig : rigs_) {
      const std::string name = rigs_.size() > 1 ? "At rest: " + rig.name : "At rest";
      preview_.takes.push_back({name, rig, std::make_shared<const anim::Clip>()});
    }
    if (!bundle_.graphs.empty()) {
      preview_.set = std::move(bundle_);
      preview_.set.rigs = {{"", preview_.takes.front().rig.rig}};
    }
    return std::move(preview_);
  }

 private:
  std::shared_ptr<const view::Mesh> mesh_of(const std::filesystem::path& file) {
    const auto [known, is_new] = meshes_.try_emplace(file);
    if (is_new && !file.empty())
      known->second = view::load_mesh(file, *provenance_, preview_.warnings);
    return known->second;
  }

  void add_take(const anim::Bundle::NamedClip& named) {
    const auto rig = std::ranges::max_element(rigs_, {}, [&](const anim::Bundle::NamedRig& each) {
      return retarget::match(*named.clip, *each.rig).bound;
    });
    view::Preview::Take take{named.name.empty() ? bundle_.name : named.name, *rig, named.clip};
    if (const retarget::Match match = retarget::match(*named.clip, *rig->rig);
        !match.missing.empty()) {
      preview_.warnings.push_back(fmt::format("clip {} keys {}, which the rig lacks",
                                              quote(take.name), match.missing_in_brief()));
    }
    if (const auto found = provenance_->originals.find(named.name);
        found != provenance_->originals.end()) {
      take.original = found->second;
      take.original_mesh = mesh_of(found->second.file);
    }
    preview_.takes.push_back(std::move(take));
  }

  std::filesystem::path file_;
  anim::Bundle bundle_;
  formats::Provenance* provenance_;
  std::filesystem::path own_rig_file_;
  std::filesystem::path rig_file_;
  std::vector<anim::Bundle::NamedRig> rigs_;
  std::map<std::filesystem::path, std::shared_ptr<const view::Mesh>> meshes_;
  view::Preview preview_;
};

}  // namespace

Result<view::Preview> read_preview(const std::filesystem::path& file, const AssetFlags& assets,
                                   const RigFlags& rig, formats::Provenance& provenance) {
  Result<formats::Imported> imported = formats::import_file(file, assets.options(), provenance);
  if (!imported) return imported.error();
  if (imported->bundle.rigs.empty() && !rig.file())
    return invalid("{}: it holds no rig; name a file that does with --rig",
                   printable(file.string()));
  PreviewReader reader(file, *std::move(imported), provenance);
  if (rig.is_given()) {
    if (const Status chosen = reader.choose_rig(assets, rig); !chosen) return chosen.error();
  }
  return std::move(reader).finish();
}

}  // namespace posewire::tools
