#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "server/room/hit_shapes.h"
#include "server/room/rewind.h"

namespace posewire::room {

// Casts rays at the characters of one room as they were a moment ago. Most rays miss most
// characters by far, so it keeps a bounding sphere for each character and tick that a ray has met,
// and many rays share one evaluation.
class RayCaster {
 public:
  struct Target {
    const CharacterState& character;
    CharacterShapes& shapes;
    std::optional<Mode> drawn_in;  // As for Rewinder.
  };

  // `ray` is in world space.
  std::optional<JointHit> cast(const TickState& state, const Target& target, RoomTime time,
                               const Ray& ray);

 private:
  struct Bounds {
    Sphere sphere;                      // In model space.
    std::uint32_t shapes_revision = 0;  // 0 until a ray has needed it.
  };
  struct TickBounds {
    std::optional<Tick> tick;
    std::vector<Bounds> characters;  // In the order of that tick's samples.
  };

  bool passes_near(const TickState& state, const Target& target, Tick tick, const Ray& ray);
  const Sphere& bounds_at(const TickState& state, const Target& target, Tick tick);
  std::span<const anim::ModelJoint> to_model(const Target& target, const anim::Pose& pose);

  Rewinder rewinder_;
  std::vector<anim::ModelJoint> model_joints_;
  std::vector<TickBounds> bounds_;  // A ring as long as the history.
};

}  // namespace posewire::room
