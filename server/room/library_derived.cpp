// The versions that a room makes of a clip for rigs from other files. Each has an id of its own,
// and travels to viewers as any clip does.
#include "common/base/error.h"
#include "common/base/text.h"
#include "server/room/library.h"

namespace posewire::room {
namespace {

// Samples that stand at their own velocities must move with them.
void follow_travel(anim::Blend& blend, const glm::mat3& travel) {
  for (anim::Blend::Sample& sample : blend.samples) {
    const glm::dvec3 moved = glm::dmat3(travel) * glm::dvec3(sample.at.x, 0, sample.at.y);
    sample.at = blend.parameters.size() == 1 ? sample.at * double{glm::length(travel[0])}
                                             : glm::dvec2(moved.x, moved.z);
  }
}

}  // namespace

// It has no asset if no part has changed.
Result<ClipVersion> Library::derive_graph(const ClipVersion& graph,
                                          const std::shared_ptr<const RigVersion>& rig,
                                          bool retarget, std::string& warning) {
  ClipVersion version{.pack = graph.pack};
  std::vector<std::shared_ptr<const state::ClipInfo>> parts;
  glm::mat3 travel(1);
  for (const auto& original : graph.parts) {
    const Result<const Derived*> derived = derive(original, rig, retarget);
    if (!derived) return derived.error();
    if (warning.empty()) warning = (*derived)->warning;
    travel = (*derived)->travel;
    const auto& part =
        version.parts.emplace_back((*derived)->version ? (*derived)->version : original);
    parts.emplace_back(part, &part->info);
  }
  if (version.parts == graph.parts) return version;

  anim::Graph changed = *graph.info.graph;
  if (auto* blend = std::get_if<anim::Blend>(&changed); blend != nullptr && blend->by_velocity)
    follow_travel(*blend, travel);
  const Status valid = anim::validate(changed);
  Result<state::ClipInfo> info =
      valid ? state::describe_graph(0, graph.info.name, changed, std::move(parts)) : valid.error();
  if (!info) return located(quote(graph.info.name), info.error());
  version.info = *std::move(info);
  version.asset = std::make_shared<const ClipAsset>(changed);
  return version;
}

Result<const Library::Derived*> Library::derive(const std::shared_ptr<const ClipVersion>& clip,
                                                const std::shared_ptr<const RigVersion>& rig,
                                                bool retarget) {
  const std::tuple key(clip->info.id, rig->id, retarget);
  if (const auto known = derived_.find(key); known != derived_.end()) return &known->second;

  Derived derived{clip, rig};
  Result<ClipVersion> version = ClipVersion();
  if (clip->info.graph) {
    version = derive_graph(*clip, rig, retarget, derived.warning);
    if (!version) return version.error();
  } else {
    const std::string place =
        fmt::format("clip {} on rig {}", quote(clip->info.name), quote(rig->name));
    const Result<Adaptation> adapted = clip->asset->adaptations->to(rig->asset, retarget);
    if (!adapted) return located(place, adapted.error());
    // Even where nothing changed, a track must remember that it is to be retargeted.
    *version = {.info = clip->info,
                .asset = adapted->clip || !retarget ? adapted->clip : clip->asset,
                .pack = clip->pack};
    derived.travel = adapted->travel;
    if (!adapted->misfit.empty()) derived.warning = place + ": " + adapted->misfit;
  }
  if (version->asset) {
    version->info.id = ++last_id_;
    version->info.made_for = rig->id;
    version->info.original = clip->info.id;
    version->info.retargeted = retarget;
    derived.version = std::make_shared<const ClipVersion>(*std::move(version));
    edit_catalog().add_derived(derived.version);
  }
  return &derived_.emplace(key, std::move(derived)).first->second;
}

Result<state::Playable> Library::playable(const std::shared_ptr<const ClipVersion>& clip,
                                          const std::shared_ptr<const RigVersion>& rig, Use use,
                                          std::string& warning) {
  if (!use.retarget && clip->pack == rig->pack) return make_playable(clip, *rig, use.in_place);
  const Result<const Derived*> derived = derive(clip, rig, use.retarget);
  if (!derived) return derived.error();
  if (!(*derived)->warning.empty()) warning = (*derived)->warning;
  return make_playable((*derived)->version ? (*derived)->version : clip, *rig, use.in_place);
}

}  // namespace posewire::room
