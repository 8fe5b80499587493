#include "server/replication/streams/replicated_character.h"

#include <algorithm>
#include <utility>

#include "common/protocol/track_codec.h"

namespace posewire::replication {

void ReplicatedCharacter::refresh(const room::TickState& state, std::uint32_t index) {
  index_ = index;
  state_ = &state.characters[index];
  position_ = state.history.at(state.tick)[index].root.position;
  if (has_changed_) changes_.clear();
  has_changed_ = state_->tracks_changed || state_->relevancy_changed || state_->despawned;
  if (!state_->tracks_changed || !is_watched()) return;
  state::for_each_change_after(
      *state_->timeline, state.previous_time(),
      [this](const state::Track& track) { changes_.push_back({&track, wire::encode(track)}); });
}

bool ReplicatedCharacter::is_watched() {
  std::erase_if(streams_, [](const auto& stream) { return stream.expired(); });
  return !streams_.empty();
}

std::shared_ptr<FrameStream> ReplicatedCharacter::stream(const StreamKey& key,
                                                         LatticeCache& lattices) {
  if (is_watched()) {
    for (const auto& known : streams_) {
      if (auto stream = known.lock(); stream->key() == key) return stream;
    }
  }
  auto stream = std::make_shared<FrameStream>(key, lattices.get(*info_->rig_version, key.level));
  streams_.push_back(stream);
  return stream;
}

// Never 0, and the same as last time only if the pose is.
std::uint64_t ReplicatedCharacter::pose_revision(RoomTime time, const room::Sample& sample,
                                                 EncodeScratch& scratch) {
  if (!sample.overrides.empty()) {
    timeline_revision_.reset();
    return ++pose_revision_;
  }
  std::vector<anim::Layer>& layers = scratch.evaluation.layers;
  state_->timeline->layers_at(time, layers);
  // Layers alone would not do: a new mask or clip may have the address of one that was freed.
  if (timeline_revision_ == state_->timeline_revision && layers == layers_) return pose_revision_;
  timeline_revision_ = state_->timeline_revision;
  layers_ = layers;
  return ++pose_revision_;
}

void ReplicatedCharacter::encode(const room::TickState& state, FrameStream* requested,
                                 EncodeScratch& scratch) {
  const room::Sample& sample = state.history.at(state.tick)[index_];
  std::uint64_t revision = 0;
  bool evaluated = false;
  for (FrameStream* stream = requested; stream != nullptr; stream = stream->next_requested()) {
    FrameStream::Inputs inputs{
        .root = sample.root, .teleports = sample.teleports, .jumps = sample.jumps};
    // Where only the root is sent, the clips are never evaluated.
    const bool has_joints =
        stream->key().content == Content::kEverything || !sample.overrides.empty();
    if (has_joints) {
      if (revision == 0) revision = pose_revision(state.time(), sample, scratch);
      inputs.pose_revision = revision;
    } else {
      inputs.reach = state_->reach;
    }
    if (!stream->is_settled_at(inputs)) {
      if (has_joints && !std::exchange(evaluated, true)) {
        state::evaluate(state_->pose_state(sample.overrides), state.time(), scratch.evaluation,
                        scratch.pose);
      }
      stream->quantise(inputs, scratch.pose, sample.overrides, scratch.quantiser);
    }
    stream->encode();
  }
}

}  // namespace posewire::replication
