#pragma once

#include <posewire/result.h>

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <tuple>

#include "common/state/track.h"
#include "server/content/recording/blocks.h"

namespace posewire::recording {

struct RecordedRig {
  state::AssetId id = 0;
  std::string name;
  std::shared_ptr<const anim::Rig> rig;
};

// A recording's rigs and clips, decoded and baked when they are first needed, in bounded memory.
class RecordedAssets {
 public:
  // Gives the content of an asset's block.
  using Fetch = std::function<Result<Bytes>(BlockKind kind, state::AssetId id)>;

  explicit RecordedAssets(Fetch fetch) : fetch_(std::move(fetch)) {}

  Result<std::shared_ptr<const RecordedRig>> rig(state::AssetId id);
  Result<state::Playable> playable(state::AssetId clip_id, const RecordedRig& rig, bool in_place);

  // Call between segments. It lets go of everything once that has grown large.
  void make_room();

 private:
  struct RecordedClip {
    state::ClipInfo info;
    std::shared_ptr<const anim::Clip> curves;
    std::size_t memory = 0;
  };

  Result<std::shared_ptr<const RecordedClip>> clip(state::AssetId id);
  Status spend(std::size_t bytes);

  Fetch fetch_;
  std::map<state::AssetId, std::shared_ptr<const RecordedRig>> rigs_;
  std::map<state::AssetId, std::shared_ptr<const RecordedClip>> clips_;
  std::map<std::tuple<state::AssetId, state::AssetId, bool>, state::Playable> playables_;
  std::size_t memory_ = 0;
};

}  // namespace posewire::recording
