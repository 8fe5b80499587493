// The SDK has no importers, and need not parse anything: every format puts the names of other files
// in quotes. So each quoted text that names a file of a kind that assets use is taken along.
#include "client_sdk/platform/companions.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "common/assets/parcel.h"
#include "common/base/error.h"
#include "common/base/text.h"
#include "common/files/files.h"

namespace posewire::sdk {
namespace {

namespace fs = std::filesystem;

// Paths are from the main file's folder.
struct Unread {
  const Bytes* content;
  fs::path folder;
  // As on a server, an asset may name only files in or below its own folder, and a set any.
  std::optional<fs::path> bounds;
};

std::string utf8_of(const fs::path& path) {
  const std::u8string text = path.generic_u8string();
  return {text.begin(), text.end()};
}

bool lies_within(const fs::path& home, const fs::path& bounds, const fs::path& path) {
  const fs::path relative = bounds.empty() ? path : path.lexically_relative(bounds);
  return static_cast<bool>(find_inside(home / bounds, utf8_of(relative)));
}

// Whether a text ends as such a file's name does.
bool has_companion_ending(std::string_view text) {
  constexpr auto kEndings = std::to_array<std::string_view>(
      {".bin", ".glbin", ".glbuf", ".gltf", ".glb", ".bvh", ".xml", ".rbxm", ".rbxmx", ".rbxl",
       ".rbxlx", ".lua", ".luau", ".pwb", ".fbx", ".vrm", ".vrma"});
  return std::ranges::any_of(kEndings, [text](std::string_view ending) {
    return text.size() > ending.size() &&
           std::ranges::equal(text.substr(text.size() - ending.size()), ending, {},
                              [](unsigned char letter) { return std::tolower(letter); });
  });
}

// Each as it stands and as a URI, since it is not known which it is.
std::set<std::string> quoted_paths(std::string_view text) {
  constexpr std::size_t kLongestPath = 1024;
  std::set<std::string> paths;
  for (const char mark : {'"', '\''}) {
    for (std::size_t open = text.find(mark); open != std::string_view::npos;) {
      const std::size_t close = text.find(mark, open + 1);
      if (close == std::string_view::npos) break;
      const std::string_view quoted = text.substr(open + 1, close - open - 1);
      open = close;
      if (quoted.size() > kLongestPath || !has_companion_ending(quoted) || !is_utf8(quoted))
        continue;
      std::string path(quoted);
      std::ranges::replace(path, '\\', '/');
      paths.insert({path, percent_decoded(path)});
    }
  }
  return paths;
}

}  // namespace

Result<Bytes> read_with_companions(const fs::path& file) {
  Result<Bytes> main = read_ordinary_file(file, limits::kFileBytes);
  if (!main) return main;
  if (main->empty()) return invalid("the file is empty");
  wire::Parcel parcel{*std::move(main)};
  std::size_t size = parcel.main.size();

  const fs::path home = file.has_parent_path() ? file.parent_path() : ".";
  const bool is_set = text_of(parcel.main).find("\"posewire\"") != std::string_view::npos &&
                      file.extension() == ".json";
  std::vector<Unread> unread{
      {&parcel.main, "", is_set ? std::nullopt : std::optional<fs::path>("")}};
  while (!unread.empty()) {
    const auto [content, folder, bounds] = unread.back();
    unread.pop_back();
    for (const std::string& written : quoted_paths(text_of(*content))) {
      const fs::path path = (folder / path_from_utf8(written)).lexically_normal();
      const std::string key = utf8_of(path);
      if (parcel.others.contains(key) || path == file.filename()) continue;
      if (bounds && !lies_within(home, *bounds, path)) continue;
      Result<Bytes> other = read_ordinary_file(home / path, limits::kFileBytes - size);
      if (!other && other.error().code == ErrorCode::kLimit) {
        return make_error(ErrorCode::kLimit, "with {} it is over the limit of {} bytes", quote(key),
                          limits::kFileBytes);
      }
      if (!other) continue;  // If it was needed, the importer will say where.
      size += other->size();
      unread.push_back({&(parcel.others[key] = *std::move(other)), path.parent_path(),
                        bounds.value_or(path.parent_path())});
    }
  }
  return parcel.others.empty() ? std::move(parcel.main) : wire::encode_parcel(parcel);
}

}  // namespace posewire::sdk
