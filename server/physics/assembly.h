// Ties a rig to rigid bodies: poses go in as aims, and bodies come out as poses.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "common/anim/eval/model_pose.h"
#include "server/physics/dynamics.h"
#include "server/physics/environment.h"
#include "server/physics/scenery.h"
#include "server/physics/settings.h"
#include "server/physics/solid.h"

namespace posewire::physics {

// A character at one tick.
struct Stance {
  Placement root;
  anim::Pose pose;
};

// One body for each force-based joint, with the kinematic joints that ride on it. Settings that
// are not same_body() need a new assembly.
class Assembly {
 public:
  // Bodies start at `now`, with the velocity that they had in `previous`, or else since `before`.
  // The rig must outlive it. Call tune() next.
  Assembly(const anim::Rig& rig, std::span<const JointSettings> settings, const Stance& before,
           const Stance& now, double tick, const Assembly* previous);

  // Takes on the other settings. `animated` is what `shown` was aiming for.
  void tune(std::span<const JointSettings> settings, const Stance& shown,
            const anim::Pose& animated);
  // Call it after that. `natural` has an entry for each joint if any wants_natural_range().
  void limit(std::span<const JointSettings> settings,
             std::span<const std::optional<JointRange>> natural);
  void set_tick(double tick) {
    tick_ = tick;
    dynamics_.set_tick(tick);
  }

  void strike(std::size_t joint, const Spatial& impulse);

  // Carries everything from one placement of the root to another, adding no velocity.
  void teleport(const Placement& from, const Placement& to);
  // One tick, at the end of which the animation is at `animated`.
  void advance(const Environment& environment, const Placement& root, const anim::Pose& animated);
  // The animation jumps to `animated`. Bodies go along with the joints that they hang from.
  void cut(const Placement& root, const anim::Pose& animated);
  // Sets the translation and rotation of every force-based joint.
  void write(anim::Pose& pose) const;

  bool asleep() const;
  // Whether a force-based joint is let go of by its parent.
  bool is_let_go(std::size_t joint) const { return parts_[owners_[joint]].hold == Hold::kNone; }
  // Whether it is, and all but at rest in the world.
  bool lies_still(std::size_t joint) const;
  bool has_loose_body() const;

 private:
  enum class Hold : std::uint8_t {
    kSpring,
    kSocket,       // Rigidly, at the animated translation.
    kFixedSocket,  // Rigidly, where it was; the animation has no say.
    kNone,
  };

  // A kinematic joint on a body, or the body's own.
  struct Member {
    std::size_t joint = 0;
    Solid solid;
  };

  // What a body is to the rig.
  struct Part {
    std::size_t joint = 0;
    std::vector<Member> members;
    Vector centre{0};  // Of mass, from the joint.
    Hold hold = Hold::kSpring;
    bool limp = false;
    Frame seat;  // The frame that T starts from, in the parent body's or the world's.
    Matrix seat_stretch{1};
    Frame carry;          // During a cut, how the body is moved.
    glm::vec3 socket{0};  // The translation that a socket holds.
    Rigid shown;
    Frame settled;  // These three are as they were when it last moved noticeably.
    Frame settled_seat;
    Frame settled_goal;
  };

  std::vector<Body> make_bodies(std::span<const JointSettings> settings, const Stance& before,
                                const Stance& now, const Assembly* previous);
  void weigh(std::span<const JointSettings> settings, Part& part, Body& body) const;
  void choose_hold(std::size_t index, const anim::JointDrive& drive);
  void tune_springs(std::span<const JointSettings> settings);
  void locate_joints(const anim::Pose& pose);
  void aim(const Placement& root, const anim::Pose& animated);
  void place_contacts(std::size_t index);
  void place_colliders(std::size_t index);
  bool meets_scenery(const Body& body, std::size_t collider, const Hull& next) const;
  bool scenery_changed_nearby();
  Scenery::Stamp stamp_scenery() const;
  void carry(std::size_t index, const Frame& by);
  void restart_from_aims();
  void read_bodies();
  bool aims_moved() const;
  bool bodies_moved() const;
  void stay_awake();
  Frame to_frame(const Placement& root) const;
  Frame parent_frame(const Body& body) const;

  const anim::Rig* rig_;
  double tick_;
  Vector origin_;                         // Bodies are placed relative to this point of the world.
  std::vector<int> owners_;               // The body that each joint moves with.
  std::vector<anim::ModelJoint> joints_;  // Each relative to its owner's joint, or the root.
  std::vector<Part> parts_;
  double size_ = 0;
  Dynamics dynamics_;
  Environment environment_;
  std::uint64_t scenery_revision_ = 0;
  Scenery::Stamp bed_;  // Of what it fell asleep on.
  double still_time_ = 0;
};

}  // namespace posewire::physics
