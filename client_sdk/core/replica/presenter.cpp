#include "client_sdk/core/replica/presenter.h"

#include <chrono>

#include "common/base/prefetch.h"

namespace posewire::sdk {

void Presenter::absorb_revision(const Sources& sources, RoomTime time) {
  if (continuity_ != Continuity::kRevised) return;
  continuity_ = Continuity::kSmooth;
  if (!drawn_at_ || time - *drawn_at_ > kOnScreenFor) return;
  builder_.build(sources, *drawn_at_, sources.scratch.revised);
  correction_.absorb(drawn_, sources.scratch.revised, *drawn_at_);
}

// Blends from whatever is on screen to where the character now is.
void Presenter::absorb_break(const Sources& sources, RoomTime time) {
  // The blend starts a frame ago, or this frame would only repeat the last.
  constexpr Duration kUsualFrame = std::chrono::milliseconds(16);
  builder_.build(sources, time, sources.scratch.revised);
  correction_.absorb(drawn_, sources.scratch.revised, time - kUsualFrame);
}

Placement Presenter::root(const Sources& sources, const DisplayClock& clock) {
  if (current_) return drawn_.root;
  absorb_revision(sources, clock.time());
  Placement root = PoseBuilder::root_at(sources, clock.time());
  correction_.apply(clock.time(), root);
  return root;
}

const DrawnPose& Presenter::draw(const Sources& sources, const DisplayClock& clock) {
  if (current_) return drawn_;
  prefetch_all(drawn_.pose.values());
  const RoomTime time = clock.time();
  const bool on_screen = drawn_at_ && clock.display() - drawn_for_ <= kOnScreenFor;
  if (on_screen && !PoseBuilder::can_build(sources, time)) {
    // The tracks that it has clips for would fade to the rest pose, so it keeps the last one.
    continuity_ = Continuity::kBroken;
    drawn_.root = root(sources, clock);
  } else {
    if (on_screen && continuity_ == Continuity::kBroken) absorb_break(sources, time);
    absorb_revision(sources, time);
    continuity_ = Continuity::kSmooth;
    builder_.build(sources, time, drawn_);
    correction_.apply(time, drawn_.root);
    correction_.apply(time, drawn_.pose);
  }
  current_ = true;
  drawn_at_ = time;
  drawn_for_ = clock.display();
  extrapolated_ = time > sources.rate.time_of(sources.frames.newest()->tick);
  return drawn_;
}

}  // namespace posewire::sdk
