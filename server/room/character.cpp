#include "server/room/character.h"

#include <algorithm>
#include <utility>

#include "common/state/sync.h"
#include "server/physics/articulation.h"

namespace posewire::room {
namespace {

// Shared by every character that a thread evaluates, so that it stays in the cache.
thread_local std::vector<anim::Layer> scratch_layers;
thread_local anim::Pose scratch_pose;

bool same_layer(const anim::Layer& a, const anim::Layer& b) {
  return a.clip == b.clip && a.time == b.time && a.weight == b.weight && a.priority == b.priority &&
         a.mask == b.mask && a.additive_base == b.additive_base;
}

}  // namespace

Character::Character(Setup setup)
    : tick_(setup.first_tick),
      sight_changed_at_(tick_),
      rate_(setup.rate),
      root_{to_glm(setup.spawn.position), glm::normalize(to_glm(setup.spawn.rotation))},
      history_(tick_, setup.history_ticks),
      setup_(std::move(setup)),
      pose_(rig().rest_pose()) {
  if (physics::Articulation::needed_by(rig())) wake_physics();
}

Character::~Character() = default;

void Character::record(state::Changes changes, state::Origin origin) {
  for (state::Track& change : changes) {
    last_play_ = std::max(last_play_, change.id);
    change.origin = origin;
    timeline_.record(std::move(change));
  }
  state::resync(timeline_, now());
  digest_ = TimelineDigest::of(timeline_);
  pose_is_of_layers_ = false;  // A new mask or clip may have the address of one that was freed.
}

void Character::move(const Move& move) {
  if (move.position) root_.position = to_glm(*move.position);
  if (move.rotation) root_.rotation = glm::normalize(to_glm(*move.rotation));
  if (move.teleport) {
    teleported_ = true;
    sight_changed_at_ = tick_;
  }
}

Status Character::set_pose(const SetPose& pose) {
  const Result<bool> cut = outside_.set(rig(), pose, now());
  if (!cut) return cut.error();
  pose_cut_ = pose_cut_ || *cut;
  return {};
}

void Character::stream_pose(RoomTime stamp, const anim::Pose& pose, const anim::JointSet& joints) {
  if (!live_) live_ = std::make_unique<LivePose>(rig().joints().size());
  live_->add(stamp, pose, joints, now());
}

bool Character::is_simulated() const {
  return articulation_ && !articulation_->idle();
}

void Character::wake_physics() {
  if (is_simulated()) return;
  anim::Pose earlier = rig().rest_pose();
  anim::Pose later = rig().rest_pose();
  physics::Target before{root_, &earlier};
  physics::Target latest{root_, &later};
  if (!history_.empty()) {
    const Moment& first = history_.at(tick_ - 2);
    const Moment& second = history_.at(tick_ - 1);
    pose_at(tick_ - 2, earlier);
    pose_at(tick_ - 1, later);
    before.root = first.root;
    latest = {second.root, &later, first.teleports != second.teleports,
              first.jumps != second.jumps};
  }
  if (articulation_) {
    articulation_->resume(before, latest);
  } else {
    articulation_ = std::make_unique<physics::Articulation>(setup_.rig->asset->rig(), before,
                                                            latest, rate_.interval());
  }
}

Status Character::drive(const Drive& drive) {
  wake_physics();
  Status driven = articulation_->drive(drive);
  // It acts after this tick, so the joints snap back in the next.
  if (driven && drive.kinematic == true && drive.fade == 0) next_pose_cut_ = true;
  return driven;
}

Status Character::impulse(const Impulse& impulse) {
  wake_physics();
  return articulation_->impulse(impulse);
}

std::vector<Drive> Character::drive_settings() const {
  return articulation_ ? articulation_->settings() : std::vector<Drive>();
}

Status Character::set_shapes(const SetShapes& shapes) {
  Result<HitShapes> resolved = HitShapes::create(rig(), shapes.shapes);
  if (!resolved) return resolved.error();
  custom_shapes_ = shapes.shapes;
  hit_shapes_ = std::make_unique<HitShapes>(*std::move(resolved));
  for (Tick tick = history_.oldest(); tick <= history_.newest(); ++tick)
    history_.at(tick).bounds = {};
  return {};
}

const HitShapes& Character::hit_shapes() const {
  if (!hit_shapes_) hit_shapes_ = std::make_unique<HitShapes>(*HitShapes::create(rig(), {}));
  return *hit_shapes_;
}

void Character::set_hidden(const std::string& viewer, bool hidden) {
  if (hidden) {
    hidden_from_.insert(viewer);
  } else {
    hidden_from_.erase(viewer);
  }
  sight_changed_at_ = tick_;
}

void Character::evaluate_departures(const physics::Environment& environment, bool jumped) {
  anim::Pose& target = scratch_pose;
  clip_pose_at(now(), target);
  outside_.apply(now(), target, departed_);
  if (live_) live_->apply(now(), target, departed_);
  pose_ = target;
  if (is_simulated()) {
    const bool first = history_.empty();
    articulation_->step(environment, {root_, &target, teleported_ || first, jumped || first},
                        pose_);
    departed_ |= articulation_->moved_joints();
  }
  pose_tick_ = tick_;
  pose_is_of_layers_ = false;
  ++pose_revision_;
}

void Character::finish_tick(const physics::Environment& environment) {
  const RoomTime previous = rate_.time_of(tick_ - 1);
  const bool may_jump = digest_.may_cut || digest_.changed_at > previous;
  const bool jumped = pose_cut_ || (may_jump && timeline_.jumps(previous, now()));
  if (departed_any_) departed_.reset();
  outside_.forget_released(now());
  if (live_ && live_->is_over(now())) live_.reset();
  departed_any_ = !outside_.empty() || live_ || is_simulated();
  if (departed_any_) evaluate_departures(environment, jumped);

  if (teleported_) ++teleports_;
  if (jumped) ++jumps_;
  Moment& moment = history_.extend();
  moment.root = root_;
  moment.teleports = teleports_;
  moment.jumps = jumps_;
  moment.bounds = {};
  moment.departures.clear();
  if (departed_any_) moment.departures.reserve(departed_.count());
  for (std::uint32_t joint = 0; departed_any_ && joint < pose_.joint_count(); ++joint) {
    if (departed_[joint]) moment.departures.push_back({joint, pose_.joint(joint)});
  }
  teleported_ = false;
  pose_cut_ = std::exchange(next_pose_cut_, false);
}

void Character::open_next_tick() {
  const RoomTime finished = now();
  ++tick_;
  // Tidying is not urgent, so characters take turns.
  constexpr CharacterId kTidyEvery = 8;
  const bool tidies =
      digest_.may_shrink && (static_cast<CharacterId>(tick_) + id()) % kTidyEvery == 0;
  if (digest_.has_followers) state::advance_followers(timeline_, finished, now());
  if (tidies) timeline_.forget_before(rate_.time_of(history_.oldest()));
  if (digest_.has_followers || tidies) digest_ = TimelineDigest::of(timeline_);
}

const anim::Pose& Character::pose() const {
  if (history_.empty() || pose_tick_ == history_.newest()) return pose_;
  pose_tick_ = history_.newest();
  timeline_.layers_at(rate_.time_of(pose_tick_), scratch_layers);
  if (pose_is_of_layers_ && std::ranges::equal(scratch_layers, pose_layers_, same_layer))
    return pose_;
  anim::blend(rig(), scratch_layers, setup_.spawn.ties, pose_);
  pose_layers_ = scratch_layers;
  pose_is_of_layers_ = true;
  ++pose_revision_;
  return pose_;
}

std::uint64_t Character::pose_revision() const {
  pose();
  return pose_revision_;
}

void Character::clip_pose_at(RoomTime time, anim::Pose& out) const {
  out = rig().rest_pose();
  timeline_.layers_at(time, scratch_layers);
  anim::blend(rig(), scratch_layers, setup_.spawn.ties, out);
}

void Character::pose_at(Tick tick, anim::Pose& out) const {
  tick = std::clamp(tick, history_.oldest(), history_.newest());
  clip_pose_at(rate_.time_of(tick), out);
  for (const auto& [joint, transform] : history_.at(tick).departures)
    out.set_joint(joint, transform);
}

}  // namespace posewire::room
