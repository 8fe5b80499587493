#pragma once

#include <optional>

#include "common/state/track.h"

namespace posewire::state {

// The usual ways in which one version of a play differs from the one before. It is far smaller than
// a track, and is often the same for several, as in the fade of a group.
struct TrackEdit {
  // The steps are taken in this order.
  std::optional<float> time_scale;
  std::optional<double> own_speed;
  std::optional<double> speed;
  std::optional<double> seek;
  std::optional<float> weight;
  bool stop = false;
  Duration fade{0};  // Of those two.

  Track applied_to(const Track& before, RoomTime now) const;

  // Nothing unless an edit gives exactly `after`, apart from its origin.
  static std::optional<TrackEdit> between(const Track& before, const Track& after);

  bool operator==(const TrackEdit&) const = default;
};

}  // namespace posewire::state
