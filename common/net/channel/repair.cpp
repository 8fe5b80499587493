#include "common/net/channel/repair.h"

#include <algorithm>

namespace posewire::net {
namespace {

using namespace std::chrono_literals;

// In one packet. It leaves more than half of the packet for poses.
constexpr std::size_t kMaxRepeatedBytes = 512;
// Packets sent together tend to be lost together. This is half a frame at 60 a second, so a repeat
// goes in the next tick's or frame's packet, and not in the same burst.
constexpr Duration kRepeatSpacing = 8ms;

// Probes back off from about one a tick. The longest interval bounds how long after an outage the
// first data gets through, at a cost of ten packets a second while it lasts.
constexpr Duration kFirstProbeInterval = 25ms;
constexpr Duration kLongestProbeInterval = 100ms;

// With n repeats, independent losses take every copy with a chance of loss^(n + 1). These steps
// keep that under one in a hundred, up to nearly 40% loss.
int repeats_for(float loss) {
  constexpr float kLossForOne = 0.005F;
  constexpr float kLossForTwo = 0.03F;
  constexpr float kLossForFour = 0.15F;
  if (loss < kLossForOne) return 0;
  if (loss < kLossForTwo) return 1;
  return loss < kLossForFour ? 2 : 4;
}

}  // namespace

void Repeater::on_sent(Range fresh, const SendStream& stream, float loss, Instant now) {
  last_sent_ = now;
  // Under a backlog, repeats would only take the place of new records.
  if (fresh.empty() || fresh.end < stream.queued() || repeats_for(loss) == 0) return;
  entries_.push_back({fresh, repeats_for(loss)});
  while (!entries_.empty() && fresh.end - entries_.front().range.begin > kMaxRepeatedBytes) {
    entries_.pop_front();
  }
}

void Repeater::update(Instant now, SendStream& stream) {
  if (entries_.empty() || stream.has_resends() || now - last_sent_ < kRepeatSpacing) return;
  for (std::size_t i = 0; i < entries_.size(); ++i) {
    if (entries_[i].repeats_left-- > 0) stream.resend(entries_[i].range);
  }
  while (!entries_.empty() && entries_.front().repeats_left <= 0) entries_.pop_front();
}

void Prober::update(Instant now, bool overdue) {
  if (!overdue) {
    next_at_.reset();
  } else if (!next_at_) {
    next_at_ = now;
    interval_ = kFirstProbeInterval;
  }
  due_ = next_at_ && now >= *next_at_;
}

void Prober::on_sent(Instant now) {
  if (!due_) return;
  due_ = false;
  next_at_ = now + interval_;
  interval_ = std::min(2 * interval_, kLongestProbeInterval);
}

}  // namespace posewire::net
