// Rigs and clips made ready to serve. Preparing is slow and touches no room, so it may be done on
// any thread, and the result shared by any number of rooms.
#pragma once

#include <posewire/result.h>

#include <memory>
#include <string>
#include <vector>

#include "common/anim/data/bundle.h"
#include "common/base/bytes.h"
#include "common/protocol/records.h"
#include "common/state/bind_cache.h"
#include "server/room/adaptations.h"

namespace posewire::room {

// An asset as it travels.
class EncodedAsset {
 public:
  explicit EncodedAsset(Bytes bytes);

  ByteView bytes() const { return bytes_; }
  const wire::Blob& blob() const { return blob_; }

 private:
  Bytes bytes_;
  wire::Blob blob_;
};

struct RigAsset : EncodedAsset, state::BindTarget {
  explicit RigAsset(std::shared_ptr<const anim::Rig> source,
                    std::shared_ptr<const anim::Clip> example = nullptr);

  std::shared_ptr<const anim::Clip> own_clip;  // Any one from its file, for retargeting to measure.
};

// A clip, or a blend or a machine, which has no curves and no bindings of its own.
struct ClipAsset : EncodedAsset {
  explicit ClipAsset(std::shared_ptr<const anim::Clip> source,
                     std::shared_ptr<const anim::Rig> own_rig = nullptr);
  explicit ClipAsset(const anim::Graph& source);

  const std::shared_ptr<const anim::Clip>& clip() const { return bindings->curves(); }
  bool is_same_as(const ClipAsset& other) const;

  std::unique_ptr<state::BindCache> bindings;  // Filled by all the rooms that play it.
  std::unique_ptr<Adaptations> adaptations;
  std::shared_ptr<const anim::Rig> home;  // The rig that it was made for, if its file has one.
};

// One file's assets, in the bundle's order.
struct AssetPack {
  anim::Bundle bundle;
  std::vector<std::shared_ptr<const RigAsset>> rigs;
  std::vector<std::shared_ptr<const ClipAsset>> clips;
  std::vector<std::shared_ptr<const ClipAsset>> graphs;
  std::vector<std::string> warnings;  // From the importer.
};

// Encodes every asset, and bakes each clip for the bundle's first rig.
Result<std::shared_ptr<const AssetPack>> prepare(anim::Bundle bundle,
                                                 std::vector<std::string> warnings = {});

// A file's new pack, made ready to take the old one's place in any room at little cost. What is
// unchanged is the old pack's own, and each other clip is baked for all that the old one was. If
// nothing has changed, it is the old pack itself.
std::shared_ptr<const AssetPack> succeed(const std::shared_ptr<const AssetPack>& previous,
                                         AssetPack next);

}  // namespace posewire::room
