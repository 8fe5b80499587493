#pragma once

#include <cstdint>
#include <memory>
#include <vector>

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
  bool controls = false;  // Whether its viewers understand them.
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
      : key_(key), lattice_(std::move(lattice)) {}
  ~FrameStream() { current_ = {}; }  // Before the pool that it points into.
  FrameStream(const FrameStream&) = delete;
  FrameStream& operator=(const FrameStream&) = delete;

  const StreamKey& key() const { return key_; }

  // Asks for this tick's frame against some baselines or none, and returns the number for coded().
  bool is_requested(Tick tick) const { return requested_at_ == tick; }
  std::uint32_t request(const Lineage& baselines, Tick tick);

  // A character's requested streams form a list, which costs no memory of its own.
  FrameStream* next_requested() const { return next_requested_; }
  void set_next_requested(FrameStream* next) { next_requested_ = next; }

  // Whether these inputs are sure to give the frame that it has. If not, quantise() must follow.
  bool is_settled_at(const Inputs& inputs, const wire::Controls& controls) const {
    return settled_ && inputs == inputs_ && controls == current_->controls;
  }
  // `pose` is read only if the inputs have one, and `joints` only for Content::kOverrides.
  void quantise(const Inputs& inputs, const wire::Controls& controls, const anim::Pose& pose,
                const anim::JointSet& joints, codec::QuantiserScratch& scratch);
  // Codes the frame in each way that was asked for.
  void encode(Bytes& scratch);

  SharedFrame* frame() const { return current_.get(); }
  const codec::Parts& coded(std::uint32_t request) const { return codings_[request].parts; }

 private:
  struct Coding {
    Lineage baselines{};
    codec::Parts parts;
  };

  SharedFrame& unused_frame();

  // What each viewer reads fills the first cache line.
  FrameRef current_;
  Tick requested_at_ = -1;
  std::vector<Coding> codings_;
  std::uint32_t coding_count_ = 0;
  bool settled_ = false;  // The same inputs have given the same frame twice running.
  FrameStream* next_requested_ = nullptr;

  StreamKey key_;
  std::shared_ptr<const codec::Lattice> lattice_;
  Inputs inputs_;
  std::vector<std::unique_ptr<SharedFrame>> pool_;
  std::size_t last_taken_ = 0;
  codec::MotionMemory memory_;
};

}  // namespace posewire::replication
