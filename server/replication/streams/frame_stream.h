#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "common/base/prefetch.h"
#include "server/replication/streams/motion_trail.h"
#include "server/replication/streams/shared_frame.h"
#include "server/room/tick_state.h"

namespace posewire::replication {

enum class Content : std::uint8_t {
  kEverything,
  kOverrides,  // The root, and only the joints that a viewer cannot work out from the clips.
};

// What tells one character's streams apart.
struct StreamKey {
  const codec::PoseCodec* codec = nullptr;
  codec::Level level = 0;
  Content content = Content::kEverything;
  bool controls = false;    // Whether its viewers understand them.
  float motion_budget = 0;  // Metres, for its in-betweens; 0 if it has none.
  bool operator==(const StreamKey&) const = default;
};

// One character at one tolerance, for all the viewers that want it so. It is quantised at most once
// a tick and coded once for each set of baselines, so that sending it to one more viewer is a copy.
// It must outlive every FrameRef to its frames.
//
// In a tick, viewers' requests are merged in, the frame is made and coded, and viewers read it.
class alignas(64) FrameStream {
 public:
  // All that a frame is made from.
  struct Inputs {
    Placement root;
    std::uint64_t pose_revision = 0;  // 0 when only the root is sent.
    float reach = 0;                  // Of the clips, when only the root is sent.
    std::uint8_t teleports = 0;
    std::uint8_t jumps = 0;
    bool operator==(const Inputs&) const = default;
  };

  FrameStream(StreamKey key, std::shared_ptr<const codec::Lattice> lattice)
      : key_(key),
        lattice_(std::move(lattice)),
        trail_(key.motion_budget > 0 ? std::make_unique<MotionTrail>() : nullptr) {}
  ~FrameStream() { current_ = {}; }  // Before the pool that it points into.
  FrameStream(const FrameStream&) = delete;
  FrameStream& operator=(const FrameStream&) = delete;

  const StreamKey& key() const { return key_; }
  const codec::Lattice& lattice() const { return *lattice_; }
  MotionTrail* trail() const { return trail_.get(); }  // Null if it has no in-betweens.

  // Asks for this tick's frame against some baselines or none, and returns the number for coded().
  bool is_requested(Tick tick) const { return requested_at_ == tick; }
  std::uint32_t request(const Lineage& baselines, bool with_in_betweens, Tick tick);
  bool wants_in_betweens() const { return wants_in_betweens_; }

  // A character's requested streams form a list, which costs no memory of its own.
  FrameStream* next_requested() const { return next_requested_; }
  void set_next_requested(FrameStream* next) { next_requested_ = next; }

  // Whether these inputs are sure to give the frame that it has. If not, a new one is made.
  bool is_settled_at(const Inputs& inputs, const wire::Controls& controls) const {
    return settled_ && inputs == inputs_ && controls == current_->controls;
  }
  // Gives the frame and the memory for the quantiser. Once that has run, end_frame() takes them.
  codec::Subject begin_frame(const wire::Controls& controls, bool has_many_workers);
  void end_frame(const Inputs& inputs);

  // Codes the frame in each way that was asked for.
  void encode(Bytes& scratch);

  SharedFrame* frame() const { return current_.get(); }
  const codec::Parts& coded(std::uint32_t request) const { return codings_[request].parts; }
  bool has_whole_coding() const;
  // These are of the tick in which it was last requested.
  void set_in_betweens(ByteView bytes) { in_betweens_ = bytes; }
  ByteView in_betweens() const { return in_betweens_; }

  // A crowd's streams are not in the cache. Each of these asks for what the next one reads.
  void prefetch_members() const;
  void prefetch_headers() const;
  void prefetch_contents() const;  // After begin_frame().
  void prefetch_coded(std::uint32_t request) const {
    prefetch_line(current_.get());
    prefetch_line(&codings_[request].parts.bytes);
    prefetch_line(&codings_[request].parts.splits);
  }

 private:
  struct Coding {
    Lineage baselines{};
    codec::Parts parts;
  };

  SharedFrame& unused_frame(bool has_many_workers);

  // What each viewer reads fills the first cache line.
  FrameRef current_;
  Tick requested_at_ = -1;
  std::vector<Coding> codings_;
  ByteView in_betweens_;
  std::uint32_t coding_count_ = 0;
  bool wants_in_betweens_ = false;
  bool settled_ = false;  // The same inputs have given the same frame twice running.

  FrameStream* next_requested_ = nullptr;

  StreamKey key_;
  std::shared_ptr<const codec::Lattice> lattice_;
  std::unique_ptr<MotionTrail> trail_;
  Inputs inputs_;
  std::vector<std::unique_ptr<SharedFrame>> pool_;
  std::size_t last_taken_ = 0;
  codec::MotionMemory memory_;
};

}  // namespace posewire::replication
