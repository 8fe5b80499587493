#include "server/replication/delivery/packet_flow.h"

#include <algorithm>

namespace posewire::replication {
namespace {

constexpr std::size_t kUsualOverhead = net::kMaxSealBytes + 24;

// Viewers are served one at a time, so they can share this.
thread_local wire::EntryWriter open_entries;

}  // namespace

PacketFlow::PacketFlow(net::Channel& channel, PacketLog& log, const SendPayload& send, Instant now,
                       Tick tick, std::size_t allowance)
    : channel_(&channel), log_(&log), send_(&send), now_(now), tick_(tick), allowance_(allowance) {}

bool PacketFlow::open() {
  if (limit_ != 0) return true;
  if (spent_ + net::kMaxSealBytes + net::Channel::kMinPacketBytes > allowance_) return false;
  limit_ = std::min(net::kMaxPayloadBytes, allowance_ - spent_ - net::kMaxSealBytes);
  has_records_ = false;
  has_assets_ = false;
  open_entries.clear();
  channel_->begin_packet(now_, tick_, limit_);
  return true;
}

void PacketFlow::close() {
  if (limit_ == 0) return;
  if (log_->has_open_frames()) channel_->add_poses(open_entries.bytes());
  const net::Channel::Outgoing packet = channel_->finish_packet();
  const std::size_t sent = (*send_)(packet.payload);
  spent_ += sent;
  spent_on_poses_ += open_entries.bytes().size();
  spent_on_assets_ += packet.asset_bytes == packet.payload.size() ? sent : packet.asset_bytes;
  log_->close_packet(packet.sequence, tick_);
  limit_ = 0;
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
  if (limit_ != 0 && open_entries.add(entry, channel_->room())) return true;
  const std::size_t in_open_packet =
      limit_ == 0 ? 0
                  : limit_ - channel_->room() + open_entries.bytes().size() + net::kMaxSealBytes;
  if (spent_ + in_open_packet + kUsualOverhead + entry.bytes.size() > allowance_) return false;
  close();
  return open() && open_entries.add(entry, channel_->room());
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
}

}  // namespace posewire::replication
