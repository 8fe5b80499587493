#pragma once

#include <posewire/room_options.h>

#include <map>
#include <memory>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "server/replication/interest/spatial_grid.h"
#include "server/replication/streams/replicated_character.h"
#include "server/room/parallel_for.h"

namespace posewire::replication {

// What all of a room's viewers share: its characters, an index of where they are, and their
// streams. Viewers may call the const methods from any worker; the rest are the tick's serial
// steps.
class ReplicatedRoom {
 public:
  explicit ReplicatedRoom(const RoomOptions& options) : grid_(options.tiers.back().range) {}

  // Takes in each tick in turn. `state` must stay as it is until end_tick().
  void begin_tick(const room::TickState& state, const room::ParallelFor& parallel_for = {});
  // Drops those that despawned, which every viewer must have seen by now.
  void end_tick();

  const room::TickState& state() const { return *state_; }
  std::span<const std::unique_ptr<ReplicatedCharacter>> characters() const { return characters_; }
  // Those that spawned, teleported, or were hidden or shown in this tick.
  std::span<const ReplicatedCharacter* const> arrivals() const { return arrivals_; }
  void find_owned(std::string_view owner, std::vector<const ReplicatedCharacter*>& out) const;
  bool has_families() const { return !attached_.empty(); }
  // It reaches as far as the last tier, and is kept up only while some viewer has a focus.
  const SpatialGrid& grid() const { return grid_; }

  LatticeCache& lattices() { return lattices_; }
  std::shared_ptr<FrameStream> stream(const ReplicatedCharacter& character, const StreamKey& key) {
    return characters_[character.index()]->stream(key, lattices_);
  }
  // See FrameStream::request().
  std::uint32_t request(const ReplicatedCharacter& character, FrameStream& stream,
                        const Lineage& baselines, bool with_in_betweens) {
    if (!stream.is_requested(state_->tick))
      stream.set_next_requested(std::exchange(requested_[character.index()], &stream));
    return stream.request(baselines, with_in_betweens, state_->tick);
  }
  // Evaluates, quantises and codes all that was requested.
  void encode(const room::ParallelFor& parallel_for);

 private:
  using OwnerKey = std::pair<std::string_view, room::CharacterId>;
  static OwnerKey key_of(const ReplicatedCharacter& character) {
    return {character.info().spawn.owner, character.id()};
  }

  void link_families();
  void prefetch_ahead(std::span<const std::uint32_t> due) const;

  const room::TickState* state_ = nullptr;
  std::vector<std::pair<int, std::size_t>> attached_;  // Each one's depth and index.
  std::map<OwnerKey, const ReplicatedCharacter*> by_owner_;
  std::vector<std::unique_ptr<ReplicatedCharacter>> characters_;  // As in the state.
  std::vector<FrameStream*> requested_;  // For each character, the head of a list.
  std::vector<std::uint32_t> due_;       // Those that have one.
  std::vector<const ReplicatedCharacter*> arrivals_;
  SpatialGrid grid_;
  LatticeCache lattices_;
  std::vector<FrameMaker> makers_;  // By worker.
};

}  // namespace posewire::replication
