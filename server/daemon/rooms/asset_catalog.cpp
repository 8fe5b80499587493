#include "server/daemon/rooms/asset_catalog.h"

#include <sys/stat.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "common/base/error.h"
#include "common/base/text.h"
#include "server/content/formats/import.h"
#include "server/content/packs.h"
#include "server/room/asset_pack.h"

namespace posewire::daemon {
namespace {

namespace fs = std::filesystem;

// The inode tells a replacement that kept the size and the date, as some deployment tools do.
std::string stamp_of(const fs::path& file) {
  struct stat status{};
  if (::stat(file.c_str(), &status) != 0) return "missing;";
  std::error_code ignored;
  return fmt::format("{} {} {};", status.st_ino, status.st_size,
                     fs::last_write_time(file, ignored).time_since_epoch().count());
}

// A .gltf file usually keeps its keys in a .bin file beside it.
std::string stamp_with_buffers(const fs::path& file) {
  std::string stamp = stamp_of(file);
  if (file.extension() != ".gltf") return stamp;
  std::error_code error;
  for (fs::directory_iterator entry(file.parent_path() / ".", error), end; !error && entry != end;
       entry.increment(error)) {
    if (entry->path().extension() == ".bin") stamp += stamp_of(entry->path());
  }
  return stamp;
}

std::string stamp_with_parts(const fs::path& file) {
  std::string stamp = stamp_with_buffers(file);
  for (const fs::path& part : formats::files_named_by(file)) stamp += stamp_with_buffers(part);
  return stamp;
}

Result<std::vector<fs::path>> files_of(const Load& source) {
  Result<std::vector<fs::path>> files = formats::list_asset_files(source.path);
  if (files && files->size() > 1 && !source.name.empty()) {
    return invalid("{}: the name {} cannot stand for a folder of {} files", printable(source.path),
                   quote(source.name), files->size());
  }
  return files;
}

}  // namespace

AssetCatalog::Update AssetCatalog::read_all(std::vector<Load> sources) {
  sources_ = std::move(sources);
  return read(true);
}

AssetCatalog::Update AssetCatalog::read_changed() {
  return read(false);
}

std::vector<Load> AssetCatalog::list_files(bool all, Update& update) {
  std::vector<Load> loads;
  const std::vector<std::string> reported = std::exchange(listing_failures_, {});
  for (const Load& source : sources_) {
    const Result<std::vector<fs::path>> files = files_of(source);
    if (files) {
      for (const fs::path& file : *files) loads.emplace_back(source).path = file.string();
      continue;
    }
    const std::string& message = listing_failures_.emplace_back(files.error().message);
    if (all || std::ranges::count(reported, message) == 0) update.failures.push_back(files.error());
  }
  return loads;
}

AssetCatalog::Update AssetCatalog::read(bool all) {
  Update update;
  // Of two entries for one file the later holds, so a file can differ from the rest of its folder.
  std::map<FileKey, Load> loads;
  for (const Load& load : list_files(all, update)) {
    loads[{fs::path(load.path).lexically_normal().string(), load.name}] = load;
  }
  std::erase_if(files_, [&](const auto& entry) { return !loads.contains(entry.first); });
  for (const auto& [key, load] : loads) {
    File& file = files_[key];
    const std::string stamp = stamp_with_parts(load.path);
    const bool settled = stamp == std::exchange(file.seen_stamp, stamp);
    if (!all && (!settled || stamp == file.read_stamp)) continue;
    file.read_stamp = stamp;
    read_file(load, file, update);
  }
  return update;
}

void AssetCatalog::read_file(const Load& load, File& file, Update& update) const {
  const Result<std::shared_ptr<const room::AssetPack>> pack = content::import_pack(load);
  if (!pack) return update.failures.push_back(pack.error());
  const std::string& name = (*pack)->bundle.name;
  for (const auto& [key, other] : files_) {
    if (&other == &file || other.asset != name) continue;
    return update.failures.push_back(
        make_error(ErrorCode::kConflict, "{}: the name {} is taken by {}", printable(load.path),
                   quote(name), printable(key.first)));
  }
  file.asset = name;
  update.packs.push_back(*pack);
}

}  // namespace posewire::daemon
