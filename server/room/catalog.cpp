#include "server/room/catalog.h"

#include <algorithm>
#include <utility>

#include "common/anim/bake/conform.h"
#include "common/anim/data/joint_words.h"
#include "common/base/error.h"
#include "common/base/text.h"

namespace posewire::room {
namespace {

template <typename Claims>
auto holder_of(const Claims& claims, std::string_view name) {
  const auto found = claims.find(name);
  return found != claims.end() ? std::get<2>(found->second.front()) : nullptr;
}

template <typename Claims>
auto look_up(const Claims& claims, std::string_view kind, std::string_view name)
    -> Result<decltype(holder_of(claims, name))> {
  if (auto version = holder_of(claims, name)) return version;
  // A refusal must stay cheap, so among more than this there is no search for what was meant.
  constexpr std::size_t kMostSearched = 2048;
  std::vector<std::string_view> known;
  if (claims.size() <= kMostSearched) {
    for (const auto& entry : claims) known.emplace_back(entry.first);
    std::ranges::sort(known);
  }
  return unknown_name(kind, name, known);
}

// Returns whether a name came or went.
template <typename Uses>
bool count_uses(std::span<const std::string_view> names, int change, Uses& uses) {
  const std::size_t before = uses.size();
  for (const std::string_view name : names) {
    const auto entry = uses.emplace(name, 0).first;
    entry->second += change;
    if (entry->second == 0) uses.erase(entry);
  }
  return uses.size() != before;
}

}  // namespace

Result<state::Playable> make_playable(const std::shared_ptr<const ClipVersion>& clip,
                                      const RigVersion& rig, anim::InPlace in_place) {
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

bool fits(const ClipVersion& clip, const RigVersion& rig) {
  const ClipVersion* first = &clip;
  while (!first->parts.empty()) first = first->parts.front().get();
  const anim::Clip& curves = *first->asset->clip();
  const anim::Rig& joints = *rig.asset->rig;
  if (curves.always_retarget && clip.pack != rig.pack) return false;
  const bool is_home =
      clip.pack == rig.pack || !first->asset->home || *first->asset->home == joints;
  const auto any = [&](const auto& has) {
    return std::ranges::any_of(curves.joints, [&](const anim::JointCurves& keyed) {
      return has(keyed.joint) && (is_home || !anim::is_made_up_name(keyed.joint));
    });
  };
  if (curves.joints.empty() ||
      any([&](const std::string& name) { return joints.find_joint(name); }))
    return true;
  const anim::NameMatch names(joints, curves);
  return any([&](const std::string& name) { return names.joint(name); });
}

Catalog::Catalog(const Catalog& other)
    : packs_(other.packs_),
      files_(other.files_),
      rigs_(other.rigs_),
      clips_(other.clips_),
      clips_by_id_(other.clips_by_id_),
      parameter_uses_(other.parameter_uses_),
      trigger_uses_(other.trigger_uses_),
      revision_(other.revision_) {
  erase_if(clips_by_id_, [](const auto& entry) { return entry.second.expired(); });
  list_graph_names();
}

void Catalog::add(LoadedPack loaded) {
  ++revision_;
  const std::string key = loaded.key();
  const auto is_file = [](const LoadedPack& pack) { return !pack.saved && pack.version.empty(); };
  const auto [place, is_new] = packs_.try_emplace(key);
  if (!is_new) {
    index(place->second, -1);
    if (is_file(place->second)) files_.erase(place->second.pack.get());
  }
  if (loaded.rigs.empty() && loaded.clips.empty()) {
    packs_.erase(place);
    return;
  }
  for (const auto& clip : loaded.clips) clips_by_id_[clip->info.id] = clip;
  index(loaded, 1);
  if (is_file(loaded)) files_.insert(loaded.pack.get());
  place->second = std::move(loaded);
}

void Catalog::index(const LoadedPack& loaded, int change) {
  const auto claim = [&](auto& claims, const std::string& name, bool is_alias,
                         const auto& version) {
    const auto entry = claims.try_emplace(loaded.versioned(name)).first;
    auto& rivals = entry->second;
    const std::tuple claimed(is_alias, loaded.key(), version);
    const auto place = std::ranges::lower_bound(rivals, claimed);
    if (change > 0) {
      rivals.insert(place, claimed);
    } else if (rivals.erase(place); rivals.empty()) {
      claims.erase(entry);
    }
  };
  std::vector<std::string_view> parameters;
  std::vector<std::string_view> triggers;
  for (const auto& rig : loaded.rigs) claim(rigs_, rig->name, false, rig);
  for (const auto& clip : loaded.clips) {
    claim(clips_, clip->info.name, false, clip);
    for (const std::string& alias : clip->info.aliases) claim(clips_, alias, true, clip);
    if (!clip->info.graph) continue;
    anim::list_parameters(*clip->info.graph, parameters);
    anim::list_triggers(*clip->info.graph, triggers);
  }
  const bool parameters_changed = count_uses(parameters, change, parameter_uses_);
  if (count_uses(triggers, change, trigger_uses_) || parameters_changed) list_graph_names();
}

void Catalog::list_graph_names() {
  parameters_.clear();
  triggers_.clear();
  for (const auto& [name, uses] : parameter_uses_) parameters_.emplace_back(name);
  for (const auto& [name, uses] : trigger_uses_) triggers_.emplace_back(name);
}

Result<std::shared_ptr<const RigVersion>> Catalog::rig(std::string_view name) const {
  return look_up(rigs_, "rig", name);
}

Result<std::shared_ptr<const ClipVersion>> Catalog::clip(std::string_view name) const {
  return look_up(clips_, "clip", name);
}

std::shared_ptr<const RigVersion> Catalog::find_rig(std::string_view name) const {
  return holder_of(rigs_, name);
}

std::shared_ptr<const ClipVersion> Catalog::find_clip(std::string_view name) const {
  return holder_of(clips_, name);
}

std::optional<std::string> Catalog::name_of(const state::ClipInfo& clip) const {
  if (const auto holder = find_clip(clip.name); holder && holder->info.id == clip.original_id())
    return clip.name;
  const auto version = find_clip(clip.original_id());
  if (!version) return std::nullopt;
  const std::string prefix = version->pack + "@";
  for (auto pack = packs_.lower_bound(prefix);
       pack != packs_.end() && pack->first.starts_with(prefix); ++pack) {
    std::string name = pack->second.versioned(clip.name);
    if (find_clip(name) == version) return name;
  }
  return std::nullopt;
}

std::shared_ptr<const ClipVersion> Catalog::find_clip(state::AssetId id) const {
  const auto found = clips_by_id_.find(id);
  return found == clips_by_id_.end() ? nullptr : found->second.lock();
}

}  // namespace posewire::room
