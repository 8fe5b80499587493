#include "server/replication/delivery/outbox.h"

#include <algorithm>
#include <utility>

#include "common/base/error.h"

namespace posewire::replication {
namespace {

using net::Stream;

// Assets are cut into pieces so that a rig can go between two pieces of a clip. A piece has a few
// bytes of framing, which would be too large a part of a smaller one.
constexpr std::size_t kPieceBytes = 2048;
constexpr std::size_t kSmallestPiece = 64;

// The asset stream's own window, beyond which nothing could be sent anyway.
constexpr std::size_t kLargestClipWindow = std::size_t{1} << 20;

// Extra delay counts as a queue beyond this plus a multiple of the jitter. Both are lower than
// congestion control's, so that clips give way before the poses' rate is cut.
constexpr Duration kToleratedClipQueue = std::chrono::milliseconds(15);
constexpr int kToleratedClipJitters = 2;

// The window grows by one over the first of what arrives, so by half in each round trip. That is
// gentler than doubling, and overshoots a narrow link less. It shrinks by one over the second in
// each tick, which halves it in about five.
constexpr std::uint64_t kWindowGrowthDivisor = 2;
constexpr std::size_t kWindowDecayDivisor = 8;

// A window sent all at once would make a queue of its own, so it is spread over this many ticks.
constexpr std::size_t kTicksPerWindow = 4;

// The window grows only while it is what limits the flow, which is when half of it is in flight.
// A round trip under about two ticks never has that much out, so there less than one tick's worth
// counts.
std::size_t well_used_part(std::size_t window, Duration round_trip) {
  constexpr Duration kShortRoundTrip = std::chrono::milliseconds(70);
  return window / (round_trip < kShortRoundTrip ? kTicksPerWindow + 1 : 2);
}

}  // namespace

void Outbox::send(const wire::ServerRecord& record) {
  flush_changes();
  queue(record);
}

void Outbox::send_changes(Tick tick, wire::Slot slot, ByteView changes) {
  changes_.tick = tick;
  changes_.slots.push_back(slot);
  changes_.characters.emplace_back(text_of(changes));
  change_bytes_ += changes.size();
  // None of a record can be read until all of it has come.
  constexpr std::size_t kLargestGathering = 4096;
  if (change_bytes_ >= kLargestGathering) flush_changes();
}

void Outbox::flush_changes() {
  if (changes_.slots.empty()) return;
  queue(std::exchange(changes_, {}));
  change_bytes_ = 0;
}

void Outbox::queue(const wire::ServerRecord& record) {
  if (!status_) return;
  if (const Status queued = channel_->send(Stream::kRecords, wire::encode(record)); !queued) {
    status_ = located("the viewer cannot keep up with its events", queued.error());
  }
}

void Outbox::send_piece(state::AssetId id, ByteView data) {
  if (!status_) return;
  const Bytes piece = wire::encode(wire::AssetPiece{id, {data.begin(), data.end()}});
  if (const Status queued = channel_->send(Stream::kAssets, piece); !queued) {
    status_ = located("the viewer cannot keep up with its assets", queued.error());
  }
}

void Outbox::send_whole(state::AssetId id, ByteView data) {
  for (std::size_t start = 0; start < data.size(); start += kPieceBytes) {
    send_piece(id, data.subspan(start, std::min(kPieceBytes, data.size() - start)));
  }
  rigs_end_ = queued().assets;
}

void Outbox::send_tables(ByteView tables) {
  send_whole(wire::kTablesAsset, tables);
}

void Outbox::offer(const std::shared_ptr<const room::RigVersion>& rig) {
  if (!offered_.emplace(rig->id, Offered{.wanted = true}).second) return;
  send(wire::RigOffer{rig->id, rig->name, rig->asset->blob()});
  send_whole(rig->id, rig->asset->bytes());
  arriving_.emplace_back(rigs_end_, rig);
}

void Outbox::offer(const room::ClipVersion& clip, bool fetch) {
  const auto [entry, is_new] = offered_.try_emplace(clip.info.id);
  if (!is_new && (entry->second.fetch || !fetch)) return;
  entry->second.fetch = fetch;
  wire::ClipOffer record{clip.info, clip.asset->blob(), fetch && !clip.info.graph};
  // To a released client a graph is a clip whose curves never come, so it is sent joints.
  if (clip.info.graph && has_controls()) {
    record.graph.assign(clip.asset->bytes().begin(), clip.asset->bytes().end());
    for (const auto& part : clip.parts) {
      offer(*part, fetch);
      record.parts.push_back(part->info.id);
    }
  }
  queue(std::move(record));
}

void Outbox::offer_clips_of(const state::Track& track, const room::Catalog& catalog, bool fetch) {
  for_each_clip(track, [&](const state::Playable& clip) {
    const auto version = catalog.find_clip(clip.info->id);
    offer(*version, fetch || track.root_motion);
    note_played(*version);
  });
}

void Outbox::note_played(const room::ClipVersion& clip) {
  const auto offered = offered_.find(clip.info.id);
  if (offered == offered_.end() || std::exchange(offered->second.played, true)) return;
  for (const auto& part : clip.parts) note_played(*part);
  const auto found =
      std::ranges::find(waiting_, &clip, [](const Transfer& each) { return each.clip.get(); });
  if (found == waiting_.end()) return;
  Transfer transfer{found->clip, found->queued, true};
  waiting_.erase(found);
  enqueue(std::move(transfer));
}

void Outbox::enqueue(Transfer transfer) {
  const auto place =
      transfer.played ? std::ranges::partition_point(waiting_, &Transfer::played) : waiting_.end();
  waiting_.insert(place, std::move(transfer));
}

void Outbox::forget(state::AssetId id) {
  if (offered_.erase(id) != 0) send(wire::ForgetAsset{id});
}

void Outbox::want(state::AssetId id, const room::Catalog& catalog) {
  const auto offered = offered_.find(id);
  if (offered == offered_.end() || offered->second.wanted) return;
  offered->second.wanted = true;
  if (auto clip = catalog.find_clip(id); clip && !clip->info.graph)
    enqueue({.clip = std::move(clip), .played = offered->second.played});
}

void Outbox::have(state::AssetId id) {
  if (const auto offered = offered_.find(id); offered != offered_.end())
    offered->second.held = true;
}

bool Outbox::holds(const state::ClipInfo& clip) const {
  if (clip.graph) {
    const auto is_held = [this](const auto& part) { return holds(*part); };
    // A machine's states are tracks of their own.
    return has_controls() &&
           (clip.machine() != nullptr || std::ranges::all_of(clip.parts, is_held));
  }
  const auto offered = offered_.find(clip.id);
  return offered != offered_.end() && offered->second.held;
}

bool Outbox::has_clips_of(const state::Track& track) const {
  bool all = has_controls() || !track.model_space;
  for_each_clip(track, [&](const state::Playable& clip) {
    all = all && holds(*clip.info) && (has_controls() || !clip.binding->differs_in_first_release);
  });
  return all;
}

StreamMark Outbox::queued() const {
  return {channel_->progress(Stream::kRecords).queued, channel_->progress(Stream::kAssets).queued};
}

StreamMark Outbox::sent() const {
  return {channel_->progress(Stream::kRecords).sent, channel_->progress(Stream::kAssets).sent};
}

StreamMark Outbox::acknowledged() const {
  return {channel_->progress(Stream::kRecords).acked, channel_->progress(Stream::kAssets).acked};
}

// An idle window shrinks too, because what it knew of the link goes stale.
void Outbox::resize_clip_window() {
  const net::PathStats& path = channel_->path();
  const std::uint64_t arrived = acknowledged().assets;
  const std::uint64_t newly_arrived = arrived - std::exchange(assets_acknowledged_, arrived);
  const bool queueing =
      path.recent_rtt > path.min_rtt + kToleratedClipJitters * path.jitter + kToleratedClipQueue;
  const std::size_t well_used = well_used_part(clip_window_, path.min_rtt);
  if (waiting_.empty() || queueing) {
    clip_window_ -= clip_window_ / kWindowDecayDivisor;
  } else if (queued().assets - arrived + newly_arrived >= well_used) {
    clip_window_ += newly_arrived / kWindowGrowthDivisor;
  }
  clip_window_ = std::clamp(clip_window_, kPieceBytes, kLargestClipWindow);
}

void Outbox::feed_clips(std::size_t bytes_per_tick) {
  resize_clip_window();
  while (!arriving_.empty() && arriving_.front().first <= acknowledged().assets)
    arriving_.pop_front();
  const std::uint64_t most =
      std::min({queued().assets + clip_window_ / kTicksPerWindow,
                assets_acknowledged_ + clip_window_, sent().assets + bytes_per_tick});
  while (!waiting_.empty() && status_ && queued().assets + kSmallestPiece <= most) {
    Transfer& transfer = waiting_.front();
    const ByteView rest = transfer.clip->asset->bytes().subspan(transfer.queued);
    const ByteView piece =
        rest.first(std::min<std::uint64_t>({kPieceBytes, rest.size(), most - queued().assets}));
    send_piece(transfer.clip->info.id, piece);
    transfer.queued += piece.size();
    if (piece.size() == rest.size()) {
      arriving_.emplace_back(queued().assets, std::move(transfer.clip));
      waiting_.pop_front();
    }
  }
}

}  // namespace posewire::replication
