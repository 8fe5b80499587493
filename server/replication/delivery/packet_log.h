#pragma once

#include <cstdint>

#include "common/net/channel/channel.h"
#include "common/net/ring.h"
#include "common/protocol/records.h"

namespace posewire::replication {

// Remembers which frames each recent packet carried, to turn its fate into theirs.
class PacketLog {
 public:
  // Notes a frame of the open packet, and how many ticks older than that packet it is.
  void add_frame(wire::Slot slot, Tick delay) {
    frames_.push_back({slot, static_cast<std::uint32_t>(delay)});
    ++open_frames_;
  }
  bool has_open_frames() const { return open_frames_ > 0; }
  // If it `is_protected`, its loss is not final until the fate of its parity is known.
  void close_packet(net::Sequence sequence, Tick tick, bool is_protected = false);
  // Of the protected packets since the last call. With no `sequence`, none could be sent.
  void note_parity(std::optional<net::Sequence> sequence, Tick tick);

  // These do nothing if the packet is not logged, or is too old to matter.
  void acknowledge(net::Sequence sequence);
  void lose(net::Sequence sequence);

  // Visits the slot and tick of each frame whose fate has been learnt since the last call, oldest
  // first, with whether it arrived. One that was lost may yet turn out to have.
  template <typename Visit>
  void take_news(Visit&& visit) {
    std::size_t first = 0;
    for (std::size_t index = 0; index < packets_.size(); first += packets_[index++].frames) {
      Packet& packet = packets_[index];
      const bool arrived = packet.state == State::kAcknowledged;
      if (!arrived && (packet.state != State::kMissing || may_be_repaired(index))) continue;
      packet.state = arrived ? State::kDone : State::kLost;
      for (std::size_t frame = first; frame < first + packet.frames; ++frame)
        visit(frames_[frame].slot, packet.tick - frames_[frame].delay, arrived);
    }
    forget_finished();
  }

 private:
  enum class State : std::uint8_t { kSent, kMissing, kLost, kAcknowledged, kDone };
  struct Packet {
    net::Sequence sequence = 0;
    Tick tick = 0;
    std::uint32_t frames = 0;  // None if it is parity.
    State state = State::kSent;
    bool is_protected = false;
  };
  struct Frame {
    wire::Slot slot = 0;
    std::uint32_t delay = 0;
  };

  Packet* find(net::Sequence sequence);
  bool may_be_repaired(std::size_t index) const;
  void forget_oldest();
  void forget_finished();

  net::Ring<Packet> packets_;
  net::Ring<Frame> frames_;  // Of all those packets in turn, and then of the open one.
  std::uint32_t open_frames_ = 0;
  Tick newest_acknowledged_ = 0;
};

}  // namespace posewire::replication
