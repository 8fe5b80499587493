// What is worked out once for each character and shared by all its viewers.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "server/replication/streams/frame_stream.h"
#include "server/room/room.h"

namespace posewire::replication {

class LatticeCache {
 public:
  std::shared_ptr<const codec::Lattice> get(const room::RigVersion& rig, codec::Level level);

 private:
  std::map<std::pair<state::AssetId, codec::Level>, std::weak_ptr<const codec::Lattice>> lattices_;
};

class alignas(64) Feed {
 public:
  struct Change {
    const state::Track* track = nullptr;
    Bytes encoded;
  };

  explicit Feed(const room::Character& character) : character_(&character), id_(character.id()) {}

  const room::Character& character() const { return *character_; }
  room::CharacterId id() const { return id_; }
  const glm::dvec3& position() const { return position_; }
  // Whether this tick did anything to it that viewers must be told of reliably.
  bool has_news() const { return has_news_; }

  // Viewers are served one at a time, and each marks the feeds that it has a view of as it begins.
  // That tells it which are new with no search. Viewer 0 is nobody.
  void mark(std::uint32_t viewer) { marked_by_ = viewer; }
  bool is_marked_by(std::uint32_t viewer) const { return marked_by_ == viewer; }

  // Notes the tick that the character has just finished.
  void refresh(Tick tick);
  // The versions of tracks that the tick made.
  std::span<const Change> changes();

  // Lives while a viewer holds it.
  std::shared_ptr<FrameStream> stream(codec::Level level, Content content, LatticeCache& lattices);

 private:
  glm::dvec3 position_{0};
  bool has_news_ = false;
  std::uint32_t marked_by_ = 0;
  const room::Character* character_;
  room::CharacterId id_;
  std::vector<Change> changes_;
  std::vector<std::weak_ptr<FrameStream>> streams_;
};

// The feeds of a room's characters, and an index of where they are.
class Feeds {
 public:
  // Call after the room finishes a tick, and drop_despawned() once every viewer has seen it.
  void refresh(const room::Room& room);
  void drop_despawned();

  std::span<const std::unique_ptr<Feed>> all() const { return feeds_; }  // In spawn order.
  // Those that appeared, teleported, or were hidden or shown in this tick.
  std::span<Feed* const> arrivals() const { return arrivals_; }
  // Adds to `out` those within the room's furthest interest range of a place.
  void find_near(const glm::dvec3& place, std::vector<Feed*>& out);

  LatticeCache& lattices() { return lattices_; }

  // Columns of a square grid over the ground, as wide as that range.
  using Cell = std::pair<std::int64_t, std::int64_t>;
  Cell cell_of(const glm::dvec3& place) const;

 private:
  struct Placed {
    Cell cell;
    glm::dvec3 position;
    Feed* feed = nullptr;
  };

  void update_grid();

  std::vector<std::unique_ptr<Feed>> feeds_;
  std::vector<Feed*> arrivals_;
  std::vector<Placed> grid_;  // By cell. Brought up to date when someone first asks in a tick.
  bool grid_is_current_ = false;
  double cell_width_ = 1;
  LatticeCache lattices_;
};

}  // namespace posewire::replication
