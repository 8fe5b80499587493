#pragma once

#include <map>
#include <memory>
#include <vector>

#include "server/room/catalog.h"

namespace posewire::room {

// Numbers the assets that a room loads, and notices when the versions that they replace are freed.
class Library {
 public:
  const Catalog& catalog() const { return *catalog_; }
  // Later loads leave this one as it is.
  std::shared_ptr<const Catalog> publish();

  // Numbers a pack's assets without offering them yet. Those that are unchanged keep their version.
  Result<LoadedPack> stage(std::shared_ptr<const AssetPack> pack, std::string version);
  bool offers_already(const LoadedPack& loaded) const;
  // Offers them, in place of all that the pack's name offered.
  void commit(LoadedPack loaded);

  // Replaces `out` with the versions freed since the last call.
  void take_freed(std::vector<state::AssetId>& out);
  std::size_t retired_versions() const { return retired_.size(); }

 private:
  std::shared_ptr<Catalog> catalog_ = std::make_shared<Catalog>();
  bool is_published_ = false;
  // Replaced, but maybe in use.
  boost::unordered_flat_map<state::AssetId, std::weak_ptr<const void>> retired_;
  state::AssetId last_id_ = 0;
};

}  // namespace posewire::room
