#pragma once

#include <posewire/result.h>

#include <boost/unordered/unordered_flat_map.hpp>
#include <boost/unordered/unordered_flat_set.hpp>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "common/state/track.h"
#include "server/room/asset_pack.h"

namespace posewire::room {

// A rig or clip under its name in one room. It lives while it has the name or anything uses it.
struct RigVersion {
  state::AssetId id = 0;
  std::string name;
  std::shared_ptr<const RigAsset> asset;
  std::string pack;  // The name of the one that it came in.
};

struct ClipVersion {
  state::ClipInfo info;
  std::shared_ptr<const ClipAsset> asset;
  std::vector<std::shared_ptr<const ClipVersion>> parts;  // Of a blend or a machine.
  std::string pack;                                       // The name of the one that it came in.
};

Result<state::Playable> make_playable(const std::shared_ptr<const ClipVersion>& clip,
                                      const RigVersion& rig, anim::InPlace in_place);

// Whether it moves any of the rig's joints by their names, or is of properties alone.
bool fits(const ClipVersion& clip, const RigVersion& rig);

// A pack as one room has numbered it.
struct LoadedPack {
  std::shared_ptr<const AssetPack> pack;
  std::vector<std::shared_ptr<const RigVersion>> rigs;
  std::vector<std::shared_ptr<const ClipVersion>> clips;  // And then the graphs.
  bool saved = false;   // Whether the room's saved state includes it.
  std::string version;  // See Load::version.

  std::string key() const { return versioned(pack->bundle.name); }
  std::string versioned(const std::string& name) const {
    return version.empty() ? name : name + "@" + version;
  }
};

struct TextHash : std::hash<std::string_view> {
  using is_transparent = void;
};

// What a room's names stand for. Once a tick has published one, it no longer changes.
class Catalog {
 public:
  Catalog() = default;
  Catalog(const Catalog& other);
  Catalog& operator=(const Catalog&) = delete;

  // In place of the pack that has its key.
  void add(LoadedPack loaded);
  // It has no name of its own, and is found by its id.
  void add_derived(const std::shared_ptr<const ClipVersion>& clip) {
    clips_by_id_[clip->info.id] = clip;
  }

  Result<std::shared_ptr<const RigVersion>> rig(std::string_view name) const;
  Result<std::shared_ptr<const ClipVersion>> clip(std::string_view name) const;
  // These give null for a name that is unknown, or a version that has been freed.
  std::shared_ptr<const RigVersion> find_rig(std::string_view name) const;
  std::shared_ptr<const ClipVersion> find_clip(std::string_view name) const;
  std::shared_ptr<const ClipVersion> find_clip(state::AssetId id) const;

  // The name by which commands reach this very version, if there is one.
  std::optional<std::string> name_of(const state::ClipInfo& clip) const;

  // The names that its blends and machines listen to, in order.
  std::span<const std::string_view> parameters() const { return parameters_; }
  std::span<const std::string_view> triggers() const { return triggers_; }

  const std::map<std::string, LoadedPack, std::less<>>& packs() const { return packs_; }
  // Whether it has this very pack, from a server's own files.
  bool has_file(const AssetPack& pack) const { return files_.contains(&pack); }
  std::uint64_t revision() const { return revision_; }  // Rises with each load.

 private:
  // For each name, those that claim it: by whether it is only an alias, and by their pack's key.
  // The first holds, so a name that two packs claim goes to the other when one drops it.
  template <typename Version>
  using Claim = std::tuple<bool, std::string, std::shared_ptr<const Version>>;
  template <typename Version>
  using Claims = boost::unordered_flat_map<std::string, std::vector<Claim<Version>>, TextHash,
                                           std::equal_to<>>;
  using Uses = std::map<std::string, int, std::less<>>;

  // Adds its claims and its graphs' names, or with -1 takes them away.
  void index(const LoadedPack& loaded, int change);
  void list_graph_names();

  std::map<std::string, LoadedPack, std::less<>> packs_;
  boost::unordered_flat_set<const AssetPack*> files_;
  Claims<RigVersion> rigs_;
  Claims<ClipVersion> clips_;
  // Replaced ones too.
  boost::unordered_flat_map<state::AssetId, std::weak_ptr<const ClipVersion>> clips_by_id_;
  Uses parameter_uses_;
  Uses trigger_uses_;
  std::vector<std::string_view> parameters_;
  std::vector<std::string_view> triggers_;
  std::uint64_t revision_ = 0;
};

}  // namespace posewire::room
