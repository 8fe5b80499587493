#pragma once

#include <posewire/result.h>

#include <functional>
#include <map>
#include <memory>
#include <string>

#include "common/state/bind_cache.h"
#include "server/content/recording/blocks.h"

namespace posewire::recording {

struct RecordedRig : state::BindTarget {
  state::AssetId id = 0;
  std::string name;
};

// A recording's rigs and clips, decoded and baked when they are first needed, in bounded memory.
class RecordedAssets {
 public:
  // Gives the content of an asset's block.
  using Fetch = std::function<Result<Bytes>(BlockKind kind, state::AssetId id)>;

  explicit RecordedAssets(Fetch fetch) : fetch_(std::move(fetch)) {}

  Result<std::shared_ptr<const RecordedRig>> rig(state::AssetId id);
  Result<state::Playable> playable(state::AssetId clip_id,
                                   const std::shared_ptr<const RecordedRig>& rig, bool in_place);

  // Call between segments. It lets go of everything once that has grown large.
  void make_room();

 private:
  struct RecordedClip {
    RecordedClip(state::ClipInfo described, std::shared_ptr<const anim::Clip> curves,
                 std::size_t bytes)
        : info(std::move(described)), memory(bytes), bindings(std::move(curves)) {}

    state::ClipInfo info;
    std::size_t memory = 0;
    state::BindCache bindings;
  };

  Result<std::shared_ptr<RecordedClip>> clip(state::AssetId id);
  Status spend(std::size_t bytes);

  Fetch fetch_;
  std::map<state::AssetId, std::shared_ptr<const RecordedRig>> rigs_;
  std::map<state::AssetId, std::shared_ptr<RecordedClip>> clips_;
  std::size_t memory_ = 0;
};

}  // namespace posewire::recording
