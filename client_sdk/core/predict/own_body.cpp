#include "client_sdk/core/predict/own_body.h"

namespace posewire::sdk {

// Each says all that the ones before did, so a server that sends too many only loses their timing.
void OwnBody::take_ruling(RoomTime from, wire::Overruling overruling) {
  constexpr std::size_t kMostPending = 256;
  if (pending_.size() == kMostPending) pending_.pop_front();
  pending_.emplace_back(from, std::move(overruling));
}

void OwnBody::answered(CommandId last, RoomTime applied_at) {
  root_.answered(last, applied_at);
  joints_.answered(last, applied_at);
}

OwnRoot::Server OwnBody::server_root(const Stage& stage) {
  const auto& [presenter, sources, clock] = stage;
  return {presenter.root(sources, clock), PoseBuilder::teleports_at(sources, clock.time())};
}

// Until the clips have come, the server's joints stand in for them.
void OwnBody::evaluate_clips(const Stage& stage) {
  const auto& [presenter, sources, clock] = stage;
  if (sources.timeline.has_curves_at(clock.time())) {
    PoseBuilder::build_from_clips(sources, clock.time(), clips_);
  } else {
    clips_ = presenter.draw(sources, clock).pose;
  }
}

void OwnBody::predict(const Move& move, CommandId id, const Stage& stage) {
  root_.move(move, id, server_root(stage));
}

void OwnBody::predict(const SetPose& pose, CommandId id, const Stage& stage) {
  const auto& [presenter, sources, clock] = stage;
  const auto is_known = [&rig = sources.rig](const JointPose& joint) {
    return rig.find_joint(joint.joint).has_value();
  };
  if (!std::ranges::all_of(pose.joints, is_known)) return;
  evaluate_clips(stage);
  joints_.pose(pose, id, {sources.rig, presenter.draw(sources, clock).pose, clips_}, clock.time());
}

Status OwnBody::stream(const anim::Pose& pose, const anim::JointSet& joints, RoomTime now) {
  if (overruling_.live_pose_refusal) return *overruling_.live_pose_refusal;
  joints_.stream(pose, joints, now);
  return {};
}

void OwnBody::pin_root(const std::optional<Placement>& root, const Stage& stage) {
  root_.pin(root, server_root(stage), stage.clock.time());
}

void OwnBody::advance(const Stage& stage) {
  const RoomTime now = stage.clock.time();
  const std::uint32_t corrections = overruling_.corrections;
  for (; !pending_.empty() && pending_.front().first <= now; pending_.pop_front())
    overruling_ = std::move(pending_.front().second);
  if (overruling_.live_pose_refusal) joints_.stop_streaming(now);
  if (!root_.is_idle(now))
    root_.advance(server_root(stage), overruling_.corrections != corrections, now);
  joints_.advance(overruling_.simulated, stage.sources.timeline.time_scale_at(now), now);
}

Placement OwnBody::root(const Stage& stage) const {
  return root_.at(stage.presenter.root(stage.sources, stage.clock), stage.clock.time());
}

const DrawnPose& OwnBody::draw(const Stage& stage) {
  const RoomTime now = stage.clock.time();
  const DrawnPose& server = stage.presenter.draw(stage.sources, stage.clock);
  if (root_.is_idle(now) && joints_.is_idle()) return server;
  if (std::exchange(is_drawn_, true)) return drawn_;
  drawn_ = server;
  drawn_.root = root_.at(server.root, now);
  if (joints_.needs_clips()) evaluate_clips(stage);
  if (!joints_.is_idle()) joints_.apply(clips_, now, drawn_.pose);
  return drawn_;
}

}  // namespace posewire::sdk
