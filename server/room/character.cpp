#include "server/room/character.h"

#include <algorithm>
#include <utility>

#include "common/base/limits.h"
#include "server/physics/articulation.h"

namespace posewire::room {

Character::Character(CharacterInfo info, const TickState& last)
    : tick_(info.first_tick),
      id_(info.id),
      rate_(last.rate),
      root_{to_glm(info.spawn.position), glm::normalize(to_glm(info.spawn.rotation))},
      info_(std::make_shared<const CharacterInfo>(std::move(info))),
      shapes_(rig()) {
  if (physics::Articulation::needed_by(rig())) overrides_.physics(*info_, root_, last);
}

void Character::record(state::Changes changes, state::Origin origin) {
  tracks_.record(std::move(changes), origin, now());
}

void Character::set(const SetParameters& set, const Sender& sender) {
  tracks_.set(set, sender, rate_.time_of(tick_ - 1), now());
}

OwnerState& Character::owner(const RoomOptions& options) {
  if (!owner_) {
    owner_ = std::make_unique<OwnerState>(OwnerState{OwnerLedger(options.owner_bytes_per_second),
                                                     OwnerMotion(options.owner_max_move_speed)});
  }
  return *owner_;
}

wire::Overruling& Character::edit_overruling() {
  const auto copy =
      std::make_shared<wire::Overruling>(overruling_ ? *overruling_ : wire::Overruling());
  overruling_ = copy;
  return *copy;
}

void Character::correct_owner() {
  const std::uint32_t next = (corrections() + 1) % wire::Overruling::kCorrectionsModulus;
  edit_overruling().corrections = next;
  corrected_at_ = now();
}

// One that was not an input, as in a batch, does not say. It is given longer than any round trip.
bool Character::is_stale(const std::optional<Sender::MoveStamp>& move) const {
  if (move) return move->corrections != corrections();
  return corrections() != 0 && now() - corrected_at_ < std::chrono::seconds(1);
}

void Character::rule_on_live_pose(const Status& outcome) {
  const bool was_refused = overruling_ && overruling_->live_pose_refusal;
  if (!outcome) owner_->live_pose_refused_at = now();
  if (!outcome && !was_refused) edit_overruling().live_pose_refusal = outcome.error();
  if (outcome && was_refused) edit_overruling().live_pose_refusal.reset();
}

void Character::set_time_scale(float own, float of_room) {
  own_time_scale_ = own;
  time_scale_ = std::min(own * of_room, limits::kTimeScale);
  tracks_.set_time_scale(time_scale_, now());
  constraints_.set_time_scale(now(), time_scale_);
}

void Character::move(const Move& move) {
  const glm::quat facing = root_.rotation;
  if (move.position) root_.position = to_glm(*move.position);
  if (move.rotation) root_.rotation = glm::normalize(to_glm(*move.rotation));
  // Viewers interpolate the root and the joints apart, so a ragdoll that lies still would swing out
  // between two ticks. No steady turn is this fast, and a lesser one moves it by under a tenth of
  // its distance from the root.
  constexpr float kSharpTurn = 0.35F;
  if (angle_between(facing, root_.rotation) > kSharpTurn && overrides_.has_loose_body())
    turned_under_body_ = true;
  if (move.teleport) teleported_ = relevancy_changed_ = true;
  if (!info_->spawn.owner_moves) return;
  if (owner_) owner_->motion.halt();
  correct_owner();
}

void Character::leave_parent() {
  if (parent_ != nullptr) std::erase(std::exchange(parent_, nullptr)->children_, this);
}

// It is in another space now, so an owner's moves that are on their way mean nothing.
void Character::take_new_root(const Placement& root) {
  relevancy_changed_ = true;
  move({.position = to_plain(root.position), .rotation = to_plain(root.rotation)});
}

void Character::attach(Character& parent, int joint, const Placement& offset) {
  if (parent_ == &parent && parent_joint_ == joint)
    return move({.position = to_plain(offset.position), .rotation = to_plain(offset.rotation)});
  world_root_ = world_root();
  leave_parent();
  parent_ = &parent;
  parent_joint_ = joint;
  parent.children_.push_back(this);
  teleported_ = true;
  take_new_root(offset);
}

void Character::detach() {
  if (parent_ == nullptr) return;
  leave_parent();
  ++detaches_;
  take_new_root(world_root_);
}

Constraints::Context Character::constraint_context() const {
  const std::size_t spare = limits::kParameters - timeline().parameters().all().size();
  return {rig(), now(), time_scale_, spare / limits::kParametersPerConstraint};
}

Status Character::set_pose(const SetPose& pose, const Sender& sender) {
  // Long enough to span a tick in which nothing arrives.
  const Duration smoothing = from_seconds(1.5 * time_scale_ / rate_.per_second());
  const Result<bool> cut = overrides_.outside_pose().set(
      rig(), pose, own_time(), now(),
      sender.is_controller() ? std::nullopt : std::optional(smoothing));
  if (!cut) return cut.error();
  pose_cut_ = pose_cut_ || *cut;
  return {};
}

void Character::release_pose(Duration fade) {
  overrides_.outside_pose().release(own_time(), fade);
}

void Character::stream_pose(RoomTime stamp, const anim::Pose& pose, const anim::JointSet& joints) {
  overrides_.live_pose(rig()).add(stamp, pose, joints, now());
}

Status Character::drive(const Drive& drive, const TickState& last) {
  Status driven = overrides_.physics(*info_, world_root(), last).drive(drive);
  // It acts after this tick, so the joints snap back in the next.
  if (driven && drive.kinematic == true && drive.fade == 0) next_pose_cut_ = true;
  return driven;
}

Status Character::impulse(const Impulse& impulse, const TickState& last) {
  return overrides_.physics(*info_, world_root(), last).impulse(impulse);
}

void Character::set_hidden(const std::string& viewer, bool hidden) {
  if (hidden) {
    hidden_from_.edit().insert(viewer);
  } else {
    hidden_from_.edit().erase(viewer);
  }
  relevancy_changed_ = true;
}

void Character::forget_viewers(const ViewerNames& gone) {
  const auto is_gone = [&](const std::string& name) { return gone.contains(name); };
  if (std::ranges::any_of(*hidden_from_, is_gone)) std::erase_if(hidden_from_.edit(), is_gone);
}

void Character::assign(const std::string& owner) {
  CharacterInfo next = *info_;
  next.spawn.owner = owner;
  info_ = std::make_shared<const CharacterInfo>(std::move(next));
  relevancy_changed_ = true;
  if (owner_) owner_->motion.halt();
}

void Character::step_tracks_and_root(RoomTime previous) {
  const state::PlayId first_state = next_play_id();
  tracks_.run_graphs(previous, now());
  if (!owner_) return;
  if (next_play_id() != first_state)
    owner_->ledger.note_transitions(timeline(), first_state, now());
  owner_->motion.step(now(), now() - previous, root_);
  if (now() - owner_->live_pose_refused_at > state::kLongestInputGap) rule_on_live_pose({});
}

void Character::publish_overruling(CharacterState& state) {
  if (!overrides_.empty() && !spawn().owner.empty()) {
    const anim::JointSet simulated = overrides_.simulated_joints();
    if (simulated != (overruling_ ? overruling_->simulated : anim::JointSet()))
      edit_overruling().simulated = simulated;
  }
  state.overruling_changed = state.overruling != overruling_;
  if (state.overruling_changed) state.overruling = overruling_;
}

void Character::step_rigging(const Constraints::Step& step, const physics::Environment& environment,
                             Sample& sample) {
  if (sample.rigging.use_count() != 1) sample.rigging = std::make_shared<Rigging>();
  Rigging& rigging = *sample.rigging;
  rigging.mount.reset();
  if (parent_ != nullptr) rigging.mount = {parent_->id_, parent_joint_};
  rigging.offset = root_;
  constraints_.step(step, environment, rigging.constraints);
}

void Character::finish_tick(const physics::Environment& environment, FinishScratch& scratch,
                            CharacterState& state, Sample& sample) {
  const RoomTime previous = rate_.time_of(tick_ - 1);
  state.info = info_;
  state.hidden_from = hidden_from_;
  state.relevancy_changed = std::exchange(relevancy_changed_, false);
  state.despawned = despawned_;
  publish_overruling(state);
  state.carriers.clear();
  for (const Character* child : children_) {
    if (child->parent_joint() != anim::kNoParent)
      state.carriers.push_back(static_cast<std::uint16_t>(child->parent_joint()));
  }
  std::ranges::sort(state.carriers);
  state.carriers.erase(std::ranges::unique(state.carriers).begin(), state.carriers.end());

  step_tracks_and_root(previous);
  const bool jumped = pose_cut_ || tracks_.jump_within(previous, now());
  tracks_.publish(previous, state);

  const bool teleported = std::exchange(teleported_, false);
  pose_cut_ = std::exchange(next_pose_cut_, false);
  const bool turned_under_body = std::exchange(turned_under_body_, false);
  if (teleported) teleported_at_ = tick_;
  if (teleported || turned_under_body) ++teleports_;
  if (jumped || turned_under_body) ++jumps_;
  if (parent_ != nullptr) {
    world_root_ = {
        carried_on_.position + glm::dvec3(carried_on_.rotation * glm::vec3(root_.position)),
        glm::normalize(carried_on_.rotation * root_.rotation)};
    world_root_.position =
        glm::clamp(world_root_.position, -limits::kWorldExtent, limits::kWorldExtent);
  }

  sample.character = id_;
  sample.root = world_root();
  sample.teleports = teleports_;
  sample.jumps = jumps_;
  sample.detaches = detaches_;
  sample.overrides.clear();
  if (parent_ != nullptr || constraints_.size() > 0) {
    if (constraints_.has_feet())
      state::evaluate(state.pose_state(), now(), scratch.evaluation, scratch.animated);
    step_rigging(
        {rig(), now(), to_seconds(now() - previous), sample.root, teleported, &scratch.animated},
        environment, sample);
  } else {
    sample.rigging.reset();
  }
  if (overrides_.empty()) return;

  state::PoseState constrained = state.pose_state();
  constrained.constraints = sample.constraints();
  // Physics must not take a spawn for a motion.
  const bool first = tick_ == info_->first_tick;
  overrides_.step({constrained, now(), own_time(), past_time_scale_, sample.root,
                   teleported || first, jumped || first},
                  environment, scratch, sample.overrides);
}

void Character::open_next_tick(RoomTime horizon) {
  const RoomTime finished = now();
  ++tick_;
  past_time_scale_ = time_scale_;
  // Only its pose's fades read its own clock, so that can start again whenever there are none.
  if (time_scale_ != 1) {
    const Duration gain = from_seconds(to_seconds(now() - finished) * (time_scale_ - 1.0));
    clock_gain_ = overrides_.outside_pose().empty() ? Duration(0) : clock_gain_ + gain;
  }
  tracks_.advance_followers(finished, now());
  // Tidying is not urgent, so characters take turns.
  constexpr CharacterId kTidyEvery = 8;
  if ((static_cast<CharacterId>(tick_) + id_) % kTidyEvery == 0) tracks_.forget_before(horizon);
}

}  // namespace posewire::room
