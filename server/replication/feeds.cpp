#include "server/replication/feeds.h"

#include <algorithm>
#include <cmath>

#include "common/wire/track_codec.h"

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
  for (const tracks::PlayHistory& play : character_->timeline().plays()) {
    if (play.back().since <= previous) continue;
    for (const tracks::Track& track : play) {
      if (track.since > previous) changes_.push_back({&track});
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
  for (const auto& character : room.characters().subspan(feeds_.size())) {
    feeds_.push_back(std::make_unique<Feed>(*character));
  }
  arrivals_.clear();
  grid_.clear();
  cell_width_ = room.options().tiers.back().range;
  for (const auto& feed : feeds_) {
    feed->refresh(room.tick());
    if (feed->character().sight_changed()) arrivals_.push_back(feed.get());
  }
}

void Feeds::drop_despawned() {
  std::erase_if(feeds_,
                [](const auto& feed) { return feed->has_news() && feed->character().despawned(); });
}

Feeds::Cell Feeds::cell_of(const glm::dvec3& place) const {
  return {static_cast<std::int64_t>(std::floor(place.x / cell_width_)),
          static_cast<std::int64_t>(std::floor(place.z / cell_width_))};
}

void Feeds::find_near(const glm::dvec3& place, std::vector<Feed*>& out) {
  using Entry = std::pair<Cell, Feed*>;
  if (grid_.empty()) {
    for (const auto& feed : feeds_) grid_.emplace_back(cell_of(feed->position()), feed.get());
    std::ranges::sort(grid_, {}, &Entry::first);
  }
  const auto [x, z] = cell_of(place);
  for (const std::int64_t column : {x - 1, x, x + 1}) {
    auto entry = std::ranges::lower_bound(grid_, Cell(column, z - 1), {}, &Entry::first);
    for (; entry != grid_.end() && entry->first <= Cell(column, z + 1); ++entry) {
      out.push_back(entry->second);
    }
  }
}

}  // namespace posewire::replication
