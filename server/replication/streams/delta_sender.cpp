#include "server/replication/streams/delta_sender.h"

#include <algorithm>
#include <limits>
#include <utility>

namespace posewire::replication {

namespace {

std::uint32_t low_bits(Tick tick) {
  return static_cast<std::uint32_t>(tick);
}

}  // namespace

void DeltaSender::restart(const StreamKey& key, std::uint8_t interval) {
  forget(sent_.size());
  may_extend_ = false;
  kept_parts_.reset();
  if (std::exchange(key_, key) != key) stream_.reset();
  interval_ = interval;
}

void DeltaSender::forget(std::size_t count) {
  sent_.erase(sent_.begin(), sent_.begin() + static_cast<std::ptrdiff_t>(count));
  confirmed_ -= static_cast<std::uint8_t>(std::min<std::size_t>(confirmed_, count));
}

Lineage DeltaSender::choose_baselines(Tick tick, bool may_chain) {
  constexpr std::uint32_t kOldest = std::numeric_limits<std::int32_t>::max();
  if (!sent_.empty() && low_bits(tick) - sent_.front().tick > kOldest) restart(key_, interval_);
  Lineage baselines{};
  chained_ = may_chain && may_extend_;
  if (chained_) {
    for (std::size_t age = 0; age < sent_.back().depth; ++age)
      baselines[age] = sent_[sent_.size() - 1 - age].frame.get();
  } else if (confirmed() != nullptr) {
    baselines[0] = confirmed()->frame.get();
  }
  return baselines;
}

std::size_t DeltaSender::prepare(std::uint32_t request, bool with_in_betweens, Tick tick) {
  if (is_resuming()) return kept_parts_->count() - next_part_;
  kept_parts_.reset();
  const SharedFrame* frame = stream_->frame();
  const Sent* baseline = confirmed();
  const ByteView in_betweens = with_in_betweens ? stream_->in_betweens() : ByteView();
  if (baseline != nullptr && baseline->still && frame == baseline->frame.get() &&
      in_betweens.empty())
    return 0;

  // Naming the last tick at which the baseline held tells the viewer when the motion began.
  baseline_age_ = chained_ ? low_bits(tick) - sent_.back().tick
                  : baseline != nullptr
                      ? low_bits(std::max<Tick>(tick - baseline->frame->last_tick, 1))
                      : 0;
  parts_ = &stream_->coded(request);
  prefetch_line(parts_->bytes.data());
  next_part_ = 0;
  ready_tick_ = tick;
  ready_still_ = frame->first_tick < tick;
  ready_controls_ = !frame->controls.empty();
  ready_in_betweens_ = !in_betweens.empty() && parts_->count() == 1 &&
                       parts_->bytes.size() + in_betweens.size() <= codec::kMaxPartBytes;
  return parts_->count();
}

wire::PoseEntry DeltaSender::entry(std::size_t index, Tick tick) const {
  return {.still = ready_still_,
          .controls = ready_controls_,
          .chained = chained_,
          .baseline_age = baseline_age_,
          .level = key_.level,
          .interval = interval_,
          .part = static_cast<std::uint8_t>(next_part_ + index),
          .parts = static_cast<std::uint8_t>(parts_->count()),
          .delay = static_cast<std::uint32_t>(tick - ready_tick_),
          .bytes = parts_->part(next_part_ + index),
          .in_betweens = ready_in_betweens_ ? stream_->in_betweens() : ByteView()};
}

void DeltaSender::note_sent() {
  std::size_t depth = 1;
  if (chained_) {
    depth = std::min<std::size_t>(sent_.back().depth + 1, codec::Baselines::kMost);
    if (sent_.size() > wire::kChainReach) {
      for (Sent& old : std::span(sent_).first(sent_.size() - wire::kChainReach)) old.frame = {};
    }
  } else {
    for (std::size_t index = sent_.size(); index > confirmed_ && sent_[index - 1].depth > 1;
         --index)
      sent_[index - 1].is_abandoned = true;
  }
  sent_.push_back({FrameRef(stream_->frame()), low_bits(ready_tick_),
                   static_cast<std::uint8_t>(parts_->count()), static_cast<std::uint8_t>(depth),
                   ready_still_});
  // After a rest, the next frame must say when that ended.
  may_extend_ = !ready_still_ && parts_->count() == 1 && sent_.size() < wire::kBaselineWindow;
  if (sent_.size() == wire::kBaselineWindow) forget(1);
}

Tick DeltaSender::mark_sent(bool decodable) {
  // A frame's first part goes in its own tick, so the stream still has it.
  if (next_part_++ == 0) {
    if (decodable) note_sent();
    if (ready_in_betweens_) in_betweens_.note(ready_tick_);
    if (parts_->count() > 1) {
      kept_parts_ = std::make_unique<codec::Parts>(*parts_);
      parts_ = kept_parts_.get();
    }
  }
  return ready_tick_;
}

void DeltaSender::acknowledge(Tick frame_tick) {
  const auto sent =
      std::ranges::find(sent_.begin() + confirmed_, sent_.end(), low_bits(frame_tick), &Sent::tick);
  if (sent == sent_.end() || --sent->parts_unacknowledged > 0) return;
  // A chained frame has been decoded once it and the one before it have.
  auto index = static_cast<std::size_t>(sent - sent_.begin());
  if (sent->depth > 1 && (index == 0 || index != confirmed_)) return;
  for (;
       index < sent_.size() && sent_[index].parts_unacknowledged == 0 && !sent_[index].is_abandoned;
       ++index)
    confirmed_ = static_cast<std::uint8_t>(index + 1);
  if (confirmed_ > 0)
    forget(std::min<std::size_t>(
        confirmed_ - 1, sent_.size() - std::min<std::size_t>(sent_.size(), sent_.back().depth)));
}

void DeltaSender::lose(Tick frame_tick) {
  for (std::size_t index = sent_.size(); index-- > confirmed_;) {
    if (sent_[index].tick == low_bits(frame_tick)) may_extend_ = false;
    if (sent_[index].depth == 1) return;
  }
}

}  // namespace posewire::replication
