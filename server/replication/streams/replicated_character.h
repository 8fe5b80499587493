#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "server/replication/streams/frame_maker.h"
#include "server/replication/streams/lattice_cache.h"
#include "server/replication/streams/track_publisher.h"
#include "server/room/tick_state.h"

namespace posewire::replication {

// What is worked out once for a character, and shared by all its viewers.
class alignas(64) ReplicatedCharacter {
 public:
  explicit ReplicatedCharacter(std::shared_ptr<const room::CharacterInfo> info)
      : id_(info->id), info_(std::move(info)) {}

  room::CharacterId id() const { return id_; }
  const room::CharacterInfo& info() const { return *info_; }

  void set_info(std::shared_ptr<const room::CharacterInfo> info) { info_ = std::move(info); }

  // Takes in a tick, in which it is at `index`. The rest are of that tick.
  void refresh(const room::TickState& state, std::uint32_t index);
  std::uint32_t index() const { return index_; }
  const room::CharacterState& state() const { return *state_; }
  const glm::dvec3& position() const { return position_; }
  // Whether anything happened to it that viewers must be told of reliably.
  bool has_changed() const { return has_changed_; }
  // Its parent despawned in this tick, and it has another already.
  bool has_new_carrier() const { return has_new_carrier_; }
  // Whether frames of its root, overrides or controls have lately differed. Clips alone do not
  // count.
  bool is_stirring() const { return is_stirring_; }
  // The room sets these after refresh(). A top character's family is all that it carries, each
  // after its parent.
  const ReplicatedCharacter* parent() const { return parent_; }
  const ReplicatedCharacter& top() const { return parent_ != nullptr ? parent_->top() : *this; }
  std::span<const ReplicatedCharacter* const> family() const { return family_; }
  void set_parent(const ReplicatedCharacter* parent) { parent_ = parent; }
  void add_to_family(const ReplicatedCharacter& member) { family_.push_back(&member); }
  const TrackPublisher& publisher() const { return publisher_; }
  // What its publisher has to tell, encoded once for all. Empty if nobody was watching.
  ByteView news() const { return news_; }
  // The same, with the requests of the changes that one viewer caused.
  wire::CharacterChanges news_for(std::uint32_t viewer, RoomTime now) const;

  // It lives while a viewer holds it.
  std::shared_ptr<FrameStream> stream(const StreamKey& key, LatticeCache& lattices);
  // Has this tick's frame made for each of a list of its streams.
  void encode(const room::TickState& state, FrameStream* requested, FrameMaker& maker);

 private:
  bool is_watched();
  void note_stirring(const room::TickState& state, const room::Sample& sample);
  void sample_controls(const room::TickState& state, const StreamKey& key,
                       const room::Sample& sample, wire::Controls& out) const;
  std::uint64_t pose_revision(const room::TickState& state, const room::Sample& sample,
                              std::vector<anim::Layer>& layers);

  // What each viewer reads comes first.
  glm::dvec3 position_{0};
  std::uint32_t index_ = 0;
  bool has_changed_ = false;
  bool has_controls_ = false;
  bool publisher_is_idle_ = false;
  bool is_stirring_ = false;
  bool has_new_carrier_ = false;
  const ReplicatedCharacter* parent_ = nullptr;
  std::vector<const ReplicatedCharacter*> family_;
  const room::CharacterState* state_ = nullptr;
  room::CharacterId id_;
  Bytes news_;
  Placement last_root_;  // Or its offset, while it is attached.
  Tick stirs_until_ = 0;

  // What the pose was last made from. A pose at rest is neither evaluated nor quantised.
  std::uint64_t pose_revision_ = 0;
  std::optional<std::uint32_t> timeline_revision_;  // Nothing if it had overrides.
  std::vector<anim::Layer> layers_;

  std::shared_ptr<const room::CharacterInfo> info_;
  std::vector<std::weak_ptr<FrameStream>> streams_;
  TrackPublisher publisher_;
};

}  // namespace posewire::replication
