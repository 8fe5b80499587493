// What the subcommands that read animation files have in common.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "common/formats/import.h"
#include "tools/cli/command.h"

namespace posewire::tools {

// --scale, --skip-frames and --bare-poses-are-placeholders.
class AssetFlags {
 public:
  // The given options, then these.
  std::vector<cli::Option> after(std::vector<cli::Option> own);

  const formats::ImportOptions& options() const { return options_; }

  // Imports a file, and prints its warnings.
  Result<anim::Bundle> load(const std::filesystem::path& file) const;

  // The rig that `clips` fit best, from `rig_file` if there is one and else from `bundle`.
  Result<std::shared_ptr<const anim::Rig>> load_rig(
      const std::optional<std::filesystem::path>& rig_file, const anim::Bundle& bundle,
      std::span<const anim::Bundle::NamedClip> clips) const;

 private:
  formats::ImportOptions options_;
};

// By own name, full name or "#INDEX".
Result<anim::Bundle::NamedClip> find_clip(const anim::Bundle& bundle, std::string_view name);

}  // namespace posewire::tools
