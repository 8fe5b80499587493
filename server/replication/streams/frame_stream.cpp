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

std::uint32_t FrameStream::request(const Lineage& baselines, Tick tick) {
  if (std::exchange(requested_at_, tick) != tick) coding_count_ = 0;
  for (std::uint32_t index = 0; index < coding_count_; ++index) {
    if (codings_[index].baselines == baselines) return index;
  }
  if (coding_count_ == codings_.size()) codings_.emplace_back();
  codings_[coding_count_].baselines = baselines;
  return coding_count_++;
}

// Frames fall out of use in the order that they were taken, so the next one is usually free.
SharedFrame& FrameStream::unused_frame() {
  for (std::size_t tried = 0; tried < pool_.size(); ++tried) {
    if (++last_taken_ == pool_.size()) last_taken_ = 0;
    if (pool_[last_taken_]->users.load(std::memory_order_relaxed) == 0) return *pool_[last_taken_];
  }
  if (!pool_.empty()) ++last_taken_;
  return **pool_.insert(pool_.begin() + static_cast<std::ptrdiff_t>(last_taken_),
                        std::make_unique<SharedFrame>());
}

void FrameStream::quantise(const Inputs& inputs, const wire::Controls& controls,
                           const anim::Pose& pose, const anim::JointSet& joints,
                           codec::QuantiserScratch& scratch) {
  SharedFrame& next = unused_frame();
  if (key_.content == Content::kEverything) {
    lattice_->quantise(scratch, inputs.root, pose, next.frame, &memory_);
  } else if (inputs.pose_revision != 0) {
    lattice_->quantise(scratch, inputs.root, pose, joints, next.frame, &memory_);
  } else {
    // The root's turn must be exact enough for wherever the clips take the joints.
    lattice_->quantise_root(inputs.root, std::max(lattice_->reach(), inputs.reach), next.frame);
  }
  next.frame.teleports = inputs.teleports % 4;
  next.frame.jumps = inputs.jumps % 4;

  next.controls = controls;

  const bool unchanged =
      current_ && next.frame == current_->frame && controls == current_->controls;
  settled_ = unchanged && inputs == inputs_;
  inputs_ = inputs;
  if (unchanged) return;
  next.first_tick = requested_at_;
  current_ = FrameRef(&next);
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
