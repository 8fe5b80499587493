#include "server/replication/streams/frame_maker.h"

#include <algorithm>
#include <utility>

#include "common/protocol/in_between_codec.h"

namespace posewire::replication {

void FrameMaker::begin_tick(const room::TickState& state) {
  state_ = &state;
  for (Batch& batch : batches_) batch.count = 0;
  for (Bytes& page : pages_) page.clear();
  page_ = 0;
}

void FrameMaker::repeat(const room::CharacterState& character, FrameStream& stream) {
  stream.encode(coded_controls_);
  if (stream.trail() != nullptr && stream.trail()->repeat(state_->tick, repeated_))
    find_in_betweens(character, stream, repeated_);
}

void FrameMaker::make_root(FrameStream& stream, const FrameStream::Inputs& inputs) {
  const codec::Lattice& lattice = stream.lattice();
  // The root's turn must be exact enough for wherever the clips take the joints.
  lattice.quantise_root(inputs.root, std::max(lattice.reach(), inputs.reach),
                        *stream.begin_frame(scratch_.controls, has_many_workers_).out);
  stream.end_frame(inputs);
  stream.encode(coded_controls_);
}

void FrameMaker::make(const room::CharacterState& character, FrameStream& stream,
                      const FrameStream::Inputs& inputs, const anim::JointSet& joints,
                      bool is_shared) {
  Batch& batch = batch_for(stream.lattice());
  Job& job = batch.jobs[batch.count];
  job.character = &character;
  job.stream = &stream;
  job.inputs = inputs;
  if (is_shared) {
    job.mark.pose = scratch_.pose;
  } else {
    std::swap(job.mark.pose, scratch_.pose);
  }
  codec::Subject& subject = batch.subjects[batch.count] =
      stream.begin_frame(scratch_.controls, has_many_workers_);
  subject.root = inputs.root;
  subject.pose = &job.mark.pose;
  if (stream.key().content == Content::kOverrides) subject.only = &(job.joints = joints);
  subject.memory->prefetch();
  if (++batch.count == batch.jobs.size()) finish(batch);
}

FrameMaker::Batch& FrameMaker::batch_for(const codec::Lattice& lattice) {
  for (Batch& batch : batches_) {
    if (batch.count > 0 && batch.lattice == &lattice) return batch;
  }
  // One that is empty, or else the one that is least likely to be filled.
  Batch& batch = *std::ranges::min_element(batches_, {}, &Batch::count);
  finish(batch);
  batch.lattice = &lattice;
  return batch;
}

void FrameMaker::flush() {
  for (Batch& batch : batches_) finish(batch);
}

void FrameMaker::finish(Batch& batch) {
  const auto jobs = std::span(batch.jobs).first(std::exchange(batch.count, 0));
  if (jobs.empty()) return;
  jobs[0].stream->prefetch_contents();
  batch.lattice->quantise(quantiser_, std::span(batch.subjects).first(jobs.size()));
  for (Job& job : jobs) {
    FrameStream& stream = *job.stream;
    if (&job != &jobs.back()) std::next(&job)->stream->prefetch_contents();
    if (stream.trail() != nullptr) stream.trail()->prefetch();
    stream.end_frame(job.inputs);
    stream.encode(coded_controls_);
    if (stream.trail() == nullptr) continue;
    job.mark.shifted = playout::shifted_blocks(job.character->info->rig(), job.mark.pose);
    job.mark.jumps = job.inputs.jumps;
    job.mark.still = stream.frame()->first_tick < state_->tick;
    find_in_betweens(*job.character, stream, job.mark);
  }
}

void FrameMaker::find_in_betweens(const room::CharacterState& character, FrameStream& stream,
                                  MotionTrail::Mark& newest) {
  const anim::Rig& rig = character.info->rig();
  auto stretch = stream.trail()->stretch_before(newest, state_->tick, rig, state_->rate);
  // They go only with a frame of one part.
  if (stretch && stream.wants_in_betweens() && stream.has_whole_coding()) {
    stretch->carriers = character.carriers;
    const playout::InBetweens& keys =
        rewinder_.in_betweens(*state_, character, *stretch, stream.key().motion_budget);
    Bytes& page = page_with_room();
    const std::size_t start = page.size();
    if (!keys.empty()) wire::encode_in_betweens(keys, rig, page);
    stream.set_in_betweens(ByteView(page).subspan(start));
  }
  stream.trail()->push(newest, state_->tick);
}

Bytes& FrameMaker::page_with_room() {
  constexpr std::size_t kPageBytes = 1 << 16;
  if (page_ < pages_.size() && pages_[page_].size() + wire::kMostInBetweenBytes > kPageBytes)
    ++page_;
  if (page_ == pages_.size()) pages_.emplace_back().reserve(kPageBytes);
  return pages_[page_];
}

}  // namespace posewire::replication
