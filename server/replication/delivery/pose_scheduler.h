#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "server/replication/delivery/in_between_quota.h"
#include "server/replication/delivery/packet_flow.h"
#include "server/replication/interest/subscriptions.h"
#include "server/replication/replicated_room.h"

namespace posewire::replication {

// Spends what a tick's allowance has for poses. When not all fit, those that have gathered the most
// priority go first: the near gather it faster, and whoever waits keeps gathering, so none starves.
class PoseScheduler {
 public:
  // Lists the poses that are due, as far as `room` bytes might hold them. `sent` is how far the
  // reliable streams have gone out: a pose may set out right behind its character's introduction.
  void plan(Subscriptions& subscriptions, StreamMark sent, Tick tick, std::size_t room,
            bool may_chain);
  // Asks for those poses, once the subscriptions have their streams.
  void request(ReplicatedRoom& room);
  // Adds as many as fit, once they are coded, and returns their number. A pose may overtake its
  // introduction and be dropped, so it can serve as a baseline only if that has `arrived`.
  std::size_t send(StreamMark arrived, Tick tick, PacketFlow& flow);

  void terms_changed() { quota_.restart(); }

  // The size of the entry at the head of the queue if the last tick could send none, else 0.
  std::size_t blocked_bytes() const { return blocked_bytes_; }

 private:
  // It repeats what request() needs, so that the tick's serial phase touches no subscription.
  struct Turn {
    Subscription* subscription = nullptr;
    const ReplicatedCharacter* character = nullptr;  // Null if it needs no new frame.
    FrameStream* stream = nullptr;                   // Null if it has yet to subscribe.
    Lineage baselines{};
    float priority = 0;
    std::uint16_t request = 0;
    std::uint8_t entries = 0;
    bool with_in_betweens = false;
  };

  void rank(std::size_t room);
  void charge_in_betweens();
  std::size_t choose(Tick tick, std::size_t room);

  std::vector<Turn> turns_;
  bool short_of_room_ = true;
  bool left_some_out_ = false;
  double bytes_per_turn_ = 0;  // In the last tick, if not all its turns were taken; else 0.
  std::size_t blocked_bytes_ = 0;
  InBetweenQuota quota_;
};

}  // namespace posewire::replication
