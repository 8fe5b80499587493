#pragma once

#include <posewire/client.h>

#include <cstdint>
#include <span>
#include <vector>

#include "server/room/rewind.h"
#include "server/room/room.h"
#include "tools/simulate/histogram.h"

namespace posewire::sim {

// A character's true joints in the world at a time in its history. Asking the same twice in a row
// costs one evaluation.
class TruePose {
 public:
  std::span<const WorldTransform> at(const room::TickState& state,
                                     const room::CharacterState& character, RoomTime time);
  // Of the last call.
  std::span<const float> properties() const { return properties_; }

 private:
  struct Question {
    const room::CharacterInfo* character = nullptr;
    room::CharacterId id = 0;  // Another character may come to have the same address.
    Tick newest = 0;           // A time is clamped to the history.
    RoomTime time;
    bool operator==(const Question&) const = default;
  };

  Question last_;
  room::Rewinder rewinder_;
  std::span<const float> properties_;
  std::vector<anim::ModelJoint> model_;
  std::vector<WorldTransform> world_;
};

// The furthest apart of any joint.
double worst_distance(std::span<const WorldTransform> first,
                      std::span<const WorldTransform> second);

// Compares what clients draw with what a room knows: one sample for each character in each frame.
class DisplayMeter {
 public:
  // Its error is left out within a tick of a cut, where the room no longer has the character, and
  // if it is `predicted`, when it is meant to differ.
  void sample(const Character& drawn, const room::Room& truth, bool predicted = false);
  // The two halves of a sample, for a drawing that has to wait until the truth is known.
  void count(const Character& drawn);
  void compare(std::span<const WorldTransform> drawn, const room::TickState& truth,
               const room::CharacterState& character, RoomTime time);

  const Histogram& error() const { return error_; }  // In metres.
  double starved() const {
    return samples_ == 0 ? 0 : static_cast<double>(starved_) / static_cast<double>(samples_);
  }

 private:
  TruePose true_pose_;
  Histogram error_;
  std::uint64_t samples_ = 0;
  std::uint64_t starved_ = 0;
};

}  // namespace posewire::sim
