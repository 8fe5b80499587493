#include "server/content/recording/recorder.h"

#include <cassert>
#include <utility>

#include "server/room/room.h"

namespace posewire::recording {
namespace {

std::uint8_t cuts_at(const room::History& history, Tick tick) {
  const room::Moment& before = history.at(tick - 1);
  const room::Moment& now = history.at(tick);
  return (now.teleports != before.teleports ? kTeleported : 0) |
         (now.jumps != before.jumps ? kJumped : 0);
}

}  // namespace

Status Recorder::capture(const room::Room& room) {
  if (segment_) {
    segment_->begin_next_tick();
  } else {
    put_number(blocks_.emplace_back(Block{BlockKind::kRoom}).content,
               static_cast<std::uint64_t>(room.rate().per_second()));
    segment_.emplace(room.tick());
  }
  assert(segment_->last() == room.tick());
  for (const state::AssetId freed : room.freed_assets()) assets_written_.erase(freed);
  add_characters(room, *segment_);
  add_events(room, *segment_);
  has_new_ticks_ = true;

  const bool a_second_long = room.tick() - segment_->first() >= room.rate().per_second();
  if (!a_second_long && !segment_->is_full()) return {};
  if (Status closed = close(*segment_); !closed) return closed;
  add_characters(room, segment_.emplace(room.tick()));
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

void Recorder::add_characters(const room::Room& room, SegmentWriter& segment) {
  const RoomTime previous = room.rate().time_of(room.tick() - 1);
  for (const auto& character : room.characters()) {
    if (character->despawned()) continue;
    PerformanceWriter* out = segment.find(character->id());
    if (out == nullptr) {
      const room::RigVersion& rig = character->rig_version();
      add_asset(BlockKind::kRig, rig.id, rig.name, rig.asset);
      out = &segment.add({character->id(), character->name(), rig.id, character->spawn().ties});
      character->timeline().for_each_at(
          room.time(), [&](const state::Track& track) { add_track(room, track, *out); });
    } else {
      for (const state::PlayHistory& play : character->timeline().plays()) {
        if (play.back().since <= previous) continue;
        for (const state::Track& track : play) {
          if (track.since > previous) add_track(room, track, *out);
        }
      }
    }
    // Only a character with departed joints has been evaluated, and no other need be.
    const anim::JointSet& departed = character->departed_joints();
    out->add_frame(character->root(), cuts_at(character->history(), room.tick()), departed,
                   departed.any() ? character->pose() : character->rig().rest_pose());
  }
}

void Recorder::add_track(const room::Room& room, const state::Track& track,
                         PerformanceWriter& out) {
  state::for_each_clip(track, [&](const state::Playable& clip) {
    add_asset(BlockKind::kClip, clip.info->id, clip.info->name,
              room.library().clip(clip.info->id)->asset);
  });
  out.add_track(track);
}

void Recorder::add_asset(BlockKind kind, state::AssetId id, std::string_view name,
                         std::shared_ptr<const room::EncodedAsset> asset) {
  if (!assets_written_.insert(id).second) return;
  Block& block = blocks_.emplace_back(Block{.kind = kind, .first = id, .borrowed = asset->bytes()});
  block.lender = std::move(asset);
  put_text(block.content, name);
}

void Recorder::add_events(const room::Room& room, SegmentWriter& segment) {
  const state::Window window = state::window_of(room.rate(), room.tick());
  for (const auto& character : room.characters()) {
    const auto add = [&](const Event& event) { segment.add_event(character->id(), event); };
    if (character->first_tick() == room.tick()) {
      add({.kind = EventKind::kEntered, .character = character->name()});
    }
    state::find_events(character->timeline(), window, scratch_events_);
    for (const state::TrackEvent& event : scratch_events_) {
      add(event.to_event(character->name(), room.time()));
    }
    if (character->despawned()) add({.kind = EventKind::kLeft, .character = character->name()});
  }
}

}  // namespace posewire::recording
