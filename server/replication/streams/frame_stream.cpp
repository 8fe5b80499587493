#include "server/replication/streams/frame_stream.h"

#include <algorithm>
#include <span>

namespace posewire::replication {

FrameStream::Inputs FrameStream::read_inputs(const room::Character& character, Tick tick) const {
  const room::Moment& moment = character.history().at(tick);
  Inputs inputs{.root = moment.root, .teleports = moment.teleports, .jumps = moment.jumps};
  if (content_ == Content::kEverything || !moment.departures.empty()) {
    inputs.pose_revision = character.pose_revision();
    return inputs;
  }
  // Only the root is sent, so the clips are never evaluated; but a turn must be exact enough for
  // wherever they take the joints.
  inputs.reach = std::max(lattice_->reach(), character.digest().reach);
  return inputs;
}

// Frames fall out of use in the order that they were taken, so the next one is usually free.
SharedFrame& FrameStream::unused_frame() {
  for (std::size_t tried = 0; tried < pool_.size(); ++tried) {
    if (++last_taken_ == pool_.size()) last_taken_ = 0;
    if (pool_[last_taken_]->users == 0) return *pool_[last_taken_];
  }
  if (!pool_.empty()) ++last_taken_;
  return **pool_.insert(pool_.begin() + static_cast<std::ptrdiff_t>(last_taken_),
                        std::make_unique<SharedFrame>());
}

void FrameStream::take_sample(const room::Character& character, Tick tick) {
  sampled_at_ = tick;
  coding_count_ = 0;
  const Inputs inputs = read_inputs(character, tick);
  const bool same_inputs = current_ && inputs == inputs_;
  if (same_inputs && at_rest_) {
    current_->last_tick = tick;
    return;
  }
  inputs_ = inputs;

  SharedFrame& next = unused_frame();
  if (content_ == Content::kEverything) {
    lattice_->quantise(inputs.root, character.pose(), next.frame, &memory_);
  } else if (inputs.pose_revision != 0) {
    lattice_->quantise(inputs.root, character.pose(), character.departed_joints(), next.frame,
                       &memory_);
  } else {
    lattice_->quantise_root(inputs.root, inputs.reach, next.frame);
  }
  next.frame.teleports = inputs.teleports % 4;
  next.frame.jumps = inputs.jumps % 4;

  const bool unchanged = current_ && next.frame == current_->frame;
  at_rest_ = same_inputs && unchanged;
  if (!unchanged) {
    next.first_tick = tick;
    current_ = FrameRef(&next);
  }
  current_->last_tick = tick;
}

const codec::Parts& FrameStream::coded(const SharedFrame* baseline) {
  for (const Coding& coding : std::span(codings_).first(coding_count_)) {
    if (coding.baseline == baseline) return coding.parts;
  }
  if (coding_count_ == codings_.size()) codings_.emplace_back();
  Coding& coding = codings_[coding_count_++];
  coding.baseline = baseline;
  codec::encode(*lattice_, codec::Tables::built_in(), current_->frame,
                baseline != nullptr ? &baseline->frame : nullptr, coding.parts);
  return coding.parts;
}

}  // namespace posewire::replication
