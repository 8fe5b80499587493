#pragma once

#include <posewire/commands.h>

#include <map>
#include <string>
#include <utility>

#include "tools/view/room_link.h"

namespace posewire::view {

// The clips that the view plays in a room. Each has a track of the view's own, so the game's tracks
// run on beneath it and show again when it ends.
class Auditions {
 public:
  // A pose or a machine has no end, so unless it is looped it is shown for this long.
  static constexpr Duration kShownFor = std::chrono::seconds(2);

  static bool is_own(std::string_view track);

  // It must outlive the link's calls back. `is_endless` is for a clip of no length.
  void play(RoomLink& link, Play play, bool is_endless, RoomLink::Replied done);
  void stop(RoomLink& link, const Stop& stop, RoomLink::Replied done);
  void update(RoomLink& link, Instant now);

  // From now on tracks are stopped at once.
  void hurry() { is_hurried_ = true; }
  bool is_idle() const { return stop_at_.empty() && stopping_ == 0; }

 private:
  std::map<std::pair<std::string, std::string>, Instant> stop_at_;  // By character and track.
  int stopping_ = 0;
  bool is_hurried_ = false;
  Instant now_;
};

}  // namespace posewire::view
