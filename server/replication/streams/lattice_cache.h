#pragma once

#include <map>
#include <memory>
#include <utility>

#include "common/codec/pose_codec.h"
#include "server/room/catalog.h"

namespace posewire::replication {

// One lattice for each rig and level, for as long as anything uses it.
class LatticeCache {
 public:
  std::shared_ptr<const codec::Lattice> get(const room::RigVersion& rig, codec::Level level) {
    if (auto known = lattices_[{rig.id, level}].lock()) return known;
    std::erase_if(lattices_, [](const auto& entry) { return entry.second.expired(); });
    auto lattice = std::make_shared<const codec::Lattice>(rig.asset->rig, level);
    lattices_[{rig.id, level}] = lattice;
    return lattice;
  }

 private:
  std::map<std::pair<state::AssetId, codec::Level>, std::weak_ptr<const codec::Lattice>> lattices_;
};

}  // namespace posewire::replication
