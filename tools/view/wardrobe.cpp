#include "tools/view/wardrobe.h"

#include <algorithm>
#include <tuple>
#include <utility>

namespace posewire::view {

Result<Wardrobe> Wardrobe::open(std::vector<std::filesystem::path> paths) {
  Result<Watched<Stock>> watched = Watched<Stock>::open(
      [paths = std::move(paths)](formats::Provenance& provenance) -> Result<Stock> {
        Stock stock;
        for (const std::filesystem::path& path : paths) {
          provenance.files.insert(path);  // A folder changes when a file comes or goes.
          const auto files = formats::list_asset_files(path);
          if (!files) return files.error();
          for (const std::filesystem::path& file : *files) {
            if (const Status added = add_file(file, provenance, stock); !added)
              return added.error();
          }
        }
        if (!paths.empty() && stock.costumes.empty())
          stock.warnings.emplace_back("--assets names no glTF or VRM file that has meshes");
        return stock;
      });
  if (!watched) return watched.error();
  return Wardrobe(*std::move(watched));
}

Status Wardrobe::add_file(const std::filesystem::path& file, formats::Provenance& provenance,
                          Stock& stock) {
  provenance.source = file;  // Unless it is a set.
  const Result<formats::Imported> imported = formats::import_file(file, {}, provenance);
  if (!imported) return imported.error();
  const anim::Bundle& bundle = imported->bundle;
  if (bundle.rigs.empty()) return {};
  if (auto mesh = load_mesh(provenance.source, provenance, stock.warnings)) {
    const auto& [name, rig] = bundle.rigs.front();
    stock.costumes.push_back({{bundle.full_name(name), rig}, std::move(mesh)});
  }
  return {};
}

// A server may have loaded a file under another name or from a bundle, so its skeleton will do in
// place of its name. Many characters share a skeleton, though, so the name comes first.
std::shared_ptr<const Mesh> Wardrobe::choose_mesh(std::string_view name,
                                                  const anim::Rig& rig) const {
  const auto fitness = [&](const Costume& costume) {
    const anim::Rig& own = *costume.rig.rig;
    const auto shared = std::ranges::count_if(rig.joints(), [&](const anim::Joint& joint) {
      return own.find_joint(joint.name).has_value();
    });
    const bool is_named = costume.rig.name == name.substr(0, name.rfind('@'));
    return std::tuple(
        is_named && 2 * shared > std::ssize(rig.joints()),
        std::ranges::equal(own.joints(), rig.joints()),
        std::ranges::equal(own.joints(), rig.joints(), {}, &anim::Joint::name, &anim::Joint::name));
  };
  const std::vector<Costume>& costumes = stock_.content().costumes;
  const auto best = std::ranges::max_element(costumes, {}, fitness);
  const bool fits = best != costumes.end() && fitness(*best) != std::tuple(false, false, false);
  return fits ? best->mesh : nullptr;
}

const Model& Wardrobe::model_of(std::string_view name,
                                const std::shared_ptr<const anim::Rig>& rig) {
  auto known = models_.find(rig.get());
  if (known == models_.end())
    known = models_.try_emplace(rig.get(), name, rig, choose_mesh(name, *rig)).first;
  return known->second;
}

std::shared_ptr<const Mesh> Wardrobe::find_mesh(std::string_view id) const {
  for (const Costume& costume : stock_.content().costumes) {
    if (costume.mesh->id == id) return costume.mesh;
  }
  return nullptr;
}

std::vector<std::string> Wardrobe::warnings() const {
  std::vector<std::string> warnings = stock_.content().warnings;
  if (const std::optional<Error>& failure = stock_.failure()) warnings.push_back(failure->message);
  return warnings;
}

void Wardrobe::update(Instant now) {
  if (stock_.update(now)) models_.clear();
  std::erase_if(models_, [](const auto& entry) { return entry.second.rig().use_count() == 1; });
}

}  // namespace posewire::view
