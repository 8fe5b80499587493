#pragma once

#include <posewire/result.h>

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "client_sdk/core/assets/remote_rig.h"
#include "common/codec/v1/tables.h"
#include "common/protocol/records.h"
#include "common/state/track.h"

namespace posewire::sdk {

// The tables, rigs and clips of one connection. An error means that the server broke the protocol.
class AssetStore {
 public:
  // Requests and receipts for the server are added to `outgoing`, which must outlive the store.
  AssetStore(std::string cache_folder, std::vector<wire::ClientRecord>& outgoing)
      : cache_folder_(std::move(cache_folder)), outgoing_(&outgoing) {}

  Status expect_tables(const wire::Blob& blob);
  Status offer(wire::RigOffer offer);
  Status offer(wire::ClipOffer offer);
  Status receive(const wire::AssetPiece& piece);
  void forget(state::AssetId id);
  // Whether to fetch the curves of every clip, or only of those that the server says to.
  void fetch_all(bool all);

  const codec::Tables* tables() const;  // Null until they have arrived.
  std::shared_ptr<RemoteRig> rig(state::AssetId id) const;
  // The newest version of the clip that answers to a name.
  const state::ClipInfo* find_clip(std::string_view name) const;
  // Empty for an unknown clip. Its curves are filled in when they and the rig have arrived.
  state::Playable playable(state::AssetId id, const std::shared_ptr<RemoteRig>& rig, bool in_place);
  // Rises whenever curves are filled in.
  std::uint64_t revision() const { return revision_; }

 private:
  struct Use {
    std::weak_ptr<RemoteRig> rig;
    bool in_place = false;
    std::shared_ptr<state::Binding> binding;
    bool baked = false;
  };
  struct Clip {
    std::shared_ptr<const state::ClipInfo> info;
    wire::Blob blob;
    bool requested = false;
    std::shared_ptr<const anim::Clip> curves;
    std::vector<Use> uses;
  };

  const wire::Blob* blob_of(state::AssetId id) const;
  Status finish_if_whole(state::AssetId id);
  Status install(state::AssetId id, ByteView bytes);
  Status install_clip(Clip& clip, ByteView bytes);
  void fetch(Clip& clip);
  void bake(Clip& clip);
  std::size_t baked_bytes() const;

  std::string cache_folder_;
  std::vector<wire::ClientRecord>* outgoing_;
  bool fetch_all_ = false;
  std::uint64_t revision_ = 0;

  std::optional<wire::Blob> awaited_tables_;
  std::optional<codec::Tables> received_tables_;
  std::map<state::AssetId, std::shared_ptr<RemoteRig>> rigs_;
  std::map<state::AssetId, Clip> clips_;
  // Pieces may overtake the record that announces their asset.
  std::map<state::AssetId, Bytes> downloads_;
  std::size_t download_bytes_ = 0;
};

}  // namespace posewire::sdk
