#pragma once

#include <posewire/commands.h>
#include <posewire/result.h>

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "common/anim/eval/model_pose.h"

namespace posewire::room {

// In a character's model space. `direction` has unit length.
struct Ray {
  glm::dvec3 origin;
  glm::dvec3 direction;
};

struct JointHit {
  std::size_t joint = 0;
  double distance = 0;  // 0 if the ray starts inside the shape.
};

struct Sphere {
  glm::vec3 centre{0};
  float radius = 0;
};

// A shape in the world: a box, or a segment along its Y axis, with a skin of some radius.
struct PlacedShape {
  std::size_t joint = 0;
  glm::dvec3 centre{0};
  glm::mat3 axes{1};
  glm::vec3 half_size{0};
  float radius = 0;
};

// The boxes and capsules that stand for a character's joints when a ray is cast.
class HitShapes {
 public:
  // With no `custom` shapes: the rig's flesh, else its boxes, else a capsule along each bone.
  static Result<HitShapes> create(const anim::Rig& rig, std::span<const HitShape> custom);

  // Each shape is first grown by `margin` metres.
  std::optional<JointHit> cast(const Ray& ray, std::span<const anim::ModelJoint> joints,
                               float margin = 0) const;
  Sphere bounds(std::span<const anim::ModelJoint> joints) const;
  // Always as many, in one order. One that is scaled to nothing has a negative radius.
  void place(const Placement& root, std::span<const anim::ModelJoint> joints,
             std::vector<PlacedShape>& out) const;

 private:
  // A box, or with a radius a capsule along its Y axis.
  struct Shape {
    std::size_t joint = 0;
    Rigid offset;
    glm::vec3 half_size{0};
    float radius = 0;
  };

  void add_bone_capsules(const anim::Rig& rig);

  std::vector<Shape> shapes_;
};

// One character's shapes. Most characters are never shot at, so the rig's are made at the first
// ray.
class CharacterShapes {
 public:
  explicit CharacterShapes(const anim::Rig& rig) : rig_(&rig) {}

  Status set(std::vector<HitShape> custom);
  const std::vector<HitShape>& custom() const { return custom_; }
  std::uint32_t revision() const { return revision_; }  // Never 0; changes with each set().
  const HitShapes& resolved();
  float rest_radius();  // How far they reach from the root.

 private:
  const anim::Rig* rig_;
  std::vector<HitShape> custom_;
  std::optional<HitShapes> resolved_;
  std::optional<float> rest_radius_;
  std::uint32_t revision_ = 1;
};

}  // namespace posewire::room
