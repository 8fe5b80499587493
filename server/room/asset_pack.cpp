#include "server/room/asset_pack.h"

#include <algorithm>
#include <utility>

#include "common/assets/assets.h"
#include "common/base/error.h"
#include "common/base/text.h"
#include "server/content/formats/import.h"

namespace posewire::room {

EncodedAsset::EncodedAsset(Bytes bytes)
    : bytes_(std::move(bytes)),
      blob_{wire::content_hash(bytes_), static_cast<std::uint32_t>(bytes_.size())} {}

RigAsset::RigAsset(std::shared_ptr<const anim::Rig> rig)
    : EncodedAsset(wire::encode(*rig)), rig_(std::move(rig)) {}

ClipAsset::ClipAsset(std::shared_ptr<const anim::Clip> clip)
    : EncodedAsset(wire::encode(*clip)), clip_(std::move(clip)) {}

Result<std::shared_ptr<const state::Binding>> ClipAsset::bind(
    const std::shared_ptr<const RigAsset>& rig, bool in_place) const {
  const auto find = [&] {
    return std::ranges::find_if(bound_, [&](const Bound& bound) {
      return bound.in_place == in_place && bound.rig.lock() == rig;
    });
  };
  std::unique_lock lock(mutex_);
  std::erase_if(bound_, [](const Bound& bound) { return bound.rig.expired(); });
  if (const auto known = find(); known != bound_.end()) return known->binding;

  // Baking is slow, and other rooms must be able to play this clip meanwhile.
  lock.unlock();
  Result<state::Binding> binding = state::bind_clip(*rig->rig(), clip_, in_place);
  lock.lock();
  if (const auto known = find(); known != bound_.end()) return known->binding;
  if (binding) {
    bound_.push_back({rig, in_place, std::make_shared<const state::Binding>(*std::move(binding))});
  } else {
    bound_.push_back({rig, in_place, binding.error()});
  }
  return bound_.back().binding;
}

Result<std::shared_ptr<const AssetPack>> prepare(anim::Bundle bundle,
                                                 std::vector<std::string> warnings) {
  if (const Status named = check_name("asset", bundle.name); !named) return named.error();
  AssetPack pack{.warnings = std::move(warnings)};
  for (const auto& [name, rig] : bundle.rigs) {
    if (const Status named = check_name("rig", bundle.full_name(name)); !named)
      return named.error();
    pack.rigs.push_back(std::make_shared<const RigAsset>(rig));
  }
  for (const auto& [name, clip] : bundle.clips) {
    const std::string full_name = bundle.full_name(name);
    if (const Status named = check_name("clip", full_name); !named) return named.error();
    const auto& asset = pack.clips.emplace_back(std::make_shared<const ClipAsset>(clip));
    if (asset->bytes().size() > limits::kFileBytes) {
      return make_error(ErrorCode::kLimit, "clip {} is over the limit of {} bytes",
                        quote(full_name), limits::kFileBytes);
    }
    if (pack.rigs.empty()) continue;
    // A clip that does not fit this rig may be meant for another; one too large is of no use.
    const auto binding = asset->bind(pack.rigs.front(), false);
    if (!binding && binding.error().code == ErrorCode::kLimit) {
      return located("clip " + quote(full_name), binding.error());
    }
  }
  pack.bundle = std::move(bundle);
  return std::make_shared<const AssetPack>(std::move(pack));
}

Result<std::shared_ptr<const AssetPack>> prepare(const Load& load) {
  if (load.path.empty() == load.data.empty()) return invalid("give either a path or data");
  // No importer gives an empty bundle. Loading one takes away what has its name.
  if (load.data == wire::encode(anim::Bundle())) return prepare(anim::Bundle{.name = load.name});
  const formats::ImportOptions options{load.name, load.scale, load.skip_frames,
                                       load.bare_poses_are_placeholders};
  Result<formats::Imported> imported = load.path.empty() ? formats::import_bytes(load.data, options)
                                                         : formats::import_file(load.path, options);
  if (!imported) return imported.error();
  return prepare(std::move(imported->bundle), std::move(imported->warnings));
}

}  // namespace posewire::room
