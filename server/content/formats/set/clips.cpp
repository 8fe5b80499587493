// A set's `source` and `clips`.
#include <algorithm>
#include <tuple>
#include <utility>

#include "common/assets/assets.h"
#include "common/base/limits.h"
#include "common/base/text.h"
#include "server/content/formats/match.h"
#include "server/content/formats/set/set_draft.h"

namespace posewire::formats::set {
namespace {

struct Origin {
  std::filesystem::path file;
  double scale = 1;
  std::size_t skip_frames = 0;

  auto operator<=>(const Origin&) const = default;
};

Priority read_priority(const Json& value) {
  std::vector<std::string_view> known;
  for (int level = 0; level <= static_cast<int>(Priority::kAction4); ++level) {
    known.push_back(anim::name_of(static_cast<Priority>(level)));
    if (known.back() == value.text()) return static_cast<Priority>(level);
  }
  fail(value.place(), unknown_name("priority", value.text(), known));
}

void add_markers(const Json& markers, anim::Clip& clip) {
  for (std::size_t index = 0; index < markers.size(); ++index) {
    const Json marker = markers.item(index);
    marker.allow_only({"name", "time", "value"});
    require(check_name("marker", marker["name"].text()), marker.place());
    // Tools show a clip's length to the millisecond, and that is what people type for its end.
    constexpr double kRounding = 0.0005;
    const double time = marker["time"].number();
    if (time < 0 || time > clip.duration + kRounding)
      fail(marker["time"].place(), "{:g} is outside the clip, which lasts {:g} s", time,
           clip.duration);
    const double within = std::min(time, clip.duration);
    clip.markers.insert(
        std::ranges::upper_bound(clip.markers, within, {}, &Marker::time),
        {std::string(marker["name"].text()), within, std::string(marker["value"].text_or(""))});
  }
}

const anim::Clip& choose_clip(const anim::Bundle& file, std::string_view entry_name,
                              const Json& entry) {
  const std::string_view name = entry["clip"].text_or(entry_name);
  std::vector<std::string_view> known;
  for (std::size_t index = 0; index < file.clips.size(); ++index) {
    const auto& [own_name, clip] = file.clips[index];
    if (own_name == name || fmt::format("#{}", index) == name) return *clip;
    known.emplace_back(own_name);
  }
  if (file.clips.size() == 1 && !entry["clip"]) return *file.clips[0].clip;
  fail(entry["clip"] ? entry["clip"].place() : entry.place(), unknown_name("clip", name, known));
}

class ClipReader {
 public:
  explicit ClipReader(SetDraft& draft) : draft_(draft) {}

  void read_source(const Json& source) {
    if (!source) return;
    source.allow_only({"path", "scale", "skip_frames"});
    source_ = origin_in(source, {});
    const anim::Bundle& file = import(*source_, source["path"].place());
    draft_.set_rigs(file.rigs);
    for (const anim::Bundle::NamedClip& clip : file.clips) draft_.add_clip(clip);
  }

  void read_entry(std::string_view name, const Json& entry) {
    entry.allow_only(
        {"path", "clip", "scale", "skip_frames", "retarget", "looped", "priority", "markers"});
    if (!entry["path"] && !source_)
      fail(entry.place(), "it needs a 'path', since the set has no 'source'");
    const Origin origin = origin_in(entry, entry["path"] ? std::nullopt : source_);
    const anim::Bundle& file =
        import(origin, entry["path"] ? entry["path"].place() : entry.place());
    const anim::Clip& original = choose_clip(file, name, entry);
    spend(wire::encode(original).size(), entry.place());

    anim::Clip clip = original;
    clip.looped = entry["looped"].boolean_or(clip.looped);
    if (entry["priority"]) clip.priority = read_priority(entry["priority"]);
    add_markers(entry["markers"], clip);
    require(anim::validate(clip), entry.place());
    check_fit(clip, file, entry);
    draft_.add_clip({std::string(name), std::make_shared<const anim::Clip>(std::move(clip))});
  }

 private:
  Origin origin_in(const Json& entry, const std::optional<Origin>& inherited) const {
    if (!draft_.context.folder) {
      fail(entry.place(),
           "a set that is sent as data cannot name files; pack it with "
           "'posewire convert SET.json -o OUT.pwb'");
    }
    Origin origin =
        inherited ? *inherited : Origin{resolve_path(*draft_.context.folder, entry["path"])};
    origin.scale = entry["scale"].number_or(origin.scale);
    origin.skip_frames = entry["skip_frames"].count_or(origin.skip_frames);
    return origin;
  }

  const anim::Bundle& import(const Origin& origin, const Place& place) {
    if (const auto known = files_.find(origin); known != files_.end()) return known->second;
    const ImportOptions options{"part", origin.scale,
                                static_cast<std::uint32_t>(origin.skip_frames),
                                draft_.context.options.bare_poses_are_placeholders};
    Imported imported = require(draft_.import_part(origin.file, options, draft_.context), place);
    spend(wire::encode(imported.bundle).size(), place);
    for (const std::string& warning : imported.warnings)
      draft_.context.warnings.add(place, "{}", warning);
    if (!imported.bundle.graphs.empty())
      draft_.context.warnings.add(place, "that file's own blends and machines are left out");
    return files_.emplace(origin, std::move(imported.bundle)).first->second;
  }

  // A small set could otherwise ask for a large file's keys thousands of times.
  void spend(std::size_t bytes, const Place& place) {
    spent_ += bytes;
    if (spent_ > 2 * limits::kFileBytes)
      fail_limit(place, "the set's files and clips are over the limit of {} bytes",
                 2 * limits::kFileBytes);
  }

  void check_fit(const anim::Clip& clip, const anim::Bundle& file, const Json& entry) const {
    const bool wants_retargeting = entry["retarget"].boolean_or(static_cast<bool>(entry["path"]));
    const anim::Rig* rig = draft_.rig();
    if (rig == nullptr || !entry["path"]) return;
    const Match found = match(clip, *rig);
    if (!found.fits())
      fail(entry.place(), "the set's rig has none of its joints: {}", found.missing_in_brief());
    Warnings& warnings = draft_.context.warnings;
    if (!found.missing.empty())
      warnings.add(entry.place(), "the set's rig lacks {}", found.missing_in_brief());
    if (wants_retargeting && !file.rigs.empty() && !has_same_rest_pose(*file.rigs[0].rig, *rig))
      warnings.add(entry.place(),
                   "its rig has another rest pose, and it is played by joint name as it is");
  }

  static bool has_same_rest_pose(const anim::Rig& first, const anim::Rig& second) {
    return std::ranges::all_of(first.joints(), [&](const anim::Joint& joint) {
      constexpr float kSame = 0.001F;  // In metres and in radians.
      const std::optional<std::size_t> index = second.find_joint(joint.name);
      const Trs& other = index ? second.joints()[*index].rest : joint.rest;
      return glm::distance(joint.rest.translation, other.translation) < kSame &&
             angle_between(joint.rest.rotation, other.rotation) < kSame;
    });
  }

  SetDraft& draft_;
  std::optional<Origin> source_;
  std::map<Origin, anim::Bundle> files_;
  std::size_t spent_ = 0;
};

}  // namespace

void read_clips(const Json& source, const Json& clips, SetDraft& draft) {
  ClipReader reader(draft);
  reader.read_source(source);
  for (const auto& [name, entry] : entries_of(clips, "clip")) reader.read_entry(name, entry);
}

}  // namespace posewire::formats::set
