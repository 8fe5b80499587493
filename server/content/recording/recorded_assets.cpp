#include "server/content/recording/recorded_assets.h"

#include <utility>

#include "common/assets/assets.h"
#include "common/base/error.h"
#include "common/base/text.h"
#include "server/content/recording/fields.h"

namespace posewire::recording {
namespace {

constexpr std::size_t kMostAssetMemory = std::size_t{2} << 30;

template <typename Asset>
struct Decoded {
  std::string name;
  std::shared_ptr<const Asset> asset;
  std::size_t encoded_bytes = 0;
};

template <typename Asset>
Result<Decoded<Asset>> decode_named(const Result<Bytes>& content, std::string_view kind,
                                    Result<Asset> (*decode)(ByteView)) {
  if (!content) return content.error();
  FieldReader in(*content);
  const std::string_view name = in.text();
  if (const Status named = check_name(kind, name); !named) return named.error();
  Result<Asset> asset = decode(in.rest());
  if (!asset) return located(fmt::format("{} {}", kind, quote(name)), asset.error());
  return Decoded<Asset>{std::string(name), std::make_shared<const Asset>(*std::move(asset)),
                        content->size()};
}

}  // namespace

Status RecordedAssets::spend(std::size_t bytes) {
  memory_ += bytes;
  if (memory_ <= kMostAssetMemory) return {};
  return make_error(ErrorCode::kLimit, "the rigs and clips in use need over {} bytes of memory",
                    kMostAssetMemory);
}

void RecordedAssets::make_room() {
  if (memory_ <= kMostAssetMemory / 2) return;
  rigs_.clear();
  clips_.clear();
  graphs_.clear();
  memory_ = 0;
}

Result<std::shared_ptr<const RecordedRig>> RecordedAssets::rig(state::AssetId id) {
  if (const auto known = rigs_.find(id); known != rigs_.end()) return known->second;
  auto decoded = decode_named(fetch_(BlockKind::kRig, id), "rig", wire::decode_rig);
  if (!decoded) return decoded.error();
  const anim::Rig& rig = *decoded->asset;
  const Status fits =
      spend(decoded->encoded_bytes + 2 * rig.joints().size_bytes() + rig.properties().size_bytes());
  if (!fits) return fits.error();
  return rigs_[id] =
             std::make_shared<const RecordedRig>(RecordedRig{{decoded->asset}, id, decoded->name});
}

Result<std::shared_ptr<RecordedAssets::RecordedClip>> RecordedAssets::clip(state::AssetId id) {
  if (const auto known = clips_.find(id); known != clips_.end()) return known->second;
  auto decoded = decode_named(fetch_(BlockKind::kClip, id), "clip", wire::decode_clip);
  if (!decoded) return decoded.error();
  const anim::Clip& curves = *decoded->asset;
  // A byte on disk can stand for a float.
  const std::size_t memory =
      sizeof(float) * decoded->encoded_bytes + std::span(curves.joints).size_bytes() +
      std::span(curves.properties).size_bytes() + 2 * std::span(curves.markers).size_bytes();
  if (const Status fits = spend(memory); !fits) return fits.error();
  state::ClipInfo info{.id = id,
                       .name = decoded->name,
                       .duration = curves.duration,
                       .looped = curves.looped,
                       .priority = curves.priority,
                       .markers = curves.markers};
  return clips_[id] = std::make_shared<RecordedClip>(std::move(info), decoded->asset, memory);
}

Result<std::shared_ptr<RecordedAssets::RecordedClip>> RecordedAssets::clip_or_graph(
    state::AssetId id, int depth) {
  constexpr int kDeepest = 2;  // A machine's blend's clips.
  if (clips_.contains(id) || depth == kDeepest) return clip(id);
  const Result<Bytes> content = fetch_(BlockKind::kGraph, id);
  if (!content) return content.error().code == ErrorCode::kNotFound ? clip(id) : content.error();

  FieldReader in(*content);
  const std::string_view name = in.text();
  if (const Status named = check_name("clip", name); !named) return named.error();
  std::vector<std::shared_ptr<const state::ClipInfo>> parts;
  for (std::uint64_t left = in.number(limits::kStates); left > 0; --left) {
    const auto part = clip_or_graph(static_cast<state::AssetId>(in.number(UINT32_MAX)), depth + 1);
    if (!part) return part.error();
    parts.emplace_back(*part, &(*part)->info);
  }
  Result<anim::Graph> graph = wire::decode_graph(in.rest());
  Result<state::ClipInfo> info =
      graph ? state::describe_graph(id, std::string(name), *std::move(graph), std::move(parts))
            : graph.error();
  if (!info) return located("graph " + quote(name), info.error());
  // A byte on disk can stand for about this many, once it is a transition or a triangle.
  constexpr std::size_t kGrowth = 64;
  const std::size_t memory = kGrowth * content->size() + 2 * std::span(info->markers).size_bytes();
  if (const Status fits = spend(memory); !fits) return fits.error();
  return clips_[id] = std::make_shared<RecordedClip>(*std::move(info), nullptr, memory);
}

Result<state::Playable> RecordedAssets::playable(state::AssetId clip_id,
                                                 const std::shared_ptr<const RecordedRig>& rig,
                                                 anim::InPlace in_place) {
  const auto found = clip_or_graph(clip_id, 0);
  if (!found) return found.error();
  RecordedClip& source = **found;
  if (source.info.graph) {
    state::Playable& known = graphs_[{clip_id, rig->id, in_place}];
    if (known) return known;
    std::vector<state::Playable> parts;
    for (const auto& part : source.info.parts) {
      Result<state::Playable> bound = playable(part->id, rig, in_place);
      if (!bound) return bound;
      parts.push_back(*std::move(bound));
    }
    if (const Status fits = spend(std::span(parts).size_bytes()); !fits) return fits.error();
    return known = state::Playable::of_graph({*found, &source.info}, parts);
  }
  const bool is_new = !source.bindings.contains(rig, in_place);
  auto binding = source.bindings.bind(rig, in_place);
  if (!binding) {
    return located(fmt::format("clip {} on rig {}", quote(source.info.name), quote(rig->name)),
                   binding.error());
  }
  const std::size_t bytes =
      (*binding)->bound->baked_bytes() + (in_place != anim::InPlace::kNo ? source.memory : 0);
  if (const Status fits = spend(is_new ? bytes : 0); !fits) return fits.error();
  return state::Playable{{*found, &source.info}, *std::move(binding)};
}

}  // namespace posewire::recording
