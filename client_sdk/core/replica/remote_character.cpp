#include "client_sdk/core/replica/remote_character.h"

#include <algorithm>
#include <utility>

#include "common/anim/eval/model_pose.h"
#include "common/base/error.h"

namespace posewire::sdk {
namespace {

// Far past what a server keeps, so only a hostile one meets them.
constexpr std::size_t kMostPlays = 1 << 15;
constexpr std::size_t kMostVersions = 1 << 14;

}  // namespace

RemoteCharacter::RemoteCharacter(std::uint64_t id, wire::Enter enter,
                                 std::shared_ptr<RemoteRig> rig, TickRate rate, const Cast& cast,
                                 Scratch& scratch)
    : id_(id),
      enter_(std::move(enter)),
      rig_(std::move(rig)),
      rate_(rate),
      cast_(&cast),
      scratch_(&scratch),
      controls_(frames_, rate),
      released_(enter_.tick - 1) {
  timeline_.read_controls_from(&controls_);
}

PoseBuilder::Sources RemoteCharacter::sources() const {
  return {rig_->rig(), frames_, shown_timeline(), enter_.ties, rate_, *scratch_};
}

Status RemoteCharacter::change_track(state::Track change, CommandId cause) {
  const state::PlayHistory* play = timeline_.find(change.id);
  if (timeline_.plays().size() > kMostPlays || (play != nullptr && play->size() > kMostVersions)) {
    return make_error(ErrorCode::kLimit,
                      "a character has more track changes than a server could make");
  }
  if (predictor_) predictor_->server_changed(change, cause);
  if (is_shown() && change.since <= time()) presenter_.past_revised();
  presenter_.tracks_changed();
  told_events_.timeline_changed();
  first_forgettable_ = RoomTime::min();
  timeline_.record(std::move(change));
  return {};
}

Status RemoteCharacter::take_entry(const wire::CharacterChanges::Entry& entry, RoomTime now,
                                   const wire::ClipFinder& find_clip) {
  if (entry.plays.empty()) {
    Result<state::Track> track = wire::decode_track(entry.track, find_clip, now);
    if (!track) return track.error();
    track->key = entry.key;
    return change_track(*std::move(track), entry.request);
  }
  Status found;
  for (const state::PlayId id : entry.plays) {
    const state::PlayHistory* play = timeline_.find(id);
    if (play == nullptr) {
      found = make_error(ErrorCode::kNotFound, "an edit is of the unknown play {}", id);
      continue;
    }
    if (play->back().since > now) return invalid("an edit is older than its track");
    state::Track track = entry.edit.applied_to(play->back(), now);
    Status taken = wire::check(track);
    if (taken) taken = change_track(std::move(track), entry.request);
    if (!taken) return taken;
  }
  return found;
}

Status RemoteCharacter::take_changes(wire::CharacterChanges changes, Tick tick,
                                     const wire::ClipFinder& find_clip) {
  if (Status added = told_events_.add(tick, std::move(changes.events)); !added) return added;
  if (changes.lag) clock_.change_lag({rate_.time_of(tick), changes.lag->from, changes.lag->to});
  for (std::string& name : changes.parameters) {
    if (Status added = controls_.add_parameter(std::move(name)); !added) return added;
    if (is_shown() && rate_.time_of(tick) <= time()) presenter_.past_revised();
  }
  Status found;
  for (const wire::CharacterChanges::Entry& entry : changes.entries) {
    Status taken = take_entry(entry, rate_.time_of(tick), find_clip);
    if (!taken && taken.error().code != ErrorCode::kNotFound) return taken;
    if (!taken) found = taken;
  }
  return found;
}

FrameBuffer::Added RemoteCharacter::add_frame(const wire::PoseEntry& entry, Tick tick,
                                              const codec::PoseCodec& codec) {
  if (!rig_->arrived() || tick < enter_.tick || (left_ && tick >= *left_))
    return FrameBuffer::Added::kSuperseded;
  presenter_.frame_arrived();
  return frames_.add(entry, tick, *rig_, {codec, scratch_->part, scratch_->controls});
}

void RemoteCharacter::take_ruling(wire::Ruling ruling) {
  body().take_ruling(rate_.time_of(ruling.tick), std::move(ruling.overruling));
}

void RemoteCharacter::refused(CommandId command) {
  if (predictor_) predictor_->server_refused(command);
  if (body_) body_->refused(command);
}

void RemoteCharacter::answered(CommandId last, Tick tick) {
  constexpr Tick kSmoothing = 2;  // The server spreads an owner's steps over so many ticks.
  const RoomTime applied_at = rate_.time_of(tick + kSmoothing);
  if (predictor_) predictor_->server_answered(last, applied_at);
  if (body_) body_->answered(last, applied_at);
}

void RemoteCharacter::clips_arrived() {
  if (!is_shown()) return;
  const StoredFrame& shown = *frames_.around(rate_.at_or_before(time())).from;
  if (!codec::Lattice::is_complete(shown.frame)) presenter_.past_revised();
}

bool RemoteCharacter::is_starved() const {
  // Longer than it takes to send a lost record again, so that ordinary loss does not count.
  constexpr Duration kStale = std::chrono::milliseconds(400);
  const PoseBuilder::Sources from = sources();
  return frames_.is_starved(rate_, time()) || !PoseBuilder::can_build(from, time()) ||
         (time() > known_until_ + kStale && PoseBuilder::needs_tracks(from, time()));
}

void RemoteCharacter::forget_drawing() {
  presenter_.time_moved();
  if (body_) body_->forget_drawing();
  readout_.pose_changed();
}

// One that its clips alone move can be drawn for any time, and an owner must see its own at once.
Duration RemoteCharacter::least_lag() const {
  const bool is_told = enter_.number != 0;
  const Tick gap = frames_.usual_gap();
  if (gap <= (is_told ? frames_.interval() : 1) || enter_.owned || !frames_.is_streaming())
    return Duration(0);
  return (gap - 1) * rate_.interval();
}

RemoteCharacter* RemoteCharacter::parent_in(const wire::Mount& mount) const {
  for (auto [entry, end] = cast_->equal_range(mount.parent); entry != end; ++entry) {
    RemoteCharacter* parent = entry->second;
    if (parent->is_shown() && std::cmp_less(mount.joint, parent->rig_->rig().joints().size()))
      return parent;
  }
  return nullptr;
}

// On its parent as that is drawn, corrections and predictions included, so the two never part.
Placement RemoteCharacter::root_within(int depth) {
  const Placement own = own_root();
  const std::optional<wire::Mount> on = mount();
  RemoteCharacter* parent = on && depth > 0 ? parent_in(*on) : nullptr;
  if (on && parent == nullptr) return root_without_parent();
  last_root_ = {time(), own};
  if (!on) return own;
  const anim::Rig& rig = parent->rig_->rig();
  const anim::Pose& pose = on->joint != anim::kNoParent ? parent->draw().pose : rig.rest_pose();
  const Placement root = anim::place_on(rig, parent->root_within(depth - 1), pose, on->joint, own);
  last_root_ = {time(), root};
  return root;
}

// A far parent goes before its child, which lags, is seen to be let go of. The child then makes its
// own way to where that will be.
Placement RemoteCharacter::root_without_parent() const {
  const std::optional<PoseBuilder::TimedRoot> freed =
      PoseBuilder::next_free_root(sources(), time());
  if (!freed || !last_root_)
    return freed.value_or(last_root_.value_or(PoseBuilder::TimedRoot())).root;
  const double whole = to_seconds(freed->time - last_root_->time);
  const double share = whole > 0 ? to_seconds(time() - last_root_->time) / whole : 1;
  return mix(last_root_->root, freed->root, std::min(share, 1.0));
}

bool RemoteCharacter::waits_for_parent(const StoredFrame& first) const {
  const std::optional<wire::Mount> on = wire::read_mount(first.controls);
  return on && parent_in(*on) == nullptr;
}

void RemoteCharacter::advance_predictor(state::EventBuffer& events) {
  if (predictor_->advance(time(), timeline_, scratch_->events)) presenter_.past_revised();
  for (const state::TrackEvent& event : scratch_->events)
    events.add(event.to_event(enter_.character, event.time));
  if (predictor_->is_idle()) predictor_.reset();
}

void RemoteCharacter::advance(RoomTime display, RoomTime known_until, state::EventBuffer& events) {
  frames_.prefetch();
  known_until_ = std::max(known_until, rate_.time_of(enter_.tick));
  const StoredFrame* first = frames_.oldest();
  const bool show =
      !is_gone_at(display) && first != nullptr &&
      (is_shown() || (display >= rate_.time_of(first->tick) && !waits_for_parent(*first)));
  if (show != is_shown()) {
    const Tick tick = show ? first->tick : left_.value_or(rate_.at_or_before(display));
    events.add({show ? EventKind::kEntered : EventKind::kLeft, to_seconds(rate_.time_of(tick)),
                enter_.character});
  }
  if (!show) {
    clock_.hide(display);
  } else if (clock_.show(display, least_lag(), rate_.time_of(first->tick))) {
    presenter_.time_leapt();
  }
  readout_.take_back_names();
  forget_drawing();
  if (predictor_) advance_predictor(events);
  if (body_ && show) body_->advance(stage());

  const RoomTime needed_from = show ? clock_.previous_time() : display;
  frames_.forget_before(rate_.at_or_before(needed_from));
  const RoomTime horizon = std::min(needed_from - kOnScreenFor, rate_.time_of(released_));
  if (horizon < first_forgettable_) return;
  timeline_.forget_before(horizon);
  first_forgettable_ = timeline_.first_forgettable();
}

void RemoteCharacter::release_events(Tick tick, state::EventBuffer& events) {
  if (tick <= released_ || tick > left_.value_or(tick)) return;
  released_ = tick;
  if (tick > last_told_) return;
  told_events_.find(timeline_, rate_, tick, scratch_->events);
  for (const state::TrackEvent& event : scratch_->events) {
    if (!predictor_ || !predictor_->replaces(event))
      events.add(event.to_event(enter_.character, rate_.time_of(tick)));
  }
}

OwnBody& RemoteCharacter::body() {
  if (!body_) body_ = std::make_unique<OwnBody>();
  return *body_;
}

OwnBody& RemoteCharacter::touch_body() {
  body().forget_drawing();
  readout_.pose_changed();
  return *body_;
}

Predictor& RemoteCharacter::begin_prediction() {
  if (!predictor_) predictor_ = std::make_unique<Predictor>(timeline_, time(), enter_.owned);
  presenter_.tracks_changed();
  forget_drawing();
  return *predictor_;
}

void RemoteCharacter::predict(state::Changes changes, CommandId command) {
  begin_prediction().predict(std::move(changes), command, time());
}

void RemoteCharacter::predict(const SetParameters& set, CommandId command) {
  begin_prediction().predict(set, command, time());
}

void RemoteCharacter::predict_under_key(state::Changes changes, std::string_view track,
                                        const std::string& key) {
  if (changes.empty() && predictor_) predictor_->add_key(track, key, time());
  if (!changes.empty()) begin_prediction().predict_under_key(std::move(changes), time());
}

void RemoteCharacter::predict(const Trigger& trigger, CommandId command) {
  begin_prediction().predict(trigger, command, time());
}

}  // namespace posewire::sdk
