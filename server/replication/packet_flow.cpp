#include "server/replication/packet_flow.h"

#include <algorithm>
#include <ranges>

namespace posewire::replication {
namespace {

constexpr std::size_t kMostPacketsLogged = 2048;
constexpr std::size_t kUsualOverhead = net::kMaxSealBytes + 24;

}  // namespace

// Viewers are served one at a time, so those of a thread share this memory.
struct PacketFlow::OpenPacket {
  wire::EntryWriter entries;
  std::vector<PacketLog::Frame> frames;
};

void PacketLog::add(net::Sequence sequence, Tick tick, std::vector<Frame>& carried) {
  if (count_ == kMostPacketsLogged) {
    first_ = (first_ + 1) % packets_.size();
    --count_;
  } else if (count_ == packets_.size()) {
    std::ranges::rotate(packets_, packets_.begin() + static_cast<std::ptrdiff_t>(first_));
    first_ = 0;
    packets_.emplace_back();
  }
  Packet& packet = at(count_++);
  packet.sequence = sequence;
  packet.tick = tick;
  packet.frames.assign(carried.begin(), carried.end());
  carried.clear();
}

const PacketLog::Packet* PacketLog::find(net::Sequence sequence) const {
  const auto indices = std::views::iota(std::size_t{0}, count_);
  const auto found = std::ranges::lower_bound(
      indices, sequence, {}, [this](std::size_t index) { return at(index).sequence; });
  return found != indices.end() && at(*found).sequence == sequence ? &at(*found) : nullptr;
}

void PacketLog::forget_before(Tick tick) {
  for (; count_ > 0 && at(0).tick < tick; --count_) first_ = (first_ + 1) % packets_.size();
}

PacketFlow::PacketFlow(net::Channel& channel, PacketLog& log, const SendPayload& send, Instant now,
                       Tick tick, std::size_t allowance)
    : channel_(&channel), log_(&log), send_(&send), now_(now), tick_(tick), allowance_(allowance) {
  thread_local OpenPacket shared;
  open_ = &shared;
}

bool PacketFlow::open() {
  if (limit_ != 0) return true;
  if (spent_ + net::kMaxSealBytes + net::Channel::kMinPacketBytes > allowance_) return false;
  limit_ = std::min(net::kMaxPayloadBytes, allowance_ - spent_ - net::kMaxSealBytes);
  has_records_ = false;
  has_assets_ = false;
  open_->entries.clear();
  channel_->begin_packet(now_, tick_, limit_);
  return true;
}

void PacketFlow::close() {
  if (limit_ == 0) return;
  if (!open_->frames.empty()) channel_->add_poses(open_->entries.bytes());
  const net::Channel::Outgoing packet = channel_->finish_packet();
  const std::size_t sent = (*send_)(packet.payload);
  spent_ += sent;
  spent_on_poses_ += open_->entries.bytes().size();
  spent_on_assets_ += packet.asset_bytes == packet.payload.size() ? sent : packet.asset_bytes;
  if (!open_->frames.empty()) log_->add(packet.sequence, tick_, open_->frames);
  limit_ = 0;
}

void PacketFlow::add_stream(net::Stream stream, std::size_t share) {
  const bool records = stream == net::Stream::kRecords;
  bool& added = records ? has_records_ : has_assets_;
  while (share > 0 && channel_->has_data(stream)) {
    if (added || !open_->frames.empty()) close();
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
  if (limit_ != 0 && open_->entries.add(entry, channel_->room())) return true;
  const std::size_t in_open_packet =
      limit_ == 0 ? 0
                  : limit_ - channel_->room() + open_->entries.bytes().size() + net::kMaxSealBytes;
  if (spent_ + in_open_packet + kUsualOverhead + entry.bytes.size() > allowance_) return false;
  close();
  return open() && open_->entries.add(entry, channel_->room());
}

void PacketFlow::note_frame(wire::Slot slot, Tick frame_tick) {
  open_->frames.push_back({slot, static_cast<std::uint32_t>(tick_ - frame_tick)});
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
