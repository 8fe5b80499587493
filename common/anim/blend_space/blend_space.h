// A blend made ready to play: where its samples lie, how one phase drives them all, and whose
// markers fire. It needs only the samples' lengths and markers, and not their curves.
//
// The phase runs from 0 to 1 in equal *segments*. Without sync markers there is one. With them,
// each runs from a marker to the next, in every sample at once.
#pragma once

#include <posewire/result.h>
#include <posewire/types.h>

#include <span>
#include <string>
#include <vector>

#include "common/anim/blend_space/sample_map.h"
#include "common/anim/data/graph.h"

namespace posewire::anim {

struct ClipTiming {
  double duration = 0;
  std::span<const Marker> markers;
};

// For each name among a blend's markers, the sample whose marker of that name fires: a byte each,
// in a string because a short one takes no memory of its own.
using MarkerChoice = std::string;

class BlendSpace {
 public:
  // `blend` must be valid, and have one timing for each sample.
  static Result<BlendSpace> create(const Blend& blend, std::span<const ClipTiming> timings);

  const SampleMap& map() const { return map_; }

  // Seconds. Single poses have no say in it, and a mix of nothing else has 0.
  double cycle(const Mix& mix) const;
  // How far the phase moves from `phase` in so many seconds, which may be negative.
  double advance(const Mix& mix, double phase, double seconds) const;
  // A sample's time, unwrapped: it passes the clip's ends where the clip loops.
  double unwrapped_time(std::size_t sample, double phase) const;
  double time_of(std::size_t sample, double phase) const;

  // Those of every sample, in order, with the phase for their time.
  const std::vector<Marker>& markers() const { return markers_; }
  bool fires(std::size_t marker, const MarkerChoice& choice) const;
  // Gives each name to the heaviest sample. Where the phase lies between that sample's marker and
  // the present one's, changing would lose or double it, so that name waits.
  MarkerChoice choose_markers(const Mix& mix, double phase, bool looped,
                              MarkerChoice present = {}) const;

 private:
  struct Sample {
    double duration = 0;
    double speed = 1;
    double say = 1;             // In the length of a cycle, besides its weight.
    std::vector<double> knots;  // Unwrapped times, at the ends of the segments.
  };
  struct MarkerSource {
    std::uint8_t sample = 0;
    std::uint16_t name = 0;
  };

  explicit BlendSpace(const Blend& blend);
  std::size_t segments() const { return samples_.front().knots.size() - 1; }
  double length(const Mix& mix, std::size_t first_knot, std::size_t last_knot) const;
  Status gather_markers(std::span<const ClipTiming> timings);
  bool is_between(std::size_t name, std::uint8_t first, std::uint8_t second, double phase,
                  bool looped) const;

  SampleMap map_;
  bool looped_;
  std::vector<Sample> samples_;
  std::vector<Marker> markers_;
  std::vector<MarkerSource> sources_;                // Of each of those.
  std::vector<std::vector<std::uint16_t>> by_name_;  // Indices into them.
};

}  // namespace posewire::anim
