#include "server/replication/streams/replicated_character.h"

#include <algorithm>
#include <utility>

#include "common/codec/level.h"
#include "common/protocol/track_codec.h"
#include "server/replication/streams/control_sampler.h"

namespace posewire::replication {

namespace {

bool has_lost_parent(const room::TickState& state, const room::CharacterState& character) {
  const std::optional<wire::Mount> last = state.sample_at(character, state.tick - 1).mount();
  const room::CharacterState* parent = last ? state.find(last->parent) : nullptr;
  return parent != nullptr && parent->despawned;
}

// A viewer with no controls is sent the root in the world, and the joints that constraints move.
FrameStream::Inputs root_inputs(const room::Sample& sample, const StreamKey& key) {
  FrameStream::Inputs inputs{
      .root = sample.root, .teleports = sample.teleports, .jumps = sample.jumps};
  if (key.controls) inputs.teleports += sample.detaches;
  if (key.controls && sample.mount()) inputs.root = {.rotation = sample.rigging->offset.rotation};
  return inputs;
}

anim::JointSet streamed_joints(const room::CharacterState& character, const room::Sample& sample,
                               const StreamKey& key) {
  if (key.content == Content::kEverything) return {};
  return key.controls ? state::joints_of(sample.overrides) : character.joints_beyond_clips(sample);
}

}  // namespace

void ReplicatedCharacter::note_stirring(const room::TickState& state, const room::Sample& sample) {
  // Longer than most pauses, since each change of lag costs a record and some extra frames.
  constexpr Tick kSecondsToSettle = 2;
  const Placement& root = sample.mount() ? sample.rigging->offset : sample.root;
  const bool is_new = info_->first_tick == state.tick;
  const bool has_moved = std::exchange(last_root_, root) != root && !is_new;
  const bool is_steered = !is_new && (state_->controls_changed || publisher_.is_streaming());
  if (has_moved || is_steered || !sample.overrides.empty() || !sample.constraints().empty())
    stirs_until_ = state.tick + kSecondsToSettle * state.rate.per_second();
  const bool is_stirring = state.tick < stirs_until_;
  has_changed_ = std::exchange(is_stirring_, is_stirring) != is_stirring || has_changed_;
}

void ReplicatedCharacter::refresh(const room::TickState& state, std::uint32_t index) {
  index_ = index;
  state_ = &state.characters[index];
  const room::Sample& sample = state.history.at(state.tick)[index];
  position_ = sample.root.position;
  parent_ = nullptr;
  family_.clear();
  has_changed_ = state_->relevancy_changed || state_->despawned || state_->overruling_changed;
  note_stirring(state, sample);
  has_new_carrier_ = state_->relevancy_changed && sample.mount() && has_lost_parent(state, *state_);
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
std::uint64_t ReplicatedCharacter::pose_revision(const room::TickState& state,
                                                 const room::Sample& sample,
                                                 std::vector<anim::Layer>& layers) {
  if (!sample.overrides.empty() || !sample.constraints().empty()) {
    timeline_revision_.reset();
    return ++pose_revision_;
  }
  state_->timeline->layers_at(state.time(), layers);
  // Layers alone would not do: a new mask or clip may have the address of one that was freed.
  if (timeline_revision_ == state_->timeline_revision && layers == layers_) {
    // A loop may be back where it was at every tick, and yet move in between.
    state_->timeline->layers_at(state.time() - state.rate.interval() * 9 / 16, layers);
    return layers == layers_ ? pose_revision_ : ++pose_revision_;
  }
  timeline_revision_ = state_->timeline_revision;
  layers_ = layers;
  return ++pose_revision_;
}

void ReplicatedCharacter::sample_controls(const room::TickState& state, const StreamKey& key,
                                          const room::Sample& sample, wire::Controls& out) const {
  out.clear();
  if (!key.controls || (!has_controls_ && !sample.rigging)) return;
  const ControlTerms terms{codec::tolerance_of(key.level), key.content == Content::kOverrides};
  if (has_controls_)
    replication::sample_controls(*state_->timeline, publisher_, state.time(), terms, out);
  if (terms.draws_clips)
    wire::write_constraints(sample.constraints(), terms.tolerance, state_->reach, out);
  if (const auto mount = sample.mount())
    wire::write_mount(*mount, sample.rigging->offset.position, out);
}

void ReplicatedCharacter::encode(const room::TickState& state, FrameStream* requested,
                                 FrameMaker& maker) {
  FrameMaker::Scratch& scratch = maker.scratch();
  const room::Sample& sample = state.history.at(state.tick)[index_];
  std::uint64_t revision = 0;
  bool evaluated = false;
  for (FrameStream* stream = requested; stream != nullptr; stream = stream->next_requested()) {
    const StreamKey& key = stream->key();
    FrameStream::Inputs inputs = root_inputs(sample, key);

    // Where only the root is sent, the clips are never evaluated.
    const bool has_joints = key.content == Content::kEverything || !sample.overrides.empty() ||
                            (!key.controls && !sample.constraints().empty());
    if (has_joints) {
      if (revision == 0) revision = pose_revision(state, sample, scratch.evaluation.layers);
      inputs.pose_revision = revision;
    } else {
      inputs.reach = state_->reach;
    }

    sample_controls(state, key, sample, scratch.controls);
    const anim::JointSet joints = streamed_joints(*state_, sample, key);
    if (stream->is_settled_at(inputs, scratch.controls)) {
      maker.repeat(*state_, *stream);
    } else if (key.content == Content::kOverrides && joints.none()) {
      maker.make_root(*stream, inputs);
    } else {
      if (!std::exchange(evaluated, true))
        state::evaluate(state_->pose_state(sample), state.time(), scratch.evaluation, scratch.pose);
      maker.make(*state_, *stream, inputs, joints, stream->next_requested() != nullptr);
    }
  }
}

}  // namespace posewire::replication
