#include "server/content/formats/set/set_draft.h"

#include <algorithm>
#include <utility>

#include "common/base/limits.h"
#include "common/base/text.h"
#include "common/files/files.h"

namespace posewire::formats::set {

void SetDraft::add_clip(anim::Bundle::NamedClip clip) {
  const auto [entry, is_new] = numbers_.try_emplace(clip.name, bundle_.clips.size());
  if (is_new) bundle_.clips.emplace_back();
  bundle_.clips[entry->second] = std::move(clip);
}

void SetDraft::add_graph(anim::Bundle::NamedGraph graph, const Place& place) {
  if (!numbers_.try_emplace(graph.name, bundle_.clips.size() + bundle_.graphs.size()).second)
    fail(place, "the set has a clip or a blend named {} already", quote(graph.name));
  bundle_.graphs.push_back(std::move(graph));
}

std::uint32_t SetDraft::find(const Json& name) const {
  if (const auto found = numbers_.find(name.text()); found != numbers_.end()) return found->second;
  std::vector<std::string_view> known;
  known.reserve(numbers_.size());
  for (const auto& entry : numbers_) known.emplace_back(entry.first);
  fail(name.place(), unknown_name("clip", name.text(), known));
}

std::string SetDraft::use_parameter(const Json& name) {
  std::string text(name.text());
  if (used_parameters_.contains(text)) return text;
  if (declared_parameters && !declared_parameters->contains(text)) {
    const std::vector known(declared_parameters->begin(), declared_parameters->end());
    fail(name.place(), unknown_name("parameter", text, known));
  }
  const auto meant = std::ranges::find_if(
      used_parameters_, [&](const std::string& other) { return is_near_miss(text, other); });
  if (!declared_parameters && meant != used_parameters_.end()) {
    fail(name.place(), "unknown parameter {}; did you mean {}? If not, list both in 'parameters'",
         quote(text), quote(*meant));
  }
  if (used_parameters_.size() == limits::kParameters)
    fail_limit(name.place(), "the set is over the limit of {} parameters", limits::kParameters);
  used_parameters_.insert(text);
  return text;
}

std::vector<std::pair<std::string_view, Json>> entries_of(const Json& section,
                                                          std::string_view kind) {
  constexpr std::size_t kMostEntries = 4096;
  auto entries = section.members();
  if (entries.size() > kMostEntries)
    fail_limit(section.place(), "there are {}; the limit is {}", entries.size(), kMostEntries);
  for (const auto& [name, entry] : entries) require(check_name(kind, name), section.place());
  return entries;
}

std::filesystem::path resolve_path(const std::filesystem::path& folder, const Json& path) {
  std::string text(path.text());
  if (text.empty() || text.find('\0') != std::string::npos) fail(path.place(), "it names no file");
  std::ranges::replace(text, '\\', '/');  // As it is typed on Windows.
  return (folder / path_from_utf8(text)).lexically_normal();
}

void require_within(const Status& status, const Place& place) {
  if (status) return;
  const auto& [code, message] = status.error();
  const std::size_t colon = message.find(": ");
  if (colon == std::string::npos || message.find(' ') < colon) fail(place, status.error());
  fail({place.text + "." + message.substr(0, colon)}, Error{code, message.substr(colon + 2)});
}

}  // namespace posewire::formats::set
