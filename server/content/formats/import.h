// Reads rigs and clips from any supported file. The format is told by content, never by name.
#pragma once

#include <posewire/result.h>

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "common/anim/data/bundle.h"
#include "common/base/bytes.h"
#include "server/physics/triangle_mesh.h"

namespace posewire::formats {

struct ImportOptions {
  std::string name;               // Of the bundle. For a file, empty means its stem.
  double scale = 1;               // Multiplies every length.
  std::uint32_t skip_frames = 0;  // BVH frames to drop from the start.
  // In an Animation Converter module, a pose that only holds its children keys nothing.
  bool bare_poses_are_placeholders = false;
};

struct Imported {
  anim::Bundle bundle;                // Every clip has passed anim::validate.
  std::vector<std::string> warnings;  // What was left out. One line each, shaped like the errors.
};

// A failure is one line: "file:place: cause".
Result<Imported> import_file(const std::filesystem::path& file, const ImportOptions& options = {});

// For bytes from a network. Never touches the file system, so references to other files are
// refused, unless those came in a parcel with it. `options.name` is required, and stands for the
// file in messages.
Result<Imported> import_bytes(ByteView bytes, const ImportOptions& options);

// The same two for a solid, which takes the triangles of a glTF, or a mesh from saved state.
Result<physics::TriangleMesh> import_mesh_file(const std::filesystem::path& file);
Result<physics::TriangleMesh> import_mesh_bytes(ByteView bytes, std::string_view name);

// The files that a set names, as far as that can be told; none for any other file.
std::vector<std::filesystem::path> files_named_by(const std::filesystem::path& file);

// A file by itself, or the animation files directly inside a folder, in sorted order. A file that
// has the name of a set that uses it is left out.
Result<std::vector<std::filesystem::path>> list_asset_files(const std::filesystem::path& path);

}  // namespace posewire::formats
