// A set: JSON that names a source file, prepares clips, and defines blends and state machines.
// docs/sets.md is the specification.
#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

#include "server/content/formats/draft.h"

namespace posewire::formats::set {

inline constexpr std::size_t kLargestSet = std::size_t{4} << 20;

using ImportPart = Result<Imported> (*)(const std::filesystem::path& file,
                                        const ImportOptions& options, const ImportContext& of_set);

bool is_set(std::string_view text);
Draft read_set(std::string_view text, ImportContext& context, ImportPart import_part);

// The files that a set names. It never fails: what cannot be read names none.
std::vector<std::filesystem::path> files_in(std::string_view text,
                                            const std::filesystem::path& folder);

}  // namespace posewire::formats::set
