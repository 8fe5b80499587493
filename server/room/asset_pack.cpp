#include "server/room/asset_pack.h"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "common/assets/assets.h"
#include "common/base/error.h"
#include "common/base/text.h"
#include "server/retarget/fit.h"

namespace posewire::room {

namespace {

bool has_same_content(const AssetPack& first, const AssetPack& second) {
  const auto same = [](const auto& assets, const auto& others, const auto& names,
                       const auto& other_names) {
    const auto hash = [](const auto& asset) { return asset->blob().hash; };
    const auto name = [](const auto& entry) { return std::string_view(entry.name); };
    return std::ranges::equal(assets, others, {}, hash, hash) &&
           std::ranges::equal(names, other_names, {}, name, name);
  };
  const auto parts = &anim::Bundle::NamedGraph::parts;
  return same(first.rigs, second.rigs, first.bundle.rigs, second.bundle.rigs) &&
         same(first.clips, second.clips, first.bundle.clips, second.bundle.clips) &&
         same(first.graphs, second.graphs, first.bundle.graphs, second.bundle.graphs) &&
         std::ranges::equal(first.bundle.graphs, second.bundle.graphs, {}, parts, parts);
}

}  // namespace

EncodedAsset::EncodedAsset(Bytes bytes)
    : bytes_(std::move(bytes)),
      blob_{wire::content_hash(bytes_), static_cast<std::uint32_t>(bytes_.size())} {}

RigAsset::RigAsset(std::shared_ptr<const anim::Rig> source,
                   std::shared_ptr<const anim::Clip> example)
    : EncodedAsset(wire::encode(*source)),
      BindTarget{std::move(source)},
      own_clip(std::move(example)) {}

ClipAsset::ClipAsset(std::shared_ptr<const anim::Clip> source,
                     std::shared_ptr<const anim::Rig> own_rig)
    : EncodedAsset(wire::encode(*source)),
      bindings(std::make_unique<state::BindCache>(std::move(source))),
      adaptations(std::make_unique<Adaptations>(*this)),
      home(std::move(own_rig)) {}

bool ClipAsset::is_same_as(const ClipAsset& other) const {
  return blob().hash == other.blob().hash &&
         (home == other.home || (home && other.home && *home == *other.home));
}

ClipAsset::ClipAsset(const anim::Graph& source) : EncodedAsset(wire::encode(source)) {}

Result<std::shared_ptr<const AssetPack>> prepare(anim::Bundle bundle,
                                                 std::vector<std::string> warnings) {
  if (const Status named = check_name("asset", bundle.name); !named) return named.error();
  AssetPack pack{.warnings = std::move(warnings)};
  for (const auto& [name, rig] : bundle.rigs) {
    if (const Status named = check_name("rig", bundle.full_name(name)); !named)
      return named.error();
    const bool has_example = pack.rigs.empty() && !bundle.clips.empty();
    pack.rigs.push_back(
        std::make_shared<const RigAsset>(rig, has_example ? bundle.clips[0].clip : nullptr));
  }
  for (const auto& [name, clip] : bundle.clips) {
    const std::string full_name = bundle.full_name(name);
    if (const Status named = check_name("clip", full_name); !named) return named.error();
    const std::optional<std::size_t> home = retarget::home_of(*clip, bundle);
    const auto& asset = pack.clips.emplace_back(
        std::make_shared<const ClipAsset>(clip, home ? bundle.rigs[*home].rig : nullptr));
    if (asset->bytes().size() > limits::kFileBytes) {
      return make_error(ErrorCode::kLimit, "clip {} is over the limit of {} bytes",
                        quote(full_name), limits::kFileBytes);
    }
    if (pack.rigs.empty()) continue;
    // A clip that does not fit this rig may be meant for another; one too large is of no use.
    const auto binding = asset->bindings->bind(pack.rigs.front(), anim::InPlace::kNo);
    if (!binding && binding.error().code == ErrorCode::kLimit) {
      return located("clip " + quote(full_name), binding.error());
    }
  }
  for (const auto& [name, graph, parts] : bundle.graphs) {
    const std::string full_name = bundle.full_name(name);
    if (const Status named = check_name("clip", full_name); !named) return named.error();
    const auto& asset = pack.graphs.emplace_back(std::make_shared<const ClipAsset>(graph));
    if (asset->bytes().size() > wire::kLargestGraph) {
      return make_error(ErrorCode::kLimit, "{} is over the limit of {} bytes", quote(full_name),
                        wire::kLargestGraph);
    }
  }
  pack.bundle = std::move(bundle);
  return std::make_shared<const AssetPack>(std::move(pack));
}

std::shared_ptr<const AssetPack> succeed(const std::shared_ptr<const AssetPack>& previous,
                                         AssetPack next) {
  const AssetPack& old = *previous;
  if (has_same_content(old, next)) return previous;
  for (std::size_t index = 0; index < next.rigs.size(); ++index) {
    const auto same = std::ranges::find(old.rigs, next.rigs[index]->blob().hash,
                                        [](const auto& rig) { return rig->blob().hash; });
    if (same == old.rigs.end()) continue;
    next.rigs[index] = *same;
    next.bundle.rigs[index].rig = (*same)->rig;
  }
  std::map<std::string_view, std::shared_ptr<const ClipAsset>> before;
  for (std::size_t index = 0; index < old.clips.size(); ++index)
    before.emplace(old.bundle.clips[index].name, old.clips[index]);
  for (std::size_t index = 0; index < next.clips.size(); ++index) {
    std::shared_ptr<const ClipAsset>& clip = next.clips[index];
    const auto namesake = before.find(next.bundle.clips[index].name);
    if (namesake != before.end() && namesake->second->is_same_as(*clip)) {
      clip = namesake->second;
      next.bundle.clips[index].clip = clip->clip();
    } else if (namesake != before.end()) {
      clip->bindings->bake_like(*namesake->second->bindings);
      clip->adaptations->prepare_like(*namesake->second->adaptations);
    }
    if (!next.rigs.empty())
      std::ignore = clip->bindings->bind(next.rigs.front(), anim::InPlace::kNo);
  }
  return std::make_shared<const AssetPack>(std::move(next));
}

}  // namespace posewire::room
