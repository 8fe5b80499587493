#include "client_sdk/core/assets/asset_store.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "common/assets/assets.h"
#include "common/base/error.h"
#include "common/base/text.h"

namespace posewire::sdk {
namespace {

constexpr std::size_t kMostAssets = 1 << 18;
// A clip of a few kilobytes can bake to hundreds of megabytes.
constexpr std::size_t kMostBakedBytes = 4 * limits::kFileBytes;

Error too_many_assets() {
  return make_error(ErrorCode::kLimit, "the server is over the limit of {} assets", kMostAssets);
}

}  // namespace

Status AssetStore::use_codec(const codec::PoseCodec& codec, const wire::Blob& tables) {
  codec_ = &codec;
  if (tables.hash == wire::content_hash(codec.tables())) return {};
  awaited_tables_ = tables;
  return finish_if_whole(wire::kTablesAsset);
}

Status AssetStore::offer(wire::RigOffer offer) {
  const state::AssetId id = offer.id;
  if (id == wire::kTablesAsset || rigs_.contains(id) || clips_.contains(id)) {
    return invalid("asset {} was offered twice", id);
  }
  if (rigs_.size() == kMostAssets) return too_many_assets();
  rigs_.emplace(id, std::make_shared<RemoteRig>(std::move(offer)));
  return finish_if_whole(id);
}

Status AssetStore::offer(wire::ClipOffer offer) {
  const state::AssetId id = offer.info.id;
  if (id == wire::kTablesAsset || rigs_.contains(id))
    return invalid("asset {} was offered twice", id);
  if (offer.blob.size > limits::kFileBytes) return invalid("clip {} is over the size limit", id);
  if (clips_.size() == kMostAssets) return too_many_assets();
  const bool fetches = offer.fetch || fetch_all_;
  if (!clips_.contains(id)) {
    const wire::Blob blob = offer.blob;
    const state::AssetId made_for = offer.info.made_for;
    const bool retargeted = offer.info.retargeted;
    Result<state::ClipInfo> info =
        offer.graph.empty() ? std::move(offer.info) : describe_graph(std::move(offer));
    if (!info) return located(fmt::format("asset {}", id), info.error());
    info->made_for = made_for;
    info->retargeted = retargeted;
    Clip& clip = clips_[id];
    clip.info = std::make_shared<const state::ClipInfo>(*std::move(info));
    clip.blob = blob;
  }
  if (fetches) fetch(clips_[id]);
  return {};
}

Result<state::ClipInfo> AssetStore::describe_graph(wire::ClipOffer offer) const {
  Result<anim::Graph> graph = wire::decode_graph(offer.graph);
  if (!graph) return graph.error();
  std::vector<std::shared_ptr<const state::ClipInfo>> parts;
  for (const state::AssetId id : offer.parts) {
    const auto part = clips_.find(id);
    if (part == clips_.end()) return invalid("its part {} was not offered", id);
    parts.push_back(part->second.info);
  }
  return state::describe_graph(offer.info.id, std::move(offer.info.name), *std::move(graph),
                               std::move(parts));
}

void AssetStore::forget(state::AssetId id) {
  rigs_.erase(id);
  clips_.erase(id);
}

void AssetStore::fetch_all(bool all) {
  fetch_all_ = all;
  if (!all) return;
  for (auto& [id, clip] : clips_) fetch(clip);
}

void AssetStore::fetch(Clip& clip) {
  if (clip.info->graph || std::exchange(clip.requested, true)) return;
  if (storage_ != nullptr) {
    const std::optional<Bytes> cached = storage_->read_clip(clip.blob);
    if (cached && install_clip(clip, *cached)) return;
  }
  outgoing_->emplace_back(wire::WantClip{clip.info->id});
}

Status AssetStore::receive(const wire::AssetPiece& piece) {
  download_bytes_ += piece.data.size();
  if (download_bytes_ > 2 * limits::kFileBytes || downloads_.size() > kMostAssets) {
    return make_error(ErrorCode::kLimit, "the server is over the limit of unfinished assets");
  }
  Bytes& download = downloads_[piece.id];
  download.insert(download.end(), piece.data.begin(), piece.data.end());
  return finish_if_whole(piece.id);
}

const wire::Blob* AssetStore::blob_of(state::AssetId id) const {
  if (id == wire::kTablesAsset) return awaited_tables_ ? &*awaited_tables_ : nullptr;
  if (const auto rig = rigs_.find(id); rig != rigs_.end()) {
    return rig->second->arrived() ? nullptr : &rig->second->offer().blob;
  }
  const auto clip = clips_.find(id);
  return clip == clips_.end() || clip->second.info->graph || clip->second.bindings.curves()
             ? nullptr
             : &clip->second.blob;
}

Status AssetStore::finish_if_whole(state::AssetId id) {
  const wire::Blob* blob = blob_of(id);
  const auto download = downloads_.find(id);
  if (blob == nullptr || download == downloads_.end() || download->second.size() < blob->size)
    return {};
  const Bytes bytes = std::move(download->second);
  downloads_.erase(download);
  download_bytes_ -= bytes.size();
  if (wire::content_hash(bytes) != blob->hash)
    return invalid("asset {} does not match its hash", id);
  const Status installed = install(id, bytes);
  return installed ? installed : located(fmt::format("asset {}", id), installed.error());
}

Status AssetStore::install(state::AssetId id, ByteView bytes) {
  if (id == wire::kTablesAsset) {
    auto codec = codec_->with_tables(bytes);
    if (!codec) return codec.error();
    codec_with_sent_tables_ = *std::move(codec);
    codec_ = codec_with_sent_tables_.get();
    awaited_tables_.reset();
    return {};
  }
  if (const auto clip = clips_.find(id); clip != clips_.end()) {
    Status installed = install_clip(clip->second, bytes);
    if (installed && storage_ != nullptr) storage_->write_clip(clip->second.blob, bytes);
    return installed;
  }
  Result<anim::Rig> rig = wire::decode_rig(bytes);
  if (!rig) return rig.error();
  rigs_.at(id)->set(*std::move(rig));
  for (auto& [clip_id, clip] : clips_) bake(clip);
  return {};
}

Status AssetStore::install_clip(Clip& clip, ByteView bytes) {
  Result<anim::Clip> curves = wire::decode_clip(bytes);
  if (!curves) return curves.error();
  if (curves->duration != clip.info->duration)
    return invalid("the clip is not as long as announced");
  clip.bindings.set_curves(std::make_shared<const anim::Clip>(*std::move(curves)));
  clip.owes_receipt = true;
  bake(clip);
  return {};
}

std::size_t AssetStore::baked_bytes() const {
  std::size_t total = 0;
  for (const auto& [id, clip] : clips_) total += clip.bindings.baked_bytes();
  return total;
}

// A clip that does not fit the rig, or the limit, stays unbound and moves nothing.
void AssetStore::bake_with(const state::BindCache::Launch& launch, Clip& clip) {
  revision_ +=
      clip.bindings.bake_reserved([this] { return baked_bytes() <= kMostBakedBytes; }, launch);
  // The server sends joints until it hears this, so nothing is shown at rest meanwhile.
  if (!clip.bindings.is_baking() && std::exchange(clip.owes_receipt, false))
    outgoing_->emplace_back(wire::HaveClip{clip.info->id});
}

void AssetStore::bake(Clip& clip) {
  if (launch_) {
    to_bake_.insert(clip.info->id);
  } else {
    bake_with(nullptr, clip);
  }
}

void AssetStore::continue_baking() {
  const auto is_done = [this](state::AssetId id) {
    const auto clip = clips_.find(id);
    if (clip == clips_.end()) return true;
    bake_with(launch_, clip->second);
    return !clip->second.bindings.is_baking();
  };
  std::erase_if(baking_, is_done);
  // Enough to keep up with downloads, while the game keeps most of its processors.
  constexpr std::size_t kMostAtOnce = 3;
  while (!to_bake_.empty() && baking_.size() < kMostAtOnce) {
    const state::AssetId id = to_bake_.extract(to_bake_.begin()).value();
    if (!is_done(id)) baking_.insert(id);
  }
}

std::shared_ptr<RemoteRig> AssetStore::rig(state::AssetId id) const {
  const auto found = rigs_.find(id);
  return found == rigs_.end() ? nullptr : found->second;
}

const state::ClipInfo* AssetStore::find_clip(std::string_view name) const {
  for (const auto& [id, clip] : std::views::reverse(clips_)) {
    if (clip.info->answers_to(name)) return clip.info.get();
  }
  return nullptr;
}

const state::ClipInfo* AssetStore::find_clip(std::string_view name, state::AssetId rig,
                                             bool retarget) const {
  for (const auto& [id, clip] : std::views::reverse(clips_)) {
    const state::ClipInfo& info = *clip.info;
    if ((info.made_for == rig || info.made_for == 0) && info.retargeted == retarget &&
        info.answers_to(name))
      return &info;
  }
  return nullptr;
}

state::Playable AssetStore::playable(state::AssetId id, const std::shared_ptr<RemoteRig>& rig,
                                     anim::InPlace in_place, bool urgent) {
  const auto found = clips_.find(id);
  if (found == clips_.end()) return {};
  Clip& clip = found->second;
  if (clip.info->graph) {
    std::vector<state::Playable> parts;
    for (const auto& part : clip.info->parts) {
      // A server that forgot a part could offer something else under its number.
      const auto known = clips_.find(part->id);
      if (known == clips_.end() || known->second.info != part) return {};
      parts.push_back(playable(part->id, rig, in_place, urgent));
      if (!parts.back()) return {};
    }
    return state::Playable::of_graph(clip.info, parts);
  }
  auto binding = clip.bindings.reserve(rig->bind_target(), in_place);
  if (urgent) {
    bake_with(nullptr, clip);
  } else if (!binding->bound) {
    bake(clip);
  }
  return {clip.info, std::move(binding)};
}

}  // namespace posewire::sdk
