#include "server/replication/streams/frame_stream.h"

#include <algorithm>
#include <span>

namespace posewire::replication {

namespace {

// They share the frame's only part if they fit, and otherwise are a part of their own.
void put_controls_first(const SharedFrame& frame, const wire::ControlBaselines& baselines,
                        Bytes& scratch, codec::Parts& parts) {
  scratch.clear();
  wire::encode_controls(frame.controls, baselines, scratch);
  parts.bytes.insert(parts.bytes.begin(), scratch.begin(), scratch.end());
  if (parts.count() == 1 && parts.bytes.size() <= codec::kMaxPartBytes) return;
  parts.splits.insert(parts.splits.begin(), 0);
  for (std::uint32_t& split : parts.splits) split += static_cast<std::uint32_t>(scratch.size());
}

}  // namespace

std::uint32_t FrameStream::request(const Lineage& baselines, bool with_in_betweens, Tick tick) {
  if (std::exchange(requested_at_, tick) != tick) {
    coding_count_ = 0;
    wants_in_betweens_ = false;
    in_betweens_ = {};
  }
  wants_in_betweens_ = wants_in_betweens_ || with_in_betweens;
  for (std::uint32_t index = 0; index < coding_count_; ++index) {
    // With ==, it would call memcmp().
    if (std::ranges::equal(codings_[index].baselines, baselines, std::equal_to())) return index;
  }
  if (coding_count_ == codings_.size()) codings_.emplace_back();
  codings_[coding_count_].baselines = baselines;
  return coding_count_++;
}

// Frames fall out of use in the order that they were taken, so the next one is usually free.
SharedFrame& FrameStream::unused_frame(bool has_many_workers) {
  for (std::size_t tried = 0; tried < pool_.size(); ++tried) {
    if (++last_taken_ == pool_.size()) last_taken_ = 0;
    if (pool_[last_taken_]->users.is_zero()) return *pool_[last_taken_];
  }
  if (!pool_.empty()) ++last_taken_;
  return **pool_.insert(pool_.begin() + static_cast<std::ptrdiff_t>(last_taken_),
                        std::make_unique<SharedFrame>(has_many_workers));
}

codec::Subject FrameStream::begin_frame(const wire::Controls& controls, bool has_many_workers) {
  SharedFrame& next = unused_frame(has_many_workers);
  next.controls = controls;
  return {.memory = &memory_, .out = &next.frame};
}

void FrameStream::prefetch_members() const {
  prefetch_all(pool_);
  prefetch_all(std::span(codings_).first(coding_count_));
  if (trail_) prefetch_all(std::span(trail_.get(), 1));
}

void FrameStream::prefetch_headers() const {
  if (!pool_.empty()) prefetch_all(std::span(pool_[(last_taken_ + 1) % pool_.size()].get(), 1));
  for (const SharedFrame* baseline : codings_[0].baselines) {
    if (baseline != nullptr) prefetch_all(std::span(baseline, 1));
  }
}

void FrameStream::prefetch_contents() const {
  prefetch_all(pool_[last_taken_]->frame.cells);
  for (const SharedFrame* baseline : codings_[0].baselines) {
    if (baseline != nullptr) prefetch_all(baseline->frame.cells);
  }
  prefetch_line(codings_[0].parts.bytes.data());
}

void FrameStream::end_frame(const Inputs& inputs) {
  SharedFrame& next = *pool_[last_taken_];
  next.frame.teleports = inputs.teleports % 4;
  next.frame.jumps = inputs.jumps % 4;
  const bool unchanged =
      current_ && next.frame == current_->frame && next.controls == current_->controls;
  settled_ = unchanged && inputs == inputs_;
  inputs_ = inputs;
  if (unchanged) return;
  next.first_tick = requested_at_;
  current_ = FrameRef(&next);
}

bool FrameStream::has_whole_coding() const {
  return std::ranges::any_of(std::span(codings_).first(coding_count_),
                             [](const Coding& coding) { return coding.parts.count() == 1; });
}

void FrameStream::encode(Bytes& scratch) {
  current_->last_tick = requested_at_;
  for (auto& [baselines, parts] : std::span(codings_).first(coding_count_)) {
    codec::Baselines frames;
    wire::ControlBaselines controls;
    for (std::size_t age = 0; age < baselines.size() && baselines[age] != nullptr; ++age) {
      frames.frames[age] = &baselines[age]->frame;
      controls[age] = baselines[age]->controls;
    }
    if (baselines[0] == current_.get()) {
      // What any codec gives, without comparing every cell of every character that stands still.
      parts.bytes.clear();
      parts.splits.clear();
    } else {
      key_.codec->encode(*lattice_, current_->frame, frames, parts);
    }
    if (!current_->controls.empty()) put_controls_first(*current_.get(), controls, scratch, parts);
  }
}

}  // namespace posewire::replication
