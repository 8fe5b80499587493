#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "common/base/time.h"
#include "common/protocol/in_between_codec.h"

namespace posewire::sdk {

// One character's in-betweens, for the stretches that it has yet to be drawn in.
class InBetweenBuffer {
 public:
  // Of the stretch that begins at `tick`. False if they are malformed.
  bool add(Tick tick, ByteView bytes, const anim::Rig& rig) {
    if (stretches_.size() == kMostStretches) forget_first();
    // Enough for all but a wild moment, so that a steady frame allocates nothing.
    keys_.reserve(playout::InBetween::kMost);
    stretches_.reserve(8);
    const std::size_t before = keys_.size();
    if (!wire::decode_in_betweens(bytes, rig, keys_)) return false;
    stretches_.push_back({tick, keys_.size() - before});
    return true;
  }

  std::span<const playout::InBetween> from(Tick tick) const {
    std::size_t first = 0;
    for (const Stretch& stretch : stretches_) {
      if (stretch.tick == tick) return std::span(keys_).subspan(first, stretch.count);
      first += stretch.count;
    }
    return {};
  }

  void forget_before(Tick tick) {
    while (!stretches_.empty() && stretches_.front().tick < tick) forget_first();
  }

 private:
  // The longest playout delay at the highest tick rate.
  static constexpr std::size_t kMostStretches = 128;

  struct Stretch {
    Tick tick;
    std::size_t count;
  };

  void forget_first() {
    keys_.erase(keys_.begin(),
                keys_.begin() + static_cast<std::ptrdiff_t>(stretches_.front().count));
    stretches_.erase(stretches_.begin());
  }

  std::vector<Stretch> stretches_;  // As they came.
  playout::InBetweens keys_;        // Of each in turn.
};

}  // namespace posewire::sdk
