#include "server/content/recording/replay.h"
#include "server/content/recording/segment.h"
#include "server/content/recording/segment_reader.h"

namespace posewire::recording {
namespace {

// The frame that motion leads to from the given one: the next, unless that begins with a cut.
const Performance::Frame& frame_after(const Performance& performance, std::size_t index,
                                      std::uint8_t cut) {
  const auto& frames = performance.frames;
  const bool goes_on = index + 1 < frames.size() && (frames[index + 1].flags & cut) == 0;
  return frames[goes_on ? index + 1 : index];
}

}  // namespace

RecordedCharacter::RecordedCharacter(const Performance& performance, TickRate rate, RoomTime time,
                                     Scratch& scratch)
    : performance_(&performance), scratch_(&scratch), rate_(rate), time_(time) {
  const Tick tick = rate.at_or_before(time);
  frame_ = static_cast<std::size_t>(tick - performance.first_tick);
  share_ = static_cast<float>(to_seconds(time - rate.time_of(tick)) * rate.per_second());
}

std::uint64_t RecordedCharacter::id() const {
  return performance_->id;
}
const std::string& RecordedCharacter::name() const {
  return performance_->name;
}
Ties RecordedCharacter::ties() const {
  return performance_->ties;
}
state::AssetId RecordedCharacter::rig_id() const {
  return performance_->rig->id;
}
const std::string& RecordedCharacter::rig_name() const {
  return performance_->rig->name;
}
const std::shared_ptr<const anim::Rig>& RecordedCharacter::rig() const {
  return performance_->rig->rig;
}
const state::Timeline& RecordedCharacter::timeline() const {
  return performance_->timeline;
}
bool RecordedCharacter::teleported() const {
  return (performance_->frames[frame_].flags & kTeleported) != 0;
}
bool RecordedCharacter::jumped() const {
  return (performance_->frames[frame_].flags & kJumped) != 0;
}

Placement RecordedCharacter::root() const {
  return mix(performance_->frames[frame_].root,
             frame_after(*performance_, frame_, kTeleported).root, share_);
}

anim::JointSet RecordedCharacter::overridden_joints() const {
  return state::joints_of(performance_->overrides_of(performance_->frames[frame_]));
}

void RecordedCharacter::pose(anim::Pose& out) const {
  const Performance::Frame& frame = performance_->frames[frame_];
  const Performance::Frame& next = frame_after(*performance_, frame_, kTeleported | kJumped);
  state::PoseState state{*rig(), timeline(), ties(), performance_->overrides_of(frame)};
  if (share_ > 0 && &next != &frame) {
    const Tick tick = rate_.at_or_before(time_);
    const state::OverrideKeys keys{
        .from = {rate_.time_of(tick), performance_->overrides_of(frame)},
        .to = state::OverrideKey{rate_.time_of(tick + 1), performance_->overrides_of(next)}};
    state.overrides = scratch_->curves.overridden_joints(state, keys, scratch_->evaluation);
  }
  state::evaluate(state, time_, scratch_->evaluation, out);
}

}  // namespace posewire::recording
