#pragma once

#include <posewire/result.h>

#include <memory>
#include <optional>
#include <set>
#include <string_view>
#include <vector>

#include "common/state/track_events.h"
#include "server/content/recording/segment_writer.h"

namespace posewire::room {
class EncodedAsset;
struct ClipVersion;
struct TickState;
}  // namespace posewire::room

namespace posewire::recording {

// Turns a room's ticks into blocks. It has no files or threads, and leaves compression to whoever
// seals the blocks. After a failure, or finish(), it may only be asked for its blocks.
class Recorder {
 public:
  // Call for every tick from any one on.
  Status capture(const room::TickState& state);
  Status finish();

  // Those that are complete, in the order of the file.
  std::vector<Block> take_blocks();

 private:
  void add_characters(const room::TickState& state, SegmentWriter& segment);
  void add_track(const room::TickState& state, const state::Track& track, PerformanceWriter& out);
  std::span<const state::Override> overrides_of(const room::TickState& state, std::size_t index);
  void add_clip(const room::ClipVersion& clip);
  void add_events(const room::TickState& state, SegmentWriter& segment);
  void add_asset(BlockKind kind, state::AssetId id, std::string_view name,
                 std::shared_ptr<const room::EncodedAsset> asset);
  Status close(const SegmentWriter& segment);

  std::optional<SegmentWriter> segment_;
  bool has_new_ticks_ = false;  // Besides the one that it shares with the segment before.
  std::set<state::AssetId> assets_written_;
  std::vector<Block> blocks_;
  state::PoseScratch evaluation_;
  anim::Pose pose_;
  std::vector<state::Override> overrides_;
  std::vector<state::TrackEvent> scratch_events_;
};

}  // namespace posewire::recording
