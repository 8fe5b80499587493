#include "server/replication/interest/feeds.h"

#include <algorithm>
#include <cmath>

#include "common/protocol/track_codec.h"

namespace posewire::replication {

std::shared_ptr<const codec::Lattice> LatticeCache::get(const room::RigVersion& rig,
                                                        codec::Level level) {
  if (auto known = lattices_[{rig.id, level}].lock()) return known;
  std::erase_if(lattices_, [](const auto& entry) { return entry.second.expired(); });
  auto lattice = std::make_shared<const codec::Lattice>(rig.asset->rig(), level);
  lattices_[{rig.id, level}] = lattice;
  return lattice;
}

void Feed::refresh(Tick tick) {
  position_ = character_->root().position;
  changes_.clear();
  const RoomTime previous = character_->rate().time_of(tick - 1);
  if (character_->digest().changed_at > previous) {
    for (const state::PlayHistory& play : character_->timeline().plays()) {
      for (const state::Track& track : play) {
        if (track.since > previous) changes_.push_back({&track});
      }
    }
  }
  has_news_ = !changes_.empty() || character_->despawned() || character_->sight_changed();
}

std::span<const Feed::Change> Feed::changes() {
  for (Change& change : changes_) {
    if (change.encoded.empty()) change.encoded = wire::encode(*change.track);
  }
  return changes_;
}

std::shared_ptr<FrameStream> Feed::stream(codec::Level level, Content content,
                                          LatticeCache& lattices) {
  std::erase_if(streams_, [](const auto& stream) { return stream.expired(); });
  for (const auto& known : streams_) {
    std::shared_ptr<FrameStream> stream = known.lock();
    if (stream->level() == level && stream->content() == content) return stream;
  }
  auto stream =
      std::make_shared<FrameStream>(lattices.get(character_->rig_version(), level), content);
  streams_.push_back(stream);
  return stream;
}

void Feeds::refresh(const room::Room& room) {
  if (feeds_.size() < room.characters().size()) grid_.clear();
  for (const auto& character : room.characters().subspan(feeds_.size())) {
    feeds_.push_back(std::make_unique<Feed>(*character));
  }
  arrivals_.clear();
  grid_is_current_ = false;
  cell_width_ = room.options().tiers.back().range;
  for (const auto& feed : feeds_) {
    feed->refresh(room.tick());
    if (feed->character().sight_changed()) arrivals_.push_back(feed.get());
  }
}

void Feeds::drop_despawned() {
  const auto is_gone = [](const auto& feed) {
    return feed->has_news() && feed->character().despawned();
  };
  if (std::erase_if(feeds_, is_gone) > 0) grid_.clear();
}

Feeds::Cell Feeds::cell_of(const glm::dvec3& place) const {
  return {static_cast<std::int64_t>(std::floor(place.x / cell_width_)),
          static_cast<std::int64_t>(std::floor(place.z / cell_width_))};
}

// Few characters change cell in a tick, and what is nearly in order sorts much faster.
void Feeds::update_grid() {
  if (std::exchange(grid_is_current_, true)) return;
  if (grid_.empty()) {
    for (const auto& feed : feeds_) grid_.push_back({.feed = feed.get()});
  }
  for (Placed& placed : grid_) {
    placed.position = placed.feed->position();
    placed.cell = cell_of(placed.position);
  }
  if (!std::ranges::is_sorted(grid_, {}, &Placed::cell))
    std::ranges::sort(grid_, {}, &Placed::cell);
}

void Feeds::find_near(const glm::dvec3& place, std::vector<Feed*>& out) {
  update_grid();
  const auto [x, z] = cell_of(place);
  for (const std::int64_t column : {x - 1, x, x + 1}) {
    auto entry = std::ranges::lower_bound(grid_, Cell(column, z - 1), {}, &Placed::cell);
    for (; entry != grid_.end() && entry->cell <= Cell(column, z + 1); ++entry) {
      if (glm::distance(entry->position, place) <= cell_width_) out.push_back(entry->feed);
    }
  }
}

}  // namespace posewire::replication
