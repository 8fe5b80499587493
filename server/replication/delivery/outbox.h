#pragma once

#include <posewire/result.h>

#include <cstdint>
#include <deque>
#include <map>
#include <memory>

#include "common/net/channel/channel.h"
#include "common/protocol/negotiation.h"
#include "server/room/catalog.h"

namespace posewire::replication {

// A place in each of a channel's streams, which a viewer must reach before it can decode something.
struct StreamMark {
  std::uint64_t records = 0;
  std::uint64_t assets = 0;
};

// What goes to one viewer reliably: records, and the assets that they mention.
//
// Records, tables and rigs are queued at once. Clips are different: they can be large enough to
// take the whole budget, which may be far more than the link can carry, and poses would then wait
// in the link's queue behind them. So clips are background traffic, with a congestion window of
// their own that starts small and backs off before the channel's congestion control would.
class Outbox {
 public:
  explicit Outbox(net::Channel& channel) : channel_(&channel) {}

  // Call before anything is offered, with those that the viewer has agreed to.
  void allow(wire::Capabilities capabilities) { capabilities_ = capabilities; }
  bool has(wire::Capabilities feature) const { return (capabilities_ & feature) != 0; }
  bool has_controls() const { return has(wire::kControls); }

  // Once a record does not fit the queue, status() says so and the viewer must be closed.
  void send(const wire::ServerRecord& record);
  // Changes are gathered into one record, until another must follow them or they are flushed.
  void send_changes(Tick tick, wire::Slot slot, ByteView changes);
  void flush_changes();
  const Status& status() const { return status_; }
  std::size_t backlog() const { return channel_->queued_bytes(net::Stream::kRecords); }

  std::size_t unsent() const { return queued().records - sent().records; }
  bool is_unheard() const { return channel_->path().overdue > Duration(0); }

  // Tables and rigs are sent unasked and ahead of clips, since no pose can be shown without them.
  void send_tables(ByteView tables);
  void offer(const std::shared_ptr<const room::RigVersion>& rig);
  // Clips are only described. With `fetch`, the viewer asks for the curves whatever its mode.
  void offer(const room::ClipVersion& clip, bool fetch);
  void offer_clips_of(const state::Track& track, const room::Catalog& catalog, bool fetch);
  void forget(state::AssetId id);

  // The viewer's answers. It may ask once for each clip that it was offered.
  void want(state::AssetId id, const room::Catalog& catalog);
  void have(state::AssetId id);
  bool has_clips_of(const state::Track& track) const;

  // Where the streams stand now; and how far they have gone out, and are known to have arrived.
  StreamMark queued() const;
  StreamMark sent() const;
  StreamMark acknowledged() const;

  // Tops the asset stream up with pieces of clips, keeping it short so that a rig never waits long.
  void feed_clips(std::size_t bytes_per_tick);
  bool is_sending_rig() const { return sent().assets < rigs_end_; }
  std::uint64_t rigs_end() const { return rigs_end_; }

 private:
  struct Offered {
    bool fetch = false;
    bool wanted = false;
    bool held = false;
    bool played = false;  // So it goes ahead of those that an owner only might play.
  };
  struct Transfer {
    std::shared_ptr<const room::ClipVersion> clip;
    std::size_t queued = 0;
    bool played = false;
  };

  void queue(const wire::ServerRecord& record);
  void note_played(const room::ClipVersion& clip);
  void enqueue(Transfer transfer);
  bool holds(const state::ClipInfo& clip) const;
  void resize_clip_window();
  void send_piece(state::AssetId id, ByteView data);
  void send_whole(state::AssetId id, ByteView data);

  net::Channel* channel_;
  Status status_;
  wire::Capabilities capabilities_ = 0;
  wire::Changes changes_;
  std::size_t change_bytes_ = 0;
  std::map<state::AssetId, Offered> offered_;
  std::uint64_t rigs_end_ = 0;
  std::deque<Transfer> waiting_;
  // The most bytes of clips that may be unacknowledged.
  std::size_t clip_window_ = 0;
  std::uint64_t assets_acknowledged_ = 0;
  // An asset is held until it has arrived, so that no piece of it can follow its ForgetAsset.
  std::deque<std::pair<std::uint64_t, std::shared_ptr<const void>>> arriving_;
};

}  // namespace posewire::replication
