// What the subcommands that read animation files have in common.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "server/content/formats/provenance.h"
#include "server/support/cli/command.h"

namespace posewire::tools {

// --scale, --skip-frames and --bare-poses-are-placeholders.
class AssetFlags {
 public:
  void declare(CLI::App& app);

  const formats::ImportOptions& options() const { return options_; }
  bool is_given() const {
    return options_.scale != 1 || options_.skip_frames != 0 || options_.bare_poses_are_placeholders;
  }

  // Imports a file, and prints its warnings.
  Result<anim::Bundle> load(const std::filesystem::path& file);
  const std::filesystem::path& loaded_file() const { return loaded_file_; }

 private:
  formats::ImportOptions options_;
  std::filesystem::path loaded_file_;
};

struct ChosenRig {
  std::shared_ptr<const anim::Rig> rig;
  std::shared_ptr<const anim::Clip> own_clip;  // Any one from its file, or null.
  formats::Provenance provenance;              // Of the --rig file.
};

struct FittedClip {
  std::shared_ptr<const anim::Clip> clip;
  std::string warning;
  std::optional<formats::Original> original;  // If it was retargeted. Its file is left out.
};

// --rig, --rig-name and --retarget.
class RigFlags {
 public:
  void declare(CLI::App& app);

  const std::optional<std::filesystem::path>& file() const { return file_; }
  bool is_given() const { return file_ || name_ || retarget_; }

  // From the --rig file, or else from `bundle`: the rig named, or else the one `clips` fit best.
  Result<ChosenRig> load(const AssetFlags& assets, const anim::Bundle& bundle,
                         std::span<const anim::Bundle::NamedClip> clips) const;
  // One of the bundle's clips as it plays on that rig.
  Result<FittedClip> fit(const anim::Bundle& bundle, const anim::Bundle::NamedClip& named,
                         const ChosenRig& chosen) const;

 private:
  bool retarget_ = false;
  std::optional<std::filesystem::path> file_;
  std::optional<std::string> name_;
};

// By own name, full name or "#INDEX".
Result<anim::Bundle::NamedClip> find_clip(const anim::Bundle& bundle, std::string_view name);

}  // namespace posewire::tools
