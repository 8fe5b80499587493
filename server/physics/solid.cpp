#include "server/physics/solid.h"

#include <algorithm>
#include <numbers>
#include <optional>

namespace posewire::physics {
namespace {

constexpr double kDensity = 700;
constexpr double kLeastRadius = 0.02;
constexpr double kRadiusPerLength = 0.2;
constexpr double kLeastSide = 1e-3;     // A flat box still has some mass.
constexpr double kPlinthRadius = 0.35;  // As a share of the longest bone.
constexpr double kNoLength = 1e-3;      // As a share of the longest bone.
// The same. A joint that is any nearer the hips is part of the body.
constexpr double kShortestStalk = 0.25;

// As a share of a box's thinnest side. A sharp corner would catch on every seam of a floor.
constexpr double kRounding = 0.15;

Hull rounded_box(const Vector& centre, const Matrix& half) {
  const Vector lengths(glm::length(half[0]), glm::length(half[1]), glm::length(half[2]));
  Hull hull{centre, half, 3, 2 * kRounding * std::min({lengths.x, lengths.y, lengths.z})};
  for (int axis = 0; hull.radius > 0 && axis < 3; ++axis)
    hull.half[axis] *= 1 - hull.radius / lengths[axis];
  return hull;
}

Solid box_solid(const anim::Box& box, const Matrix& stretch) {
  Matrix edges = stretch * glm::mat3_cast(widen(box.offset.rotation));
  Solid solid{.mass = box.density, .centre = stretch * Vector(box.offset.translation)};
  solid.points = {solid.centre};
  for (int axis = 0; axis < 3; ++axis) {
    const Vector edge = edges[axis] * static_cast<double>(box.size[axis]);
    solid.mass *= std::max(glm::length(edge), kLeastSide);
    solid.gyration += point_inertia(edge) / 12.0;
    for (std::size_t index = solid.points.size(); index-- > 0;) {
      solid.points.push_back(solid.points[index] + edge / 2.0);
      solid.points[index] -= edge / 2.0;
    }
    edges[axis] = edge / 2.0;
  }
  solid.hull = rounded_box(solid.centre, edges);
  return solid;
}

Solid ball_solid(const Vector& centre, double radius) {
  return {.mass = kDensity * 4 / 3 * std::numbers::pi * radius * radius * radius,
          .centre = centre,
          .gyration = Matrix(0.4 * radius * radius),
          .points = {centre},
          .radius = radius,
          .hull = {.centre = centre, .radius = radius}};
}

double radius_for(double length) {
  return std::max(length * kRadiusPerLength, kLeastRadius);
}

Solid capsule_solid(const Vector& start, const Vector& bone, double radius) {
  const double length = glm::length(bone);
  const double squared = radius * radius;
  const double ends = ball_solid(start, radius).mass;
  const double shaft = kDensity * std::numbers::pi * squared * length;
  const double along = (shaft / 2 + ends * 0.4) * squared;
  const double across = shaft * (squared / 4 + length * length / 12) +
                        ends * (0.4 * squared + length * length / 4 + 0.375 * length * radius);
  const double mass = shaft + ends;
  return {.mass = mass,
          .centre = start + bone / 2.0,
          .gyration = (Matrix(along) + point_inertia(bone / length) * (across - along)) / mass,
          .points = {start, start + bone},
          .radius = radius,
          .hull = {start + bone / 2.0, {bone / 2.0, Vector(0), Vector(0)}, 1, radius}};
}

Solid flesh_solid(const anim::Flesh& flesh, const Matrix& stretch) {
  if (flesh.radius == 0)
    return box_solid({.size = flesh.size, .offset = flesh.offset, .density = flesh.density},
                     stretch);
  const Matrix axes = stretch * glm::mat3_cast(widen(flesh.offset.rotation));
  const Vector centre = stretch * Vector(flesh.offset.translation);
  const Vector bone = axes[1] * static_cast<double>(flesh.size.y);
  const double radius =
      std::max(flesh.radius * (glm::length(axes[0]) + glm::length(axes[2])) / 2, kLeastSide);
  Solid solid = glm::length(bone) > kNoLength * radius
                    ? capsule_solid(centre - bone / 2.0, bone, radius)
                    : ball_solid(centre, radius);
  solid.mass *= flesh.density / kDensity;
  return solid;
}

// A skinned character's boxes are its props.
std::optional<Solid> given_solid(const anim::Joint& joint, bool is_skinned, bool is_of_body,
                                 const anim::ModelJoint& placed) {
  if (joint.flesh) return flesh_solid(*joint.flesh, stretch_of(placed));
  if (joint.box && !(is_skinned && is_of_body)) return box_solid(*joint.box, stretch_of(placed));
  return std::nullopt;
}

// What a joint's children say about its shape.
struct Bone {
  Vector start{0};
  Vector span{0};  // To the furthest child.
  Vector sum{0};   // Of the children's places.
  int children = 0;
  int limbs = 0;        // Children that have children.
  double thickest = 0;  // The radius of a ball as large as its largest child.
  std::optional<Solid> given;
  bool at_origin = false;  // At rest it has no shape and sits at the origin, as do its ancestors.
};

std::vector<Bone> measure_bones(const anim::Rig& rig, const anim::JointSet& body,
                                std::span<const anim::ModelJoint> model) {
  const bool is_skinned = rig.has_flesh();
  const std::span<const anim::Joint> joints = rig.joints();
  std::vector<Bone> bones(joints.size());
  for (std::size_t index = 0; index < joints.size(); ++index) {
    bones[index].start = stretch_of(model[index]) * pivot_of(joints[index]);
    bones[index].given = given_solid(joints[index], is_skinned, body[index], model[index]);
  }
  for (std::size_t index = joints.size(); index-- > 0;) {
    const anim::Joint& joint = joints[index];
    if (joint.parent == anim::kNoParent || body[index] != body[joint.parent]) continue;
    Bone& bone = bones[joint.parent];
    const Vector place = stretch_of(model[joint.parent]) *
                         Vector((joint.pre * Rigid{joint.rest.translation}).translation);
    if (glm::length(place - bone.start) > glm::length(bone.span)) bone.span = place - bone.start;
    bone.sum += place;
    bone.children += 1;
    bone.limbs += bones[index].children > 0 ? 1 : 0;
  }
  return bones;
}

// Marks the joints at the origin, and returns the first joint from which limbs branch, if any.
std::optional<std::size_t> find_trunk(const anim::Rig& rig, double no_length,
                                      std::span<Bone> bones) {
  std::vector<anim::ModelJoint> rest(bones.size());
  anim::local_to_model(rig, rig.rest_pose(), rest);
  std::optional<std::size_t> trunk;
  for (std::size_t index = 0; index < bones.size(); ++index) {
    const anim::Joint& joint = rig.joints()[index];
    const bool placed_by_origin =
        joint.parent == anim::kNoParent ||
        (bones[joint.parent].at_origin && trunk != static_cast<std::size_t>(joint.parent));
    bones[index].at_origin =
        placed_by_origin && !bones[index].given && glm::length(rest[index].position) <= no_length;
    if (!trunk && bones[index].limbs > 1) trunk = index;
  }
  return trunk;
}

// A skin shows where the body begins, so the joints that only place it need not be at the origin.
std::size_t find_skinned_trunk(const anim::Rig& rig, double stalk, const anim::JointSet& body,
                               std::span<Bone> bones) {
  std::vector<anim::ModelJoint> rest(bones.size());
  anim::local_to_model(rig, rig.rest_pose(), rest);
  std::size_t trunk = 0;
  while (!body[trunk] || (!bones[trunk].given && bones[trunk].children < 2)) ++trunk;
  bones[trunk].at_origin = !bones[trunk].given;
  bool is_far = false;
  for (int above = rig.joints()[trunk].parent; above != anim::kNoParent;
       above = rig.joints()[above].parent) {
    is_far = is_far || glm::distance(rest[above].position, rest[trunk].position) > stalk;
    bones[above].at_origin = is_far;
  }
  return trunk;
}

}  // namespace

Matrix stretch_of(const anim::ModelJoint& joint) {
  return glm::transpose(glm::mat3_cast(widen(joint.rotation))) * Matrix(joint.basis);
}

Vector bone_of(const anim::Rig& rig, std::size_t joint) {
  const anim::JointSet body = body_joints(rig);
  const std::span<const anim::Joint> joints = rig.joints();
  const auto offset_of = [](const anim::Joint& child) {
    return Vector((child.pre * Rigid{child.rest.translation}).translation);
  };
  Vector bone(0);
  for (std::size_t child = joint + 1; child < joints.size(); ++child) {
    if (joints[child].parent != static_cast<int>(joint) || body[child] != body[joint]) continue;
    const Vector span = offset_of(joints[child]) - pivot_of(joints[joint]);
    if (glm::length(span) > glm::length(bone)) bone = span;
  }
  if (bone != Vector(0)) return bone;
  const Trs local = anim::local_transform(joints[joint], joints[joint].rest);
  return glm::conjugate(local.rotation) * local.translation;
}

Vector pivot_of(const anim::Joint& joint) {
  return inverse(joint.post).translation;
}

std::vector<Solid> make_solids(const anim::Rig& rig, std::span<const anim::ModelJoint> model,
                               std::span<const JointSettings> settings) {
  const anim::JointSet body = body_joints(rig);
  std::vector<Bone> bones = measure_bones(rig, body, model);
  double longest = 0;
  for (const Bone& bone : bones) longest = std::max(longest, glm::length(bone.span));
  const std::optional<std::size_t> trunk =
      rig.has_flesh() ? find_skinned_trunk(rig, longest * kShortestStalk, body, bones)
                      : find_trunk(rig, longest * kNoLength, bones);

  std::vector<Solid> solids(bones.size());
  for (std::size_t index = bones.size(); index-- > 0;) {
    if (!body[index] && settings[index].drive.kinematic) continue;
    const anim::Joint& joint = rig.joints()[index];
    const Bone& bone = bones[index];
    const double radius = std::max(bone.thickest, kLeastRadius);
    Solid& solid = solids[index];
    if (bone.given) {
      solid = *bone.given;
    } else if (bone.at_origin && trunk == index) {
      solid = ball_solid(bone.sum / static_cast<double>(bone.children), radius);
    } else if (bone.at_origin && trunk) {
      // The way from the feet to the hips is no bone, and standing on the ground is no overlap.
      // A driven one is a plinth, heavy enough for its springs to hold a body upright.
      const anim::JointDrive& drive = settings[index].drive;
      const bool plinth = bone.children > 0 && !drive.kinematic && !is_limp(drive);
      solid = ball_solid(bone.start, plinth ? longest * kPlinthRadius : kLeastRadius);
      solid.radius = solid.hull.radius = 0;
      solid.carrier = true;
    } else if (glm::length(bone.span) > longest * kNoLength) {
      solid = capsule_solid(bone.start, bone.span, radius_for(glm::length(bone.span)));
    } else {
      solid = ball_solid(bone.start, radius);
    }
    if (joint.parent != anim::kNoParent) {
      bones[joint.parent].thickest =
          std::max({bones[joint.parent].thickest, solid.radius, glm::length(bone.span) / 2});
    }
  }
  return solids;
}

}  // namespace posewire::physics
