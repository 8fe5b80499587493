#include "server/replication/streams/delta_sender.h"

#include <algorithm>
#include <limits>
#include <utility>

namespace posewire::replication {

void DeltaSender::switch_to(std::shared_ptr<FrameStream> stream, std::uint8_t interval) {
  baseline_ = {};
  ready_ = {};
  in_flight_.clear();
  kept_parts_.reset();
  stream_ = std::move(stream);
  interval_ = interval;
}

std::size_t DeltaSender::prepare(const room::Character& character, Tick tick) {
  if (kept_parts_ && !is_finished()) return kept_parts_->count() - next_part_;
  kept_parts_.reset();

  const FrameRef& frame = stream_->sample(character, tick);
  if (frame == baseline_.frame && baseline_.still) return 0;

  // Naming the last tick at which the baseline held tells the viewer when the motion began.
  const Tick age = baseline_.frame ? tick - std::min(baseline_.frame->last_tick, tick - 1) : 0;
  const bool kept = frames_sent_ - baseline_.serial < wire::kBaselineWindow;
  if (!kept || age > std::numeric_limits<std::int32_t>::max()) baseline_ = {};
  baseline_age_ = baseline_.frame ? static_cast<std::uint32_t>(age) : 0;

  parts_ = &stream_->coded(baseline_.frame.get());
  next_part_ = 0;
  ready_ = {frame, tick, frames_sent_, static_cast<std::uint8_t>(parts_->count()),
            frame->first_tick < tick};
  return parts_->count();
}

wire::PoseEntry DeltaSender::entry(std::size_t index, Tick tick) const {
  return {.still = ready_.still,
          .baseline_age = baseline_age_,
          .level = stream_->level(),
          .interval = interval_,
          .part = static_cast<std::uint8_t>(next_part_ + index),
          .parts = static_cast<std::uint8_t>(parts_->count()),
          .delay = static_cast<std::uint32_t>(tick - ready_.tick),
          .bytes = parts_->part(next_part_ + index)};
}

Tick DeltaSender::mark_sent(bool decodable) {
  if (next_part_++ == 0) {
    ++frames_sent_;
    if (in_flight_.size() == wire::kBaselineWindow) in_flight_.erase(in_flight_.begin());
    if (decodable) in_flight_.push_back(ready_);
    if (parts_->count() > 1) {
      kept_parts_ = std::make_unique<codec::Parts>(*parts_);
      parts_ = kept_parts_.get();
    }
  }
  return ready_.tick;
}

void DeltaSender::acknowledge(Tick frame_tick) {
  const auto sent = std::ranges::find(in_flight_, frame_tick, &Sent::tick);
  if (sent == in_flight_.end() || --sent->parts_unacknowledged > 0) return;
  baseline_ = std::move(*sent);
  in_flight_.erase(in_flight_.begin(), sent + 1);
}

}  // namespace posewire::replication
