// One character under physics, ticked in the order that a room keeps.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "common/anim/data/bundle.h"
#include "server/physics/articulation.h"

namespace posewire::test {

using RigPointer = std::shared_ptr<const anim::Rig>;

// These, and the stage's commands, throw on failure.
RigPointer make_rig(std::vector<anim::Joint> joints);
anim::Bundle import_bundle(const std::filesystem::path& file, double scale = 1);
RigPointer r15_rig();
RigPointer r6_rig();

// One cube, "Body", centred on its joint.
RigPointer cube_rig(float side = 1);
// Boxless bones "0", "1" and so on, each a `bone` further on; the last is the tip.
RigPointer chain_rig(int bones, const glm::vec3& bone);
// A skinned character's skeleton, in centimetres under a scaled node: "Armature", a "Mesh", a
// "Root" at the feet, bones of no length and tiny fingers.
RigPointer skeleton_rig();

// The command that makes a whole character fall.
Drive ragdoll();

class Stage {
 public:
  // Tick 0 is still to come.
  explicit Stage(RigPointer rig, int ticks_per_second = 30, const Placement& start = {});

  // Change these, or give commands, and the next tick sees them.
  physics::Environment environment;
  Placement root;
  anim::Pose animated;
  bool teleported = false;
  bool jumped = false;
  std::function<void(double)> animate;  // Called with each tick's time, before its step.

  void play(const std::shared_ptr<const anim::Clip>& clip);
  void drive(const Drive& command);
  void impulse(const Impulse& command);
  void tick();
  void run(double seconds);
  // Says whether it slept in time.
  bool run_until_asleep(double most_seconds);

  double time() const { return static_cast<double>(tick_) / rate_; }
  const anim::Rig& rig() const { return *rig_; }
  physics::Articulation& articulation() { return articulation_; }
  const anim::Pose& pose() const { return pose_; }
  Trs local(std::string_view joint) const;
  glm::dvec3 position(std::string_view joint) const;
  std::vector<glm::dvec3> positions() const;
  // In the world: the most that any joint is turned from where the animation alone has it.
  float worst_angle() const;
  // Whether every transform is finite, in range, and has a unit rotation.
  bool sound() const;

 private:
  RigPointer rig_;
  int rate_;
  Tick tick_ = -1;
  anim::Pose pose_;
  physics::Articulation articulation_;
};

}  // namespace posewire::test
