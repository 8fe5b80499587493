#include "common/protocol/track_codec.h"

#include <posewire/v1/records.pb.h>

#include <algorithm>
#include <cmath>

#include "common/assets/assets_message.h"
#include "common/base/error.h"
#include "common/base/text.h"
#include "common/commands/commands.h"
#include "common/protocol/joint_bits.h"
#include "posewire/commands.h"

namespace posewire::wire {
namespace {

using state::Playable;
using state::Track;

constexpr std::uint32_t kLooped = 1;
constexpr std::uint32_t kHold = 2;
constexpr std::uint32_t kRootMotion = 4;
constexpr std::uint32_t kSought = 8;
constexpr std::uint32_t kHasUsualFade = 16;
constexpr std::uint32_t kFullWeight = 32;
constexpr std::uint32_t kModelSpace = 64;
constexpr std::uint32_t kWeightStreamed = 128;
constexpr std::uint32_t kTimeStreamed = 256;
constexpr std::uint32_t kRootTurn = 512;
constexpr std::uint32_t kWholeTravel = 1024;

state::AssetId id_of(const Playable& clip) {
  return clip ? clip.info->id : 0;
}

std::uint32_t flags_of(const Track& track) {
  return (track.playhead.looped ? kLooped : 0) | (track.hold ? kHold : 0) |
         (track.root_motion ? kRootMotion : 0) | (track.sought ? kSought : 0) |
         (track.model_space ? kModelSpace : 0) | (track.streamed.weight ? kWeightStreamed : 0) |
         (track.streamed.time ? kTimeStreamed : 0) | (track.root_turn ? kRootTurn : 0) |
         (track.whole_travel ? kWholeTravel : 0);
}

void shorten(v1::Track& track, RoomTime tick) {
  track.set_since(tick.time_since_epoch().count() - track.since());
  if (track.fade() == kUsualFade.count()) {
    track.clear_fade();
    track.set_flags(track.flags() | kHasUsualFade);
  }
  if (track.weight_to() == 1) {
    track.clear_weight_to();
    track.set_flags(track.flags() | kFullWeight);
  }
}

void lengthen(v1::Track& track, RoomTime tick) {
  track.set_since(track.since() < 0 ? -1 : tick.time_since_epoch().count() - track.since());
  if ((track.flags() & kHasUsualFade) != 0) track.set_fade(kUsualFade.count());
  if ((track.flags() & kFullWeight) != 0) track.set_weight_to(1);
}

bool numbers_are_sane(const v1::Track& in) {
  constexpr std::int64_t kLatest = 2'000'000'000'000'000'000;
  const auto within = [](auto value, auto low, auto high) { return value >= low && value <= high; };
  const auto is_past = [&](std::int64_t ago) {
    return within(ago, -TickRate::kSlack.count(), in.since());
  };
  const auto is_fade = [&](std::int64_t fade) {
    return within(fade, 0, from_seconds(limits::kSeconds).count());
  };
  return within(in.since(), 0, kLatest) && in.leader() < in.play() &&
         in.play() < state::kFirstLocalPlay && is_past(in.played_ago()) &&
         is_past(in.stopped_ago()) && is_past(in.anchor_ago()) && is_past(in.fade_ago()) &&
         is_past(in.replaced_ago()) && is_fade(in.fade()) && is_fade(in.end_fade()) &&
         in.machine() < in.play() && within(in.cycles(), 0.0, 1e30) &&
         within(in.marker_weight(), 0.0F, 1e4F) && v1::Priority_IsValid(in.priority()) &&
         in.replaced_size() <= static_cast<int>(Track::kMaxReplaced) &&
         std::ranges::all_of(
             in.replaced(),
             [&](const v1::Track::Replaced& old) { return within(old.share(), 0.0F, 1.01F); });
}

}  // namespace

Status check(const Track& track) {
  const auto within = [](auto value, auto most) { return value >= 0 && value <= most; };
  const auto& [anchor, time, speed, looped] = track.playhead;
  // A state's speed is the product of two, and is clamped only in its playhead.
  constexpr double kTopOwnSpeed = 1e9;
  if (!within(time, track.duration()) ||
      !within(std::abs(speed), track.clip.info->top_speed(looped)) ||
      !within(std::abs(track.own_speed), kTopOwnSpeed)) {
    return invalid("a track's time or speed is outside its clip's limits");
  }
  const state::Ramp& weight = track.weight;
  const bool sane = within(weight.from, 1e4F) && within(weight.to, 1e4F) &&
                    within(weight.time_scale, limits::kTimeScale);
  return sane ? Status() : invalid("a track is malformed");
}

Bytes encode(const Track& track, std::optional<RoomTime> tick) {
  const auto ago = [&](RoomTime time) { return (track.since - time).count(); };
  v1::Track out;
  out.set_play(track.id);
  out.set_since(track.since.time_since_epoch().count());
  out.set_clip(id_of(track.clip));
  out.set_priority(static_cast<v1::Priority>(track.priority));
  out.set_flags(flags_of(track));
  out.set_played_ago(ago(track.played_at));
  if (track.stopped_at != kNever) out.set_stopped_ago(ago(track.stopped_at));
  out.set_anchor_ago(ago(track.playhead.anchor));
  out.set_time(track.playhead.time);
  if (track.playhead.speed != 1) out.set_speed(track.playhead.speed);
  out.set_fade_ago(ago(track.weight.start));
  out.set_fade(track.weight.length.count());
  out.set_weight_from(track.weight.from);
  out.set_weight_to(track.weight.to);
  out.set_group(track.group);
  out.set_leader(track.leader);
  if (track.own_speed != (track.leader != 0 ? 0 : track.playhead.speed))
    out.set_own_speed(track.own_speed);
  if (track.time_scale() != 1) out.set_time_scale(track.time_scale());
  out.set_marker_weight(track.marker_weight);
  out.set_marker_choice(track.marker_choice);
  out.set_machine(track.machine);
  out.set_state(track.state);
  out.set_cycles(track.cycles);
  if (track.end_fade != kUsualFade) out.set_end_fade(track.end_fade.count());
  if (track.name != track.clip.info->name) out.set_name(track.name);
  out.set_additive_base(id_of(track.additive_base));
  if (track.mask) out.set_mask(pack_joints(*track.mask));
  for (const state::ReplacedClip& old : track.replaced) {
    v1::Track::Replaced& entry = *out.add_replaced();
    entry.set_clip(id_of(old.clip));
    entry.set_additive_base(id_of(old.additive_base));
    entry.set_share(old.share);
    out.set_replaced_ago(ago(track.replaced_at));
  }
  if (tick) shorten(out, *tick);
  return serialize_asset(out);
}

Result<Track> decode_track(ByteView bytes, const ClipFinder& find_clip,
                           std::optional<RoomTime> tick) {
  v1::Track in;
  const bool parsed = parse_quietly(bytes, in);
  if (tick) lengthen(in, *tick);
  if (!parsed || !numbers_are_sane(in)) return invalid("a track is malformed");
  const RoomTime since{Duration(in.since())};
  const auto before = [&](std::int64_t ago) { return since - Duration(ago); };
  const auto flag = [&](std::uint32_t bit) { return (in.flags() & bit) != 0; };
  const anim::InPlace in_place =
      state::in_place_of(Play{.root_motion = flag(kRootMotion), .root_turn = flag(kRootTurn)});
  Status found;
  const auto clip = [&](state::AssetId id) {
    Playable playable = find_clip(id, in_place);
    if (!playable)
      found = make_error(ErrorCode::kNotFound, "a track plays the unknown clip {}", id);
    return playable;
  };
  const auto base = [&](state::AssetId id) { return id == 0 ? Playable() : clip(id); };

  Track track{.id = in.play(),
              .since = since,
              .sought = flag(kSought),
              .name = in.name(),
              .group = in.group(),
              .clip = clip(in.clip()),
              .additive_base = base(in.additive_base()),
              .mask = in.has_mask() ? std::make_shared<const anim::JointSet>(
                                          unpack_joints(bytes_of(in.mask())))
                                    : nullptr,
              .priority = static_cast<Priority>(in.priority()),
              .hold = flag(kHold),
              .root_motion = flag(kRootMotion),
              .root_turn = flag(kRootTurn),
              .whole_travel = flag(kWholeTravel),
              .model_space = flag(kModelSpace),
              .streamed = {flag(kWeightStreamed), flag(kTimeStreamed)},
              .marker_weight = in.marker_weight(),
              .end_fade = in.has_end_fade() ? Duration(in.end_fade()) : kUsualFade,
              .played_at = before(in.played_ago()),
              .stopped_at = in.has_stopped_ago() ? before(in.stopped_ago()) : kNever,
              .playhead = {before(in.anchor_ago()), in.time(), in.has_speed() ? in.speed() : 1,
                           flag(kLooped)},
              .weight = {before(in.fade_ago()), Duration(in.fade()), in.weight_from(),
                         in.weight_to(), in.has_time_scale() ? in.time_scale() : 1},
              .leader = in.leader(),
              .marker_choice = in.marker_choice(),
              .machine = in.machine(),
              .state = in.state(),
              .cycles = in.cycles(),
              .replaced_at = before(in.replaced_ago())};
  for (const v1::Track::Replaced& old : in.replaced()) {
    track.replaced.push_back({clip(old.clip()), base(old.additive_base()), old.share()});
  }
  if (!found) return found.error();

  track.own_speed = in.has_own_speed() || track.leader != 0 ? in.own_speed() : track.playhead.speed;
  if (const Status sane = check(track); !sane) return sane.error();
  if (track.name.empty()) track.name = track.clip.info->name;
  return track;
}

}  // namespace posewire::wire
