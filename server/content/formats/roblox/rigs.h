// From parts, joints and bones to rigs.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "server/content/formats/draft.h"
#include "server/content/formats/roblox/instances.h"

namespace posewire::formats::roblox {

inline constexpr std::string_view kRootPart = "HumanoidRootPart";
inline constexpr std::string_view kFaceTarget = "Head";

// One rig for each assembly with a joint or bone that can move, named after its model. The names
// may repeat. `order` is the tree's own. Masses and forces are made ready for `options.scale`.
std::vector<Draft::Rig> find_rigs(const Tree& tree, std::span<const Id> order,
                                  ImportContext& context);

// A part's solid, whose mass will be the same once its lengths are multiplied by `scale`.
anim::Box part_box(const glm::vec3& size, const glm::vec3& srgb, float opacity, double scale);

// The 50 standard ones, as properties of the head.
std::vector<anim::Property> face_controls();

// Roblox tells parts of one name apart by their parents. Of such parts, the one nearest the root
// keeps the plain name, with ties going by the parent's name, and the others get this one.
std::string qualified_name(std::string_view parent, std::string_view part);

// The classic block bodies, named "r6" and "r15".
std::vector<Draft::Rig> standard_rigs(double scale);

}  // namespace posewire::formats::roblox
