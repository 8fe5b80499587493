// The motion of one character's rigid bodies. It knows nothing of rigs or poses.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "server/physics/geometry.h"
#include "server/physics/hull.h"
#include "server/physics/joint_range.h"
#include "server/physics/spring.h"
#include "server/physics/tree_solver.h"

namespace posewire::physics {

// Where a joint should be, in its parent body's frame, or the world's.
struct Aim {
  Frame goal;                    // Of the body's pivot and axes.
  Rotation neutral{1, 0, 0, 0};  // What the swing limit is measured from.
};

// What ties a body to its parent.
struct Link {
  Vector pivot{0};  // In the body's frame.
  Aim from;         // At the start of the tick.
  Aim to;           // At its end.
  Spring linear;
  Spring angular;
  double mass = 0;    // Effective, of the two bodies.
  Matrix inertia{0};  // Effective, of the two about the pivot, in the body's frame.
  double max_force = 0;
  double max_torque = 0;
  bool socket = false;  // The pivot is held at its goal, in place of the linear spring.
  bool loose = false;   // Nothing holds it up: it, or a body above it, is let go.
  std::optional<double> swing_limit;
  std::optional<JointRange> range;
};

// A ball or a corner that can touch the ground, or a place where a body meets the scenery.
struct Contact {
  Vector centre{0};  // In the body's frame.
  double radius = 0;

  // The solver's own, carried from one sub-step to the next.
  bool touching = false;
  double push = 0;  // The impulse along the normal.
  Vector lever{0};  // From the pivot.
  double least_speed = 0;
  Vector normal{0, 1, 0};
  std::size_t feature = 0;  // Counted through all the hulls of its body.
};

struct Body {
  int parent = kWorld;  // Comes earlier.
  double mass = 0;
  Matrix inertia{0};  // In its frame.
  Matrix inverse_inertia{0};
  Frame frame;     // At its centre of mass.
  Spatial motion;  // Of that centre.
  Spatial blow;    // An impulse for the next tick to deliver.
  Link link;
  std::vector<Contact> contacts;  // With the ground.
  bool carrier = false;           // As a Solid may be.
  std::vector<Collider> colliders;
  std::vector<Contact> touches;  // Of those with the scenery, found anew in each sub-step.
};

// An Environment, for bodies that are placed relative to `origin`.
struct Surroundings {
  Vector gravity{0};
  std::optional<double> ground;
  const Scenery* scenery = nullptr;  // Null if it is empty.
  Vector origin{0};
};

// Advances bodies by leapfrog sub-steps. Each sub-step's springs, sockets, limits and contacts form
// one implicit linear system, solved directly, and again when a cap or a contact changes.
class Dynamics {
 public:
  // `size` is the length of the character, which scales the solver's tolerances.
  Dynamics(std::vector<Body> bodies, double size, double tick);

  std::span<Body> bodies() { return bodies_; }
  std::span<const Body> bodies() const { return bodies_; }
  double substep() const { return substep_; }
  bool on_ground() const;

  // Starts a fall afresh, with sockets that turn freely.
  void loosen() { landed_ = 0; }
  void strike(std::size_t index, const Spatial& impulse);
  void set_tick(double tick);

  // One tick, over which each link's aim moves from `from` to `to`.
  void advance(const Surroundings& around);

 private:
  // The impulse of a spring is share * (bias - gain * relative velocity).
  struct Cap {
    double share = 1;
    double demand_at_rest = 0;  // The uncapped impulse if no velocity changed.
    // Fits the share to the uncapped impulse, and says if the last solution is too far off.
    bool fit(double demand, double limit);
    void begin(double demand, double limit);
  };

  // The impulse along `axis` keeps the relative spin about it at or below `most_speed`.
  struct Limit {
    Vector axis{0};
    double angle = 0;
    double most_speed = 0;
    double push = 0;
    bool reached = false;
  };

  // A body's terms for the sub-step in hand, along the world's axes.
  struct Work {
    Spatial goal_motion;  // In the parent's frame, over the whole tick.
    Vector neutral_spin{0};
    Vector arm{0};  // From the centre of mass to the pivot.
    Vector parent_arm{0};
    Matrix inertia{0};
    Spatial momentum;
    double linear_gain = 0;
    Matrix angular_gain{0};
    Spatial bias;
    Cap force;
    Cap torque;
    Limit limit;
    std::array<Limit, 3> stops;  // The nearer end of each of its range's angles.
    double load = 0;             // The linear impulse that its joint last carried.
    double leverage = 0;         // The sum of its joints' impulses times their arms.
    double steadying = 0;
    Vector anchor{0};  // See find_anchor().
    bool near_ground = false;
  };

  const Body& parent_of(const Body& body) const;
  void drift(double time);
  void kick(double time, const Surroundings& around);
  void solve_without_gain();
  void prepare_body(std::size_t index, const Vector& gravity);
  void prepare_springs(std::size_t index, double time);
  void prepare_socket_friction(std::size_t index);
  void prepare_limit(std::size_t index, double time);
  void prepare_contacts(std::size_t index, std::optional<double> ground);
  void prepare_stops(std::size_t index, double time);
  void prepare_touches(std::size_t index, const Surroundings& around);
  Vector find_anchor(std::size_t index, Survey survey) const;
  void assemble(std::size_t index);
  void assemble_contacts(std::size_t index, std::span<const Contact> contacts);
  // Each says whether the solution calls for another solve.
  bool review_joint(std::size_t index);
  bool review_limits(std::size_t index);
  bool review_limit(std::size_t index, Limit& limit);
  bool review_contacts(std::size_t index, std::span<Contact> contacts);
  double steadying_for(std::size_t index) const;

  std::vector<Body> bodies_;
  std::vector<Work> work_;
  std::vector<TreeNode> nodes_;
  std::vector<Contact> last_touches_;  // Of the body in hand.
  Body world_;
  double size_;
  double tick_ = 0;
  int substeps_ = 0;
  double substep_ = 0;
  double total_mass_ = 0;
  double rigid_mass_ = 0;  // The gain of what must not give way.
  double rigid_inertia_ = 0;
  double landed_ = 0;  // Time on the ground, in units of sqrt(size / gravity).
};

}  // namespace posewire::physics
