#include "server/content/formats/import.h"

#include <algorithm>
#include <utility>

#include "common/assets/assets.h"
#include "common/base/limits.h"
#include "common/base/text.h"
#include "common/files/files.h"
#include "server/content/formats/bvh.h"
#include "server/content/formats/draft.h"
#include "server/content/formats/fbx.h"
#include "server/content/formats/gltf/gltf.h"
#include "server/content/formats/meshcraft/meshcraft.h"
#include "server/content/formats/provenance.h"
#include "server/content/formats/roblox/roblox.h"
#include "server/content/formats/set/set.h"
#include "server/content/formats/text.h"
#include "server/content/formats/xml.h"

namespace posewire::formats {
namespace {

namespace fs = std::filesystem;

Result<Imported> import_path(const fs::path& file, ImportContext context);

Result<Imported> import_part(const fs::path& file, const ImportOptions& options,
                             const ImportContext& of_set) {
  return import_path(file, {.options = options,
                            .is_part_of_set = true,
                            .parcel = of_set.parcel,
                            .provenance = of_set.provenance});
}

Draft read_xml(const XmlDocument& xml, ImportContext& context) {
  if (meshcraft::is_meshcraft(xml)) return meshcraft::read_meshcraft(xml, context);
  if (is_named(xml.root(), "roblox")) return read_roblox_xml(xml, context);
  fail(xml.place_of(xml.root()), "the root element {} is not that of a MeshCraft or Roblox file",
       quote(xml.root().name()));
}

Draft read_text(std::string text, ImportContext& context) {
  const std::string_view content = trim(text);
  if (content.empty()) fail({}, "the file is empty");
  if (content.starts_with('<')) return read_xml(XmlDocument(std::move(text)), context);
  if (set::is_set(text)) return set::read_set(text, context, import_part);
  if (content.starts_with('{')) return gltf::read_gltf(text, context);
  if (is_fbx_text(content)) return read_fbx(bytes_of(text), context);
  if (is_bvh(content)) return read_bvh(text, context);
  if (is_roblox_module(content)) return read_roblox_module(text, context);
  fail({}, "it is not a glTF, FBX, BVH, MeshCraft or Roblox file; it starts with {}",
       quote(content.substr(0, std::min<std::size_t>(content.find('\n'), 24))));
}

Draft read_any(ByteView bytes, ImportContext& context) {
  if (is_roblox_binary(bytes)) return read_roblox_binary(bytes, context);
  if (wire::is_bundle(bytes)) return draft_of(require(wire::decode_bundle(bytes), {}));
  if (is_fbx_binary(bytes)) return read_fbx(bytes, context);
  if (gltf::is_glb(bytes)) return gltf::read_glb(bytes, context);
  return read_text(decode_text(bytes, context.warnings, declared_encoding(bytes)), context);
}

void check_request(ByteView bytes, const ImportOptions& options) {
  require(check_name("asset", options.name), {});
  if (!(options.scale >= 1 / limits::kMagnitude && options.scale <= limits::kMagnitude)) {
    fail({}, "the scale {} is not from {:g} to {:g}", options.scale, 1 / limits::kMagnitude,
         limits::kMagnitude);
  }
  if (bytes.size() > limits::kFileBytes) {
    fail_limit({}, "it is over the limit of {} bytes", limits::kFileBytes);
  }
}

Error about_file(std::string_view file, const Place& place, const Error& error) {
  return {error.code, describe(file, place, error.message)};
}

Result<Imported> import_as(std::string_view file, ByteView bytes, ImportContext context) {
  try {
    check_request(bytes, context.options);
    anim::Bundle bundle = finish(read_any(bytes, context), context.options);
    return Imported{std::move(bundle), context.warnings.lines(file)};
  } catch (const ImportFailure& failure) {
    return about_file(file, failure.place, failure.error);
  }
}

// MeshCraft's ".mc3.xml" counts as one extension.
std::string stem_of(const fs::path& file) {
  fs::path stem = file.stem();
  if (same_word(stem.extension().string(), ".mc3")) stem = stem.stem();
  return decode_text(bytes_of(stem.string()));
}

Result<Imported> import_path(const fs::path& file, ImportContext context) {
  const Result<Bytes> bytes = context.read(file, limits::kFileBytes);
  if (!bytes) return about_file(file.string(), {}, bytes.error());
  context.folder = file.has_parent_path() ? file.parent_path() : ".";
  if (context.options.name.empty()) context.options.name = stem_of(file);
  return import_as(file.string(), *bytes, std::move(context));
}

Result<physics::TriangleMesh> import_mesh_as(std::string_view file, ByteView bytes,
                                             ImportContext context) {
  try {
    if (bytes.size() > limits::kFileBytes)
      fail_limit({}, "it is over the limit of {} bytes", limits::kFileBytes);
    physics::TriangleMesh mesh = physics::is_encoded_mesh(bytes)
                                     ? require(physics::decode_mesh(bytes), {})
                                     : gltf::read_triangles(bytes, context);
    require(check(mesh), {});
    return mesh;
  } catch (const ImportFailure& failure) {
    return about_file(file, failure.place, failure.error);
  }
}

}  // namespace

Result<physics::TriangleMesh> import_mesh_file(const fs::path& file) {
  const ImportContext context{.folder = file.has_parent_path() ? file.parent_path() : "."};
  const Result<Bytes> bytes = context.read(file, limits::kFileBytes);
  if (!bytes) return about_file(file.string(), {}, bytes.error());
  return import_mesh_as(file.string(), *bytes, context);
}

Result<physics::TriangleMesh> import_mesh_bytes(ByteView bytes, std::string_view name) {
  if (!wire::is_parcel(bytes) || bytes.size() > limits::kFileBytes)
    return import_mesh_as(name, bytes, {});
  const Result<wire::Parcel> parcel = wire::decode_parcel(bytes);
  if (!parcel) return about_file(name, {}, parcel.error());
  return import_mesh_as(name, parcel->main, {.folder = ".", .parcel = &*parcel});
}

Result<Imported> import_file(const fs::path& file, const ImportOptions& options) {
  return import_path(file, {options});
}

Result<Imported> import_file(const fs::path& file, const ImportOptions& options,
                             Provenance& provenance) {
  return import_path(file, {.options = options, .provenance = &provenance});
}

Result<PackedMeshes> pack_meshes(const fs::path& file, Provenance& provenance) {
  ImportContext context{.folder = file.has_parent_path() ? file.parent_path() : ".",
                        .provenance = &provenance};
  try {
    Bytes glb = gltf::pack_meshes(require(context.read(file, limits::kFileBytes), {}), context);
    return PackedMeshes{std::move(glb), context.warnings.lines(file.string())};
  } catch (const ImportFailure& failure) {
    return about_file(file.string(), failure.place, failure.error);
  }
}

Result<Imported> import_bytes(ByteView bytes, const ImportOptions& options) {
  const std::string name = options.name.empty() ? "asset" : options.name;
  if (!wire::is_parcel(bytes) || bytes.size() > limits::kFileBytes)
    return import_as(name, bytes, {options});
  const Result<wire::Parcel> parcel = wire::decode_parcel(bytes);
  if (!parcel) return about_file(name, {}, parcel.error());
  return import_as(name, parcel->main, {.options = options, .folder = ".", .parcel = &*parcel});
}

}  // namespace posewire::formats
