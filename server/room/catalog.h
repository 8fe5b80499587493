#pragma once

#include <posewire/result.h>

#include <map>
#include <memory>
#include <span>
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
  std::vector<std::shared_ptr<const ClipVersion>> parts;  // Of a blend or a machine.
};

Result<state::Playable> make_playable(const std::shared_ptr<const ClipVersion>& clip,
                                      const RigVersion& rig, bool in_place);

// A pack as one room has numbered it.
struct LoadedPack {
  std::shared_ptr<const AssetPack> pack;
  std::vector<std::shared_ptr<const RigVersion>> rigs;
  std::vector<std::shared_ptr<const ClipVersion>> clips;  // And then the graphs.
  bool saved = false;  // Whether the room's saved state includes it.
};

// What a room's names stand for between one load and the next. Immutable.
class Catalog {
 public:
  Catalog() = default;
  // The catalog that follows from loading a pack in place of the one of its name.
  Catalog(const Catalog& before, LoadedPack loaded);

  Result<std::shared_ptr<const RigVersion>> rig(std::string_view name) const;
  Result<std::shared_ptr<const ClipVersion>> clip(std::string_view name) const;
  // These give null for a name that is unknown, or a version that has been freed.
  std::shared_ptr<const RigVersion> find_rig(std::string_view name) const;
  std::shared_ptr<const ClipVersion> find_clip(std::string_view name) const;
  std::shared_ptr<const ClipVersion> find_clip(state::AssetId id) const;

  // The names that its blends and machines listen to, in order.
  std::span<const std::string_view> parameters() const { return parameters_; }
  std::span<const std::string_view> triggers() const { return triggers_; }

  const std::map<std::string, LoadedPack, std::less<>>& packs() const { return packs_; }
  std::uint64_t revision() const { return revision_; }  // Rises with each load.

 private:
  void index_names();

  std::map<std::string, LoadedPack, std::less<>> packs_;
  std::map<std::string_view, std::shared_ptr<const RigVersion>> rigs_by_name_;
  std::map<std::string_view, std::shared_ptr<const ClipVersion>> clips_by_name_;
  std::map<state::AssetId, std::weak_ptr<const ClipVersion>> clips_by_id_;  // Replaced ones too.
  std::vector<std::string_view> parameters_;
  std::vector<std::string_view> triggers_;
  std::uint64_t revision_ = 0;
};

}  // namespace posewire::room
