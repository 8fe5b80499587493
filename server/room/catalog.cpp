#include "server/room/catalog.h"

#include <algorithm>
#include <utility>

#include "common/base/error.h"
#include "common/base/text.h"

namespace posewire::room {
namespace {

template <typename Version>
using ByName = std::map<std::string_view, std::shared_ptr<const Version>>;

template <typename Version>
Result<std::shared_ptr<const Version>> look_up(const ByName<Version>& versions,
                                               std::string_view kind, std::string_view name) {
  if (const auto found = versions.find(name); found != versions.end()) return found->second;
  std::vector<std::string_view> known;
  known.reserve(versions.size());
  for (const auto& entry : versions) known.push_back(entry.first);
  return unknown_name(kind, name, known);
}

}  // namespace

Result<state::Playable> make_playable(const std::shared_ptr<const ClipVersion>& clip,
                                      const RigVersion& rig, bool in_place) {
  if (clip->info.graph) {
    std::vector<state::Playable> parts;
    for (const auto& version : clip->parts) {
      Result<state::Playable> part = make_playable(version, rig, in_place);
      if (!part) return part;
      parts.push_back(*std::move(part));
    }
    return state::Playable::of_graph({clip, &clip->info}, parts);
  }
  auto binding = clip->asset->bindings->bind(rig.asset, in_place);
  if (!binding) {
    return located(fmt::format("clip {} on rig {}", quote(clip->info.name), quote(rig.name)),
                   binding.error());
  }
  return state::Playable{{clip, &clip->info}, *std::move(binding)};
}

Catalog::Catalog(const Catalog& before, LoadedPack loaded)
    : packs_(before.packs_), clips_by_id_(before.clips_by_id_), revision_(before.revision_ + 1) {
  std::erase_if(clips_by_id_, [](const auto& entry) { return entry.second.expired(); });
  for (const auto& clip : loaded.clips) clips_by_id_[clip->info.id] = clip;
  const std::string name = loaded.pack->bundle.name;
  if (loaded.rigs.empty() && loaded.clips.empty()) {
    packs_.erase(name);
  } else {
    packs_[name] = std::move(loaded);
  }
  index_names();
}

// Built whole, so that a name that two packs claim goes back to the other when one drops it.
void Catalog::index_names() {
  for (const auto& [name, loaded] : packs_) {
    for (const auto& rig : loaded.rigs) rigs_by_name_.emplace(rig->name, rig);
    for (const auto& clip : loaded.clips) clips_by_name_.emplace(clip->info.name, clip);
  }
  for (const auto& [name, loaded] : packs_) {
    for (const auto& clip : loaded.clips) {
      for (const std::string& alias : clip->info.aliases) clips_by_name_.emplace(alias, clip);
      if (!clip->info.graph) continue;
      anim::list_parameters(*clip->info.graph, parameters_);
      anim::list_triggers(*clip->info.graph, triggers_);
    }
  }
  for (std::vector<std::string_view>* names : {&parameters_, &triggers_}) {
    std::ranges::sort(*names);
    names->erase(std::ranges::unique(*names).begin(), names->end());
  }
}

Result<std::shared_ptr<const RigVersion>> Catalog::rig(std::string_view name) const {
  return look_up(rigs_by_name_, "rig", name);
}

Result<std::shared_ptr<const ClipVersion>> Catalog::clip(std::string_view name) const {
  return look_up(clips_by_name_, "clip", name);
}

std::shared_ptr<const RigVersion> Catalog::find_rig(std::string_view name) const {
  const auto found = rigs_by_name_.find(name);
  return found == rigs_by_name_.end() ? nullptr : found->second;
}

std::shared_ptr<const ClipVersion> Catalog::find_clip(std::string_view name) const {
  const auto found = clips_by_name_.find(name);
  return found == clips_by_name_.end() ? nullptr : found->second;
}

std::shared_ptr<const ClipVersion> Catalog::find_clip(state::AssetId id) const {
  const auto found = clips_by_id_.find(id);
  return found == clips_by_id_.end() ? nullptr : found->second.lock();
}

}  // namespace posewire::room
