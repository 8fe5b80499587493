#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <memory>
#include <vector>

#include "client_sdk/core/assets/remote_rig.h"
#include "client_sdk/core/replica/early_entries.h"
#include "client_sdk/core/replica/in_between_buffer.h"
#include "common/codec/pose_codec.h"
#include "common/protocol/control_codec.h"
#include "common/protocol/pose_entries.h"

namespace posewire::sdk {

struct StoredFrame {
  codec::Frame frame;
  wire::Controls controls;
  const codec::Lattice* lattice = nullptr;
  Tick tick = 0;
  Tick held_until = 0;          // The character is known not to have changed before this tick.
  std::optional<Tick> follows;  // The tick of the frame before it, if it was chained to that.
  std::uint64_t serial = 0;     // New whenever `frame` is.
  bool still = false;           // It had not changed since the frame before, either.
  bool showable = true;         // False while parts are missing with nothing to stand in for them.
  std::bitset<codec::kMaxParts> missing_parts;

  bool is_at_rest() const { return still || held_until > tick; }
};

// One character's recent frames, in tick order: baselines for those to come, and knots to draw by.
class FrameBuffer {
 public:
  // Any but `from` may be null.
  struct Bracket {
    const StoredFrame* before = nullptr;
    const StoredFrame* from = nullptr;
    const StoredFrame* to = nullptr;
    const StoredFrame* after = nullptr;
  };
  struct Decoder {
    const codec::PoseCodec& codec;
    codec::Frame& scratch;
    wire::Controls& controls;  // Scratch too.
  };

  // As a Bracket, with the time that each stands for: a frame at rest counts from when it leaves.
  struct TimedFrame {
    const StoredFrame* stored = nullptr;
    RoomTime time;
  };
  using TimedFrames = std::array<TimedFrame, 4>;
  enum class Added : std::uint8_t { kYes, kSuperseded, kMalformed };
  // An entry that has overtaken the one that it is chained to is added when that comes.
  Added add(const wire::PoseEntry& entry, Tick tick, RemoteRig& rig, const Decoder& decoder);

  // Both are null while there is nothing to show.
  const StoredFrame* oldest() const;
  const StoredFrame* newest() const;
  // The frames around a tick, or the first ones if it is earlier. There must be something to show.
  Bracket around(Tick tick) const;
  TimedFrames timed_around(TickRate rate, RoomTime time) const;
  std::span<const playout::InBetween> in_betweens_from(Tick tick) const {
    return in_betweens_.from(tick);
  }
  // Whether it is moving with no frame to move toward, or only one that was long overdue.
  bool is_starved(TickRate rate, RoomTime time) const;

  // Whether it is drawn from frames that change, and not only from its clips.
  bool is_streaming() const;
  // The ticks that lately pass between frames at best, which loss does not change but rate does.
  Tick usual_gap() const;
  Tick interval() const { return interval_; }  // As the server means it to be.

  // A game's frame pushes everything out of the cache.
  void prefetch() const;

  // Drops what neither the server nor a display at `tick` or later can need.
  void forget_before(Tick tick);

 private:
  using Frames = std::vector<std::unique_ptr<StoredFrame>>;

  using Lineage = std::array<StoredFrame*, codec::Baselines::kMost>;  // As codec::Baselines.

  std::optional<Lineage> baselines_of(const wire::PoseEntry& entry, Tick tick) const;
  std::unique_ptr<StoredFrame> take_spare();
  Added add_against(const Lineage& baselines, const wire::PoseEntry& entry, Tick tick,
                    RemoteRig& rig, const Decoder& decoder);
  Added add_part(const wire::PoseEntry& entry, const Decoder& decoder, const Lineage& baselines,
                 StoredFrame& stored);
  void insert(Frames::iterator place, std::unique_ptr<StoredFrame> stored,
              const wire::PoseEntry& entry);
  void drop_oldest();

  Frames frames_;
  Frames spares_;
  EarlyEntries early_;
  InBetweenBuffer in_betweens_;
  Tick newest_baseline_ = -1;  // That the server knows to have arrived.
  std::uint64_t last_serial_ = 0;
  std::uint8_t interval_ = 0;
  std::array<Tick, 6> gaps_{1, 1, 1, 1, 1, 1};
  std::size_t next_gap_ = gaps_.size();
};

}  // namespace posewire::sdk
