#include "server/replication/frame_stream.h"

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
  inputs.reach = lattice_->reach();
  for (const tracks::PlayHistory& play : character.timeline().plays()) {
    inputs.reach = std::max(inputs.reach, play.back().clip.binding->reach);
  }
  return inputs;
}

SharedFrame& FrameStream::unused_frame() {
  const auto found = std::ranges::find(pool_, 0U, &SharedFrame::users);
  return found != pool_.end() ? **found : *pool_.emplace_back(std::make_unique<SharedFrame>());
}

void FrameStream::take_sample(const room::Character& character, Tick tick) {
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
  for (const auto& coding : std::span(codings_).first(coding_count_)) {
    if (coding->baseline == baseline) return coding->parts;
  }
  if (coding_count_ == codings_.size()) codings_.push_back(std::make_unique<Coding>());
  Coding& coding = *codings_[coding_count_++];
  coding.baseline = baseline;
  codec::encode(*lattice_, codec::Tables::built_in(), current_->frame,
                baseline != nullptr ? &baseline->frame : nullptr, coding.parts);
  return coding.parts;
}

}  // namespace posewire::replication
