// Finds the fewest in-betweens, more or less, that keep what a viewer draws near the truth.
//
// It compares the two at one moment of the stretch, which for most is enough to see that all is
// well. If not, it samples the truth by bisection until that runs nearly straight from each sample
// to the next, which also closes in on any step. Then it takes the samples from the furthest out,
// and at each gives a key to whichever channel is most to blame, until it is near enough.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "common/anim/eval/model_pose.h"
#include "common/playout/in_betweens.h"
#include "common/playout/interpolate.h"

namespace posewire::room {

// It holds only scratch memory.
class InBetweenFitter {
 public:
  // From one tick to the next.
  struct Stretch {
    playout::Ends ends;
    playout::Knots knots;  // Those that a viewer draws it by. Across a cut they lack `to`.
    RoomTime end;
    std::span<const std::uint16_t> carriers;  // The joints that something is attached to.
  };
  using Truth = std::function<void(RoomTime time, anim::Pose& out)>;

  // `budget` is in metres. The result lasts until the next call.
  const playout::InBetweens& fit(const Stretch& stretch, float budget, const Truth& truth);

 private:
  // The joint or property that is furthest out. Properties count as metres by their share.
  struct Miss {
    float distance = 0;
    std::size_t index = 0;
    bool is_property = false;
  };
  struct Sample {
    int slot = 0;
    anim::Pose truth;
    anim::Pose drawn;
    std::vector<anim::ModelJoint> model;  // Of the truth.
    Miss miss;
    std::size_t keys_seen = 0;  // Of those that have been added, how many `drawn` and `miss` have.
  };
  // Between two samples, of which the truth bends by about `bend` metres.
  struct Gap {
    float bend;
    std::size_t early;
    std::size_t late;
  };

  void prepare(const anim::Rig& rig);
  Sample& add_sample(int slot, const Truth& truth);
  void add_end(int slot, const anim::Pose& pose);
  void locate(Sample& sample) const;
  bool is_plainly_near(const Sample& sample);
  Miss furthest_property(const Sample& sample) const;
  void sample_bends(const Truth& truth);
  void split(std::size_t early, std::size_t middle, std::size_t late);
  float probe_of(std::size_t joint, const Sample& sample) const;
  void measure_reach(const Sample& sample);

  void measure(Sample& sample);
  void add_keys();
  bool add_key(Sample& sample);
  std::optional<playout::Channel> culprit(const Sample& sample) const;
  float step_for(playout::Channel channel, const Sample& sample) const;
  playout::InBetweens::const_iterator place_of(playout::Channel channel, int slot) const;
  bool has_key(playout::Channel channel, int slot) const;

  const Stretch* stretch_ = nullptr;
  float budget_ = 0;
  std::vector<Sample> samples_;
  std::size_t count_ = 0;  // Of those, in use.
  std::vector<Gap> gaps_;
  std::vector<anim::ModelJoint> model_;
  std::vector<float> terms_;
  std::vector<float> reach_;  // From each joint to the furthest point that it moves.
  playout::InBetweens keys_;
  std::vector<std::uint16_t> keyed_;  // Their channels, in the order that they were added.
};

}  // namespace posewire::room
