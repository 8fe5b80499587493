#include "server/host/live_pose_decoder.h"

#include <algorithm>

#include "common/base/error.h"

namespace posewire::host {

Result<const codec::Frame*> LivePoseDecoder::decode(room::CharacterId character, RoomTime stamp,
                                                    const wire::PoseEntry& entry,
                                                    const codec::Lattice& lattice,
                                                    const codec::PoseCodec& codec, Instant now) {
  Stream& stream = streams_[character];
  stream.heard_at = now;
  const codec::Frame* baseline = nullptr;
  if (entry.baseline_age != 0) {
    const RoomTime wanted = stamp - std::chrono::microseconds(entry.baseline_age);
    const auto found = std::ranges::find(stream.ring, std::optional(wanted), &Received::stamp);
    if (found == stream.ring.end()) return invalid("a live pose has an unknown baseline");
    baseline = &found->frame;
  }
  if (entry.parts != 1 || (baseline == nullptr && entry.level != wire::kLivePoseLevel) ||
      !codec.decode(lattice, entry.bytes, baseline, frame_)) {
    return invalid("a live pose is malformed");
  }
  Received& kept = stream.ring[stream.count++ % stream.ring.size()];
  kept.stamp = stamp;
  kept.frame = frame_;
  return &frame_;
}

void LivePoseDecoder::forget_silent(Instant now) {
  std::erase_if(streams_, [now](const auto& entry) {
    return now - entry.second.heard_at > wire::kLivePoseMemory;
  });
}

}  // namespace posewire::host
