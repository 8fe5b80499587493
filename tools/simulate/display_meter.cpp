#include "tools/simulate/display_meter.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace posewire::sim {
namespace {

bool is_near_cut(const room::History& history, Tick tick) {
  const room::Moment& before = history.at(tick - 1);
  const room::Moment& after = history.at(tick + 1);
  return before.teleports != after.teleports || before.jumps != after.jumps;
}

}  // namespace

std::span<const WorldTransform> TruePose::at(const room::Character& character, RoomTime time) {
  const Question question{&character, character.id(), character.history().newest(), time};
  if (std::exchange(last_, question) == question) return world_;
  room::rewind(character, time, std::nullopt, placed_);
  model_.resize(placed_.pose.joint_count());
  anim::local_to_model(character.rig(), placed_.pose, model_);
  world_.resize(model_.size());
  for (std::size_t joint = 0; joint < model_.size(); ++joint)
    world_[joint] = anim::to_world(placed_.root, model_[joint]);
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
  const room::Character* character = truth.find(drawn.name());
  if (predicted || character == nullptr || character->history().empty()) return;
  compare(drawn.world_pose(), *character, RoomTime(from_seconds(drawn.time())));
}

void DisplayMeter::count(const Character& drawn) {
  ++samples_;
  starved_ += drawn.starved() ? 1 : 0;
}

void DisplayMeter::compare(std::span<const WorldTransform> drawn, const room::Character& truth,
                           RoomTime time) {
  const Tick tick = truth.rate().at_or_before(time + TickRate::kSlack);
  if (tick < truth.first_tick() || is_near_cut(truth.history(), tick)) return;
  error_.add(worst_distance(drawn, true_pose_.at(truth, time)));
}

}  // namespace posewire::sim
