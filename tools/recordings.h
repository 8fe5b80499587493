// What `inspect` and `convert` do with a recording.
#pragma once

#include <posewire/result.h>

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "server/support/cli/command.h"

namespace posewire::tools {

Status inspect_recording(const std::filesystem::path& file, bool json);

// --from, --to and --character.
class ExcerptFlags {
 public:
  void declare(CLI::App& app);
  bool any() const { return from_ || to_ || !characters_.empty(); }

  Status convert(const std::filesystem::path& file, const std::filesystem::path& output) const;

 private:
  std::optional<double> from_;
  std::optional<double> to_;
  std::vector<std::string> characters_;
};

}  // namespace posewire::tools
