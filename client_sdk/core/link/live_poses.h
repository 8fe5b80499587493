#pragma once

#include <posewire/commands.h>

#include <span>
#include <vector>

#include "client_sdk/core/replica/remote_character.h"
#include "common/net/channel/channel.h"

namespace posewire::sdk {

// The live poses given since the last update, the newest for each character.
class LivePoses {
 public:
  Status set(const RemoteCharacter& character, std::span<const JointPose> joints,
             const codec::PoseCodec& codec);

  bool empty() const { return count_ == 0; }
  // Adds as many as fit the open packet, and forgets those.
  void write(RoomTime stamp, net::Channel& channel);
  void clear() { count_ = 0; }

 private:
  struct Sample {
    wire::Slot slot = 0;
    codec::Parts coded;
  };

  std::vector<Sample> samples_;  // The first `count_`; the rest are kept for reuse.
  std::size_t count_ = 0;
  anim::Pose pose_;
  codec::QuantiserScratch quantiser_;
  codec::Frame frame_;
  codec::Parts coded_;
  wire::EntryWriter entries_;
};

}  // namespace posewire::sdk
