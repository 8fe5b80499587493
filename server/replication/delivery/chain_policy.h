#pragma once

#include <cstddef>
#include <cstdint>

#include "common/net/channel/path_stats.h"
#include "posewire/types.h"

namespace posewire::replication {

// Chooses how one viewer's frames are coded, from what its link has lately lost.
//
// A break in a chain freezes the characters of one packet for a round trip and a little more. The
// aim is the fewest bytes with which well under 1% of what is drawn is frozen so.
class ChainPolicy {
 public:
  // Call once a tick. `broke` is whether a packet with frames has been lost for good since the
  // last. Parity needs a path that carries packets of the full size.
  void update(const net::PathStats& path, bool broke, std::size_t pose_bytes,
              bool fits_parity = true);

  // A viewer that evaluates the clips itself has little to save, and is exact but for such freezes.
  void set_mode(Mode mode) { may_use_parity_ = mode == Mode::kJoints; }

  bool chains() const { return delivery_ != Delivery::kBaselines && !is_unheard_; }
  bool wants_parity() const { return delivery_ == Delivery::kChainWithParity; }

 private:
  enum class Delivery : std::uint8_t { kBaselines, kChain, kChainWithParity };

  Delivery choose(bool fits_parity) const;

  Delivery delivery_ = Delivery::kBaselines;
  bool may_use_parity_ = false;
  bool is_unheard_ = false;
  std::uint64_t acked_ = 0;  // As of the last update.
  std::uint64_t lost_ = 0;
  std::uint64_t acked_by_last_loss_ = 0;
  // These fade as more packets are counted.
  double packets_ = 0;
  double losses_ = 0;
  double breaks_ = 0;
  double pose_bytes_ = 0;  // A tick.
};

}  // namespace posewire::replication
