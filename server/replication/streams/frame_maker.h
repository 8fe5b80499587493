#pragma once

#include <array>
#include <vector>

#include "server/replication/streams/frame_stream.h"
#include "server/room/rewind.h"

namespace posewire::replication {

// A worker's part in making a tick's frames. The quantiser works on several poses at once, so each
// waits here until there are enough of its lattice.
class FrameMaker {
 public:
  explicit FrameMaker(bool has_many_workers) : has_many_workers_(has_many_workers) {}

  // For whoever works out a frame's inputs.
  struct Scratch {
    state::PoseScratch evaluation;
    anim::Pose pose;
    wire::Controls controls;
  };
  Scratch& scratch() { return scratch_; }

  // The in-betweens that it gives to streams last until the next tick's.
  void begin_tick(const room::TickState& state);

  // Each requested stream comes to one of these three, with its controls in the scratch. For the
  // last, the pose is there too, and stays only if it `is_shared`.
  void repeat(const room::CharacterState& character, FrameStream& stream);
  void make_root(FrameStream& stream, const FrameStream::Inputs& inputs);
  void make(const room::CharacterState& character, FrameStream& stream,
            const FrameStream::Inputs& inputs, const anim::JointSet& joints, bool is_shared);
  // Finishes those that are waiting.
  void flush();

 private:
  struct Job {
    const room::CharacterState* character = nullptr;
    FrameStream* stream = nullptr;
    FrameStream::Inputs inputs;
    anim::JointSet joints;
    MotionTrail::Mark mark;
  };
  struct Batch {
    const codec::Lattice* lattice = nullptr;
    std::size_t count = 0;
    std::array<Job, codec::Lattice::kBatch> jobs;
    std::array<codec::Subject, codec::Lattice::kBatch> subjects;
  };

  Batch& batch_for(const codec::Lattice& lattice);
  void finish(Batch& batch);
  void find_in_betweens(const room::CharacterState& character, FrameStream& stream,
                        MotionTrail::Mark& newest);
  Bytes& page_with_room();

  bool has_many_workers_;
  const room::TickState* state_ = nullptr;
  Scratch scratch_;
  // Enough for a few rigs in each of three tiers. With more, some go before they are full.
  std::array<Batch, 12> batches_;
  codec::QuantiserScratch quantiser_;
  room::Rewinder rewinder_;
  MotionTrail::Mark repeated_;
  Bytes coded_controls_;
  std::vector<Bytes> pages_;  // Of in-betweens. None grows, so that streams may point into them.
  std::size_t page_ = 0;
};

}  // namespace posewire::replication
