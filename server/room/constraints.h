#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "common/anim/eval/constraints.h"
#include "common/base/error.h"
#include "common/state/playhead.h"
#include "posewire/commands.h"
#include "server/physics/environment.h"

namespace posewire::room {

// A character's `reach`, `look` and `plant`. Commands give them in the world, and each tick brings
// them into the character's own space, in which any viewer can solve them.
class Constraints {
 public:
  struct Context {
    const anim::Rig& rig;
    RoomTime now;
    float time_scale = 1;
    std::size_t most = 0;  // That the character has room for.
  };
  // One tick of the character.
  struct Step {
    const anim::Rig& rig;
    RoomTime now;
    double seconds = 0;  // Since the last.
    Placement root;
    bool teleported = false;
    const anim::Pose* clips = nullptr;  // Only if has_feet().
  };

  // Each says whether the pose is cut by it.
  Result<bool> set(const Reach& reach, const Context& context);
  Result<bool> set(const Look& look, const Context& context);
  Result<bool> set(const Plant& plant, const Context& context);
  void set_time_scale(RoomTime now, float scale);

  std::size_t size() const { return entries_.size(); }
  bool has_feet() const;
  void step(const Step& step, const physics::Environment& environment,
            std::vector<anim::Constraint>& out);
  void save(const std::string& character, const anim::Rig& rig, RoomTime now,
            std::vector<Command>& out) const;

 private:
  using Kind = anim::Constraint::Kind;

  // The ground that a foot was last over, in the world.
  struct Foothold {
    glm::dvec3 point{0};
    glm::dvec3 normal{0, 1, 0};
    double lag = 0;  // What is left of a step up or down, which the foot takes over a moment.
  };
  struct Entry {
    anim::Constraint shape;
    state::Ramp weight;
    glm::dvec3 target{0};
    glm::dvec3 pole{0};
    glm::quat rotation = kNoRotation;
    Vec3 forward;
    std::uint32_t chain = 1;
    std::optional<Foothold> foothold;
  };

  const Entry* find(Kind kind, std::size_t joint) const;
  Result<Entry> limb_entry(Kind kind, std::string_view joint, const anim::Rig& rig) const;
  Result<bool> commit(std::span<Entry> changed, float weight, double fade, const Context& context);
  static void find_ground(Entry& foot, const Step& step, const physics::Environment& environment,
                          anim::Constraint& out);

  std::vector<Entry> entries_;  // In anim::Constraint's order.
};

}  // namespace posewire::room
