#include <algorithm>
#include <array>
#include <numbers>
#include <string>

#include "server/content/formats/roblox/rigs.h"

namespace posewire::formats::roblox {
namespace {

constexpr glm::vec3 kYellow{0.961F, 0.804F, 0.188F};
constexpr glm::vec3 kBlue{0.051F, 0.412F, 0.675F};
constexpr glm::vec3 kGreen{0.643F, 0.741F, 0.278F};

struct Part {
  std::string_view name;
  std::string_view parent;
  glm::vec3 c0;
  glm::vec3 c1;
  glm::vec3 size;
  glm::vec3 color;
  glm::quat axes = kNoRotation;  // Shared by C0 and C1.
};

constexpr float kHalfRoot2 = std::numbers::sqrt2_v<float> / 2;
constexpr glm::quat kSpineAxes{0, 0, kHalfRoot2, kHalfRoot2};  // The pose's Z points up.
constexpr glm::quat kLimbAxes{kHalfRoot2, 0, kHalfRoot2, 0};   // The pose's Z points outwards.

// The left side mirrors the right.
constexpr auto kR6 = std::to_array<Part>({
    {"Torso", kRootPart, {0, 0, 0}, {0, 0, 0}, {2, 2, 1}, kBlue, kSpineAxes},
    {"Head", "Torso", {0, 1, 0}, {0, -0.5, 0}, {2, 1, 1}, kYellow, kSpineAxes},
    {"Right Arm", "Torso", {1, 0.5, 0}, {-0.5, 0.5, 0}, {1, 2, 1}, kYellow, kLimbAxes},
    {"Right Leg", "Torso", {1, -1, 0}, {0.5, 1, 0}, {1, 2, 1}, kGreen, kLimbAxes},
});

constexpr auto kR15 = std::to_array<Part>({
    {"LowerTorso", kRootPart, {0, -1, 0}, {0, -0.2, 0}, {2, 0.4, 1}, kBlue},
    {"UpperTorso", "LowerTorso", {0, 0.2, 0}, {0, -0.8, 0}, {2, 1.6, 1}, kBlue},
    {"Head", "UpperTorso", {0, 0.8, 0}, {0, -0.5, 0}, {2, 1, 1}, kYellow},
    {"RightUpperArm", "UpperTorso", {1, 0.563, 0}, {-0.5, 0.394, 0}, {1, 1.169, 1}, kYellow},
    {"RightLowerArm", "RightUpperArm", {0, -0.334, 0}, {0, 0.259, 0}, {1, 1.052, 1}, kYellow},
    {"RightHand", "RightLowerArm", {0, -0.501, 0}, {0, 0.125, 0}, {1, 0.3, 1}, kYellow},
    {"RightUpperLeg", "LowerTorso", {0.5, -0.2, 0}, {0, 0.421, 0}, {1, 1.217, 1}, kGreen},
    {"RightLowerLeg", "RightUpperLeg", {0, -0.401, 0}, {0, 0.379, 0}, {1, 1.193, 1}, kGreen},
    {"RightFoot", "RightLowerLeg", {0, -0.547, 0}, {0, 0.102, 0}, {1, 0.3, 1}, kGreen},
});

constexpr std::string_view kRight = "Right";

void add_part(Draft::Rig& rig, const Part& part, bool mirrored, double scale) {
  const auto sided = [mirrored](std::string_view name) {
    if (!mirrored || !name.starts_with(kRight)) return std::string(name);
    return std::string("Left").append(name.substr(kRight.size()));
  };
  const glm::vec3 flip(mirrored ? -1 : 1, 1, 1);
  const glm::quat axes = mirrored ? glm::conjugate(part.axes) : part.axes;
  const auto parent = std::ranges::find(rig.joints, sided(part.parent), &anim::Joint::name);
  rig.joints.push_back({.name = sided(part.name),
                        .parent = static_cast<int>(parent - rig.joints.begin()),
                        .pre = {part.c0 * flip, axes},
                        .post = inverse(Rigid{part.c1 * flip, axes}),
                        .box = part_box(part.size, part.color, 1, scale)});
}

Draft::Rig make_rig(std::string_view name, std::span<const Part> parts, double scale) {
  Draft::Rig rig{.name = std::string(name)};
  rig.joints.push_back(
      {.name = std::string(kRootPart), .box = part_box({2, 2, 1}, kBlue, 0, scale)});
  for (const Part& part : parts) add_part(rig, part, false, scale);
  for (const Part& part : parts) {
    if (part.name.starts_with(kRight)) add_part(rig, part, true, scale);
  }
  return rig;
}

}  // namespace

std::vector<Draft::Rig> standard_rigs(double scale) {
  std::vector<Draft::Rig> rigs{make_rig("r6", kR6, scale), make_rig("r15", kR15, scale)};
  rigs.back().properties = face_controls();
  return rigs;
}

}  // namespace posewire::formats::roblox
