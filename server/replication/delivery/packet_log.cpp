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

void PacketLog::close_packet(net::Sequence sequence, Tick tick) {
  if (!has_open_frames()) return;
  if (packets_.size() == kMostPacketsLogged) forget_oldest();
  packets_.push_back({sequence, tick, std::exchange(open_frames_, 0)});
}

void PacketLog::acknowledge(net::Sequence sequence) {
  const auto indices = std::views::iota(std::size_t{0}, packets_.size());
  const auto found = std::ranges::lower_bound(
      indices, sequence, {}, [this](std::size_t index) { return packets_[index].sequence; });
  if (found == indices.end()) return;
  Packet& packet = packets_[*found];
  if (packet.sequence != sequence || packet.state != State::kSent) return;
  packet.state = State::kAcknowledged;
  newest_acknowledged_ = std::max(newest_acknowledged_, packet.tick);
}

void PacketLog::forget_oldest() {
  for (std::uint32_t left = packets_.front().frames; left > 0; --left) frames_.pop_front();
  packets_.pop_front();
}

void PacketLog::forget_finished() {
  while (!packets_.empty() && (packets_.front().state == State::kDone ||
                               packets_.front().tick < newest_acknowledged_ - kLongestReordering)) {
    forget_oldest();
  }
}

}  // namespace posewire::replication
