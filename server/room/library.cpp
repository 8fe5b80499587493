#include "server/room/library.h"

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

template <typename Version, typename Asset>
std::shared_ptr<const Version> same_content(const ByName<Version>& versions, std::string_view name,
                                            const Asset& asset) {
  const auto found = versions.find(name);
  const bool same =
      found != versions.end() && found->second->asset->blob().hash == asset.blob().hash;
  return same ? found->second : nullptr;
}

state::ClipInfo describe_clip(const anim::Bundle& bundle, std::size_t index) {
  const auto& [name, clip] = bundle.clips[index];
  state::ClipInfo info{.name = bundle.full_name(name),
                       .aliases = {fmt::format("{}/#{}", bundle.name, index)},
                       .duration = clip->duration,
                       .looped = clip->looped,
                       .priority = clip->priority,
                       .markers = clip->markers};
  if (bundle.clips.size() == 1) info.aliases.push_back(bundle.name);
  std::erase(info.aliases, info.name);
  return info;
}

}  // namespace

Result<state::Playable> make_playable(const std::shared_ptr<const ClipVersion>& clip,
                                      const RigVersion& rig, bool in_place) {
  auto binding = clip->asset->bind(rig.asset, in_place);
  if (!binding) {
    return located(fmt::format("clip {} on rig {}", quote(clip->info.name), quote(rig.name)),
                   binding.error());
  }
  return state::Playable{{clip, &clip->info}, *std::move(binding)};
}

Library::Shelf Library::stage(std::shared_ptr<const AssetPack> pack) {
  Shelf shelf{.pack = std::move(pack)};
  const anim::Bundle& bundle = shelf.pack->bundle;
  for (std::size_t index = 0; index < bundle.rigs.size(); ++index) {
    RigVersion rig{++last_id_, bundle.full_name(bundle.rigs[index].name), shelf.pack->rigs[index]};
    auto unchanged = same_content(rigs_by_name_, rig.name, *rig.asset);
    shelf.rigs.push_back(unchanged ? std::move(unchanged)
                                   : std::make_shared<const RigVersion>(std::move(rig)));
  }
  for (std::size_t index = 0; index < bundle.clips.size(); ++index) {
    ClipVersion clip{describe_clip(bundle, index), shelf.pack->clips[index]};
    clip.info.id = ++last_id_;
    auto unchanged = same_content(clips_by_name_, clip.info.name, *clip.asset);
    const bool keep = unchanged && unchanged->info.name == clip.info.name &&
                      unchanged->info.aliases == clip.info.aliases;
    shelf.clips.push_back(keep ? std::move(unchanged)
                               : std::make_shared<const ClipVersion>(std::move(clip)));
  }
  return shelf;
}

void Library::commit(Shelf shelf) {
  Shelf& place = shelves_[shelf.pack->bundle.name];
  for (const auto& rig : place.rigs) retired_[rig->id] = rig;
  for (const auto& clip : place.clips) retired_[clip->info.id] = clip;
  for (const auto& rig : shelf.rigs) retired_.erase(rig->id);
  for (const auto& clip : shelf.clips) {
    retired_.erase(clip->info.id);
    clips_by_id_[clip->info.id] = clip;
  }
  if (shelf.rigs.empty() && shelf.clips.empty()) {
    shelves_.erase(shelf.pack->bundle.name);
  } else {
    place = std::move(shelf);
  }
  index_names();
  ++revision_;
}

// Rebuilt whole, so that a name that two packs claim goes back to the other when one drops it.
void Library::index_names() {
  rigs_by_name_.clear();
  clips_by_name_.clear();
  for (const auto& [name, shelf] : shelves_) {
    for (const auto& rig : shelf.rigs) rigs_by_name_.emplace(rig->name, rig);
    for (const auto& clip : shelf.clips) clips_by_name_.emplace(clip->info.name, clip);
  }
  for (const auto& [name, shelf] : shelves_) {
    for (const auto& clip : shelf.clips) {
      for (const std::string& alias : clip->info.aliases) clips_by_name_.emplace(alias, clip);
    }
  }
}

Result<std::shared_ptr<const RigVersion>> Library::rig(std::string_view name) const {
  return look_up(rigs_by_name_, "rig", name);
}

Result<std::shared_ptr<const ClipVersion>> Library::clip(std::string_view name) const {
  return look_up(clips_by_name_, "clip", name);
}

const ClipVersion* Library::find_clip(std::string_view name) const {
  const auto found = clips_by_name_.find(name);
  return found == clips_by_name_.end() ? nullptr : found->second.get();
}

std::shared_ptr<const ClipVersion> Library::clip(state::AssetId id) const {
  const auto found = clips_by_id_.find(id);
  return found == clips_by_id_.end() ? nullptr : found->second.lock();
}

void Library::take_freed(std::vector<state::AssetId>& out) {
  out.clear();
  for (const auto& [id, version] : retired_) {
    if (version.expired()) out.push_back(id);
  }
  for (const state::AssetId id : out) {
    retired_.erase(id);
    clips_by_id_.erase(id);
  }
}

}  // namespace posewire::room
