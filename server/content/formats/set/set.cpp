#include "server/content/formats/set/set.h"

#include <map>
#include <set>
#include <string>

#include "server/content/formats/set/set_draft.h"
#include "server/content/formats/strict_json.h"
#include "server/content/formats/text.h"

namespace posewire::formats::set {
namespace {

constexpr std::size_t kVersion = 1;

std::set<std::string_view> declared_parameters(const Json& list) {
  std::set<std::string_view> names;
  for (std::size_t index = 0; index < list.size(); ++index) names.insert(list.item(index).text());
  return names;
}

}  // namespace

bool is_set(std::string_view text) {
  if (!trim(text).starts_with('{') || text.find("\"posewire\"") == std::string_view::npos)
    return false;
  return static_cast<bool>(JsonDocument(text).root()["posewire"]);
}

Draft read_set(std::string_view text, ImportContext& context, ImportPart import_part) {
  if (context.is_part_of_set)
    fail({}, "it is a set, and a set may not name another, or itself in a cycle");
  if (text.size() > kLargestSet)
    fail_limit({}, "the set is over the limit of {} bytes", kLargestSet);
  const JsonDocument document(text);
  const Json root = document.root();
  if (const std::size_t version = root["posewire"].count(); version != kVersion) {
    fail(root["posewire"].place(),
         "the set is in version {} of the format, and this build reads version {}", version,
         kVersion);
  }

  SetDraft draft(context, import_part);
  require(check_strictly(text,
                         [&](const std::string& object, const std::string& key) {
                           if (object.ends_with(".states"))
                             draft.first_keys.try_emplace(object, key);
                         }),
          {});
  root.allow_only({"posewire", "source", "humanoid", "parameters", "clips", "blends", "machines"});
  if (root["parameters"]) draft.declared_parameters = declared_parameters(root["parameters"]);

  read_clips(root, draft);
  read_blends(root["blends"], root["machines"], draft);
  read_machines(root["machines"], draft);
  return draft_of(draft.bundle());
}

std::vector<std::filesystem::path> files_in(std::string_view text,
                                            const std::filesystem::path& folder) {
  std::set<std::filesystem::path> files;
  read_if_sound([&] {
    if (!is_set(text)) return;
    const JsonDocument document(text);
    const auto add = [&](const Json& entry) {
      if (entry["path"]) files.insert(resolve_path(folder, entry["path"]));
    };
    add(document.root()["source"]);
    for (const auto& [name, clip] : document.root()["clips"].members()) add(clip);
  });
  return {files.begin(), files.end()};
}

}  // namespace posewire::formats::set
