#pragma once

#include <cstdint>

#include "common/net/channel/channel.h"
#include "common/net/ring.h"
#include "common/protocol/records.h"

namespace posewire::replication {

// Remembers which frames each recent packet carried, to turn its acknowledgement into theirs.
class PacketLog {
 public:
  // Notes a frame of the open packet, and how many ticks older than that packet it is.
  void add_frame(wire::Slot slot, Tick delay) {
    frames_.push_back({slot, static_cast<std::uint32_t>(delay)});
    ++open_frames_;
  }
  bool has_open_frames() const { return open_frames_ > 0; }
  void close_packet(net::Sequence sequence, Tick tick);

  // Does nothing if the packet carried no frames, or is too old to matter.
  void acknowledge(net::Sequence sequence);

  // Visits the slot and tick of each frame acknowledged since the last call, oldest first.
  template <typename Visit>
  void take_acknowledged(Visit&& visit) {
    std::size_t first = 0;
    for (std::size_t index = 0; index < packets_.size(); first += packets_[index++].frames) {
      Packet& packet = packets_[index];
      if (packet.state != State::kAcknowledged) continue;
      packet.state = State::kDone;
      for (std::size_t frame = first; frame < first + packet.frames; ++frame)
        visit(frames_[frame].slot, packet.tick - frames_[frame].delay);
    }
    forget_finished();
  }

 private:
  enum class State : std::uint8_t { kSent, kAcknowledged, kDone };
  struct Packet {
    net::Sequence sequence = 0;
    Tick tick = 0;
    std::uint32_t frames = 0;
    State state = State::kSent;
  };
  struct Frame {
    wire::Slot slot = 0;
    std::uint32_t delay = 0;
  };

  void forget_oldest();
  void forget_finished();

  net::Ring<Packet> packets_;
  net::Ring<Frame> frames_;  // Of all those packets in turn, and then of the open one.
  std::uint32_t open_frames_ = 0;
  Tick newest_acknowledged_ = 0;
};

}  // namespace posewire::replication
