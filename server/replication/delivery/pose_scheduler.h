#pragma once

#include <cstddef>
#include <vector>

#include "server/replication/delivery/packet_flow.h"
#include "server/replication/interest/sight.h"

namespace posewire::replication {

// Spends what a tick's allowance has for poses. When not all fit, those that have gathered the most
// priority go first: the near gather it faster, and whoever waits keeps gathering, so none starves.
class PoseScheduler {
 public:
  // Returns the number of frames sent.
  std::size_t send(Sight& sight, const Outbox& outbox, Tick tick, PacketFlow& flow);

  // The size of the entry at the head of the queue if the last tick could send none, else 0.
  std::size_t blocked_bytes() const { return blocked_bytes_; }

 private:
  struct Turn {
    View* view = nullptr;
    float priority = 0;
    std::size_t entries = 0;
  };

  void gather(Sight& sight, StreamMark sent, Tick tick);
  void choose(Tick tick, std::size_t room);

  std::vector<Turn> turns_;
  bool short_of_room_ = true;
  std::size_t blocked_bytes_ = 0;
};

}  // namespace posewire::replication
