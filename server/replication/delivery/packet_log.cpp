#include "server/replication/delivery/packet_log.h"

#include <algorithm>
#include <ranges>
#include <utility>

namespace posewire::replication {
namespace {

constexpr std::size_t kMostPacketsLogged = 2048;
// No word is coming of a packet that is this many ticks older than one that was acknowledged.
constexpr Tick kLongestReordering = 16;

}  // namespace

void PacketLog::close_packet(net::Sequence sequence, Tick tick, bool is_protected) {
  if (!has_open_frames()) return;
  while (packets_.size() >= kMostPacketsLogged) forget_oldest();
  packets_.push_back({sequence, tick, std::exchange(open_frames_, 0), State::kSent, is_protected});
}

void PacketLog::note_parity(std::optional<net::Sequence> sequence, Tick tick) {
  if (sequence) return packets_.push_back({*sequence, tick});
  for (std::size_t index = packets_.size(); index > 0 && packets_[index - 1].is_protected; --index)
    packets_[index - 1].is_protected = false;
}

PacketLog::Packet* PacketLog::find(net::Sequence sequence) {
  const auto indices = std::views::iota(std::size_t{0}, packets_.size());
  const auto found = std::ranges::lower_bound(
      indices, sequence, {}, [this](std::size_t index) { return packets_[index].sequence; });
  return found != indices.end() && packets_[*found].sequence == sequence ? &packets_[*found]
                                                                         : nullptr;
}

void PacketLog::acknowledge(net::Sequence sequence) {
  Packet* packet = find(sequence);
  if (packet == nullptr || packet->state >= State::kAcknowledged) return;
  packet->state = State::kAcknowledged;
  newest_acknowledged_ = std::max(newest_acknowledged_, packet->tick);
}

void PacketLog::lose(net::Sequence sequence) {
  if (Packet* packet = find(sequence); packet != nullptr && packet->state == State::kSent)
    packet->state = State::kMissing;
}

// A repair is acknowledged together with the last of its group to arrive.
bool PacketLog::may_be_repaired(std::size_t index) const {
  if (!packets_[index].is_protected) return false;
  while (++index < packets_.size()) {
    if (packets_[index].state == State::kSent) return true;
    if (packets_[index].frames == 0) return false;
  }
  return true;
}

void PacketLog::forget_oldest() {
  for (std::uint32_t left = packets_.front().frames; left > 0; --left) frames_.pop_front();
  packets_.pop_front();
}

void PacketLog::forget_finished() {
  while (!packets_.empty()) {
    const Packet& oldest = packets_.front();
    const bool is_past_hope =
        oldest.state == State::kLost && oldest.tick < newest_acknowledged_ - kLongestReordering;
    if (oldest.state != State::kDone && !is_past_hope) return;
    forget_oldest();
  }
}

}  // namespace posewire::replication
