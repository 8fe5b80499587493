#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "common/protocol/pose_entries.h"
#include "server/replication/streams/frame_stream.h"
#include "server/replication/streams/prefetch.h"

namespace posewire::replication {

// One stream's frames on their way to one viewer, each coded against the newest that the viewer has
// acknowledged: the newest sent may be lost, and every delta built on it would be too.
class DeltaSender {
 public:
  DeltaSender() = default;
  DeltaSender(DeltaSender&&) noexcept = default;
  DeltaSender& operator=(DeltaSender&&) = delete;  // It would drop the stream before its frames.

  const FrameStream* stream() const { return stream_.get(); }
  std::uint8_t interval() const { return interval_; }
  // Starts afresh, with no baseline.
  void switch_to(std::shared_ptr<FrameStream> stream, std::uint8_t interval);

  void prefetch_for_sending() const {
    prefetch(stream_.get());
    prefetch(baseline_.frame.get());
    prefetch(in_flight_.data());
    prefetch(in_flight_.data() + in_flight_.size());
  }

  // Readies what there is to send: the rest of a frame that was cut short, or else this tick's.
  // Returns the number of entries, which is 0 once the viewer knows that the character is still.
  std::size_t prepare(const room::Character& character, Tick tick);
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
  std::uint8_t interval_ = 1;
  std::uint32_t frames_sent_ = 0;
  Sent baseline_;
  std::vector<Sent> in_flight_;

  // What prepare() readied.
  Sent ready_;
  std::uint32_t baseline_age_ = 0;
  std::uint32_t next_part_ = 0;
  const codec::Parts* parts_ = nullptr;
  std::unique_ptr<codec::Parts> kept_parts_;  // A frame of many parts may take many ticks to send.
};

}  // namespace posewire::replication
