// Picks the animation files out of a folder that also holds buffers, images and licences.
#include <algorithm>
#include <initializer_list>

#include "common/assets/assets.h"
#include "common/files/files.h"
#include "server/content/formats/bvh.h"
#include "server/content/formats/diagnostics.h"
#include "server/content/formats/fbx.h"
#include "server/content/formats/gltf/gltf.h"
#include "server/content/formats/import.h"
#include "server/content/formats/roblox/roblox.h"
#include "server/content/formats/set/set.h"
#include "server/content/formats/text.h"

namespace posewire::formats {
namespace {

namespace fs = std::filesystem;

// Such a file is listed whatever it holds, so that a damaged one is reported and not passed over.
bool has_asset_extension(std::string_view name) {
  return std::ranges::any_of(
      std::initializer_list<std::string_view>{".bvh", ".fbx", ".vrm", ".vrma", ".gltf", ".glb",
                                              ".mc3.xml", ".rbxm", ".rbxmx", ".rbxl", ".rbxlx"},
      [name](std::string_view end) {
        return name.size() > end.size() && same_word(name.substr(name.size() - end.size()), end);
      });
}

bool holds_word(std::string_view text, std::string_view word) {
  for (; !text.empty(); text.remove_prefix(1)) {
    if (starts_with_word(text, word)) return true;
  }
  return false;
}

bool starts_like_an_asset(const fs::path& file) {
  const Bytes start = read_start(file, std::size_t{64} << 10);
  if (gltf::is_glb(start) || wire::is_bundle(start) || is_roblox_binary(start) ||
      is_fbx_binary(start))
    return true;
  const std::string decoded = decode_text(start);
  const std::string_view text = trim(decoded);
  const auto holds_any = [text](std::initializer_list<std::string_view> marks) {
    return std::ranges::any_of(marks,
                               [text](std::string_view mark) { return holds_word(text, mark); });
  };
  if (text.starts_with('<')) return holds_any({"<mc3", "<actions", "<action ", "<roblox"});
  if (text.starts_with('{')) return holds_any({"\"asset\"", "\"accessors\"", "\"posewire\""});
  return is_bvh(text) || is_fbx_text(text) || (is_roblox_module(text) && holds_any({"Keyframes"}));
}

bool is_asset(const fs::path& file) {
  const std::string name = file.filename().string();
  std::error_code unreadable;
  // Hidden files and those ending in "~" are what editors and file managers leave behind.
  return !name.starts_with('.') && !name.ends_with('~') && fs::is_regular_file(file, unreadable) &&
         (has_asset_extension(name) || starts_like_an_asset(file));
}

}  // namespace

std::vector<fs::path> files_named_by(const fs::path& file) {
  if (has_asset_extension(file.filename().string())) return {};
  const Result<Bytes> bytes = read_ordinary_file(file, set::kLargestSet);
  if (!bytes || wire::is_bundle(*bytes)) return {};
  return set::files_in(decode_text(*bytes), file.parent_path());
}

Result<std::vector<fs::path>> list_asset_files(const fs::path& path) {
  std::error_code error;
  if (!fs::is_directory(path, error) && !error) return std::vector{path};
  std::vector<fs::path> files;
  for (fs::directory_iterator entry(path, error), end; !error && entry != end;
       entry.increment(error)) {
    if (is_asset(entry->path())) files.push_back(entry->path());
  }
  if (error || files.empty()) {
    const std::string cause =
        error ? "cannot open it: " + error.message() : "it holds no animation files";
    return Error{ErrorCode::kNotFound, describe(path.string(), {}, cause)};
  }
  for (const fs::path& file : std::vector(files)) {
    for (const fs::path& part : files_named_by(file)) {
      const bool is_namesake = part.stem() == file.stem() || part.stem().stem() == file.stem();
      if (!is_namesake || part.filename() == file.filename()) continue;
      std::erase_if(files,
                    [&](const fs::path& other) { return fs::equivalent(other, part, error); });
    }
  }
  std::ranges::sort(files);
  return files;
}

}  // namespace posewire::formats
