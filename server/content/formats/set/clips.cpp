// A set's `source` and `clips`.
#include <algorithm>
#include <tuple>
#include <utility>

#include "common/anim/bake/conform.h"
#include "common/assets/assets.h"
#include "common/base/limits.h"
#include "common/base/text.h"
#include "server/content/formats/provenance.h"
#include "server/content/formats/set/set_draft.h"
#include "server/retarget/clip_edits.h"
#include "server/retarget/fit.h"
#include "server/retarget/retarget.h"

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

// Tools show a clip's length to the millisecond, and that is what people type for its end.
constexpr double kRounding = 0.0005;

double read_time(const Json& value, double absent, double duration) {
  const double time = value.number_or(absent);
  if (time < 0 || time > duration + kRounding)
    fail(value.place(), "{:g} is outside the clip, which lasts {:g} s", time, duration);
  return std::min(time, duration);
}

void add_markers(const Json& markers, anim::Clip& clip) {
  for (std::size_t index = 0; index < markers.size(); ++index) {
    const Json marker = markers.item(index);
    marker.allow_only({"name", "time", "value"});
    require(check_name("marker", marker["name"].text()), marker.place());
    const double within = read_time(marker["time"], marker["time"].number(), clip.duration);
    clip.markers.insert(
        std::ranges::upper_bound(clip.markers, within, {}, &Marker::time),
        {std::string(marker["name"].text()), within, std::string(marker["value"].text_or(""))});
  }
}

std::shared_ptr<const anim::Clip> choose_clip(const anim::Bundle& file, std::string_view entry_name,
                                              const Json& entry) {
  const std::string_view name = entry["clip"].text_or(entry_name);
  std::vector<std::string_view> known;
  for (std::size_t index = 0; index < file.clips.size(); ++index) {
    const auto& [own_name, clip] = file.clips[index];
    if (own_name == name || fmt::format("#{}", index) == name) return clip;
    known.emplace_back(own_name);
  }
  if (file.clips.size() == 1 && !entry["clip"]) return file.clips[0].clip;
  if (entry["clip"] || !entry["path"] || known.empty())
    fail(entry["clip"] ? entry["clip"].place() : entry.place(), unknown_name("clip", name, known));
  fail(entry.place(),
       "its file has {} clips and none is named {}; choose one with 'clip', such as {}",
       known.size(), quote(name), quote(known[0]));
}

class ClipReader {
 public:
  explicit ClipReader(SetDraft& draft) : draft_(draft) {}

  void read_source(const Json& source, const Json& humanoid) {
    if (!source && humanoid) fail(humanoid.place(), "it needs a 'source' with a rig");
    if (!source) return;
    source.allow_only({"path", "scale", "skip_frames"});
    source_ = origin_in(source, {});
    if (Provenance* provenance = draft_.context.provenance) provenance->source = source_->file;
    const anim::Bundle& file = import(*source_, source["path"].place());
    std::vector<anim::Bundle::NamedRig> rigs = file.rigs;
    const auto main = with_humanoid(rigs.empty() ? nullptr : rigs[0].rig, humanoid);
    if (main) rigs[0].rig = main;
    draft_.set_rigs(std::move(rigs));
    if (!file.clips.empty()) own_clip_ = file.clips[0].clip;
    for (const anim::Bundle::NamedClip& clip : file.clips) draft_.add_clip(clip);
  }

  void read_entry(std::string_view name, const Json& entry) {
    entry.allow_only({"path", "clip", "scale", "skip_frames", "retarget", "humanoid", "from", "to",
                      "trim", "center", "close_loop", "mirror", "root_joint", "looped", "priority",
                      "markers"});
    if (!entry["path"] && !source_)
      fail(entry.place(), "it needs a 'path', since the set has no 'source'");
    const Origin origin = origin_in(entry, entry["path"] ? std::nullopt : source_);
    const anim::Bundle& file =
        import(origin, entry["path"] ? entry["path"].place() : entry.place());
    const std::shared_ptr<const anim::Clip> original = choose_clip(file, name, entry);
    const Fitted fitted = fit(original, file, entry);
    spend(wire::encode(*fitted.clip).size(), entry.place());
    anim::Clip clip = *fitted.clip;
    const double start = edit(*original, entry, clip);
    if (Provenance* provenance = draft_.context.provenance; provenance != nullptr && fitted.home)
      provenance->originals[std::string(name)] = {origin.file, fitted.home, original, fitted.travel,
                                                  start};
    clip.looped = entry["looped"].boolean_or(clip.looped);
    if (entry["priority"]) clip.priority = read_priority(entry["priority"]);
    add_markers(entry["markers"], clip);
    require(anim::validate(clip), entry.place());

    draft_.add_clip({std::string(name), std::make_shared<const anim::Clip>(std::move(clip))});
  }

 private:
  struct Fitted {
    std::shared_ptr<const anim::Clip> clip;
    std::shared_ptr<const anim::Rig> home;  // Null unless it was retargeted from there.
    glm::mat3 travel{1};
  };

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

  // The clip as it is for the set's rig.
  Fitted fit(const std::shared_ptr<const anim::Clip>& clip, const anim::Bundle& file,
             const Json& entry) {
    const anim::Rig* rig = draft_.rig();
    const bool wants_retargeting =
        entry["retarget"].boolean_or(entry["path"] || clip->always_retarget);
    if (rig == nullptr || (!entry["path"] && !wants_retargeting)) return {clip};
    const std::optional<std::size_t> index = retarget::home_of(*clip, file);
    const auto home = with_humanoid(index ? file.rigs[*index].rig : nullptr, entry["humanoid"]);
    if (!home || !wants_retargeting) return {by_name(clip, home.get(), entry)};

    // Many ranges are often cut from one long take.
    retarget::Retargeted& made = retargeted_[{clip.get(), home}];
    if (!made.clip)
      made = require(retarget::retarget({*home, clip}, {*rig, own_clip_}), entry.place());
    return {made.clip, home, made.travel};
  }

  std::shared_ptr<const anim::Clip> by_name(const std::shared_ptr<const anim::Clip>& clip,
                                            const anim::Rig* home, const Json& entry) const {
    const anim::Rig& rig = *draft_.rig();
    const auto named =
        home != nullptr && *home != rig ? retarget::without_made_up_names(clip, rig) : clip;
    const retarget::Match found = retarget::match(*named, rig);
    if (found.bound == 0 && (named != clip || !found.missing.empty()))
      fail(entry.place(), "the set's rig has none of its joints: {}",
           named != clip ? "they have no names" : found.missing_in_brief());
    Warnings& warnings = draft_.context.warnings;
    if (!found.missing.empty())
      warnings.add(entry.place(), "the set's rig lacks {}", found.missing_in_brief());
    if (const std::string misfit = retarget::misfit(*clip, home, rig);
        home != nullptr && !misfit.empty())
      warnings.add(entry.place(), "{}; 'retarget' would correct that", misfit);
    return anim::conform(rig, named);
  }

  const anim::Rig& rig_for(const Json& field) const {
    if (draft_.rig() == nullptr) fail(field.place(), "it needs a 'source' with a rig");
    return *draft_.rig();
  }

  // Frames are counted in the original, whose keys are the animator's. Gives the range's start.
  double edit(const anim::Clip& original, const Json& entry, anim::Clip& clip) const {
    const double first = entry["trim"].boolean_or(false) ? retarget::first_key_time(original) : 0;
    const double from = std::max(read_time(entry["from"], 0, clip.duration), first);
    const double to = read_time(entry["to"], clip.duration, clip.duration);
    if (to < from) fail(entry["to"].place(), "{:g} is before the start, at {:g} s", to, from);
    if (from > 0 || to < clip.duration) retarget::keep_range(clip, from, to);
    if (entry["center"].boolean_or(false))
      require(retarget::center(clip, retarget::frame_time(original), rig_for(entry["center"])),
              entry["center"].place());
    if (entry["mirror"].boolean_or(false))
      clip = require(retarget::mirror(rig_for(entry["mirror"]), clip), entry["mirror"].place());
    if (const Json root = entry["root_joint"]) {
      const anim::Rig& rig = rig_for(root);
      clip.root_joint = rig.joints()[require(rig.require_joint(root.text()), root.place())].name;
    }
    if (entry["close_loop"].boolean_or(false))
      retarget::close_loop(clip, retarget::frame_time(original), draft_.rig());
    return from;
  }

  SetDraft& draft_;
  std::optional<Origin> source_;
  std::map<Origin, anim::Bundle> files_;
  std::shared_ptr<const anim::Clip> own_clip_;  // Any one of the source's.
  std::map<std::pair<const anim::Clip*, std::shared_ptr<const anim::Rig>>, retarget::Retargeted>
      retargeted_;
  std::size_t spent_ = 0;
};

}  // namespace

void read_clips(const Json& set, SetDraft& draft) {
  ClipReader reader(draft);
  reader.read_source(set["source"], set["humanoid"]);
  for (const auto& [name, entry] : entries_of(set["clips"], "clip")) reader.read_entry(name, entry);
}

}  // namespace posewire::formats::set
