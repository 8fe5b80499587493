#pragma once

#include <posewire/commands.h>

#include <map>
#include <span>
#include <vector>

#include "client_sdk/core/replica/remote_character.h"
#include "common/base/rate_limit.h"
#include "common/net/channel/channel.h"

namespace posewire::sdk {

// Live poses on their way to the server. Only each character's newest waits to be sent, coded
// against the newest that the server has acknowledged.
class LivePoses {
 public:
  // A server of the first release keeps no baselines.
  void use_baselines() { has_baselines_ = true; }

  // `now`, here and below, is on the clock of the stamps.
  Status set(const RemoteCharacter& character, std::span<const JointPose> joints,
             const codec::PoseCodec& codec, RoomTime now);
  // What the last call made of its joints.
  const anim::Pose& pose() const { return pose_; }
  const anim::JointSet& joints() const { return joints_; }

  // Chooses those that go now. `tick` is the server's interval.
  void select(RoomTime now, Duration tick);
  bool has_selected() const;
  // Takes as many of those as fit. The bytes are valid until the next call.
  ByteView write(RoomTime now, net::Sequence packet, std::size_t room);

  void acknowledge(net::Sequence packet);
  void vacate(wire::Slot slot) { streams_.erase(slot); }

 private:
  struct Sent {
    std::optional<net::Sequence> packet;
    RoomTime stamp;
    bool acknowledged = false;
    codec::Frame frame;
  };
  struct Stream {
    Stream();
    const Sent* baseline(RoomTime now) const;

    codec::MotionMemory memory;
    RateLimit bytes;
    std::vector<Sent> ring;
    std::size_t count = 0;
    RoomTime sent_at;

    // The newest.
    RoomTime set_at;
    codec::Frame frame;
    codec::Parts coded;
    std::optional<RoomTime> baseline_stamp;
    bool waiting = false;
    bool selected = false;
  };

  std::map<wire::Slot, Stream> streams_;
  bool has_baselines_ = false;

  anim::Pose pose_;
  anim::JointSet joints_;
  codec::QuantiserScratch quantiser_;
  codec::Frame frame_;
  codec::Parts coded_;
  wire::EntryWriter entries_;
};

}  // namespace posewire::sdk
