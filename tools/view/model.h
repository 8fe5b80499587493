#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/anim/data/rig.h"
#include "server/content/json/dump.h"
#include "server/room/hit_shapes.h"
#include "tools/view/mesh.h"

namespace posewire::view {

// How a joint looks at a moment.
struct Look {
  enum Value : std::uint8_t { kVisible = 0, kDeform = 1, kColor = 4, kEmissive = 8, kCount = 11 };

  std::array<float, kCount> values{1, 1, 1, 1, 0.8F, 0.8F, 0.8F, 1, 0, 0, 0};
  bool operator==(const Look&) const = default;
};

// A rig as the page draws it.
class Model {
 public:
  Model(std::string_view name, std::shared_ptr<const anim::Rig> rig,
        std::shared_ptr<const Mesh> mesh = nullptr);

  const std::string& name() const { return name_; }
  const std::shared_ptr<const anim::Rig>& rig() const { return rig_; }
  const std::shared_ptr<const Mesh>& mesh() const { return mesh_; }  // It may be null.
  const room::HitShapes& hit_shapes() const { return hit_shapes_; }  // The rig's own.
  const json::Json& json() const { return json_; }
  std::size_t hash() const { return hash_; }  // Of the JSON.

  // Visits each joint that these values of the properties make look other than the rig says.
  template <typename Visit>
  void for_each_changed_look(std::span<const float> properties, Visit&& visit) const {
    for (const AnimatedLook& animated : looks_) {
      Look look = animated.rest;
      for (const Binding& bound : animated.bindings)
        look.values[bound.value] = properties[bound.property];
      if (look != animated.rest) visit(animated.joint, look);
    }
  }

 private:
  struct Binding {
    std::size_t value = 0;
    std::size_t property = 0;
  };
  struct AnimatedLook {
    std::size_t joint = 0;
    Look rest;
    std::vector<Binding> bindings;
  };

  std::string name_;
  std::shared_ptr<const anim::Rig> rig_;
  std::shared_ptr<const Mesh> mesh_;
  room::HitShapes hit_shapes_;
  json::Json json_;
  std::size_t hash_ = 0;
  std::vector<AnimatedLook> looks_;
};

// The joints of a pose in the world.
std::vector<WorldTransform> world_pose(const anim::Rig& rig, const anim::Pose& pose,
                                       const Placement& root = {});

}  // namespace posewire::view
