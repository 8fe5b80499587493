#pragma once

#include <hwy/cache_control.h>

#include <cstdint>
#include <memory>
#include <vector>

#include "common/protocol/pose_entries.h"
#include "server/replication/streams/frame_stream.h"

namespace posewire::replication {

// One stream's frames on their way to one viewer, each coded against the newest that the viewer has
// acknowledged: the newest sent may be lost, and every delta built on it would be too.
class DeltaSender {
 public:
  DeltaSender() = default;
  DeltaSender(DeltaSender&&) noexcept = default;
  DeltaSender& operator=(DeltaSender&&) = delete;  // It would drop the stream before its frames.

  // Starts afresh, with no baseline. Unless the key is the same it has no stream until subscribe(),
  // since viewers choose in parallel and streams are shared.
  void restart(const StreamKey& key, std::uint8_t interval);
  void subscribe(std::shared_ptr<FrameStream> stream) { stream_ = std::move(stream); }

  const StreamKey& key() const { return key_; }
  std::uint8_t interval() const { return interval_; }  // In ticks.
  FrameStream* stream() const { return stream_.get(); }

  // Serving a crowd is mostly waiting for memory. Asking early lets those waits overlap.
  void prefetch() const {
    hwy::Prefetch(baseline_.frame.get());
    hwy::Prefetch(in_flight_.data());
    hwy::Prefetch(in_flight_.data() + in_flight_.size());
  }

  // Whether the rest of a frame that was cut short goes next, and not this tick's.
  bool is_resuming() const { return kept_parts_ && !is_finished(); }
  // What this tick's frame must be coded against: null if the viewer may have nothing to go by.
  const SharedFrame* usable_baseline(Tick tick) const;

  // Readies what there is to send; `request` is what the stream answered, unless it is resuming.
  // Returns the number of entries, which is 0 once the viewer knows that the character is still.
  std::size_t prepare(std::uint32_t request, Tick tick);
  wire::PoseEntry entry(std::size_t index, Tick tick) const;

  // Notes that the first entry left has been put in a packet, and returns the tick of its frame.
  // `decodable` is whether the viewer is sure to have what it needs to decode it.
  Tick mark_sent(bool decodable);
  bool is_finished() const { return next_part_ == parts_->count(); }

  void acknowledge(Tick frame_tick);

 private:
  struct Sent {
    FrameRef frame;
    Tick tick = 0;
    std::uint32_t serial = 0;  // Counts the frames sent.
    std::uint8_t parts_unacknowledged = 0;
    bool still = false;
  };

  std::shared_ptr<FrameStream> stream_;  // First, so that it outlives the frames held below.
  StreamKey key_;
  std::uint8_t interval_ = 1;
  std::uint32_t frames_sent_ = 0;
  Sent baseline_;
  std::vector<Sent> in_flight_;

  // What prepare() readied.
  Tick ready_tick_ = 0;
  std::uint32_t baseline_age_ = 0;
  std::uint8_t next_part_ = 0;
  bool ready_still_ = false;
  bool ready_controls_ = false;
  const codec::Parts* parts_ = nullptr;
  std::unique_ptr<codec::Parts> kept_parts_;  // A frame of many parts may take many ticks to send.
};

}  // namespace posewire::replication
