#include "server/content/formats/draft.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "common/base/error.h"
#include "common/base/text.h"
#include "common/files/files.h"
#include "server/content/formats/provenance.h"

namespace posewire::formats {
namespace {

void scale_lengths(anim::Joint& joint, float scale) {
  joint.rest.translation *= scale;
  joint.pre.translation *= scale;
  joint.post.translation *= scale;
  if (joint.box) {
    joint.box->size *= scale;
    joint.box->offset.translation *= scale;
  }
  if (joint.flesh) {
    joint.flesh->size *= scale;
    joint.flesh->offset.translation *= scale;
    joint.flesh->radius *= scale;
  }
}

void scale_lengths(anim::JointCurves& curves, float scale) {
  for (anim::ScalarCurve& axis : curves.translation) {
    for (float& value : axis.values) value *= scale;
    for (anim::Handles<float>& handles : axis.handles) {
      handles.in *= scale;
      handles.out *= scale;
    }
  }
}

// Parameters that are velocities are lengths too.
void scale_lengths(anim::Blend& blend, float scale) {
  if (blend.by_velocity) {
    for (anim::Blend::Sample& sample : blend.samples) sample.at *= scale;
  } else {
    for (float& metres : blend.sensitivity) metres *= scale;
  }
}

Place place_of(std::string_view kind, const std::string& name) {
  if (name.empty()) return {};
  Place place{fmt::format("{} {}", kind, quote(name))};
  require(check_name(kind, name), {});
  return place;
}

}  // namespace

Result<std::filesystem::path> ImportContext::find(std::string_view relative) const {
  if (provenance != nullptr) provenance->files.insert(*folder / path_from_utf8(relative));
  if (parcel == nullptr) return find_inside(*folder, relative);
  std::string portable(relative);
  std::ranges::replace(portable, '\\', '/');
  const std::filesystem::path written = path_from_utf8(portable).lexically_normal();
  if (written.empty() || written.has_root_path() || *written.begin() == "..")
    return make_error(ErrorCode::kForbidden, "the path leaves the asset's folder");
  return (*folder / written).lexically_normal();
}

Result<Bytes> ImportContext::read(const std::filesystem::path& file, std::size_t most_bytes) const {
  if (provenance != nullptr) provenance->files.insert(file);
  if (parcel == nullptr) return read_file(file, most_bytes);
  const auto found = parcel->others.find(file.generic_string());
  if (found == parcel->others.end())
    return make_error(ErrorCode::kNotFound, "the client did not find it to upload");
  if (found->second.size() > most_bytes)
    return make_error(ErrorCode::kLimit, "it is over the limit of {} bytes", most_bytes);
  return found->second;
}

Draft draft_of(const anim::Bundle& bundle) {
  Draft draft{.graphs = bundle.graphs};
  for (const auto& [name, rig] : bundle.rigs) {
    draft.rigs.push_back({name,
                          {rig->joints().begin(), rig->joints().end()},
                          {rig->properties().begin(), rig->properties().end()}});
  }
  for (const auto& [name, clip] : bundle.clips) draft.clips.push_back({name, *clip});
  return draft;
}

anim::Bundle finish(Draft draft, const ImportOptions& options) {
  if (draft.rigs.empty() && draft.clips.empty()) fail({}, "it holds no rig and no animation");
  const auto scale = static_cast<float>(options.scale);
  anim::Bundle bundle{.name = options.name};
  for (auto& [name, joints, properties] : draft.rigs) {
    for (anim::Joint& joint : joints) scale_lengths(joint, scale);
    anim::Rig rig =
        require(anim::Rig::create(std::move(joints), std::move(properties)), place_of("rig", name));
    bundle.rigs.push_back({name, std::make_shared<const anim::Rig>(std::move(rig))});
  }
  for (auto& [name, clip] : draft.clips) {
    for (anim::JointCurves& curves : clip.joints) scale_lengths(curves, scale);
    require(anim::validate(clip), place_of("clip", name));
    bundle.clips.push_back({name, std::make_shared<const anim::Clip>(std::move(clip))});
  }
  for (anim::Bundle::NamedGraph& named : draft.graphs) {
    if (auto* blend = std::get_if<anim::Blend>(&named.graph)) scale_lengths(*blend, scale);
    require(anim::validate(named.graph), place_of("graph", named.name));
  }
  bundle.graphs = std::move(draft.graphs);
  return bundle;
}

}  // namespace posewire::formats
