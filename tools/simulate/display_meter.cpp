#include "tools/simulate/display_meter.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace posewire::sim {
namespace {

bool is_near_cut(const room::TickState& state, const room::CharacterState& character, Tick tick) {
  const room::Sample& before = state.sample_at(character, tick - 1);
  const room::Sample& after = state.sample_at(character, tick + 1);
  return before.teleports != after.teleports || before.jumps != after.jumps;
}

}  // namespace

std::span<const WorldTransform> TruePose::at(const room::TickState& state,
                                             const room::CharacterState& character, RoomTime time) {
  const Question question{character.info.get(), character.info->id, state.tick, time};
  if (std::exchange(last_, question) == question) return world_;
  const room::PlacedPose& placed = rewinder_.rewind(state, character, time);
  properties_ = placed.pose.properties();
  model_.resize(placed.pose.joint_count());
  anim::local_to_model(character.info->rig(), placed.pose, model_);
  world_.resize(model_.size());
  for (std::size_t joint = 0; joint < model_.size(); ++joint)
    world_[joint] = anim::to_world(placed.root, model_[joint]);
  return world_;
}

double worst_distance(std::span<const WorldTransform> first,
                      std::span<const WorldTransform> second) {
  if (first.size() != second.size()) return std::numeric_limits<double>::infinity();
  double worst = 0;
  for (std::size_t joint = 0; joint < first.size(); ++joint) {
    const double distance =
        glm::distance(to_glm(first[joint].position), to_glm(second[joint].position));
    if (std::isnan(distance)) return std::numeric_limits<double>::infinity();
    worst = std::max(worst, distance);
  }
  return worst;
}

void DisplayMeter::sample(const Character& drawn, const room::Room& truth, bool predicted) {
  count(drawn);
  const room::CharacterState* character = truth.state_of(drawn.name());
  if (predicted || character == nullptr) return;
  compare(drawn.world_pose(), truth.state(), *character, RoomTime(from_seconds(drawn.time())));
}

void DisplayMeter::count(const Character& drawn) {
  ++samples_;
  starved_ += drawn.starved() ? 1 : 0;
}

void DisplayMeter::compare(std::span<const WorldTransform> drawn, const room::TickState& truth,
                           const room::CharacterState& character, RoomTime time) {
  const Tick tick = truth.rate.at_or_before(time + TickRate::kSlack);
  if (tick < character.info->first_tick || is_near_cut(truth, character, tick)) return;
  error_.add(worst_distance(drawn, true_pose_.at(truth, character, time)));
}

}  // namespace posewire::sim
