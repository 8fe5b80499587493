#include "tests/server/physics/stage.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <utility>

#include "common/anim/eval/model_pose.h"
#include "server/content/formats/import.h"
#include "server/content/formats/roblox/built_in_rigs.h"

namespace posewire::test {
namespace {

template <typename Outcome>
Outcome require(Outcome outcome) {
  if (!outcome) throw std::runtime_error(outcome.error().message);
  return outcome;
}

std::vector<anim::ModelJoint> to_model(const anim::Rig& rig, const anim::Pose& pose) {
  std::vector<anim::ModelJoint> model(rig.joints().size());
  anim::local_to_model(rig, pose, model);
  return model;
}

}  // namespace

RigPointer make_rig(std::vector<anim::Joint> joints) {
  return std::make_shared<const anim::Rig>(*require(anim::Rig::create(std::move(joints))));
}

anim::Bundle import_bundle(const std::filesystem::path& file, double scale) {
  return require(formats::import_file(file, {.scale = scale}))->bundle;
}

RigPointer r15_rig() {
  return require(formats::built_in_rig("r15"))->rigs.at(0).rig;
}

RigPointer r6_rig() {
  return require(formats::built_in_rig("r6"))->rigs.at(0).rig;
}

RigPointer cube_rig(float side) {
  return make_rig({{.name = "Body", .box = anim::Box{.size = glm::vec3(side)}}});
}

RigPointer chain_rig(int bones, const glm::vec3& bone) {
  std::vector<anim::Joint> joints{{.name = "0"}};
  for (int index = 1; index <= bones; ++index) {
    joints.push_back({.name = std::to_string(index), .parent = index - 1, .rest = {bone}});
  }
  return make_rig(std::move(joints));
}

RigPointer skeleton_rig() {
  std::vector<anim::Joint> joints{{.name = "Armature", .rest = {.scale = glm::vec3(0.01F)}}};
  const auto add = [&](std::string name, int parent, const glm::vec3& offset) {
    joints.push_back({.name = std::move(name), .parent = parent, .rest = {offset}});
    return static_cast<int>(joints.size()) - 1;
  };
  add("Mesh", 0, {0, 0, 0});
  const int hips = add("Hips", add("Root", 0, {0, 0, 0}), {0, 95, 0});
  const int spine = add("Spine", add("LowerBack", hips, {0, 0, 0}), {0, 14, -1});
  const int chest = add("Chest", spine, {0, 16, 0});
  add("Head", add("Neck", chest, {0, 22, 1}), {0, 10, 2});
  for (const auto& [side, x] : {std::pair<std::string, float>{"Left", 1}, {"Right", -1}}) {
    const int arm = add(side + "Arm", add(side + "Collar", chest, {3 * x, 17, 0}), {15 * x, 0, 0});
    const int hand =
        add(side + "Hand", add(side + "Forearm", arm, {28 * x, 0, -2}), {26 * x, 0, 2});
    for (int finger = 0; finger < 3; ++finger) {
      const std::string name = side + "Finger" + std::to_string(finger);
      const int knuckle = add(name, hand, {9 * x, 0, static_cast<float>(2 * finger - 2)});
      add(name + "Tip", add(name + "Middle", knuckle, {3 * x, 0, 0}), {2 * x, 0, 0});
    }
    const int thigh = add(side + "Thigh", add(side + "Pelvis", hips, {0, 0, 0}), {10 * x, -3, 0});
    const int foot = add(side + "Foot", add(side + "Shin", thigh, {0, -42, 3}), {0, -42, -4});
    add(side + "Toe", foot, {0, -6, 14});
  }
  return make_rig(std::move(joints));
}

Drive ragdoll() {
  return {.kinematic = false, .linear_strength = 0, .angular_strength = 0, .swing_limit = 1};
}

Stage::Stage(RigPointer rig, int ticks_per_second, const Placement& start)
    : root(start),
      animated(rig->rest_pose()),
      rig_(std::move(rig)),
      rate_(ticks_per_second),
      pose_(animated),
      articulation_(rig_, {root, &animated}, {root, &animated}, TickRate(rate_).interval()) {}

void Stage::play(const std::shared_ptr<const anim::Clip>& clip) {
  jumped = true;
  animate = [this, clip](double now) {
    animated = anim::sample(*clip, *rig_, std::fmod(now, clip->duration));
  };
}

void Stage::drive(const Drive& command) {
  static_cast<void>(require(articulation_.drive(command)));
}

void Stage::impulse(const Impulse& command) {
  static_cast<void>(require(articulation_.impulse(command)));
}

void Stage::tick() {
  ++tick_;
  if (animate) animate(time());
  pose_ = animated;
  articulation_.step(
      environment,
      {root, &animated, std::exchange(teleported, false), std::exchange(jumped, false)}, pose_);
}

void Stage::run(double seconds) {
  for (auto left = std::lround(seconds * rate_); left > 0; --left) tick();
}

bool Stage::run_until_asleep(double most_seconds) {
  for (auto left = std::lround(most_seconds * rate_); left > 0; --left) {
    tick();
    if (articulation_.asleep()) return true;
  }
  return false;
}

Trs Stage::local(std::string_view joint) const {
  return pose_.joint(*require(rig_->require_joint(joint)));
}

glm::dvec3 Stage::position(std::string_view joint) const {
  return positions()[*require(rig_->require_joint(joint))];
}

std::vector<glm::dvec3> Stage::positions() const {
  std::vector<glm::dvec3> places;
  for (const anim::ModelJoint& joint : to_model(*rig_, pose_)) {
    places.push_back(to_glm(anim::to_world(root, joint).position));
  }
  return places;
}

float Stage::worst_angle() const {
  const std::vector<anim::ModelJoint> shown = to_model(*rig_, pose_);
  const std::vector<anim::ModelJoint> wanted = to_model(*rig_, animated);
  float worst = 0;
  for (std::size_t joint = 0; joint < shown.size(); ++joint) {
    worst = std::max(worst, angle_between(shown[joint].rotation, wanted[joint].rotation));
  }
  return worst;
}

bool Stage::sound() const {
  for (std::size_t joint = 0; joint < pose_.joint_count(); ++joint) {
    const Trs transform = pose_.joint(joint);
    if (!in_range(transform.translation) || !is_unit(transform.rotation)) return false;
  }
  return true;
}

}  // namespace posewire::test
