#include "server/room/hit_shapes.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace posewire::room {
namespace {

constexpr double kMiss = std::numeric_limits<double>::infinity();

// These take a ray in the shape's space, whose direction need not be of unit length, and give the
// least multiple of that direction that is inside.

double enter_box(const Ray& ray, const glm::dvec3& half_size) {
  double enter = 0;
  double leave = kMiss;
  for (int axis = 0; axis < 3; ++axis) {
    if (ray.direction[axis] == 0) {
      if (std::abs(ray.origin[axis]) > half_size[axis]) return kMiss;
      continue;
    }
    const double near = (-half_size[axis] - ray.origin[axis]) / ray.direction[axis];
    const double far = (half_size[axis] - ray.origin[axis]) / ray.direction[axis];
    enter = std::max(enter, std::min(near, far));
    leave = std::min(leave, std::max(near, far));
  }
  return enter <= leave ? enter : kMiss;
}

double enter_sphere(const glm::dvec3& origin, const glm::dvec3& direction, double radius) {
  if (glm::dot(origin, origin) <= radius * radius) return 0;
  const double speed_squared = glm::dot(direction, direction);
  const double closest = -glm::dot(origin, direction) / speed_squared;
  const glm::dvec3 passing = origin + direction * closest;
  const double depth_squared = radius * radius - glm::dot(passing, passing);
  if (!(closest > 0 && depth_squared >= 0)) return kMiss;
  return closest - std::sqrt(depth_squared / speed_squared);
}

double enter_capsule(const Ray& ray, double half_length, double radius) {
  // Seen along its axis, the cylinder is a sphere.
  const glm::dvec3 flat(1, 0, 1);
  const double side = enter_sphere(ray.origin * flat, ray.direction * flat, radius);
  if (side == kMiss) return kMiss;
  if (std::abs(ray.origin.y + ray.direction.y * side) <= half_length) return side;
  const glm::dvec3 end(0, half_length, 0);
  return std::min(enter_sphere(ray.origin - end, ray.direction, radius),
                  enter_sphere(ray.origin + end, ray.direction, radius));
}

float largest_scale(const glm::mat3& basis) {
  return std::max({glm::length(basis[0]), glm::length(basis[1]), glm::length(basis[2])});
}

glm::quat from_y_axis_to(const glm::vec3& direction) {
  if (direction.y < -0.9999F) return {0, 1, 0, 0};
  return glm::normalize(glm::quat(1 + direction.y, direction.z, 0, -direction.x));
}

}  // namespace

Result<HitShapes> HitShapes::create(const anim::Rig& rig, std::span<const HitShape> custom) {
  HitShapes result;
  for (const HitShape& shape : custom) {
    const Result<std::size_t> joint = rig.require_joint(shape.joint);
    if (!joint) return joint.error();
    result.shapes_.push_back({*joint,
                              {to_glm(shape.center), glm::normalize(to_glm(shape.rotation))},
                              to_glm(shape.size) / 2.0F,
                              shape.radius});
  }
  for (std::size_t joint = 0; custom.empty() && joint < rig.joints().size(); ++joint) {
    if (const std::optional<anim::Flesh>& flesh = rig.joints()[joint].flesh)
      result.shapes_.push_back({joint, flesh->offset, flesh->size / 2.0F, flesh->radius});
  }
  if (!result.shapes_.empty()) return result;
  for (std::size_t joint = 0; joint < rig.joints().size(); ++joint) {
    const std::optional<anim::Box>& box = rig.joints()[joint].box;
    // A part that cannot be seen, such as Roblox's HumanoidRootPart, cannot be hit.
    if (box && box->color.a > 0) result.shapes_.push_back({joint, box->offset, box->size / 2.0F});
  }
  if (result.shapes_.empty()) result.add_bone_capsules(rig);
  return result;
}

void HitShapes::add_bone_capsules(const anim::Rig& rig) {
  const std::span<const anim::Joint> joints = rig.joints();
  std::vector<anim::ModelJoint> rest(joints.size());
  anim::local_to_model(rig, rig.rest_pose(), rest);
  std::vector<int> children(joints.size());
  for (const anim::Joint& joint : joints) {
    if (joint.parent != anim::kNoParent) ++children[static_cast<std::size_t>(joint.parent)];
  }

  const auto add = [&](std::size_t joint, const glm::vec3& tip) {
    const float length = glm::length(tip);
    const float scale = largest_scale(rest[joint].basis);
    if (!(length * scale > 1e-4F)) return;
    constexpr float kThinnest = 0.02F;
    shapes_.push_back({joint,
                       {tip / 2.0F, from_y_axis_to(tip / length)},
                       {0, length / 2, 0},
                       std::max(length / 5, kThinnest / scale)});
  };
  // A lone stalk from the origin up to the hips is scaffolding, not a part of the body.
  std::vector<bool> at_origin(joints.size());
  const bool branches = std::ranges::any_of(children, [](int count) { return count > 1; });
  for (std::size_t index = 0; index < joints.size(); ++index) {
    const bool top = joints[index].parent == anim::kNoParent;
    const auto parent = static_cast<std::size_t>(joints[index].parent);
    at_origin[index] = branches && children[index] == 1 && (top || at_origin[parent]) &&
                       glm::length(rest[index].position) < 1e-3F;
    if (top) continue;
    const Trs local = anim::local_transform(joints[index], joints[index].rest);
    if (!at_origin[parent]) add(parent, local.translation);
    // A last joint, such as the head, carries on as far as the bone that leads to it.
    if (children[index] == 0) add(index, glm::conjugate(local.rotation) * local.translation);
  }
}

std::optional<JointHit> HitShapes::cast(const Ray& ray, std::span<const anim::ModelJoint> joints,
                                        float margin) const {
  JointHit nearest{.distance = kMiss};
  for (const Shape& shape : shapes_) {
    const anim::ModelJoint& joint = joints[shape.joint];
    const glm::dmat3 basis(joint.basis * glm::mat3_cast(shape.offset.rotation));
    if (!std::isnormal(glm::determinant(basis))) continue;  // Scaled to nothing.
    const glm::dmat3 to_shape = glm::inverse(basis);
    const glm::dvec3 centre(joint.position + joint.basis * shape.offset.translation);
    const Ray local{to_shape * (ray.origin - centre), to_shape * ray.direction};
    const float skin = margin / largest_scale(joint.basis);
    const double distance = shape.radius > 0
                                ? enter_capsule(local, shape.half_size.y, shape.radius + skin)
                                : enter_box(local, shape.half_size + skin);
    if (distance < nearest.distance) nearest = {shape.joint, distance};
  }
  return nearest.distance < kMiss ? std::optional(nearest) : std::nullopt;
}

Sphere HitShapes::bounds(std::span<const anim::ModelJoint> joints) const {
  Sphere bounds;
  for (const Shape& shape : shapes_) {
    bounds.centre += joints[shape.joint].position / static_cast<float>(shapes_.size());
  }
  for (const Shape& shape : shapes_) {
    const anim::ModelJoint& joint = joints[shape.joint];
    const float extent =
        glm::length(shape.offset.translation) + glm::length(shape.half_size) + shape.radius;
    bounds.radius = std::max(bounds.radius, glm::distance(bounds.centre, joint.position) +
                                                extent * largest_scale(joint.basis));
  }
  return bounds;
}

void HitShapes::place(const Placement& root, std::span<const anim::ModelJoint> joints,
                      std::vector<PlacedShape>& out) const {
  out.clear();
  for (const Shape& shape : shapes_) {
    const anim::ModelJoint& joint = joints[shape.joint];
    const glm::mat3 basis =
        glm::mat3_cast(root.rotation) * joint.basis * glm::mat3_cast(shape.offset.rotation);
    const glm::vec3 scale{glm::length(basis[0]), glm::length(basis[1]), glm::length(basis[2])};
    const glm::vec3 centre = joint.position + joint.basis * shape.offset.translation;
    PlacedShape& placed = out.emplace_back(
        PlacedShape{shape.joint, root.position + glm::dvec3(root.rotation * centre)});
    if (!std::isnormal(glm::determinant(glm::dmat3(basis)))) {
      placed.radius = -1;
      continue;
    }
    placed.axes = {basis[0] / scale.x, basis[1] / scale.y, basis[2] / scale.z};
    placed.half_size =
        shape.half_size * scale * (shape.radius > 0 ? glm::vec3(0, 1, 0) : glm::vec3(1));
    placed.radius = shape.radius * std::max(scale.x, scale.z);
  }
}

float CharacterShapes::rest_radius() {
  if (!rest_radius_) {
    std::vector<anim::ModelJoint> rest(rig_->joints().size());
    anim::local_to_model(*rig_, rig_->rest_pose(), rest);
    const Sphere bounds = resolved().bounds(rest);
    rest_radius_ = glm::length(bounds.centre) + bounds.radius;
  }
  return *rest_radius_;
}

Status CharacterShapes::set(std::vector<HitShape> custom) {
  Result<HitShapes> shapes = HitShapes::create(*rig_, custom);
  if (!shapes) return shapes.error();
  resolved_ = *std::move(shapes);
  custom_ = std::move(custom);
  rest_radius_.reset();
  if (++revision_ == 0) ++revision_;
  return {};
}

const HitShapes& CharacterShapes::resolved() {
  if (!resolved_) resolved_ = *HitShapes::create(*rig_, {});
  return *resolved_;
}

}  // namespace posewire::room
