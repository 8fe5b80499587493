// Plays a recording back. docs/recording.md gives the format.
#pragma once

#include <posewire/events.h>
#include <posewire/result.h>

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "common/anim/data/rig.h"
#include "common/base/bytes.h"
#include "common/base/math.h"
#include "common/base/time.h"
#include "common/state/evaluate.h"

namespace posewire::recording {

bool is_recording(ByteView bytes);  // The first 8 are enough.
// False for what is not an ordinary file, so that it takes nothing out of a pipe.
bool is_recording_file(const std::filesystem::path& file);

struct Performance;

// A character at the time that a Replay stands at. It lasts until the next seek.
class RecordedCharacter {
 public:
  struct Scratch {
    state::PoseScratch evaluation;
    state::CurveBuilder curves;
  };

  RecordedCharacter(const Performance& performance, TickRate rate, RoomTime time, Scratch& scratch);

  std::uint64_t id() const;  // Rises with each spawn, so it tells apart two of the same name.
  const std::string& name() const;
  state::AssetId rig_id() const;  // The same for the same rig, all through a recording.
  const std::string& rig_name() const;
  const std::shared_ptr<const anim::Rig>& rig() const;

  Placement root() const;
  // Evaluates the joints and properties, and gives `out` the rig's shape.
  void pose(anim::Pose& out) const;
  // The joints that physics or an outside pose moves.
  anim::JointSet overridden_joints() const;
  // Whether the root, or the pose, was cut in the latest tick.
  bool teleported() const;
  bool jumped() const;

  Ties ties() const;
  // Ask it about Replay::time() only. Every track's curves are there.
  const state::Timeline& timeline() const;

 private:
  const Performance* performance_;
  Scratch* scratch_;
  TickRate rate_;
  RoomTime time_;
  std::size_t frame_;  // Of the latest tick.
  float share_;        // Of the way to the next.
};

// What the room reported. A spawn is kEntered and a despawn is kLeft.
struct RecordedEvent {
  EventKind kind = EventKind::kPlayed;
  Tick tick = 0;
  std::uint64_t character_id = 0;
  std::string character;
  std::string track;
  std::string name;   // Of a marker or a state.
  std::string value;  // Of a marker.
  float weight = 0;   // These two are not in version 1 of the format.
  bool stopping = false;
  bool operator==(const RecordedEvent&) const = default;
};

// Trusts nothing in the file, and keeps only about a second of it in memory. One thread at a time.
class Replay {
 public:
  // Reads the file once, to find its whole blocks. It fails if they hold no tick.
  static Result<Replay> open(const std::filesystem::path& file);
  static Result<Replay> from_bytes(Bytes bytes);

  Replay(Replay&&) noexcept;
  Replay& operator=(Replay&&) noexcept;
  ~Replay();

  TickRate rate() const;
  Tick first_tick() const;
  Tick last_tick() const;
  // Why it ends before its recorder did, if it does: "it is cut off at byte 8120".
  const std::optional<std::string>& cut_short() const;

  // Goes to any time on the room's clock, clamped to the recording. Between ticks it interpolates,
  // except across a cut. After a failure there are no characters, and other times may still work.
  Status seek(RoomTime time);
  RoomTime time() const;
  std::span<const RecordedCharacter> characters() const;  // By id. None before the first seek.

  // The earliest `most` of those from one tick to another, both included. It does not seek.
  Result<std::vector<RecordedEvent>> events(Tick first, Tick last, std::size_t most = 100'000);

 private:
  struct State;
  explicit Replay(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

}  // namespace posewire::recording
