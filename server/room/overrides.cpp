#include "server/room/overrides.h"

#include "server/physics/articulation.h"

namespace posewire::room {

Overrides::Overrides() = default;
Overrides::~Overrides() = default;

LivePose& Overrides::live_pose(const anim::Rig& rig) {
  if (!live_) live_ = std::make_unique<LivePose>(rig.joints().size());
  return *live_;
}

bool Overrides::is_simulated() const {
  return articulation_ && !articulation_->idle();
}

physics::Articulation& Overrides::physics(const CharacterInfo& character, const Placement& root,
                                          const TickState& last) {
  if (is_simulated()) return *articulation_;
  anim::Pose earlier = character.rig().rest_pose();
  anim::Pose later = earlier;
  physics::Target before{root, &earlier};
  physics::Target latest{root, &later};
  if (const CharacterState* past = last.find(character.id)) {
    state::PoseScratch scratch;
    last.pose_at(*past, last.tick - 1, scratch, earlier);
    last.pose_at(*past, last.tick, scratch, later);
    const Sample& first = last.sample_at(*past, last.tick - 1);
    const Sample& second = last.sample_at(*past, last.tick);
    before.root = first.root;
    latest = {second.root, &later, first.teleports != second.teleports,
              first.jumps != second.jumps};
  }
  if (articulation_) {
    articulation_->resume(before, latest);
  } else {
    articulation_ = std::make_unique<physics::Articulation>(character.rig_version->asset->rig,
                                                            before, latest, last.rate.interval());
  }
  return *articulation_;
}

std::vector<Drive> Overrides::drive_settings() const {
  return articulation_ ? articulation_->settings() : std::vector<Drive>();
}

std::vector<JointPose> Overrides::waiting_starts() const {
  return articulation_ ? articulation_->waiting_starts() : std::vector<JointPose>();
}

anim::JointSet Overrides::simulated_joints() const {
  return is_simulated() ? articulation_->moved_joints() : anim::JointSet();
}

bool Overrides::has_loose_body() const {
  return articulation_ && articulation_->has_loose_body();
}

void Overrides::step(const Step& step, const physics::Environment& environment,
                     FinishScratch& scratch, std::vector<state::Override>& out) {
  outside_.forget_released(step.own_time);
  if (live_ && live_->is_over(step.time)) live_.reset();
  if (outside_.empty() && !live_ && !is_simulated()) return;

  anim::JointSet moved;
  anim::Pose* pose = &scratch.animated;
  state::evaluate(step.clips, step.time, scratch.evaluation, *pose);
  outside_.apply(step.own_time, *pose, moved);
  if (live_) live_->apply(step.time, *pose, moved);
  if (is_simulated()) {
    scratch.simulated = *pose;
    articulation_->step(environment,
                        {step.root, pose, step.teleported, step.jumped, step.time_scale},
                        scratch.simulated);
    pose = &scratch.simulated;
    moved |= articulation_->moved_joints();
  }

  out.reserve(moved.count());
  for (std::uint32_t joint = 0; joint < pose->joint_count(); ++joint) {
    if (moved[joint]) out.push_back({joint, pose->joint(joint)});
  }
}

}  // namespace posewire::room
