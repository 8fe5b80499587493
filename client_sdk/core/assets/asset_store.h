#pragma once

#include <posewire/result.h>

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string_view>
#include <vector>

#include "client_sdk/core/assets/remote_rig.h"
#include "client_sdk/core/storage.h"
#include "common/codec/pose_codec.h"
#include "common/protocol/records.h"
#include "common/state/bind_cache.h"

namespace posewire::sdk {

// The tables, rigs and clips of one connection. An error means that the server broke the protocol.
class AssetStore {
 public:
  // Requests and receipts for the server are added to `outgoing`. It must outlive the store, and so
  // must `storage`, unless that is null.
  AssetStore(Storage* storage, std::vector<wire::ClientRecord>& outgoing,
             state::BindCache::Launch launch = nullptr)
      : storage_(storage), outgoing_(&outgoing), launch_(std::move(launch)) {}

  // `tables` are the ones that the server codes with, and it sends them if they are not `codec`'s.
  Status use_codec(const codec::PoseCodec& codec, const wire::Blob& tables);
  Status offer(wire::RigOffer offer);
  Status offer(wire::ClipOffer offer);
  Status receive(const wire::AssetPiece& piece);
  void forget(state::AssetId id);
  // Whether to fetch the curves of every clip, or only of those that the server says to.
  void fetch_all(bool all);

  // Call in each frame. It takes in what has been baked elsewhere, and launches more.
  void continue_baking();

  // Null until its tables have arrived.
  const codec::PoseCodec* codec() const { return awaited_tables_ ? nullptr : codec_; }
  std::shared_ptr<RemoteRig> rig(state::AssetId id) const;
  // The newest version of the clip that answers to a name.
  const state::ClipInfo* find_clip(std::string_view name) const;
  // The same as the server would play it on a rig, if that has been offered.
  const state::ClipInfo* find_clip(std::string_view name, state::AssetId rig, bool retarget) const;
  // Empty for an unknown clip. Its curves are filled in when they and the rig have arrived.
  // The game's own play must show at once, so it is `urgent`, and waits for them to be baked.
  state::Playable playable(state::AssetId id, const std::shared_ptr<RemoteRig>& rig,
                           anim::InPlace in_place, bool urgent = false);
  // Rises whenever curves are filled in.
  std::uint64_t revision() const { return revision_; }

 private:
  struct Clip {
    std::shared_ptr<const state::ClipInfo> info;
    wire::Blob blob;
    bool requested = false;
    bool owes_receipt = false;
    state::BindCache bindings;
  };

  Result<state::ClipInfo> describe_graph(wire::ClipOffer offer) const;
  const wire::Blob* blob_of(state::AssetId id) const;
  Status finish_if_whole(state::AssetId id);
  Status install(state::AssetId id, ByteView bytes);
  Status install_clip(Clip& clip, ByteView bytes);
  void fetch(Clip& clip);
  void bake(Clip& clip);
  void bake_with(const state::BindCache::Launch& launch, Clip& clip);
  std::size_t baked_bytes() const;

  Storage* storage_;
  std::vector<wire::ClientRecord>* outgoing_;
  state::BindCache::Launch launch_;
  std::set<state::AssetId> to_bake_;
  std::set<state::AssetId> baking_;
  bool fetch_all_ = false;
  std::uint64_t revision_ = 0;

  std::optional<wire::Blob> awaited_tables_;
  const codec::PoseCodec* codec_ = nullptr;
  std::unique_ptr<const codec::PoseCodec> codec_with_sent_tables_;
  std::map<state::AssetId, std::shared_ptr<RemoteRig>> rigs_;
  std::map<state::AssetId, Clip> clips_;
  // Pieces may overtake the record that announces their asset.
  std::map<state::AssetId, Bytes> downloads_;
  std::size_t download_bytes_ = 0;
};

}  // namespace posewire::sdk
