#include "server/content/formats/roblox/rigs.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <tuple>
#include <utility>

#include "common/base/limits.h"
#include "common/base/text.h"
#include "server/content/formats/roblox/assembly.h"
#include "server/content/formats/unique_names.h"

namespace posewire::formats::roblox {
namespace {

constexpr std::size_t kMostRigs = 1024;

// What Studio gives a new part.
constexpr glm::vec3 kDefaultSize{4, 1.2F, 2};
constexpr glm::vec3 kDefaultColor{0.639F, 0.635F, 0.647F};

// Welded scenery can be any size. Drops the members that carry nothing that moves.
Assembly without_cargo(const Assembly& assembly) {
  std::vector<bool> needed(assembly.size());
  for (std::size_t index = assembly.size() - 1; index > 0; --index) {
    if (assembly[index].moves) needed[index] = true;
    if (needed[index]) needed[static_cast<std::size_t>(assembly[index].parent)] = true;
  }
  Assembly kept{assembly.front()};
  std::vector<int> new_index(assembly.size());
  for (std::size_t index = 1; index < assembly.size(); ++index) {
    if (!needed[index]) continue;
    new_index[index] = static_cast<int>(kept.size());
    Member& member = kept.emplace_back(assembly[index]);
    member.parent = new_index[static_cast<std::size_t>(member.parent)];
  }
  return kept;
}

// An empty name is allowed, since UniqueNames will replace it.
std::string_view checked_name(const Instance& instance) {
  if (!instance.name().empty()) require(check_name("instance", instance.name()), instance.place());
  return instance.name();
}

// Clips find joints by name, so what moves has the first claim on one.
std::vector<std::string> joint_names(const Tree& tree, const Assembly& assembly) {
  struct Claim {
    bool is_welded = false;
    std::size_t depth = 0;
    std::string_view parent;
    std::size_t index = 0;
  };
  std::vector<Claim> claims(1);
  for (std::size_t index = 1; index < assembly.size(); ++index) {
    const auto parent = static_cast<std::size_t>(assembly[index].parent);
    claims.push_back({!assembly[index].moves, claims[parent].depth + 1,
                      tree[assembly[parent].id].name(), index});
  }
  std::ranges::sort(claims, {}, [](const Claim& claim) {
    return std::tie(claim.is_welded, claim.depth, claim.parent, claim.index);
  });

  std::vector<std::string> names(assembly.size());
  std::map<std::string, std::string_view> first_parents;
  UniqueNames unique;
  for (const Claim& claim : claims) {
    std::string name(checked_name(tree[assembly[claim.index].id]));
    const std::string_view first_parent = first_parents.emplace(name, claim.parent).first->second;
    if (first_parent != claim.parent && !claim.is_welded) name = qualified_name(claim.parent, name);
    names[claim.index] = unique.claim(name, claim.index);
  }
  return names;
}

anim::Box box_of(const Instance& part, double scale) {
  const double transparency = std::clamp(part.get(Field::kTransparency, 0.0), 0.0, 1.0);
  return part_box(part.get(Field::kSize, kDefaultSize), part.get(Field::kColor, kDefaultColor),
                  static_cast<float>(1 - transparency), scale);
}

// With masses kept, a force scales as a length and a torque as a length squared.
anim::JointDrive drive_of(const Instance& constraint, double scale) {
  anim::JointDrive drive;
  drive.kinematic = constraint.get(Field::kIsKinematic, drive.kinematic);
  const auto read = [&](Field field, float& setting, double factor = 1) {
    setting = static_cast<float>(constraint.get<double>(field, setting) * factor);
  };
  read(Field::kLinearStrength, drive.linear_strength);
  read(Field::kLinearDamping, drive.linear_damping);
  read(Field::kAngularStrength, drive.angular_strength);
  read(Field::kAngularDamping, drive.angular_damping);
  read(Field::kMaxForce, drive.max_force, scale);
  read(Field::kMaxTorque, drive.max_torque, scale * scale);
  return drive;
}

bool has_face_controls(const Tree& tree, const Instance& part) {
  return std::ranges::any_of(part.children(),
                             [&](Id id) { return tree[id].kind() == Kind::kFaceControls; });
}

const Instance& model_of(const Tree& tree, Id root) {
  for (Id id = root; id != Id::kNone; id = tree[id].parent()) {
    if (tree[id].kind() == Kind::kModel) return tree[id];
  }
  return tree[root];
}

Draft::Rig make_rig(const Tree& tree, const Assembly& assembly, double scale) {
  Draft::Rig rig{.name = std::string(checked_name(model_of(tree, assembly.front().id)))};
  std::vector<std::string> names = joint_names(tree, assembly);
  for (const Member& member : assembly) {
    anim::Joint joint{.name = std::move(names[rig.joints.size()]),
                      .parent = member.parent,
                      .pre = member.c0,
                      .post = inverse(member.c1)};
    const Instance& body = tree[member.id];
    if (body.kind() == Kind::kPart) joint.box = box_of(body, scale);
    if (member.moves && tree[member.joint].kind() == Kind::kAnimationConstraint) {
      joint.drive = drive_of(tree[member.joint], scale);
    }
    if (has_face_controls(tree, body)) rig.properties = face_controls();
    rig.joints.push_back(std::move(joint));
  }
  return rig;
}

float linear_from_srgb(float value) {
  return value <= 0.04045F ? value / 12.92F : std::pow((value + 0.055F) / 1.055F, 2.4F);
}

}  // namespace

std::vector<Draft::Rig> find_rigs(const Tree& tree, std::span<const Id> order,
                                  ImportContext& context) {
  std::vector<Draft::Rig> rigs;
  for (Assembly& assembly : find_assemblies(tree, order, context.warnings)) {
    const Place place = tree[assembly.front().id].place();
    if (rigs.size() == kMostRigs) fail_limit(place, "it is over the limit of {} rigs", kMostRigs);
    if (assembly.size() > limits::kJoints) {
      assembly = without_cargo(assembly);
      context.warnings.add(place, "left out welded parts to keep a rig within {} joints",
                           limits::kJoints);
    }
    if (assembly.size() > limits::kJoints) {
      fail_limit(place, "the rig has {} joints; the limit is {}", assembly.size(), limits::kJoints);
    }
    rigs.push_back(make_rig(tree, assembly, context.options.scale));
  }
  return rigs;
}

anim::Box part_box(const glm::vec3& size, const glm::vec3& srgb, float opacity, double scale) {
  constexpr double kMassPerCubicStud = 0.7;  // Roblox's plastic.
  return {.size = size,
          .color = {linear_from_srgb(srgb.r), linear_from_srgb(srgb.g), linear_from_srgb(srgb.b),
                    opacity},
          .density = static_cast<float>(kMassPerCubicStud / (scale * scale * scale))};
}

std::vector<anim::Property> face_controls() {
  static constexpr auto kCentred = std::to_array<std::string_view>(
      {"ChinRaiser",    "ChinRaiserUpperLip", "Corrugator", "EyesLookDown", "EyesLookLeft",
       "EyesLookRight", "EyesLookUp",         "FlatPucker", "Funneler",     "JawDrop",
       "JawLeft",       "JawRight",           "LipPresser", "LipsTogether", "LowerLipSuck",
       "MouthLeft",     "MouthRight",         "Pucker",     "TongueDown",   "TongueOut",
       "TongueUp",      "UpperLipSuck"});
  static constexpr auto kPaired = std::to_array<std::string_view>(
      {"BrowLowerer", "CheekPuff", "CheekRaiser", "Dimpler", "EyeClosed", "EyeUpperLidRaiser",
       "InnerBrowRaiser", "LipCornerDown", "LipCornerPuller", "LipStretcher", "LowerLipDepressor",
       "NoseWrinkler", "OuterBrowRaiser", "UpperLipRaiser"});
  std::vector<anim::Property> controls;
  const auto add = [&](std::string_view side, std::span<const std::string_view> names) {
    for (const std::string_view name : names) {
      controls.push_back({std::string(kFaceTarget), std::string(side).append(name)});
    }
  };
  add("", kCentred);
  add("Left", kPaired);
  add("Right", kPaired);
  return controls;
}

std::string qualified_name(std::string_view parent, std::string_view part) {
  return fmt::format("{}/{}", parent, part);
}

}  // namespace posewire::formats::roblox
