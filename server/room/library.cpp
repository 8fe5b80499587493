#include "server/room/library.h"
#include "common/base/error.h"
#include "common/base/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace posewire::room {
namespace {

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

// Its parts are in `loaded` already.
Result<ClipVersion> link_graph(const LoadedPack& loaded, std::size_t index) {
  const auto& [name, graph, numbers] = loaded.pack->bundle.graphs[index];
  ClipVersion version{.asset = loaded.pack->graphs[index]};
  std::vector<std::shared_ptr<const state::ClipInfo>> parts;
  for (const std::uint32_t number : numbers) {
    const auto& part = version.parts.emplace_back(loaded.clips[number]);
    parts.emplace_back(part, &part->info);
  }
  const std::string full_name = loaded.pack->bundle.full_name(name);
  Result<state::ClipInfo> info = state::describe_graph(0, full_name, graph, std::move(parts));
  if (!info) return located(quote(full_name), info.error());
  version.info = *std::move(info);
  return version;
}

}  // namespace

std::shared_ptr<const Catalog> Library::publish() {
  is_published_ = true;
  return catalog_;
}

Result<LoadedPack> Library::stage(std::shared_ptr<const AssetPack> pack, std::string version) {
  may_have_orphans_ = true;  // If the load fails, what is derived for it is of no use.
  LoadedPack loaded{.pack = std::move(pack), .version = std::move(version)};
  const bool is_beside = !loaded.version.empty();
  const anim::Bundle& bundle = loaded.pack->bundle;
  for (std::size_t index = 0; index < bundle.rigs.size(); ++index) {
    RigVersion rig{++last_id_, bundle.full_name(bundle.rigs[index].name), loaded.pack->rigs[index],
                   bundle.name};
    auto known = catalog_->find_rig(rig.name);
    const bool keep = known && known->asset->blob().hash == rig.asset->blob().hash;
    loaded.rigs.push_back(keep ? std::move(known)
                               : std::make_shared<const RigVersion>(std::move(rig)));
  }
  const auto add = [&](ClipVersion clip) {
    clip.info.id = ++last_id_;
    clip.pack = bundle.name;
    if (is_beside) clip.info.aliases.clear();
    auto known = catalog_->find_clip(clip.info.name);
    const bool keep =
        known && known->asset->is_same_as(*clip.asset) && known->info.name == clip.info.name &&
        (is_beside || known->info.aliases == clip.info.aliases) && known->parts == clip.parts;
    loaded.clips.push_back(keep ? std::move(known)
                                : std::make_shared<const ClipVersion>(std::move(clip)));
  };
  for (std::size_t index = 0; index < bundle.clips.size(); ++index)
    add({describe_clip(bundle, index), loaded.pack->clips[index]});
  for (std::size_t index = 0; index < bundle.graphs.size(); ++index) {
    Result<ClipVersion> graph = link_graph(loaded, index);
    if (!graph) return graph.error();
    add(*std::move(graph));
  }
  return loaded;
}

bool Library::offers_already(const LoadedPack& loaded) const {
  const auto known = catalog_->packs().find(loaded.key());
  return known != catalog_->packs().end() && known->second.saved == loaded.saved &&
         known->second.rigs == loaded.rigs && known->second.clips == loaded.clips;
}

void Library::commit(LoadedPack loaded) {
  const auto& packs = catalog_->packs();
  if (const auto replaced = packs.find(loaded.key()); replaced != packs.end()) {
    for (const auto& rig : replaced->second.rigs) retired_[rig->id] = rig;
    for (const auto& clip : replaced->second.clips) retired_[clip->info.id] = clip;
  }
  for (const auto& rig : loaded.rigs) retired_.erase(rig->id);
  for (const auto& clip : loaded.clips) retired_.erase(clip->info.id);
  edit_catalog().add(std::move(loaded));
}

Catalog& Library::edit_catalog() {
  if (std::exchange(is_published_, false)) catalog_ = std::make_shared<Catalog>(*catalog_);
  return *catalog_;
}

void Library::take_freed(std::vector<state::AssetId>& out) {
  out.clear();
  for (const auto& [id, version] : retired_) {
    if (version.expired()) out.push_back(id);
  }
  std::ranges::sort(out);
  for (const state::AssetId id : out) retired_.erase(id);
  if (!std::exchange(may_have_orphans_, false) && out.empty()) return;
  std::erase_if(derived_, [this](const auto& entry) {
    const Derived& derived = entry.second;
    const bool is_orphan = derived.original.expired() || derived.rig.expired();
    if (is_orphan && derived.version) retired_[derived.version->info.id] = derived.version;
    return is_orphan;
  });
}

}  // namespace posewire::room
