#pragma once

#include <posewire/result.h>

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "common/state/track.h"
#include "server/room/asset_pack.h"

namespace posewire::room {

// A rig or clip under its name in one room. It lives while it has the name or anything uses it.
struct RigVersion {
  state::AssetId id = 0;
  std::string name;
  std::shared_ptr<const RigAsset> asset;
};

struct ClipVersion {
  state::ClipInfo info;
  std::shared_ptr<const ClipAsset> asset;
};

Result<state::Playable> make_playable(const std::shared_ptr<const ClipVersion>& clip,
                                      const RigVersion& rig, bool in_place);

// The assets of one room, by name.
class Library {
 public:
  // What one pack offers.
  struct Shelf {
    std::shared_ptr<const AssetPack> pack;
    std::vector<std::shared_ptr<const RigVersion>> rigs;
    std::vector<std::shared_ptr<const ClipVersion>> clips;
    bool saved = false;  // Whether the room's saved state includes it.
  };

  // Numbers a pack's assets without offering them yet. Those that are unchanged keep their version.
  Shelf stage(std::shared_ptr<const AssetPack> pack);
  // Offers them, in place of all that the pack's name offered.
  void commit(Shelf shelf);

  Result<std::shared_ptr<const RigVersion>> rig(std::string_view name) const;
  Result<std::shared_ptr<const ClipVersion>> clip(std::string_view name) const;
  const ClipVersion* find_clip(std::string_view name) const;
  // Null once it has been freed.
  std::shared_ptr<const ClipVersion> clip(state::AssetId id) const;

  const std::map<std::string, Shelf, std::less<>>& shelves() const { return shelves_; }
  std::uint64_t revision() const { return revision_; }  // Rises with each commit.

  // Replaces `out` with the versions freed since the last call.
  void take_freed(std::vector<state::AssetId>& out);
  std::size_t retired_versions() const { return retired_.size(); }

 private:
  void index_names();

  std::map<std::string, Shelf, std::less<>> shelves_;
  std::map<std::string_view, std::shared_ptr<const RigVersion>> rigs_by_name_;
  std::map<std::string_view, std::shared_ptr<const ClipVersion>> clips_by_name_;
  std::map<state::AssetId, std::weak_ptr<const ClipVersion>> clips_by_id_;
  std::map<state::AssetId, std::weak_ptr<const void>> retired_;  // Replaced, but maybe in use.
  state::AssetId last_id_ = 0;
  std::uint64_t revision_ = 0;
};

}  // namespace posewire::room
