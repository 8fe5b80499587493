#include "server/content/recording/recorder.h"

#include <algorithm>
#include <cassert>
#include <utility>

#include "server/room/tick_state.h"

namespace posewire::recording {
namespace {

std::uint8_t cuts_between(const room::Sample& before, const room::Sample& now) {
  return (now.teleports != before.teleports ? kTeleported : 0) |
         (now.jumps != before.jumps ? kJumped : 0);
}

// A ramp may start at the tick before the one that made it.
void add_parameters(const room::TickState& state, const state::Timeline& timeline, bool all,
                    PerformanceWriter& out) {
  for (const state::Parameter& parameter : timeline.parameters().all()) {
    if (!all && parameter.changed_at != state.time()) continue;
    const auto& ramps = parameter.ramps;
    const auto recent =
        std::ranges::lower_bound(ramps, state.previous_time(), {}, &state::Ramp::start);
    for (auto ramp = std::min(recent, ramps.end() - 1); ramp != ramps.end(); ++ramp)
      out.add_ramp(parameter.name, *ramp);
  }
}

}  // namespace

Status Recorder::capture(const room::TickState& state) {
  if (segment_) {
    segment_->begin_next_tick();
  } else {
    put_number(blocks_.emplace_back(Block{BlockKind::kRoom}).content,
               static_cast<std::uint64_t>(state.rate.per_second()));
    segment_.emplace(state.tick);
  }
  assert(segment_->last() == state.tick);
  for (const state::AssetId freed : state.freed_assets) assets_written_.erase(freed);
  add_characters(state, *segment_);
  add_events(state, *segment_);
  has_new_ticks_ = true;

  const bool a_second_long = state.tick - segment_->first() >= state.rate.per_second();
  if (!a_second_long && !segment_->is_full()) return {};
  if (Status closed = close(*segment_); !closed) return closed;
  add_characters(state, segment_.emplace(state.tick));
  return {};
}

Status Recorder::finish() {
  if (!segment_) return Error{ErrorCode::kUnavailable, "it was stopped before its first tick"};
  if (has_new_ticks_) {
    if (Status closed = close(*segment_); !closed) return closed;
  }
  blocks_.push_back({BlockKind::kEnd});
  return {};
}

std::vector<Block> Recorder::take_blocks() {
  return std::exchange(blocks_, {});
}

Status Recorder::close(const SegmentWriter& segment) {
  Result<Block> block = segment.finish();
  if (!block) return block.error();
  blocks_.push_back(*std::move(block));
  has_new_ticks_ = false;
  return {};
}

void Recorder::add_characters(const room::TickState& state, SegmentWriter& segment) {
  for (const room::CharacterState& character : state.characters) {
    if (character.despawned) continue;
    const room::CharacterInfo& info = *character.info;
    PerformanceWriter* out = segment.find(info.id);
    const auto add = [&](const state::Track& track) { add_track(state, track, *out); };
    if (out == nullptr) {
      const room::RigVersion& rig = *info.rig_version;
      add_asset(BlockKind::kRig, rig.id, rig.name, rig.asset);
      out = &segment.add({info.id, info.name(), rig.id, info.spawn.ties});
      character.timeline->for_each_at(state.time(), add);
      add_parameters(state, *character.timeline, true, *out);
    } else {
      if (character.tracks_changed)
        state::for_each_change_after(*character.timeline, state.previous_time(), add);
      if (character.controls_changed) add_parameters(state, *character.timeline, false, *out);
    }
    const room::Sample& sample = state.sample_at(character, state.tick);
    out->add_frame(
        sample.root, cuts_between(state.sample_at(character, state.tick - 1), sample),
        overrides_of(state, static_cast<std::size_t>(&character - state.characters.data())));
  }
}

// A recording has no constraints, so it keeps the joints that they moved.
std::span<const state::Override> Recorder::overrides_of(const room::TickState& state,
                                                        std::size_t index) {
  const room::CharacterState& character = state.characters[index];
  const room::Sample& sample = state.sample_at(character, state.tick);
  if (sample.constraints().empty()) return sample.overrides;
  state::evaluate(character.pose_state(sample), state.time(), evaluation_, pose_);
  const anim::JointSet moved = character.joints_beyond_clips(sample);
  overrides_.clear();
  for (std::uint32_t joint = 0; joint < pose_.joint_count(); ++joint) {
    if (moved[joint]) overrides_.push_back({joint, pose_.joint(joint)});
  }
  return overrides_;
}

void Recorder::add_track(const room::TickState& state, const state::Track& track,
                         PerformanceWriter& out) {
  state::for_each_clip(track, [&](const state::Playable& clip) {
    add_clip(*state.catalog->find_clip(clip.info->id));
  });
  out.add_track(track);
}

void Recorder::add_clip(const room::ClipVersion& clip) {
  if (assets_written_.contains(clip.info.id)) return;
  for (const auto& part : clip.parts) add_clip(*part);
  add_asset(clip.info.graph ? BlockKind::kGraph : BlockKind::kClip, clip.info.id, clip.info.name,
            clip.asset);
  if (!clip.info.graph) return;
  put_number(blocks_.back().content, clip.parts.size());
  for (const auto& part : clip.parts) put_number(blocks_.back().content, part->info.id);
}

void Recorder::add_asset(BlockKind kind, state::AssetId id, std::string_view name,
                         std::shared_ptr<const room::EncodedAsset> asset) {
  if (!assets_written_.insert(id).second) return;
  Block& block = blocks_.emplace_back(Block{.kind = kind, .first = id, .borrowed = asset->bytes()});
  block.lender = std::move(asset);
  put_text(block.content, name);
}

void Recorder::add_events(const room::TickState& state, SegmentWriter& segment) {
  const state::Window window = state::window_of(state.rate, state.tick);
  for (const room::CharacterState& character : state.characters) {
    const room::CharacterInfo& info = *character.info;
    const auto add = [&](const Event& event) { segment.add_event(info.id, event); };
    if (info.first_tick == state.tick) add({.kind = EventKind::kEntered, .character = info.name()});
    state::find_events(*character.timeline, window, scratch_events_);
    for (const state::TrackEvent& event : scratch_events_)
      add(event.to_event(info.name(), state.time()));
    if (character.despawned) add({.kind = EventKind::kLeft, .character = info.name()});
  }
}

}  // namespace posewire::recording
