#include "server/content/formats/export.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "common/base/text.h"
#include "common/files/files.h"
#include "server/content/formats/export/writer.h"
#include "server/content/formats/text.h"
#include "server/retarget/fit.h"

namespace posewire::formats {
namespace {

using NamedClip = anim::Bundle::NamedClip;

std::vector<NamedClip> clips_that_fit(const anim::Rig& rig, std::span<const NamedClip> clips,
                                      Warnings& warnings) {
  std::vector<NamedClip> fitting;
  for (const NamedClip& named : clips) {
    const retarget::Match matched = retarget::match(*named.clip, rig);
    if (!matched.fits()) {
      warnings.add({}, "clip {} is left out: it matches no joint of the rig", quote(named.name));
      continue;
    }
    if (!matched.missing.empty()) {
      warnings.add({}, "keys on {} are left out: the rig lacks them", matched.missing_in_brief());
    }
    if (!named.clip->markers.empty()) {
      warnings.add({}, "markers are written to 'extras', which most programs ignore");
    }
    fitting.push_back(named);
  }
  if (fitting.empty() && !clips.empty()) {
    fail({}, "clip {} matches no joint of the rig; it keys {}", quote(clips.front().name),
         retarget::match(*clips.front().clip, rig).missing_in_brief());
  }
  return fitting;
}

Bytes write_clips(const anim::Rig& rig, std::span<const NamedClip> clips, Container container,
                  Warnings& warnings) {
  if (!std::ranges::all_of(rig.joints(), &anim::JointDrive::kinematic, &anim::Joint::drive)) {
    warnings.add({}, "glTF has no force-based joints; they follow their clips exactly");
  }
  return gltf::write_document(rig, clips_that_fit(rig, clips, warnings), container, warnings);
}

using WriteDocument = std::function<Bytes(Container, Warnings&)>;

Result<Exported> export_as(std::string_view file, Container container, const WriteDocument& write) {
  try {
    Warnings warnings;
    Bytes bytes = write(container, warnings);
    return Exported{std::move(bytes), warnings.lines(file)};
  } catch (const ImportFailure& failure) {
    return Error{failure.error.code, describe(file, failure.place, failure.error.message)};
  }
}

Result<std::vector<std::string>> export_to(const std::filesystem::path& file,
                                           const WriteDocument& write) {
  const bool json = same_word(file.extension().string(), ".gltf");
  Result<Exported> exported =
      export_as(file.string(), json ? Container::kGltf : Container::kGlb, write);
  if (!exported) return exported.error();
  if (const Status written = replace_file(file, exported->bytes); !written) {
    return located(printable(file.string()), written.error());
  }
  return std::move(exported->warnings);
}

}  // namespace

Result<Exported> export_gltf(const anim::Rig& rig, std::span<const NamedClip> clips,
                             Container container) {
  return export_as("glTF", container, std::bind_front(write_clips, std::cref(rig), clips));
}

Result<std::vector<std::string>> export_file(const std::filesystem::path& file,
                                             const anim::Rig& rig,
                                             std::span<const NamedClip> clips) {
  return export_to(file, std::bind_front(write_clips, std::cref(rig), clips));
}

Result<std::vector<std::string>> export_scene(const std::filesystem::path& file,
                                              std::span<const Actor> actors) {
  return export_to(file, std::bind_front(gltf::write_scene, actors));
}

}  // namespace posewire::formats
