#pragma once

#include <array>
#include <cstdint>

#include "client_sdk/core/replica/frame_buffer.h"
#include "client_sdk/core/replica/scratch.h"
#include "common/playout/interpolate.h"
#include "common/protocol/rigging_controls.h"
#include "common/state/timeline.h"

namespace posewire::sdk {

// Works out a character at any time from its frames, and from its tracks for whatever they leave
// out.
class PoseBuilder {
 public:
  struct Sources {
    const anim::Rig& rig;
    const FrameBuffer& frames;
    const state::Timeline& timeline;
    Ties ties;
    TickRate rate;
    Scratch& scratch;
  };

  struct TimedRoot {
    RoomTime time;
    Placement root;
  };

  // Where and when it is next let go of, if that is known yet.
  static std::optional<TimedRoot> next_free_root(const Sources& sources, RoomTime time);
  // These cost little: no pose is decoded. While it has a mount, its root is an offset from that.
  static Placement root_at(const Sources& sources, RoomTime time);
  static std::optional<wire::Mount> mount_at(const Sources& sources, RoomTime time);
  static std::uint8_t teleports_at(const Sources& sources, RoomTime time);
  // Its clips and constraints, without the joints that it is sent.
  static void build_from_clips(const Sources& sources, RoomTime time, anim::Pose& out);
  // False while a track's clip is still on its way, and so are the joints that stand in for it.
  static bool can_build(const Sources& sources, RoomTime time);
  static bool needs_tracks(const Sources& sources, RoomTime time);

  void build(const Sources& sources, RoomTime time, DrawnPose& out);
  // Call when tracks change in the past, since frames are completed from them.
  void forget_knots();

 private:
  using TimedFrame = FrameBuffer::TimedFrame;
  using TimedFrames = FrameBuffer::TimedFrames;

  struct DecodedKnot {
    std::uint64_t serial = 0;
    RoomTime time;
    std::uint64_t shifted = 0;
    anim::Pose pose;
  };

  playout::Knot decode(const Sources& sources, const TimedFrames& wanted, std::size_t index);

  void add_in_betweens(const Sources& sources, RoomTime time, anim::Pose& out);

  std::array<DecodedKnot, 4> knots_;
};

}  // namespace posewire::sdk
