#include "server/replication/streams/replicated_character.h"

#include <algorithm>
#include <utility>

#include "common/codec/level.h"
#include "common/protocol/track_codec.h"
#include "server/replication/streams/control_sampler.h"

namespace posewire::replication {

void ReplicatedCharacter::refresh(const room::TickState& state, std::uint32_t index) {
  index_ = index;
  state_ = &state.characters[index];
  position_ = state.history.at(state.tick)[index].root.position;
  has_changed_ = state_->relevancy_changed || state_->despawned || state_->overruling_changed;
  if (publisher_is_idle_ && !state_->tracks_changed && !state_->controls_changed) return;

  publisher_.update(state, *state_);
  publisher_is_idle_ = publisher_.is_idle();
  const state::Timeline& timeline = *state_->timeline;
  has_controls_ = !timeline.parameters().all().empty() || timeline.time_scale() != 1 ||
                  !publisher_.busy_plays().empty();
  news_.clear();
  if (!publisher_.has_news()) return;
  has_changed_ = true;
  if (is_watched()) news_ = wire::encode(news_for(0, state.time()));
}

wire::CharacterChanges ReplicatedCharacter::news_for(std::uint32_t viewer, RoomTime now) const {
  wire::CharacterChanges news{.for_owner = viewer != 0};
  for (const auto& [known, track] : publisher_.changes())
    news.add(known, *track, now, track->origin.request_of(viewer));
  for (const state::TrackEvent& event : publisher_.told_events()) news.add(event);
  news.add(state_->timeline->parameters().all().subspan(publisher_.known_parameters()));
  return news;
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
    scratch.controls.clear();
    if (const StreamKey& key = stream->key(); has_controls_ && key.controls) {
      sample_controls(*state_->timeline, publisher_, state.time(),
                      {codec::tolerance_of(key.level), key.content == Content::kOverrides},
                      scratch.controls);
    }

    if (!stream->is_settled_at(inputs, scratch.controls)) {
      if (has_joints && !std::exchange(evaluated, true)) {
        state::evaluate(state_->pose_state(sample.overrides), state.time(), scratch.evaluation,
                        scratch.pose);
      }
      stream->quantise(inputs, scratch.controls, scratch.pose, sample.overrides, scratch.quantiser);
    }
    stream->encode(scratch.coded_controls);
  }
}

}  // namespace posewire::replication
