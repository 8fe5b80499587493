#include "server/replication/streams/delta_sender.h"

#include <algorithm>
#include <limits>
#include <utility>

namespace posewire::replication {

void DeltaSender::restart(const StreamKey& key, std::uint8_t interval) {
  baseline_ = {};
  in_flight_.clear();
  kept_parts_.reset();
  if (std::exchange(key_, key) != key) stream_.reset();
  interval_ = interval;
}

const SharedFrame* DeltaSender::usable_baseline(Tick tick) const {
  const bool kept = frames_sent_ - baseline_.serial < wire::kBaselineWindow;
  const bool nameable = tick - baseline_.tick <= std::numeric_limits<std::int32_t>::max();
  return kept && nameable ? baseline_.frame.get() : nullptr;
}

std::size_t DeltaSender::prepare(std::uint32_t request, Tick tick) {
  if (is_resuming()) return kept_parts_->count() - next_part_;
  kept_parts_.reset();

  const SharedFrame* frame = stream_->frame();
  if (frame == baseline_.frame.get() && baseline_.still) return 0;

  baseline_age_ = 0;
  if (const SharedFrame* baseline = usable_baseline(tick)) {
    // Naming the last tick at which the baseline held tells the viewer when the motion began.
    baseline_age_ = static_cast<std::uint32_t>(tick - std::min(baseline->last_tick, tick - 1));
  } else {
    baseline_ = {};
  }
  parts_ = &stream_->coded(request);
  next_part_ = 0;
  ready_tick_ = tick;
  ready_still_ = frame->first_tick < tick;
  ready_controls_ = !frame->controls.empty();
  return parts_->count();
}

wire::PoseEntry DeltaSender::entry(std::size_t index, Tick tick) const {
  return {.still = ready_still_,
          .controls = ready_controls_,
          .baseline_age = baseline_age_,
          .level = key_.level,
          .interval = interval_,
          .part = static_cast<std::uint8_t>(next_part_ + index),
          .parts = static_cast<std::uint8_t>(parts_->count()),
          .delay = static_cast<std::uint32_t>(tick - ready_tick_),
          .bytes = parts_->part(next_part_ + index)};
}

Tick DeltaSender::mark_sent(bool decodable) {
  // A frame's first part goes in its own tick, so the stream still has it.
  if (next_part_++ == 0) {
    if (in_flight_.size() == wire::kBaselineWindow) in_flight_.erase(in_flight_.begin());
    if (decodable) {
      in_flight_.push_back({FrameRef(stream_->frame()), ready_tick_, frames_sent_,
                            static_cast<std::uint8_t>(parts_->count()), ready_still_});
    }
    ++frames_sent_;
    if (parts_->count() > 1) {
      kept_parts_ = std::make_unique<codec::Parts>(*parts_);
      parts_ = kept_parts_.get();
    }
  }
  return ready_tick_;
}

void DeltaSender::acknowledge(Tick frame_tick) {
  const auto sent = std::ranges::find(in_flight_, frame_tick, &Sent::tick);
  if (sent == in_flight_.end() || --sent->parts_unacknowledged > 0) return;
  baseline_ = std::move(*sent);
  in_flight_.erase(in_flight_.begin(), sent + 1);
}

}  // namespace posewire::replication
