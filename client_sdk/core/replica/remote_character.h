#pragma once

#include <posewire/client.h>

#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "client_sdk/core/predict/predictor.h"
#include "client_sdk/core/replica/correction.h"
#include "client_sdk/core/replica/frame_buffer.h"
#include "client_sdk/core/replica/pose_builder.h"
#include "common/anim/eval/model_pose.h"
#include "common/state/event_buffer.h"

namespace posewire::sdk {

// One stay of one character in this viewer's sight: what has arrived of it, and what to draw.
class RemoteCharacter {
 public:
  RemoteCharacter(std::uint64_t id, wire::Enter enter, std::shared_ptr<RemoteRig> rig,
                  TickRate rate);

  std::uint64_t id() const { return id_; }
  const wire::Enter& entry() const { return enter_; }
  const std::shared_ptr<RemoteRig>& rig() const { return rig_; }
  const state::Timeline& server_timeline() const { return timeline_; }
  std::optional<Tick> left_at() const { return left_; }

  // From the server.
  Status change_track(state::Track change, CommandId cause);
  FrameBuffer::Added add_frame(const wire::PoseEntry& entry, Tick tick,
                               const codec::Tables& tables);
  void leave(Tick tick) { left_ = tick; }
  void answered(CommandId last);
  void clips_arrived();

  // Moves on to a new display time, and reports its coming and going and predicted events.
  void advance(RoomTime display, state::EventBuffer& events);
  // Reports a tick's events. Every record up to that tick must have arrived.
  void release_events(Tick tick, state::EventBuffer& events);
  // Whether it has left, and has nothing more to show or report.
  bool is_finished() const { return is_gone_at(display_) && released_ >= *left_; }
  bool is_gone_at(RoomTime display) const { return left_ && display >= rate_.time_of(*left_); }

  bool is_shown() const { return shown_; }
  RoomTime time() const { return time_; }
  // These need it to be shown.
  bool is_starved() const { return PoseBuilder::is_starved(sources(), time_); }
  Placement root();
  const Figure& figure();
  std::span<const Transform> local_pose();
  std::span<const WorldTransform> world_pose();
  std::span<const TrackState> track_states();
  glm::vec3 root_motion() const { return shown_timeline().root_motion(previous_time_, time_); }

  const state::Timeline& shown_timeline() const {
    return predictor_ ? predictor_->shown() : timeline_;
  }
  const Predictor* predictor() const { return predictor_.get(); }
  void predict(state::Changes changes, CommandId command);

 private:
  PoseBuilder::Sources sources() const;
  void move_time(RoomTime display);
  void note_revision();
  void absorb_revision();
  void absorb_break();
  void forget_drawing();
  // A copy that lasts until the next advance().
  std::string_view lend(std::string_view name);

  std::uint64_t id_;
  wire::Enter enter_;
  std::optional<Tick> left_;
  std::shared_ptr<RemoteRig> rig_;
  TickRate rate_;

  state::Timeline timeline_;
  FrameBuffer frames_;
  std::unique_ptr<Predictor> predictor_;
  Tick released_;
  std::vector<state::TrackEvent> scratch_events_;

  bool shown_ = false;
  RoomTime display_;
  Duration lag_{0};  // Behind the display time, so that it has frames to move between at its rate.
  RoomTime time_;
  RoomTime previous_time_;

  PoseBuilder builder_;
  Correction correction_;
  Figure figure_;  // As last drawn, which was at `drawn_at_`.
  std::optional<RoomTime> drawn_at_;
  RoomTime drawn_for_;        // The display time then.
  bool drawn_blind_ = false;  // No later frame had arrived by then.
  bool revised_ = false;      // News since then may have changed that moment.

  bool broken_off_ = false;  // It has since been held still, or its time has leapt.

  // What has been worked out since the last change.
  bool has_figure_ = false;
  bool has_local_pose_ = false;
  bool has_world_pose_ = false;
  std::vector<Transform> local_pose_;
  std::vector<WorldTransform> world_pose_;
  std::vector<TrackState> track_states_;
  std::deque<std::string> lent_names_;
  std::size_t names_lent_ = 0;
};

}  // namespace posewire::sdk
