// Shared with the fuzzer, which like some tests gets past the checksums by sealing blocks itself.
#pragma once

#include <span>

#include "server/content/recording/blocks.h"
#include "server/content/recording/replay.h"

namespace posewire::recording {

inline Bytes file_of(std::span<const Block> blocks) {
  Bytes file = preamble();
  for (const Block& block : blocks) {
    const Bytes sealed = *seal(block);
    file.insert(file.end(), sealed.begin(), sealed.end());
  }
  return file;
}

// Asks everything of a recording, at ticks and between them, and stops at the first refusal.
inline Status play_through(Replay& replay) {
  const auto events = replay.events(replay.first_tick(), replay.last_tick());
  if (!events) return events.error();
  const RoomTime start = replay.rate().time_of(replay.first_tick());
  const Duration length = replay.rate().time_of(replay.last_tick()) - start;
  constexpr int kSteps = 24;
  anim::Pose pose;
  std::vector<TrackState> tracks;
  for (int step = 0; step <= kSteps; ++step) {
    if (Status sought = replay.seek(start + length * step / kSteps); !sought) return sought;
    for (const RecordedCharacter& character : replay.characters()) {
      character.root();
      character.overridden_joints();
      character.pose(pose);
      character.timeline().states_at(replay.time(), tracks);
    }
  }
  return {};
}

}  // namespace posewire::recording
