#include "server/replication/interest/pace.h"

#include <algorithm>

namespace posewire::replication {

Tick Pace::take_turn(Tick tick, Tick interval) {
  last_turn_ = tick;
  turns_[count_++ % turns_.size()] = static_cast<std::uint16_t>(tick);
  const playout::LagChange change = lag_.latest();
  if (change.to == Duration(0)) return interval;  // Its frames are all alike.
  return std::min(interval,
                  1 + (change.at(rate_.time_of(tick + 1)) + TickRate::kSlack) / rate_.interval());
}

room::Drawing Pace::drawing_at(RoomTime display, Mode mode) const {
  room::Drawing drawing{display - lag_.at(display), mode};
  const std::size_t kept = std::min(count_, turns_.size());
  // A viewer waits at the first frame until its lag has passed.
  if (entered_)
    drawing.time =
        std::max(drawing.time, rate_.time_of(kept > 0 && kept == count_ ? turn(kept - 1) : began_));

  const Tick tick = rate_.at_or_before(drawing.time);
  std::size_t from = 0;
  while (from < kept && turn(from) > tick) ++from;
  if (from == 0 || from == kept) return drawing;

  room::Drawing::Frames frames{.from = turn(from), .to = turn(from - 1)};
  if (from + 1 < kept) frames.before = turn(from + 1);
  // The playout delay leaves frames about this long in hand.
  constexpr Tick kInHand = 2;
  if (from > 1 && turn(from - 2) <= rate_.at_or_before(display) + kInHand)
    frames.after = turn(from - 2);
  drawing.frames = frames;
  return drawing;
}

}  // namespace posewire::replication
