// Writes a rig and its clips as glTF 2.0, with boxes to look at.
#pragma once

#include <posewire/result.h>

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "common/anim/data/bundle.h"
#include "common/base/bytes.h"

namespace posewire::formats {

enum class Container : std::uint8_t {
  kGlb,
  kGltf,  // One JSON file, with its buffer embedded.
};

struct Exported {
  Bytes bytes;
  std::vector<std::string> warnings;  // What could not be carried, one line each.
};

// The clips must be valid. Each joint becomes a node of the same name that is at pre * T * post.
// Curves that glTF cannot express are resampled to within 0.5 mm in model space. A clip that
// matches nothing in the rig is left out with a warning; it is an error if they all are.
Result<Exported> export_gltf(const anim::Rig& rig, std::span<const anim::Bundle::NamedClip> clips,
                             Container container = Container::kGlb);

// As JSON if the name ends in ".gltf", else as GLB. A failure leaves any old file as it was.
// Returns the warnings.
Result<std::vector<std::string>> export_file(const std::filesystem::path& file,
                                             const anim::Rig& rig,
                                             std::span<const anim::Bundle::NamedClip> clips);

// One character of a scene.
struct Actor {
  std::string name;
  std::shared_ptr<const anim::Rig> rig;
  std::shared_ptr<const anim::Clip> clip;  // As long as every other actor's.
  anim::JointCurves root;                  // Moves the whole of it.
};

// As export_file, with one animation that moves all the actors. Each is a node of its name, above
// its joints, which are named "ACTOR/JOINT". Keys are taken for samples, and none is added between
// them except to keep a jump sharp.
Result<std::vector<std::string>> export_scene(const std::filesystem::path& file,
                                              std::span<const Actor> actors);

}  // namespace posewire::formats
