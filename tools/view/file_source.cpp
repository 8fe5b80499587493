#include "tools/view/file_source.h"

#include <algorithm>
#include <limits>
#include <map>
#include <utility>

#include "tools/view/details.h"

namespace posewire::view {
namespace {

namespace fs = std::filesystem;

constexpr Duration kWatchInterval = std::chrono::milliseconds(150);

using Stamps = std::map<fs::path, std::pair<fs::file_time_type, std::uintmax_t>>;

// A missing file has a stamp too, so that its going and its return both count as changes.
Stamps stamps_of(std::span<const fs::path> files) {
  Stamps stamps;
  std::error_code ignored;
  const auto add = [&](const fs::path& file) {
    stamps[file] = {fs::last_write_time(file, ignored), fs::file_size(file, ignored)};
  };
  for (const fs::path& file : files) {
    add(file);
    if (file.extension() != ".gltf") continue;
    // Its keys may be in buffers beside it, which are saved separately.
    for (fs::directory_iterator entry(fs::absolute(file, ignored).parent_path(), ignored);
         entry != fs::directory_iterator(); entry.increment(ignored)) {
      if (entry->path().extension() == ".bin") add(entry->path());
    }
  }
  return stamps;
}

// The heights between which a pose lies.
std::pair<double, double> heights_of(const anim::Rig& rig, const anim::Pose& pose) {
  std::pair range(std::numeric_limits<double>::max(), std::numeric_limits<double>::lowest());
  const std::vector<WorldTransform> world = world_pose(rig, pose);
  for (std::size_t index = 0; index < world.size(); ++index) {
    double middle = world[index].position.y;
    double half = 0;
    if (const std::optional<anim::Box>& box = rig.joints()[index].box) {
      const glm::quat rotation = to_glm(world[index].rotation);
      const glm::vec3 scale = to_glm(world[index].scale);
      const glm::vec3 up = glm::conjugate(rotation * box->offset.rotation) * glm::vec3(0, 1, 0);
      middle += (rotation * (scale * box->offset.translation)).y;
      half = glm::dot(glm::abs(up), glm::abs(scale * box->size)) / 2;
    }
    range = {std::min(range.first, middle - half), std::max(range.second, middle + half)};
  }
  return range;
}

// Height 0, unless the take is mostly well below it, as a Roblox body is.
double floor_of(const Preview::Take& take) {
  constexpr std::size_t kSamples = 15;
  std::vector<std::pair<double, double>> heights;
  for (std::size_t sample = 0; sample < kSamples; ++sample) {
    const double time = take.clip->duration * static_cast<double>(sample) / (kSamples - 1);
    heights.push_back(heights_of(*take.rig.rig, anim::sample(*take.clip, *take.rig.rig, time)));
  }
  std::ranges::sort(heights);
  const auto [low, high] = heights[kSamples / 2];
  return low < -0.15 * (high - low) ? low : 0;
}

json::Json take_json(const Preview::Take& take) {
  json::Json markers = json::Json::array();
  for (const Marker& marker : take.clip->markers) markers.push_back(marker.time);
  return {{"name", take.name},
          {"duration", take.clip->duration},
          {"floor", floor_of(take)},
          {"markers", std::move(markers)}};
}

// One version of the file, ready to show.
struct Edition {
  Preview preview;
  std::map<const anim::Rig*, Model> models;
  json::Json about;
};

Result<Edition> read_edition(const ReadPreview& read, const fs::path& file) {
  Result<Preview> preview = read();
  if (!preview) return preview.error();
  Edition edition{*std::move(preview)};
  json::Json clips = json::Json::array();
  for (const Preview::Take& take : edition.preview.takes) {
    const anim::Rig* rig = take.rig.rig.get();
    if (!edition.models.contains(rig)) edition.models.emplace(rig, Model::of(take.rig.name, *rig));
    clips.push_back(take_json(take));
  }
  edition.about = {{"kind", "file"},
                   {"title", file.filename().string()},
                   {"clips", std::move(clips)},
                   {"warnings", edition.preview.warnings}};
  return edition;
}

json::Json details_of(const Preview::Take& take, double time) {
  const anim::Clip& clip = *take.clip;
  const TrackState track{.track = take.name,
                         .clip = take.name,
                         .time = time,
                         .duration = clip.duration,
                         .weight = 1,
                         .priority = clip.priority,
                         .looped = clip.looped};
  const Influence influence{take.name, &clip, static_cast<float>(time)};
  Details details(take.rig.name, {&track, 1});
  details.set_drivers(*take.rig.rig, {&influence, 1}, Ties::kLatest, {});
  const auto passed = std::ranges::upper_bound(clip.markers, time, {}, &Marker::time);
  const std::span<const Marker> markers(clip.markers.begin(), passed);
  for (const Marker& marker : markers.last(std::min(markers.size(), kEventsShown)))
    details.add_event(event_json({.kind = EventKind::kMarker,
                                  .time = marker.time,
                                  .name = marker.name,
                                  .value = marker.value}));
  return std::move(details).finish();
}

class FileSource final : public Source {
 public:
  FileSource(std::vector<fs::path> files, ReadPreview read, Stamps stamps, Edition edition)
      : files_(std::move(files)),
        read_(std::move(read)),
        seen_(stamps),
        read_at_(std::move(stamps)),
        edition_(std::move(edition)) {}

  Duration update(Instant /*now*/) override {
    if (reading_.valid() && reading_.wait_for(Duration(0)) == std::future_status::ready)
      take_up(reading_.get());
    // A save is read once it has stood for one interval, and so is most likely whole.
    const Stamps stamps = stamps_of(files_);
    if (!reading_.valid() && stamps == seen_ && stamps != read_at_) {
      read_at_ = stamps;
      reading_ =
          std::async(std::launch::async, [this] { return read_edition(read_, files_.front()); });
    }
    seen_ = stamps;
    return kWatchInterval;
  }

  void show(const Query& query, Instant /*now*/, Frame& frame) override {
    const std::vector<Preview::Take>& takes = edition_.preview.takes;
    const auto named = std::ranges::find(takes, query.clip, &Preview::Take::name);
    const Preview::Take& take = named != takes.end() ? *named : takes.front();
    const anim::Rig& rig = *take.rig.rig;
    const double time = std::clamp(query.time, 0.0, take.clip->duration);
    const anim::Pose pose = anim::sample(*take.clip, rig, time);

    frame.set_about(edition_.about);
    frame.add_character(take.rig.name, edition_.models.at(&rig),
                        {{}, world_pose(rig, pose), pose.properties()});
    frame.state() = {{"time", time}, {"clip", take.name}, {"reloads", reloads_}};
    if (failure_)
      frame.state()["problem"] =
          failure_->message + ". This is the last version that could be read.";
    if (query.details) frame.state()["details"] = details_of(take, time);
  }

 private:
  void take_up(Result<Edition> edition) {
    if (!edition) {
      failure_ = edition.error();
      return;
    }
    edition_ = *std::move(edition);
    failure_.reset();
    ++reloads_;
  }

  std::vector<fs::path> files_;
  ReadPreview read_;
  Stamps seen_;
  Stamps read_at_;
  Edition edition_;
  std::optional<Error> failure_;
  std::uint64_t reloads_ = 0;
  std::future<Result<Edition>> reading_;  // Last, so that it is waited for before the rest goes.
};

}  // namespace

Result<std::unique_ptr<Source>> open_file(std::vector<fs::path> files, ReadPreview read) {
  Stamps stamps = stamps_of(files);
  Result<Edition> edition = read_edition(read, files.front());
  if (!edition) return edition.error();
  return std::unique_ptr<Source>(std::make_unique<FileSource>(
      std::move(files), std::move(read), std::move(stamps), *std::move(edition)));
}

}  // namespace posewire::view
