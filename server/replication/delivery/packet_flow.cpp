#include "server/replication/delivery/packet_flow.h"

#include <algorithm>

namespace posewire::replication {
namespace {

// What a packet costs besides its content: its seal, and about this for its tick and
// acknowledgements.
constexpr std::size_t kUsualOverhead = net::kMaxSealBytes + 24;

// Parity follows so many packets of poses. It also follows those of so many ticks, or the first
// would be repaired too late to be drawn.
constexpr std::size_t kLargestGroup = 7;
constexpr Tick kLongestGroup = 4;

// The system can send a run of packets as one if all but the last are of one size, which halves its
// work for three. So the first full packet sets the size, and the next are padded by up to this.
constexpr std::size_t kMostPadding = 48;

}  // namespace

void PacketFlow::begin(Instant now, Tick tick, std::size_t allowance, bool protects) {
  now_ = now;
  tick_ = tick;
  allowance_ = allowance;
  spent_ = spent_on_poses_ = spent_on_assets_ = segment_ = even_share_ = 0;
  protects_ = protects;
  send_parity_if_due(false);
}

// If the allowance has no room for it, it goes first in the next tick.
void PacketFlow::send_parity_if_due(bool ends_tick) {
  const Tick ticks = tick_ - group_began_ + (ends_tick ? 1 : 0);
  if (parity_.members() == 0 ||
      (protects_ && parity_.members() < kLargestGroup && ticks < kLongestGroup))
    return;
  const std::size_t size = parity_.size() + net::kMaxPayloadBytes - net::kMaxProtectedBytes;
  const bool fits = spent_ + size + net::kMaxSealBytes <= allowance_;
  if (!fits && protects_ && tick_ - group_began_ < kLongestGroup) return;
  const net::Sequence sequence = channel_->next_sequence();
  const ByteView parity = parity_.finish(sequence);
  if (!fits || parity.empty()) return log_->note_parity(std::nullopt, tick_);
  channel_->begin_packet(now_, tick_, size);
  log_->note_parity(channel_->add_parity(parity) ? std::optional(sequence) : std::nullopt, tick_);
  spent_ += send_(channel_->finish_packet().payload, now_);
}

bool PacketFlow::open() {
  if (limit_ != 0) return true;
  if (spent_ + net::kMaxSealBytes + net::Channel::kMinPacketBytes > allowance_) return false;
  limit_ = std::min(protects_ ? net::kMaxProtectedBytes : channel_->largest_packet(now_),
                    allowance_ - spent_ - net::kMaxSealBytes);
  for (const std::size_t size : {segment_, even_share_}) {
    if (size != 0) limit_ = std::min(limit_, size);
  }
  has_records_ = false;
  has_assets_ = false;
  entries_.clear();
  channel_->begin_packet(now_, tick_, limit_);
  return true;
}

void PacketFlow::close() {
  if (limit_ == 0) return;
  if (log_->has_open_frames()) channel_->add_poses(entries_.bytes());
  const net::Channel::Outgoing packet = channel_->finish_packet();
  const std::size_t sent = send_(packet.payload, now_);
  spent_ += sent;
  spent_on_poses_ += entries_.bytes().size();
  spent_on_assets_ += packet.asset_bytes == packet.payload.size() ? sent : packet.asset_bytes;
  if (protects_ && log_->has_open_frames()) {
    if (parity_.members() == 0) group_began_ = tick_;
    parity_.add(packet.sequence, packet.payload);
  }
  log_->close_packet(packet.sequence, tick_, protects_);
  limit_ = segment_ = 0;
  send_parity_if_due(false);
}

void PacketFlow::close_full(std::size_t next_entry) {
  const std::size_t unused = limit_ == 0 ? 0 : channel_->room() - entries_.bytes().size();
  const bool joins_run = log_->has_open_frames() && entries_.can_pad() && unused <= kMostPadding;
  const bool pads = joins_run && limit_ == segment_;
  const std::size_t size = pads ? limit_ : limit_ - unused;
  if (pads) entries_.pad(channel_->room());
  close();
  const std::size_t needed = next_entry + 2 * kUsualOverhead;
  if (joins_run && size >= needed) segment_ = size;
  if (even_share_ < needed) even_share_ = 0;
}

// Parity is as large as the largest packet of its group, so a nearly empty one would cost as much
// to protect as a full one.
void PacketFlow::expect_entries(std::size_t bytes) {
  constexpr std::size_t kUsable = net::kMaxProtectedBytes - kUsualOverhead - kMostPadding;
  const std::size_t packets = bytes / kUsable + 1;
  if (protects_ && packets > 1) even_share_ = bytes / packets + kUsualOverhead + kMostPadding;
}

void PacketFlow::add_stream(net::Stream stream, std::size_t share) {
  const bool records = stream == net::Stream::kRecords;
  bool& added = records ? has_records_ : has_assets_;
  while (share > 0 && channel_->has_data(stream)) {
    if (added || log_->has_open_frames()) close();
    const bool fresh = limit_ == 0;
    if (!open()) return;
    const std::size_t used = records ? channel_->add_records(share) : channel_->add_assets(share);
    added = true;
    if (used == 0 && fresh) return;
    // What is left of a share may be too little to be worth a packet.
    share = used + kUsualOverhead < share ? share - used : 0;
  }
}

bool PacketFlow::add_entry(const wire::PoseEntry& entry) {
  if (limit_ != 0 && entries_.add(entry, channel_->room())) return true;
  const std::size_t in_open_packet =
      limit_ == 0 ? 0 : limit_ - channel_->room() + entries_.bytes().size() + net::kMaxSealBytes;
  if (spent_ + in_open_packet + kUsualOverhead + entry.size() > allowance_) return false;
  close_full(entry.size());
  return open() && entries_.add(entry, channel_->room());
}

std::size_t PacketFlow::room_for_entries() const {
  const std::size_t in_open_packet = limit_ == 0 ? 0 : limit_ - channel_->room();
  const std::size_t left = allowance_ - std::min(allowance_, spent_ + in_open_packet);
  const std::size_t overhead = (left / net::kMaxPayloadBytes + 1) * kUsualOverhead;
  return left - std::min(left, overhead);
}

void PacketFlow::finish(bool heartbeat) {
  if (heartbeat && spent_ == 0) open();
  close();
  send_parity_if_due(true);
}

void PacketFlow::send_goodbye(const Error& reason, Instant now) {
  constexpr int kCopies = 5;  // At 20% loss, all go missing once in 3,000 times.
  const Bytes goodbye = wire::encode_goodbye(reason);
  for (int copy = 0; copy < kCopies; ++copy) {
    channel_->begin_packet(now, std::nullopt);
    channel_->add_poses(goodbye);
    send_(channel_->finish_packet().payload, now);
  }
}

}  // namespace posewire::replication
