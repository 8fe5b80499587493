#pragma once

#include <posewire/result.h>

#include <map>
#include <vector>

#include "common/codec/pose_codec.h"
#include "common/protocol/pose_entries.h"
#include "server/room/tick_state.h"

namespace posewire::host {

// Decodes one connection's live poses, and keeps each character's last frames as baselines.
class LivePoseDecoder {
 public:
  // The frame is valid until the next call.
  Result<const codec::Frame*> decode(room::CharacterId character, RoomTime stamp,
                                     const wire::PoseEntry& entry, const codec::Lattice& lattice,
                                     const codec::PoseCodec& codec, Instant now);
  void forget_silent(Instant now);

 private:
  struct Received {
    std::optional<RoomTime> stamp;
    codec::Frame frame;
  };
  struct Stream {
    std::vector<Received> ring{wire::kBaselineWindow};
    std::size_t count = 0;
    Instant heard_at;
  };

  std::map<room::CharacterId, Stream> streams_;
  codec::Frame frame_;
};

}  // namespace posewire::host
