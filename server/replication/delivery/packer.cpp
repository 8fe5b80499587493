#include "server/replication/delivery/packer.h"

#include <algorithm>

namespace posewire::replication {
namespace {

using net::Stream;

// Even while it saves up, a viewer hears the time this often, or its playout clock would drift.
constexpr Duration kLongestSilence = std::chrono::milliseconds(200);
// Room for the headers of a pose's entry; and for those of its packet and its seal as well.
constexpr std::size_t kEntryMargin = 64;
constexpr std::size_t kPacketMargin = 128;

}  // namespace

// Not as acknowledgements arrive, but now that the subscriptions are in the cache.
void Packer::learn_fates(Subscriptions& subscriptions, Instant now) {
  for (const Subscription& subscription : subscriptions.all())
    subscription.sender.prefetch_oldest();
  for (const net::Sequence sequence : channel_->update(now)) log_->lose(sequence);
  bool broke = false;
  log_->take_news([&](wire::Slot slot, Tick frame_tick, bool arrived) {
    broke = broke || !arrived;
    if (Subscription* subscription = subscriptions.at(slot))
      arrived ? subscription->sender.acknowledge(frame_tick)
              : subscription->sender.lose(frame_tick);
  });
  if (has_chains_)
    policy_.update(channel_->path(), broke, flow_.spent_on_poses(),
                   channel_->path_mtu() == net::kMaxPayloadBytes);
}

void Packer::begin(Subscriptions& subscriptions, const room::TickState& state, Instant now) {
  learn_fates(subscriptions, now);
  const std::size_t allowance = budget_.allowance(now, channel_->path());
  outbox_->feed_clips(allowance);
  // The assets' share is saved up too, or a small budget would give them nothing but slivers.
  const auto per_tick = static_cast<std::size_t>(static_cast<double>(budget_.rate()) *
                                                 to_seconds(state.rate.interval()));
  asset_credit_ = std::min(asset_credit_ + per_tick / (outbox_->is_sending_rig() ? 2 : 4),
                           per_tick + net::kMaxPayloadBytes);
  flow_.begin(now, state.tick, allowance, policy_.wants_parity());

  // It saves up twice the size that did not fit, since the pose will have changed by then.
  const std::size_t blocked = scheduler_.blocked_bytes();
  saving_up_ =
      flow_.room_for_entries() < std::min(2 * blocked, codec::kMaxPartBytes + kEntryMargin);
  if (saving_up_) return;
  const std::size_t reserved = blocked != 0 ? std::min(allowance, blocked + kPacketMargin) : 0;
  // Rough poses are better than late events, or than characters that have to leave.
  const bool is_behind = outbox_->unsent() > budget_.rate() / 3;
  // A small allowance cannot be shared out, and nothing shows without the rig, so they take turns.
  if (is_behind && outbox_->is_sending_rig() && rigs_turn_)
    flow_.add_stream(Stream::kAssets, allowance);
  flow_.add_stream(Stream::kRecords, (allowance - reserved) * (is_behind ? 3 : 2) / 4);
  const std::size_t for_assets = std::min(asset_credit_, allowance / (is_behind ? 8 : 2));
  flow_.add_stream(Stream::kAssets, for_assets);
  asset_credit_ -= for_assets;
  scheduler_.plan(subscriptions, outbox_->sent(), state.tick, flow_.room_for_entries(),
                  policy_.chains());
}

void Packer::request(ReplicatedRoom& room) {
  if (!saving_up_) scheduler_.request(room);
}

ViewerTraffic Packer::finish(Tick tick) {
  const std::size_t frames = saving_up_ ? 0 : scheduler_.send(outbox_->acknowledged(), tick, flow_);
  const bool blocked = scheduler_.blocked_bytes() != 0;
  if (!blocked) {
    flow_.add_stream(Stream::kRecords, flow_.allowance());
    flow_.add_stream(Stream::kAssets, flow_.allowance());
  }
  flow_.finish(!blocked || flow_.now() - last_sent_ >= kLongestSilence);

  if (flow_.spent() != 0) {
    budget_.spend(flow_.spent());
    rigs_turn_ = flow_.spent_on_assets() == 0;
    last_sent_ = flow_.now();
  }
  return {flow_.spent(), flow_.spent_on_poses(), flow_.spent_on_assets(), frames};
}

}  // namespace posewire::replication
