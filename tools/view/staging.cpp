#include "tools/view/staging.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "common/assets/assets.h"
#include "server/retarget/bones.h"
#include "tools/view/model.h"

namespace posewire::view {

Figure::Figure(std::shared_ptr<const anim::Rig> rig)
    : rig_(std::move(rig)), body_(fit_body(*rig_)) {
  const retarget::Humanoid map = retarget::humanoid_of(*rig_);
  const retarget::JointIndex left = map.at(retarget::Side::kLeft, retarget::Part::kUpperLeg);
  const retarget::JointIndex right = map.at(retarget::Side::kRight, retarget::Part::kUpperLeg);
  if (left && right) thighs_ = {*left, *right};
}

// The heights between which a pose lies.
std::pair<double, double> Figure::heights_of(const anim::Pose& pose, const glm::quat& turn) const {
  std::pair range(std::numeric_limits<double>::max(), std::numeric_limits<double>::lowest());
  const std::vector<WorldTransform> world = world_pose(*rig_, pose, {.rotation = turn});
  for (std::size_t index = 0; index < world.size(); ++index) {
    if (body_.controls[index]) continue;
    double middle = world[index].position.y;
    double half = 0;
    if (const std::optional<anim::Box>& box = rig_->joints()[index].box;
        box && body_.parts.empty()) {
      const glm::quat rotation = to_glm(world[index].rotation);
      const glm::vec3 scale = to_glm(world[index].scale);
      const glm::vec3 up = glm::conjugate(rotation * box->offset.rotation) * glm::vec3(0, 1, 0);
      middle += (rotation * (scale * box->offset.translation)).y;
      half = glm::dot(glm::abs(up), glm::abs(scale * box->size)) / 2;
    }
    range = {std::min(range.first, middle - half), std::max(range.second, middle + half)};
  }
  return range.first <= range.second ? range : std::pair(0.0, 0.0);
}

double Figure::floor_of(const anim::Clip& clip, const glm::quat& turn) const {
  constexpr std::size_t kSamples = 15;
  std::vector<std::pair<double, double>> heights;
  for (std::size_t sample = 0; sample < kSamples; ++sample) {
    const double time = clip.duration * static_cast<double>(sample) / (kSamples - 1);
    heights.push_back(heights_of(anim::sample(clip, *rig_, time), turn));
  }
  std::ranges::sort(heights);
  const auto [low, high] = heights[kSamples / 2];
  return low < -0.15 * (high - low) ? low : 0;
}

std::optional<double> Figure::heading_of(const anim::Pose& pose, const glm::quat& turn) const {
  if (!thighs_) return std::nullopt;
  const auto [left, right] = *thighs_;
  const glm::vec3 across = turn * (anim::model_joint(*rig_, pose, left).position -
                                   anim::model_joint(*rig_, pose, right).position);
  return std::atan2(-across.z, across.x);
}

glm::dvec3 Figure::place_of(const anim::Pose& pose, const glm::quat& turn) const {
  glm::vec3 middle(0);
  for (const std::size_t joint : thighs_.value_or(std::array<std::size_t, 2>{}))
    middle += turn * anim::model_joint(*rig_, pose, joint).position / 2.0F;
  return {middle.x, 0, middle.z};
}

double Figure::span_of(const anim::Pose& pose) const {
  std::vector<anim::ModelJoint> model(rig_->joints().size());
  anim::local_to_model(*rig_, pose, model);
  std::vector<std::pair<glm::vec3, float>> balls;
  for (std::size_t joint = 0; joint < model.size(); ++joint) {
    if (!body_.controls[joint] && body_.parts.empty()) balls.emplace_back(model[joint].position, 0);
  }
  for (const BodyPart& part : body_.parts) {
    const anim::ModelJoint& joint = model[part.joint];
    balls.emplace_back(joint.position + joint.basis * part.offset.translation,
                       glm::length(joint.basis[0]) * part.size.y / 2);
  }
  float span = 0;
  for (const auto& [centre, radius] : balls) {
    for (const auto& [other, other_radius] : balls)
      span = std::max(span, glm::distance(centre, other) + radius + other_radius);
  }
  return span;
}

StagedOriginal::StagedOriginal(const anim::Bundle& scaled, std::shared_ptr<const Figure> target,
                               double start)
    : figure_(scaled.rigs.front().rig),
      target_(std::move(target)),
      clip_(scaled.clips.front().clip),
      start_(start) {}

Result<StagedOriginal> StagedOriginal::create(const formats::Original& original,
                                              std::shared_ptr<const Figure> target,
                                              const anim::Clip& clip) {
  // Retargeting turns hips a little by itself. More than this, and the set has turned the clip.
  constexpr double kLeastTurn = 0.2;
  constexpr double kGap = 0.75;  // In spans.

  const anim::Pose ours = anim::sample(clip, *target->rig(), 0);
  const anim::Pose theirs = anim::sample(*original.clip, *original.rig, original.start);
  const double span = target->span_of(ours);
  const double scale = span / Figure(original.rig).span_of(theirs);
  const anim::Bundle alone{"original", {{"", original.rig}}, {{"", original.clip}}};
  const Result<formats::Imported> scaled = formats::import_bytes(
      wire::encode(alone), {.name = alone.name, .scale = std::isnormal(scale) ? scale : 1});
  if (!scaled) return scaled.error();

  StagedOriginal staged(scaled->bundle, std::move(target), original.start);
  glm::quat turn = decomposed(glm::mat4(original.travel)).rotation;
  const double heading = staged.target_->heading_of(ours).value_or(0);
  const double behind = heading - staged.figure_.heading_of(theirs, turn).value_or(heading);
  if (std::cos(behind) < std::cos(kLeastTurn))
    turn = glm::angleAxis(static_cast<float>(behind), glm::vec3(0, 1, 0)) * turn;
  // At the other's right hand, which from the front is on the left.
  const double rise = staged.target_->floor_of(clip) - staged.figure_.floor_of(*staged.clip_, turn);
  staged.offset_ = {{-kGap * span * std::cos(heading), rise, kGap * span * std::sin(heading)},
                    turn};
  return staged;
}

Placement StagedOriginal::root_for(const anim::Pose& pose, const anim::Pose& of_target) const {
  return {
      offset_.position + target_->place_of(of_target) - figure_.place_of(pose, offset_.rotation),
      offset_.rotation};
}

}  // namespace posewire::view
