#include "tools/view/mesh.h"

#include <utility>

namespace posewire::view {

std::shared_ptr<const Mesh> load_mesh(const std::filesystem::path& file,
                                      formats::Provenance& provenance,
                                      std::vector<std::string>& warnings) {
  if (std::error_code ignored; !std::filesystem::is_regular_file(file, ignored))
    return nullptr;  // A pipe cannot be read twice.
  Result<formats::PackedMeshes> packed = formats::pack_meshes(file, provenance);
  if (!packed) {
    warnings.push_back(packed.error().message + "; it is drawn without its meshes");
    return nullptr;
  }
  if (packed->glb.empty()) return nullptr;
  warnings.insert(warnings.end(), packed->warnings.begin(), packed->warnings.end());
  std::string id = std::to_string(std::hash<std::string_view>()(text_of(packed->glb)));
  return std::make_shared<const Mesh>(Mesh{std::move(id), std::move(packed->glb)});
}

}  // namespace posewire::view
