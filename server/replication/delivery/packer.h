// Shares out one viewer's allowance for a tick among records, assets and poses.
//
// Each kind is sure of a share, so that none can stall another. Records go first and may take half,
// or three quarters while they pile up.
// Assets follow with a quarter of the budget's rate, or half while a rig is on its way, since no
// pose can be shown without it. Poses take what is left, and what they leave goes back to the other
// two. A pose that is larger than a tick's whole allowance goes once enough has been saved up.
#pragma once

#include <cstdint>
#include <utility>

#include "common/net/channel/send_budget.h"
#include "server/replication/delivery/chain_policy.h"
#include "server/replication/delivery/packet_flow.h"
#include "server/replication/delivery/pose_scheduler.h"

namespace posewire::replication {

// What was sent to viewers. Bytes are of whole datagrams.
struct ViewerTraffic {
  std::uint64_t bytes = 0;
  std::uint64_t pose_bytes = 0;
  std::uint64_t asset_bytes = 0;
  std::uint64_t frames = 0;

  ViewerTraffic& operator+=(const ViewerTraffic& more) {
    bytes += more.bytes;
    pose_bytes += more.pose_bytes;
    asset_bytes += more.asset_bytes;
    frames += more.frames;
    return *this;
  }
};

class Packer {
 public:
  // All that it refers to must outlive it.
  Packer(net::Channel& channel, Outbox& outbox, PacketLog& log, net::SendBudget budget,
         SendPayload send)
      : channel_(&channel),
        outbox_(&outbox),
        log_(&log),
        budget_(std::move(budget)),
        flow_(channel, log, std::move(send)) {}

  void set_format(wire::EntryFormat format) {
    flow_.set_format(format);
    has_chains_ = format == wire::EntryFormat::kWithChains;
  }
  void prefer(const wire::Preferences& preferences) {
    budget_.set_cap(preferences.budget);
    policy_.set_mode(preferences.mode);
    scheduler_.terms_changed();
  }

  // A tick's three steps: the reliable streams' shares, and a list of the poses that might fit
  // after them; the request for those poses; and once they are coded, the rest.
  void begin(Subscriptions& subscriptions, const room::TickState& state, Instant now);
  void request(ReplicatedRoom& room);
  ViewerTraffic finish(Tick tick);

  void send_goodbye(const Error& reason, Instant now) { flow_.send_goodbye(reason, now); }

 private:
  void learn_fates(Subscriptions& subscriptions, Instant now);

  net::Channel* channel_;
  Outbox* outbox_;
  PacketLog* log_;
  net::SendBudget budget_;
  PacketFlow flow_;
  PoseScheduler scheduler_;
  ChainPolicy policy_;
  bool has_chains_ = false;
  bool saving_up_ = false;  // For a large pose, so that nothing else is sent in this tick.
  bool rigs_turn_ = false;
  std::size_t asset_credit_ = 0;
  Instant last_sent_;
};

}  // namespace posewire::replication
