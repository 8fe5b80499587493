#include "client_sdk/core/replica/frame_buffer.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "common/base/prefetch.h"

namespace posewire::sdk {
namespace {

// Well past the baseline window, and the longest playout delay at the highest tick rate.
constexpr std::size_t kMostFrames = 256;

// Those that a new frame is coded against, or a pose is drawn between, on a good link.
constexpr std::size_t kRecentFrames = 5;

// The tick from which a frame starts moving toward the next.
Tick leaves_at(const StoredFrame& stored, const StoredFrame* next) {
  return next == nullptr ? stored.held_until : std::min(stored.held_until, next->tick - 1);
}

bool decode(const wire::PoseEntry& entry, const FrameBuffer::Decoder& decoder,
            std::span<StoredFrame* const> baselines, StoredFrame& stored) {
  codec::Baselines frames;
  wire::ControlBaselines controls;
  for (std::size_t age = 0; age < baselines.size() && baselines[age] != nullptr; ++age) {
    prefetch_all(baselines[age]->frame.cells);
    frames.frames[age] = &baselines[age]->frame;
    controls[age] = baselines[age]->controls;
  }
  ByteView bytes = entry.bytes;
  if (entry.controls && entry.part == 0) {
    const std::optional<ByteView> rest = wire::decode_controls(bytes, controls, decoder.controls);
    if (!rest) return false;
    stored.controls = decoder.controls;
    if (entry.parts > 1) return rest->empty();
    bytes = *rest;
  }
  const bool is_whole = entry.parts <= (entry.controls ? 2 : 1);
  return is_whole ? decoder.codec.decode(*stored.lattice, bytes, frames, stored.frame)
                  : decoder.codec.decode_part(*stored.lattice, bytes, frames, decoder.scratch,
                                              stored.frame);
}

}  // namespace

// Nothing if one of them is not here.
std::optional<FrameBuffer::Lineage> FrameBuffer::baselines_of(const wire::PoseEntry& entry,
                                                              Tick tick) const {
  Lineage baselines{};
  if (entry.baseline_age == 0) return baselines;
  // Outside a chain, this is the last tick at which the baseline held, which may be after it was
  // sent.
  std::optional<Tick> wanted = tick - entry.baseline_age;
  std::size_t found = 0;
  for (const auto& stored : std::views::reverse(frames_)) {
    if (stored->tick > *wanted || stored->missing_parts.any()) continue;
    if (entry.chained && stored->tick != *wanted) break;
    baselines[found++] = stored.get();
    wanted = stored->follows;
    if (!entry.chained || !wanted || found == baselines.size()) return baselines;
  }
  return std::nullopt;
}

std::unique_ptr<StoredFrame> FrameBuffer::take_spare() {
  if (spares_.empty()) return std::make_unique<StoredFrame>();
  std::unique_ptr<StoredFrame> spare = std::move(spares_.back());
  spares_.pop_back();
  return spare;
}

FrameBuffer::Added FrameBuffer::add_part(const wire::PoseEntry& entry, const Decoder& decoder,
                                         const Lineage& baselines, StoredFrame& stored) {
  const StoredFrame* baseline = baselines[0];
  if (!stored.missing_parts[entry.part]) return Added::kSuperseded;
  if (baseline != nullptr && baseline->lattice != stored.lattice) return Added::kMalformed;
  if (!decode(entry, decoder, baselines, stored)) return Added::kMalformed;
  stored.missing_parts.reset(entry.part);
  stored.serial = ++last_serial_;
  if (stored.missing_parts.none()) {
    stored.showable = true;
    if (entry.chained) {
      stored.follows = baseline->tick;
    } else {
      early_.forget_before(stored.tick);  // The server has given up on them.
      if (baseline != nullptr) newest_baseline_ = std::max(newest_baseline_, baseline->tick);
    }
  }
  return Added::kYes;
}

void FrameBuffer::prefetch() const {
  for (const auto& stored : std::span(frames_).last(std::min(frames_.size(), kRecentFrames)))
    prefetch_all(std::span(stored.get(), 1));
  if (!spares_.empty()) prefetch_all(std::span(spares_.back().get(), 1));
}

FrameBuffer::Added FrameBuffer::add(const wire::PoseEntry& entry, Tick tick, RemoteRig& rig,
                                    const Decoder& decoder) {
  prefetch();
  if (!entry.in_betweens.empty() &&
      !in_betweens_.add(tick - wire::kInBetweenDelay, entry.in_betweens, rig.rig()))
    return Added::kMalformed;
  const std::optional<Lineage> baselines = baselines_of(entry, tick);
  if (!baselines) {
    if (entry.chained) early_.hold(entry, tick);
    return entry.chained ? Added::kYes : Added::kSuperseded;
  }
  const Added added = add_against(*baselines, entry, tick, rig, decoder);
  if (added != Added::kYes) return added;
  // The parts of the next frame, and then of the one after, for as long as they are here.
  for (Tick whole = tick, next = tick;; whole = next) {
    while (const EarlyEntries::Early* early = early_.take_after(whole)) {
      const std::optional<Lineage> known = baselines_of(early->entry, early->tick);
      if (!known) continue;
      if (add_against(*known, early->entry, early->tick, rig, decoder) == Added::kMalformed)
        return Added::kMalformed;
      next = early->tick;
    }
    if (next == whole) return added;
  }
}

FrameBuffer::Added FrameBuffer::add_against(const Lineage& baselines, const wire::PoseEntry& entry,
                                            Tick tick, RemoteRig& rig, const Decoder& decoder) {
  StoredFrame* baseline = baselines[0];
  const auto place = std::ranges::lower_bound(frames_, tick, {}, &StoredFrame::tick);
  if (place != frames_.end() && (*place)->tick == tick) {
    return entry.parts == 1 ? Added::kSuperseded : add_part(entry, decoder, baselines, **place);
  }

  std::unique_ptr<StoredFrame> stored = take_spare();
  stored->lattice = baseline != nullptr ? baseline->lattice : &rig.lattice(entry.level);
  stored->tick = tick;
  stored->held_until = tick;
  prefetch_all(stored->frame.cells);
  stored->follows.reset();
  stored->still = entry.still;
  stored->showable = true;
  stored->controls.clear();
  stored->missing_parts = ~decltype(stored->missing_parts)() >> (codec::kMaxParts - entry.parts);
  if (entry.parts > 1) {
    // The frame before stands in for the parts that have not come.
    const StoredFrame* previous = place == frames_.begin() ? nullptr : std::prev(place)->get();
    stored->showable =
        previous != nullptr && previous->showable && previous->lattice == stored->lattice;
    stored->frame = stored->showable ? previous->frame : codec::Frame();
    if (stored->showable && entry.controls) stored->controls = previous->controls;
  }
  const Added added = add_part(entry, decoder, baselines, *stored);
  if (added != Added::kYes) return added;
  if (baseline != nullptr)
    baseline->held_until = std::max(baseline->held_until, tick - entry.baseline_age);
  insert(place, std::move(stored), entry);
  return added;
}

void FrameBuffer::insert(Frames::iterator place, std::unique_ptr<StoredFrame> stored,
                         const wire::PoseEntry& entry) {
  StoredFrame* previous = place == frames_.begin() ? nullptr : std::prev(place)->get();
  const bool fresh = entry.baseline_age == 0;
  if (fresh && previous != nullptr && previous->still) {
    // With no baseline to say when it woke, take it to have rested for as long as it could have.
    previous->held_until = std::max(previous->held_until, stored->tick - entry.interval);
  }
  if (place == frames_.end()) {
    if (fresh && entry.interval != interval_) {
      interval_ = entry.interval;
      gaps_.fill(interval_);
    } else if (previous != nullptr && !previous->is_at_rest()) {
      gaps_[next_gap_++ % gaps_.size()] = std::max<Tick>(stored->tick - previous->tick, interval_);
    }
  }
  frames_.insert(place, std::move(stored));
  if (frames_.size() > kMostFrames) drop_oldest();
}

void FrameBuffer::drop_oldest() {
  spares_.push_back(std::move(frames_.front()));
  frames_.erase(frames_.begin());
}

const StoredFrame* FrameBuffer::oldest() const {
  const auto found = std::ranges::find(frames_, true, &StoredFrame::showable);
  return found == frames_.end() ? nullptr : found->get();
}

const StoredFrame* FrameBuffer::newest() const {
  const auto backwards = std::views::reverse(frames_);
  const auto found = std::ranges::find(backwards, true, &StoredFrame::showable);
  return found == backwards.end() ? nullptr : found->get();
}

FrameBuffer::Bracket FrameBuffer::around(Tick tick) const {
  // From the newest, since most of the older ones are kept only as baselines.
  Bracket bracket;
  for (const auto& stored : std::views::reverse(frames_)) {
    if (!stored->showable) continue;
    if (bracket.from != nullptr && bracket.from->tick <= tick) {
      bracket.before = stored.get();
      break;
    }
    bracket = {nullptr, stored.get(), bracket.from, bracket.to};
  }
  return bracket;
}

// Motion starts and stops abruptly at a rest, so no tangent is taken from the far side of one.
FrameBuffer::TimedFrames FrameBuffer::timed_around(TickRate rate, RoomTime time) const {
  const auto [before, from, to, after] = around(rate.at_or_before(time));
  TimedFrames frames;
  const RoomTime leaves = rate.time_of(leaves_at(*from, to));
  if (time < leaves) {
    frames[1] = {from, rate.time_of(from->tick)};
    return frames;
  }
  frames[1] = {from, leaves};
  if (before != nullptr && !from->is_at_rest())
    frames[0] = {before, rate.time_of(leaves_at(*before, from))};
  if (to == nullptr) return frames;
  frames[2] = {to, rate.time_of(to->tick)};
  if (after != nullptr && !to->is_at_rest() && !after->still)
    frames[3] = {after, rate.time_of(after->tick)};
  if (to->still) frames[0] = {};
  return frames;
}

bool FrameBuffer::is_starved(TickRate rate, RoomTime time) const {
  const auto [before, from, to, after] = around(rate.at_or_before(time));
  if (to == nullptr) return !from->is_at_rest() && time > rate.time_of(from->tick);
  // A quarter of a second is half a stride, so a line between such frames is no longer the motion.
  constexpr Duration kLongestWait = std::chrono::milliseconds(250);
  const Tick overdue = to->tick - leaves_at(*from, to) - interval_;
  return time > rate.time_of(leaves_at(*from, to)) && overdue > interval_ &&
         overdue * rate.interval() > kLongestWait;
}

bool FrameBuffer::is_streaming() const {
  const auto [before, last, to, after] = around(newest()->tick);
  const codec::Frame& frame = last->frame;
  if (codec::Lattice::is_complete(frame)) return true;
  if (last->still || before == nullptr) return false;
  return frame.position != before->frame.position || frame.rotation != before->frame.rotation ||
         frame.cells != before->frame.cells || last->controls != before->controls;
}

Tick FrameBuffer::usual_gap() const {
  if (interval_ <= 1) return std::ranges::min(gaps_);
  // At a low rate, waiting for so many gaps would leave it starved for seconds.
  return std::min(gaps_[(next_gap_ - 1) % gaps_.size()], gaps_[(next_gap_ - 2) % gaps_.size()]);
}

void FrameBuffer::forget_before(Tick tick) {
  in_betweens_.forget_before(tick);
  const bool is_chained = !frames_.empty() && frames_.back()->follows;
  const std::size_t window = is_chained ? wire::kChainReach : wire::kBaselineWindow;
  while (frames_.size() > 2 && frames_[2]->tick <= tick) {
    if (frames_[0]->tick >= newest_baseline_ && frames_.size() <= window + 1) return;
    drop_oldest();
  }
}

}  // namespace posewire::sdk
