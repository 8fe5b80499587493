#pragma once

#include <map>
#include <memory>
#include <tuple>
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

  struct Use {
    anim::InPlace in_place = anim::InPlace::kNo;
    bool retarget = false;
  };
  // A clip as it plays on a rig. If it will look wrong there, `warning` is set to why.
  Result<state::Playable> playable(const std::shared_ptr<const ClipVersion>& clip,
                                   const std::shared_ptr<const RigVersion>& rig, Use use,
                                   std::string& warning);

  // Replaces `out` with the versions freed since the last call.
  void take_freed(std::vector<state::AssetId>& out);
  std::size_t retired_versions() const { return retired_.size(); }

 private:
  // It is kept for as long as the two that it was made from.
  struct Derived {
    std::weak_ptr<const ClipVersion> original;
    std::weak_ptr<const RigVersion> rig;
    std::shared_ptr<const ClipVersion> version;  // Null if the original is played.
    glm::mat3 travel{1};
    std::string warning;
  };

  Catalog& edit_catalog();
  Result<const Derived*> derive(const std::shared_ptr<const ClipVersion>& clip,
                                const std::shared_ptr<const RigVersion>& rig, bool retarget);
  Result<ClipVersion> derive_graph(const ClipVersion& graph,
                                   const std::shared_ptr<const RigVersion>& rig, bool retarget,
                                   std::string& warning);

  std::map<std::tuple<state::AssetId, state::AssetId, bool>, Derived>
      derived_;                    // By clip, rig and `retarget`.
  bool may_have_orphans_ = false;  // Among those.
  std::shared_ptr<Catalog> catalog_ = std::make_shared<Catalog>();
  bool is_published_ = false;
  // Replaced, but maybe in use.
  boost::unordered_flat_map<state::AssetId, std::weak_ptr<const void>> retired_;
  state::AssetId last_id_ = 0;
};

}  // namespace posewire::room
