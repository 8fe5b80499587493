#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "common/base/prefetch.h"
#include "common/protocol/pose_entries.h"
#include "server/replication/streams/frame_stream.h"
#include "server/room/rewind.h"

namespace posewire::replication {

// One stream's frames on their way to one viewer.
//
// Each is coded either against the newest that the viewer has acknowledged, which no loss can harm,
// or in a *chain*, against the few that were sent just before it. That takes a third fewer bytes,
// and is the same for all viewers; but a loss spoils each later frame, until the chain starts
// again.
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
  const room::InBetweenLog& in_betweens() const { return in_betweens_; }

  // Serving a crowd is mostly waiting for memory. Asking early lets those waits overlap.
  void prefetch() const { prefetch_all(sent_); }
  // The next step, for acknowledge(): the frame that it is likely to let go of.
  void prefetch_oldest() const {
    if (awaits_news()) prefetch_line(sent_.front().frame.get());
  }
  bool awaits_news() const { return sent_.size() > confirmed_; }

  // Whether the rest of a frame that was cut short goes next, and not this tick's.
  bool is_resuming() const { return kept_parts_ && !is_finished(); }
  // Chooses what this tick's frame is to be coded against. Call it before prepare().
  Lineage choose_baselines(Tick tick, bool may_chain);
  // Readies what there is to send; `request` is what the stream answered, unless it is resuming.
  // Returns the number of entries, which is 0 once the viewer knows that the character is still.
  std::size_t prepare(std::uint32_t request, bool with_in_betweens, Tick tick);
  wire::PoseEntry entry(std::size_t index, Tick tick) const;

  // Notes that the first entry left has been put in a packet, and returns the tick of its frame.
  // `decodable` is whether the viewer is sure to have what it needs to decode it.
  Tick mark_sent(bool decodable);
  bool is_finished() const { return next_part_ == parts_->count(); }

  void acknowledge(Tick frame_tick);
  void lose(Tick frame_tick);

 private:
  struct Sent {
    FrameRef frame;          // Null once a chain has left it too far behind to be a baseline.
    std::uint32_t tick = 0;  // Only its low bits: these are most of a viewer's memory.
    std::uint8_t parts_unacknowledged = 0;
    std::uint8_t depth = 1;  // Of its chain, up to the number of baselines that a frame can have.
    bool still = false;
    bool is_abandoned = false;  // The viewer may drop it even if it arrives.
  };

  const Sent* confirmed() const {
    return confirmed_ != 0 && sent_[confirmed_ - 1].frame ? &sent_[confirmed_ - 1] : nullptr;
  }
  void note_sent();
  void forget(std::size_t count);

  std::shared_ptr<FrameStream> stream_;  // First, so that it outlives the frames held below.
  StreamKey key_;
  std::uint8_t interval_ = 1;
  std::uint8_t confirmed_ = 0;  // One past the newest in `sent_` that the viewer has decoded.
  bool may_extend_ = false;     // Whether a frame can be chained to the last one sent.
  bool chained_ = false;        // This tick's frame is.
  std::vector<Sent> sent_;
  room::InBetweenLog in_betweens_;

  // What prepare() readied.
  Tick ready_tick_ = 0;
  std::uint32_t baseline_age_ = 0;
  std::uint8_t next_part_ = 0;
  bool ready_still_ = false;
  bool ready_controls_ = false;
  bool ready_in_betweens_ = false;
  const codec::Parts* parts_ = nullptr;
  std::unique_ptr<codec::Parts> kept_parts_;  // A frame of many parts may take many ticks to send.
};

}  // namespace posewire::replication
