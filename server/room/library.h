#pragma once

#include <map>
#include <memory>
#include <vector>

#include "server/room/catalog.h"

namespace posewire::room {

// Numbers the assets that a room loads, and notices when the versions that they replace are freed.
class Library {
 public:
  const std::shared_ptr<const Catalog>& catalog() const { return catalog_; }

  // Numbers a pack's assets without offering them yet. Those that are unchanged keep their version.
  Result<LoadedPack> stage(std::shared_ptr<const AssetPack> pack);
  // Offers them, in place of all that the pack's name offered.
  void commit(LoadedPack loaded);

  // Replaces `out` with the versions freed since the last call.
  void take_freed(std::vector<state::AssetId>& out);
  std::size_t retired_versions() const { return retired_.size(); }

 private:
  std::shared_ptr<const Catalog> catalog_ = std::make_shared<const Catalog>();
  std::map<state::AssetId, std::weak_ptr<const void>> retired_;  // Replaced, but maybe in use.
  state::AssetId last_id_ = 0;
};

}  // namespace posewire::room
