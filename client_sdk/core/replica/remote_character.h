#pragma once

#include <posewire/client.h>

#include <cstdint>
#include <limits>
#include <map>
#include <memory>
#include <optional>
#include <span>

#include "client_sdk/core/predict/own_body.h"
#include "client_sdk/core/predict/predictor.h"
#include "client_sdk/core/replica/display_clock.h"
#include "client_sdk/core/replica/frame_buffer.h"
#include "client_sdk/core/replica/frame_controls.h"
#include "client_sdk/core/replica/presenter.h"
#include "client_sdk/core/replica/readout.h"
#include "client_sdk/core/replica/told_events.h"
#include "common/state/event_buffer.h"

namespace posewire::sdk {

// One stay of one character in this viewer's interest set. It keeps what has arrived and releases
// its events; its parts choose the moment to show, draw it, and hand it to the game.
class RemoteCharacter {
 public:
  // By their numbers. One may return before it is seen to go.
  using Cast = std::multimap<std::uint64_t, RemoteCharacter*>;

  // `cast` and `scratch` must outlive it.
  RemoteCharacter(std::uint64_t id, wire::Enter enter, std::shared_ptr<RemoteRig> rig,
                  TickRate rate, const Cast& cast, Scratch& scratch);

  RemoteCharacter(const RemoteCharacter&) = delete;
  RemoteCharacter& operator=(const RemoteCharacter&) = delete;

  std::uint64_t id() const { return id_; }
  const wire::Enter& entry() const { return enter_; }
  const std::shared_ptr<RemoteRig>& rig() const { return rig_; }
  const state::Timeline& server_timeline() const { return timeline_; }
  std::optional<Tick> left_at() const { return left_; }

  // From the server.
  Status change_track(state::Track change, CommandId cause);
  // It takes all that it can. kNotFound means that some track's clip or play was not known.
  Status take_changes(wire::CharacterChanges changes, Tick tick, const wire::ClipFinder& find_clip);
  FrameBuffer::Added add_frame(const wire::PoseEntry& entry, Tick tick,
                               const codec::PoseCodec& codec);
  void leave(const wire::Leave& leave) {
    left_ = leave.tick;
    last_told_ = leave.reenters ? leave.tick - 1 : leave.tick;
  }
  void take_ruling(wire::Ruling ruling);
  void refused(CommandId command);
  void answered(CommandId last, Tick tick);
  void clips_arrived();

  // Moves on to a new display time, and reports its coming and going and predicted events.
  // `known_until` is how far the records are complete.
  void advance(RoomTime display, RoomTime known_until, state::EventBuffer& events);
  // Reports a tick's events. Every record up to that tick must have arrived.
  void release_events(Tick tick, state::EventBuffer& events);
  // Whether it has left, and has nothing more to show or report.
  bool is_finished() const { return is_gone_at(clock_.display()) && released_ >= *left_; }
  bool is_gone_at(RoomTime display) const { return left_ && display >= rate_.time_of(*left_); }

  bool is_shown() const { return clock_.is_shown(); }
  RoomTime time() const { return clock_.time(); }
  // These need it to be shown.
  bool is_starved() const;
  Placement root() { return root_within(limits::kAttachmentDepth); }  // In the world.
  std::optional<wire::Mount> mount() const { return PoseBuilder::mount_at(sources(), time()); }
  RemoteCharacter* parent_in(const wire::Mount& mount) const;  // Null unless it is shown.
  // While it has a mount, the offset from that. So is the root that draw() gives.
  Placement own_root() { return body_ ? body_->root(stage()) : presenter_.root(sources(), clock_); }
  const DrawnPose& draw() {
    return body_ ? body_->draw(stage()) : presenter_.draw(sources(), clock_);
  }
  std::span<const Transform> local_pose() {
    readout_.prefetch_local_pose();
    return readout_.local_pose(rig_->rig(), draw());
  }
  std::span<const WorldTransform> world_pose() {
    const DrawnPose& drawn = draw();
    return readout_.world_pose(rig_->rig(), drawn, root(), *scratch_);
  }
  std::span<const TrackState> track_states() { return readout_.tracks(shown_timeline(), time()); }
  anim::RootStep root_motion() const {
    return shown_timeline().root_motion(clock_.previous_time(), time(), enter_.ties);
  }

  const state::Timeline& shown_timeline() const {
    return predictor_ ? predictor_->shown() : timeline_;
  }
  const Predictor* predictor() const { return predictor_.get(); }
  void predict(state::Changes changes, CommandId command);
  void predict(const SetParameters& set, CommandId command);
  void predict(const Trigger& trigger, CommandId command);
  void predict_under_key(state::Changes changes, std::string_view track, const std::string& key);

  std::uint32_t corrections() const { return body_ ? body_->overruling().corrections : 0; }
  Move without_offset(Move move) { return body().without_offset(std::move(move), time()); }
  void predict(const Move& move, CommandId command) {
    touch_body().predict(move, command, stage());
  }
  void predict(const SetPose& pose, CommandId command) {
    touch_body().predict(pose, command, stage());
  }
  Status predict_live_pose(const anim::Pose& pose, const anim::JointSet& joints) {
    return touch_body().stream(pose, joints, time());
  }
  void set_local_root(const std::optional<Placement>& root) {
    touch_body().pin_root(root, stage());
  }

 private:
  PoseBuilder::Sources sources() const;
  Duration least_lag() const;
  Placement root_within(int depth);
  Placement root_without_parent() const;
  bool waits_for_parent(const StoredFrame& first) const;
  Status take_entry(const wire::CharacterChanges::Entry& entry, RoomTime now,
                    const wire::ClipFinder& find_clip);
  OwnBody::Stage stage() { return {presenter_, sources(), clock_}; }
  OwnBody& body();
  OwnBody& touch_body();
  Predictor& begin_prediction();
  void advance_predictor(state::EventBuffer& events);
  void forget_drawing();

  std::uint64_t id_;
  wire::Enter enter_;
  std::optional<Tick> left_;
  Tick last_told_ = std::numeric_limits<Tick>::max();  // The last whose events are its own.
  std::shared_ptr<RemoteRig> rig_;
  TickRate rate_;
  const Cast* cast_;
  Scratch* scratch_;

  state::Timeline timeline_;
  FrameBuffer frames_;
  FrameControls controls_;
  ToldEvents told_events_;
  std::unique_ptr<Predictor> predictor_;
  std::unique_ptr<OwnBody> body_;
  Tick released_;
  RoomTime known_until_;
  // Until then, the timeline need not be brought into the cache.
  RoomTime first_forgettable_ = RoomTime::min();

  DisplayClock clock_;
  Presenter presenter_;
  Readout readout_;
  std::optional<PoseBuilder::TimedRoot> last_root_;  // In the world.
};

}  // namespace posewire::sdk
