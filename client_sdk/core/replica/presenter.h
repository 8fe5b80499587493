#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

#include "client_sdk/core/replica/correction.h"
#include "client_sdk/core/replica/display_clock.h"
#include "client_sdk/core/replica/pose_builder.h"

namespace posewire::sdk {

// Draws a character so that it never jumps. What is known of a moment can change after it has been
// drawn, when a frame or a track change comes late. The presenter then builds that moment again,
// and hands the difference to a Correction. Nothing is built until the game asks for it.
class Presenter {
 public:
  using Sources = PoseBuilder::Sources;

  // What has happened since the last drawing.
  void time_moved() { current_ = false; }
  void time_leapt() { note(Continuity::kBroken); }
  void frame_arrived() {
    if (extrapolated_) note(Continuity::kRevised);
  }
  void tracks_changed() { builder_.forget_knots(); }
  void past_revised() {
    note(Continuity::kRevised);
    tracks_changed();
  }

  // Costs little: no pose is built unless there is a revision to hide.
  Placement root(const Sources& sources, const DisplayClock& clock);
  const DrawnPose& draw(const Sources& sources, const DisplayClock& clock);

 private:
  // How the next drawing follows from the last, from best to worst.
  enum class Continuity : std::uint8_t {
    kSmooth,
    kRevised,  // The moment that was drawn may no longer be as it was drawn.
    kBroken,   // The character has been held still, or its time has leapt.
  };

  void note(Continuity continuity) { continuity_ = std::max(continuity_, continuity); }
  void absorb_revision(const Sources& sources, RoomTime time);
  void absorb_break(const Sources& sources, RoomTime time);

  PoseBuilder builder_;
  Correction correction_;
  Continuity continuity_ = Continuity::kSmooth;

  DrawnPose drawn_;
  std::optional<RoomTime> drawn_at_;  // The character's time then,
  RoomTime drawn_for_;                // and the display's.
  bool extrapolated_ = false;         // No later frame had arrived.
  bool current_ = false;
};

}  // namespace posewire::sdk
