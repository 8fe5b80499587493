#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "common/base/copy_on_write.h"
#include "common/base/math.h"
#include "common/base/time.h"
#include "common/protocol/rigging_controls.h"
#include "common/state/evaluate.h"

namespace posewire::room {

using CharacterId = std::uint64_t;  // Rises with each spawn in a room.

// The part of a Sample that most characters lack.
struct Rigging {
  std::optional<wire::Mount> mount;
  Placement offset;  // From that.
  std::vector<anim::Constraint> constraints;
};

// What a character's tracks cannot tell about one tick. The rest is evaluated again when needed.
struct Sample {
  CharacterId character = 0;
  Placement root;              // In the world, even if it is attached.
  std::uint8_t teleports = 0;  // These count cuts, of the root and of the pose, and may wrap.
  std::uint8_t jumps = 0;
  std::uint8_t detaches = 0;  // No cut in the world, but one from an offset to a place.
  std::vector<state::Override> overrides;  // By joint.
  std::shared_ptr<Rigging> rigging;        // Written only while no other sample has it.

  std::optional<wire::Mount> mount() const { return rigging ? rigging->mount : std::nullopt; }
  std::span<const anim::Constraint> constraints() const {
    return rigging ? rigging->constraints : std::span<const anim::Constraint>();
  }
};

// The samples of a room's most recent ticks.
class History {
 public:
  History(Tick first, std::size_t length) : ticks_(length), first_(first), end_(first) {}

  std::size_t length() const { return ticks_.size(); }
  Tick oldest() const { return std::max(first_, end_ - static_cast<Tick>(length())); }

  // By character id. The tick must be in the history.
  std::span<const Sample> at(Tick tick) const { return *ticks_[place_of(tick)]; }

  // The next tick's samples, still holding whatever they did, so that their memory is reused.
  std::span<Sample> extend(std::size_t characters) {
    std::vector<Sample>& samples = ticks_[place_of(end_++)].edit();
    samples.resize(characters);
    return samples;
  }

 private:
  std::size_t place_of(Tick tick) const {
    return static_cast<std::size_t>(tick - first_) % length();
  }

  std::vector<CopyOnWrite<std::vector<Sample>>> ticks_;
  Tick first_;
  Tick end_;
};

}  // namespace posewire::room
