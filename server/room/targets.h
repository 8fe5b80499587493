#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "server/physics/bounds_tree.h"
#include "server/room/hit_shapes.h"
#include "server/room/rewind.h"

namespace posewire::room {

class Character;

// Finds the characters that a ray or a sweep may touch, as they were a moment ago. Each of three
// steps is dearer and spares the next most of its work: a tree of where each character has lately
// been, which takes no pose; a sphere for each character and tick, which many rays share; and the
// pose itself.
class Targets {
 public:
  struct Target {
    const CharacterState* past = nullptr;
    Character* present = nullptr;
  };
  struct Ball {
    glm::dvec3 centre{0};
    double radius = 0;
  };
  using Finder = std::function<Character*(CharacterId)>;  // Null for one that has despawned.

  void forget_index() { indexed_tick_.reset(); }
  // Starts a search, in which nobody is drawn from a tick before `oldest`. Gives where they all
  // are.
  physics::Bounds begin(const TickState& state, Tick oldest, const Finder& finder);
  // Each gives those that the search has not given yet, until the next call.
  std::span<const Target> find_near(const physics::Segment& line);
  std::span<const Target> find_near(const physics::Bounds& region);

  // All of it is inside. It is infinite where that cannot be told without its pose.
  Ball bounds_of(const Target& target, const Drawing& drawing);
  // The joints last until the next call.
  std::span<const anim::ModelJoint> joints_of(const Target& target, const anim::Pose& pose);

 private:
  struct KnownBounds {
    Sphere sphere;                      // In model space.
    std::uint32_t shapes_revision = 0;  // 0 until it has been needed.
  };
  struct TickBounds {
    std::optional<Tick> tick;
    std::vector<KnownBounds> characters;  // In the order of that tick's samples.
  };
  struct Entry {
    CharacterId id = 0;
    const CharacterState* past = nullptr;
    std::uint64_t search = 0;  // The last that gave it.
  };

  void build_index(Tick oldest);
  physics::Bounds ground_covered(const Target& target, Tick oldest);
  double radius_of(const Target& target) const;
  const Sphere& bounds_at(const Target& target, Tick tick);
  std::span<const Target> find(const auto& shape);

  const TickState* state_ = nullptr;
  Finder finder_;
  std::optional<Tick> indexed_tick_;
  Tick indexed_from_ = 0;
  std::optional<physics::FixedTree> tree_;
  std::vector<Entry> entries_;
  std::vector<physics::Bounds> boxes_;
  std::uint64_t search_ = 0;
  std::vector<Target> found_;

  Rewinder rewinder_;
  std::vector<anim::ModelJoint> model_joints_;
  std::vector<TickBounds> bounds_;  // A ring as long as the history.
};

}  // namespace posewire::room
