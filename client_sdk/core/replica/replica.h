#pragma once

#include <posewire/client.h>

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "client_sdk/core/assets/asset_store.h"
#include "client_sdk/core/replica/remote_character.h"

namespace posewire::sdk {

// The part of a room that one viewer sees. An error means that the server broke the protocol.
class Replica {
 public:
  // `assets` must outlive it. Its characters' ids count up from `last_id`.
  Replica(TickRate rate, AssetStore& assets, std::uint64_t last_id)
      : rate_(rate), assets_(&assets), last_id_(last_id) {}
  Replica(const Replica&) = delete;
  Replica& operator=(const Replica&) = delete;

  Status enter(wire::Enter enter);
  Status leave(const wire::Leave& leave);
  Status change_track(const wire::TrackChange& change);
  Status take_changes(const wire::Changes& changes);
  Status take_ruling(wire::Ruling ruling);
  void refused(CommandId command);
  void answered(CommandId last, Tick tick);
  // False if any of it was malformed, which is then dropped.
  bool add_poses(Tick tick, wire::EntryReader entries);

  // Moves the display on. Events are released only up to `complete_through`: until the records of a
  // tick are all here, one of them could still undo an event that the others imply.
  void advance(RoomTime display, std::optional<Tick> complete_through, state::EventBuffer& events);

  // While the display stands still for want of news, whatever tracks show is stale.
  void set_held(bool is_held) { is_held_ = is_held; }

  std::span<const Character> shown() const { return shown_; }
  RemoteCharacter* find_shown(std::string_view name) const;
  // The character that has the name on the server, as far as is known, shown yet or not.
  RemoteCharacter* find_latest(std::string_view name) const;

  std::uint64_t last_id() const { return last_id_; }
  std::uint64_t poses_received() const { return poses_received_; }
  double starved_share() const {
    return shown_.empty() ? 0 : static_cast<double>(starved_) / static_cast<double>(shown_.size());
  }

 private:
  RemoteCharacter* at_slot(wire::Slot slot) const {
    return slot < slots_.size() ? slots_[slot] : nullptr;
  }
  wire::ClipFinder clips_for(const RemoteCharacter& character) const;
  void release_events(Tick through, state::EventBuffer& events);
  void drop_finished();

  TickRate rate_;
  AssetStore* assets_;
  std::uint64_t last_id_;
  std::uint64_t asset_revision_ = 0;
  std::uint64_t poses_received_ = 0;
  Scratch scratch_;

  std::vector<std::unique_ptr<RemoteCharacter>> characters_;  // In the order they entered.
  std::vector<RemoteCharacter*> slots_;
  std::vector<RemoteCharacter*> owned_;
  // One may return before it is seen to go.
  std::multimap<std::string_view, RemoteCharacter*> by_name_;
  RemoteCharacter::Cast by_number_;
  std::optional<Tick> released_;
  std::vector<Character> shown_;
  std::size_t starved_ = 0;
  bool is_held_ = false;
};

}  // namespace posewire::sdk
