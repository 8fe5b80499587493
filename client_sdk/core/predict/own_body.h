#pragma once

#include <deque>

#include "client_sdk/core/predict/own_joints.h"
#include "client_sdk/core/predict/own_root.h"
#include "client_sdk/core/replica/presenter.h"
#include "common/protocol/records.h"

namespace posewire::sdk {

// Lays what an owner has done to a character's root and joints over what the server has sent, and
// yields to the server's rulings. Its tracks are the Predictor's business.
class OwnBody {
 public:
  // How the character is drawn without it.
  struct Stage {
    Presenter& presenter;
    PoseBuilder::Sources sources;
    const DisplayClock& clock;
  };

  void take_ruling(RoomTime from, wire::Overruling overruling);
  const wire::Overruling& overruling() const { return overruling_; }
  void refused(CommandId id) { joints_.refused(id); }
  void answered(CommandId last, RoomTime applied_at);

  Move without_offset(Move move, RoomTime now) const {
    return root_.without_offset(std::move(move), now);
  }
  void predict(const Move& move, CommandId id, const Stage& stage);
  void predict(const SetPose& pose, CommandId id, const Stage& stage);
  // Fails with the server's reason while that is refusing the stream.
  Status stream(const anim::Pose& pose, const anim::JointSet& joints, RoomTime now);
  void pin_root(const std::optional<Placement>& root, const Stage& stage);

  void advance(const Stage& stage);
  void forget_drawing() { is_drawn_ = false; }
  Placement root(const Stage& stage) const;
  const DrawnPose& draw(const Stage& stage);

 private:
  static OwnRoot::Server server_root(const Stage& stage);
  void evaluate_clips(const Stage& stage);

  std::deque<std::pair<RoomTime, wire::Overruling>> pending_;  // Until the display reaches them.
  wire::Overruling overruling_;
  OwnRoot root_;
  OwnJoints joints_;

  anim::Pose clips_;
  DrawnPose drawn_;
  bool is_drawn_ = false;
};

}  // namespace posewire::sdk
