// Rigs and clips made ready to serve. Preparing is slow and touches no room, so it may be done on
// any thread, and the result shared by any number of rooms.
#pragma once

#include <posewire/commands.h>
#include <posewire/result.h>

#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "common/anim/data/bundle.h"
#include "common/base/bytes.h"
#include "common/protocol/records.h"
#include "common/state/track.h"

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

class RigAsset : public EncodedAsset {
 public:
  explicit RigAsset(std::shared_ptr<const anim::Rig> rig);

  const std::shared_ptr<const anim::Rig>& rig() const { return rig_; }

 private:
  std::shared_ptr<const anim::Rig> rig_;
};

class ClipAsset : public EncodedAsset {
 public:
  explicit ClipAsset(std::shared_ptr<const anim::Clip> clip);

  const std::shared_ptr<const anim::Clip>& clip() const { return clip_; }

  // Bakes the clip for a rig the first time it is asked, and remembers a failure too. Thread-safe.
  Result<std::shared_ptr<const state::Binding>> bind(const std::shared_ptr<const RigAsset>& rig,
                                                     bool in_place) const;

 private:
  struct Bound {
    std::weak_ptr<const RigAsset> rig;
    bool in_place = false;
    Result<std::shared_ptr<const state::Binding>> binding;
  };

  std::shared_ptr<const anim::Clip> clip_;
  mutable std::mutex mutex_;
  mutable std::vector<Bound> bound_;
};

// One file's assets, in the bundle's order.
struct AssetPack {
  anim::Bundle bundle;
  std::vector<std::shared_ptr<const RigAsset>> rigs;
  std::vector<std::shared_ptr<const ClipAsset>> clips;
  std::vector<std::string> warnings;  // From the importer.
};

// Encodes every asset, and bakes each clip for the bundle's first rig.
Result<std::shared_ptr<const AssetPack>> prepare(anim::Bundle bundle,
                                                 std::vector<std::string> warnings = {});

// Imports the command's path or data first.
Result<std::shared_ptr<const AssetPack>> prepare(const Load& load);

}  // namespace posewire::room
