#include "client_sdk/core/replica/remote_character.h"

#include <algorithm>
#include <utility>

#include "common/base/error.h"

namespace posewire::sdk {
namespace {

using namespace std::chrono_literals;

constexpr Duration kLongestLag = 2s;
constexpr int kLagSlew = 4;  // Its time runs a quarter fast or slow while its lag changes.
constexpr Duration kUsualFrame = 16ms;
constexpr Duration kLongestCatchUp = 200ms;
// A pose drawn longer ago than this is not on screen, so there is no jump from it to hide.
constexpr Duration kRecently = 250ms;
constexpr std::size_t kMostPlays = 1 << 15;
constexpr std::size_t kMostVersions = 1 << 14;

thread_local Figure revised_figure;
thread_local std::vector<anim::ModelJoint> model_joints;

}  // namespace

RemoteCharacter::RemoteCharacter(std::uint64_t id, wire::Enter enter,
                                 std::shared_ptr<RemoteRig> rig, TickRate rate)
    : id_(id),
      enter_(std::move(enter)),
      rig_(std::move(rig)),
      rate_(rate),
      released_(enter_.tick - 1) {}

PoseBuilder::Sources RemoteCharacter::sources() const {
  return {rig_->rig(), frames_, shown_timeline(), enter_.ties, rate_};
}

Status RemoteCharacter::change_track(state::Track change, CommandId cause) {
  const state::PlayHistory* play = timeline_.find(change.id);
  if (timeline_.plays().size() > kMostPlays || (play != nullptr && play->size() > kMostVersions)) {
    return make_error(ErrorCode::kLimit,
                      "a character has more track changes than a server could make");
  }
  if (predictor_) predictor_->server_changed(change, cause);
  if (shown_ && change.since <= time_) note_revision();
  builder_.forget_knots();
  timeline_.record(std::move(change));
  return {};
}

FrameBuffer::Added RemoteCharacter::add_frame(const wire::PoseEntry& entry, Tick tick,
                                              const codec::Tables& tables) {
  if (!rig_->arrived() || tick < enter_.tick || (left_ && tick >= *left_))
    return FrameBuffer::Added::kSuperseded;
  if (drawn_blind_) revised_ = true;
  return frames_.add(entry, tick, *rig_, tables);
}

void RemoteCharacter::answered(CommandId last) {
  if (predictor_) predictor_->server_answered(last);
}

void RemoteCharacter::clips_arrived() {
  if (shown_ && !codec::Lattice::is_complete(frames_.around(rate_.at_or_before(time_)).from->frame))
    note_revision();
}

void RemoteCharacter::note_revision() {
  revised_ = true;
  builder_.forget_knots();
}

void RemoteCharacter::forget_drawing() {
  has_figure_ = false;
  has_local_pose_ = false;
  has_world_pose_ = false;
}

void RemoteCharacter::move_time(RoomTime display) {
  // One that its clips alone move can be drawn for any time, and an owner must see its own at once.
  const Duration gap = std::min((frames_.usual_gap() - 1) * rate_.interval(), kLongestLag);
  const Duration wanted =
      gap > Duration(0) && !enter_.owned && frames_.is_streaming() ? gap : Duration(0);
  const Duration step = (display - display_) / kLagSlew;
  const bool leaps = lag_ - wanted > kLongestCatchUp;
  broken_off_ = broken_off_ || leaps;
  lag_ = shown_ && !leaps ? std::clamp(wanted, lag_ - step, lag_ + step) : wanted;

  const RoomTime time = std::max(display - lag_, rate_.time_of(frames_.oldest()->tick));
  previous_time_ = shown_ ? time_ : time;
  time_ = std::max(time, previous_time_);
}

void RemoteCharacter::advance(RoomTime display, state::EventBuffer& events) {
  const StoredFrame* first = frames_.oldest();
  const bool show =
      !is_gone_at(display) && first != nullptr && (shown_ || display >= rate_.time_of(first->tick));
  if (show) move_time(display);
  if (show != shown_) {
    const Tick tick = show ? first->tick : left_.value_or(rate_.at_or_before(display));
    events.add({show ? EventKind::kEntered : EventKind::kLeft, to_seconds(rate_.time_of(tick)),
                enter_.character});
  }
  shown_ = show;
  display_ = display;
  names_lent_ = 0;
  forget_drawing();

  if (predictor_) {
    if (predictor_->advance(time_, timeline_, scratch_events_)) note_revision();
    for (const state::TrackEvent& event : scratch_events_)
      events.add(event.to_event(enter_.character, event.time));
    if (predictor_->is_idle()) predictor_.reset();
  }
  const RoomTime needed_from = shown_ ? previous_time_ : display;
  frames_.forget_before(rate_.at_or_before(needed_from));
  timeline_.forget_before(std::min(needed_from - kRecently, rate_.time_of(released_)));
}

void RemoteCharacter::release_events(Tick tick, state::EventBuffer& events) {
  if (tick <= released_ || tick > left_.value_or(tick)) return;
  released_ = tick;
  state::find_events(timeline_, state::window_of(rate_, tick), scratch_events_);
  for (const state::TrackEvent& event : scratch_events_) {
    if (!predictor_ || !predictor_->replaces(event))
      events.add(event.to_event(enter_.character, rate_.time_of(tick)));
  }
}

void RemoteCharacter::absorb_revision() {
  if (!std::exchange(revised_, false) || broken_off_ || !drawn_at_ ||
      time_ - *drawn_at_ > kRecently)
    return;
  revised_figure.pose = figure_.pose;
  builder_.build(sources(), *drawn_at_, revised_figure);
  correction_.absorb(figure_, revised_figure, *drawn_at_);
}

Placement RemoteCharacter::root() {
  if (has_figure_) return figure_.root;
  absorb_revision();
  Placement root = PoseBuilder::root_at(sources(), time_);
  correction_.apply(time_, root);
  return root;
}

// Blends from whatever is on screen to where the character now is.
void RemoteCharacter::absorb_break() {
  revised_figure.pose = figure_.pose;
  builder_.build(sources(), time_, revised_figure);
  correction_.absorb(figure_, revised_figure, time_ - kUsualFrame);
  revised_ = false;
}

const Figure& RemoteCharacter::figure() {
  if (has_figure_) return figure_;
  const bool on_screen = drawn_at_ && display_ - drawn_for_ <= kRecently;
  const bool held = on_screen && !PoseBuilder::can_build(sources(), time_);
  if (held) {
    // The tracks that it has clips for would fade to the rest pose, so it keeps the last one.
    revised_ = false;
    figure_.root = root();
  } else {
    if (broken_off_ && on_screen) absorb_break();
    absorb_revision();
    builder_.build(sources(), time_, figure_);
    correction_.apply(time_, figure_.root);
    correction_.apply(time_, figure_.pose);
  }
  broken_off_ = held;
  has_figure_ = true;
  drawn_at_ = time_;
  drawn_for_ = display_;
  drawn_blind_ = time_ > rate_.time_of(frames_.newest()->tick);
  return figure_;
}

std::span<const Transform> RemoteCharacter::local_pose() {
  if (std::exchange(has_local_pose_, true)) return local_pose_;
  const anim::Pose& pose = figure().pose;
  const std::span<const anim::Joint> joints = rig_->rig().joints();
  local_pose_.resize(joints.size());
  const bool offset = rig_->rig().layout().has_pre_or_post;
  for (std::size_t index = 0; index < joints.size(); ++index) {
    const Trs animated = pose.joint(index);
    local_pose_[index] =
        to_plain(offset ? anim::local_transform(joints[index], animated) : animated);
  }
  return local_pose_;
}

std::span<const WorldTransform> RemoteCharacter::world_pose() {
  if (std::exchange(has_world_pose_, true)) return world_pose_;
  const Figure& drawn = figure();
  model_joints.resize(drawn.pose.joint_count());
  anim::local_to_model(rig_->rig(), drawn.pose, model_joints);
  world_pose_.resize(model_joints.size());
  for (std::size_t index = 0; index < model_joints.size(); ++index) {
    world_pose_[index] = anim::to_world(drawn.root, model_joints[index]);
  }
  return world_pose_;
}

std::string_view RemoteCharacter::lend(std::string_view name) {
  for (std::size_t index = 0; index < names_lent_; ++index) {
    if (lent_names_[index] == name) return lent_names_[index];
  }
  if (names_lent_ == lent_names_.size()) lent_names_.emplace_back();
  return lent_names_[names_lent_++] = name;
}

std::span<const TrackState> RemoteCharacter::track_states() {
  shown_timeline().states_at(time_, track_states_);
  // A game may stop tracks as it goes through them, and predicting that moves the timeline's names.
  for (TrackState& state : track_states_) state.track = lend(state.track);
  return track_states_;
}

void RemoteCharacter::predict(state::Changes changes, CommandId command) {
  if (!predictor_) predictor_ = std::make_unique<Predictor>(timeline_, time_);
  predictor_->predict(std::move(changes), command, time_);
  builder_.forget_knots();
  forget_drawing();
}

}  // namespace posewire::sdk
