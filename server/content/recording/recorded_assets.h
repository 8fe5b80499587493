#pragma once

#include <posewire/result.h>

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <tuple>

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
  // Gives the content of an asset's block, or kNotFound if there is none of that kind.
  using Fetch = std::function<Result<Bytes>(BlockKind kind, state::AssetId id)>;

  explicit RecordedAssets(Fetch fetch) : fetch_(std::move(fetch)) {}

  Result<std::shared_ptr<const RecordedRig>> rig(state::AssetId id);
  Result<state::Playable> playable(state::AssetId clip_id,
                                   const std::shared_ptr<const RecordedRig>& rig,
                                   anim::InPlace in_place);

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
  Result<std::shared_ptr<RecordedClip>> clip_or_graph(state::AssetId id, int depth);
  Status spend(std::size_t bytes);

  Fetch fetch_;
  std::map<state::AssetId, std::shared_ptr<const RecordedRig>> rigs_;
  std::map<state::AssetId, std::shared_ptr<RecordedClip>> clips_;
  // By graph, rig and whether in place, since a blend has a version in every tick.
  std::map<std::tuple<state::AssetId, state::AssetId, anim::InPlace>, state::Playable> graphs_;
  std::size_t memory_ = 0;
};

}  // namespace posewire::recording
