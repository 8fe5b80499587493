// What is worked out once for each character and shared by all its viewers.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "server/replication/frame_stream.h"
#include "server/room/room.h"

namespace posewire::replication {

class LatticeCache {
 public:
  std::shared_ptr<const codec::Lattice> get(const room::RigVersion& rig, codec::Level level);

 private:
  std::map<std::pair<tracks::AssetId, codec::Level>, std::weak_ptr<const codec::Lattice>> lattices_;
};

class Feed {
 public:
  struct Change {
    const tracks::Track* track = nullptr;
    Bytes encoded;
  };

  explicit Feed(const room::Character& character) : character_(&character) {}

  const room::Character& character() const { return *character_; }
  const glm::dvec3& position() const { return position_; }
  // Whether this tick did anything to it that viewers must be told of reliably.
  bool has_news() const { return has_news_; }

  // Notes the tick that the character has just finished.
  void refresh(Tick tick);
  // The versions of tracks that the tick made.
  std::span<const Change> changes();

  // Lives while a viewer holds it.
  std::shared_ptr<FrameStream> stream(codec::Level level, Content content, LatticeCache& lattices);

 private:
  glm::dvec3 position_{0};
  bool has_news_ = false;
  const room::Character* character_;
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
  // Adds to `out` at least those within the room's furthest interest range of a place.
  void find_near(const glm::dvec3& place, std::vector<Feed*>& out);

  LatticeCache& lattices() { return lattices_; }

 private:
  // Columns of a square grid over the ground, as wide as the range.
  using Cell = std::pair<std::int64_t, std::int64_t>;
  Cell cell_of(const glm::dvec3& place) const;

  std::vector<std::unique_ptr<Feed>> feeds_;
  std::vector<Feed*> arrivals_;
  std::vector<std::pair<Cell, Feed*>> grid_;  // Sorted by cell, when someone first asks in a tick.
  double cell_width_ = 1;
  LatticeCache lattices_;
};

}  // namespace posewire::replication
