#include "tools/view/file_source.h"

#include <algorithm>
#include <map>
#include <utility>

#include "tools/view/details.h"
#include "tools/view/edition.h"
#include "tools/view/rehearsal.h"

namespace posewire::view {
namespace {

json::Json details_of(const Edition::Take& take, double time) {
  const anim::Clip& clip = *take.clip;
  const TrackState track{.track = take.name,
                         .clip = take.name,
                         .time = time,
                         .duration = clip.duration,
                         .weight = 1,
                         .priority = clip.priority,
                         .looped = clip.looped};
  const Influence influence{take.name, &clip, static_cast<float>(time)};
  Details details(take.model->name(), {&track, 1});
  details.set_drivers(*take.model->rig(), {&influence, 1}, Ties::kLatest, {});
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
  explicit FileSource(Watched<Edition> edition) : edition_(std::move(edition)) {}

  Duration update(Instant now) override {
    edition_.update(now);
    return FileStamps::kInterval;
  }

  void show(const Query& query, Instant now, Frame& frame) override {
    const Edition& edition = edition_.content();
    const json::Json& clips = edition.about["clips"];
    const bool is_listed = std::ranges::any_of(clips, [&](const json::Json& listed) {
      return listed["name"].get_ref<const std::string&>() == query.clip;
    });
    const std::string name = is_listed ? query.clip : clips.front()["name"].get<std::string>();

    frame.set_about(edition.about);
    frame.state() = {{"clip", name}, {"reloads", edition_.reloads()}};
    if (edition.has_graph(name)) {
      if (const Status shown = show_graph(name, query, now, frame); !shown)
        frame.state()["problem"] = shown.error().message;
    } else {
      show_take(*std::ranges::find(edition.takes, name, &Edition::Take::name), query, frame);
    }
    if (const std::optional<Error>& failure = edition_.failure())
      frame.state()["problem"] =
          failure->message + ". This is the last version that could be read.";
  }

  Result<std::string> fetch(const Wanted& wanted) override {
    const auto* mesh = std::get_if<MeshWanted>(&wanted);
    return mesh != nullptr ? content_of(edition_.content().find_mesh(mesh->id))
                           : Source::fetch(wanted);
  }

  std::future<Status> act(const Action& action) override {
    const auto* cue = std::get_if<Cue>(&action);
    if (cue == nullptr) return Source::act(action);
    const auto page = pages_.find(cue->page);
    if (page == pages_.end() || !page->second.rehearsal)
      return at_once(Error{ErrorCode::kConflict, "no blend or machine is playing"});
    return at_once(page->second.rehearsal->take(*cue));
  }

 private:
  struct Page {
    std::unique_ptr<Rehearsal> rehearsal;
    Instant seen_at;
  };

  static void show_take(const Edition::Take& take, const Query& query, Frame& frame) {
    const double time = std::clamp(query.time, 0.0, take.clip->duration);
    const Model& model = *take.model;
    frame.state()["time"] = time;
    const anim::Pose pose = anim::sample(*take.clip, *model.rig(), time);
    frame.add_character(model.name(), model, {{}, pose, query.shapes_of(model)});
    if (query.details) frame.state()["details"] = details_of(take, time);
    if (!query.original || !take.original) return;
    const auto& [name, staged, its_model] = *take.original;
    const anim::Pose its_pose = staged.pose_at(time);
    frame.add_character(name, its_model, {staged.root_for(its_pose, pose), its_pose});
  }

  Status show_graph(const std::string& name, const Query& query, Instant now, Frame& frame) {
    const Edition& edition = edition_.content();
    frame.state()["time"] = query.time;
    std::unique_ptr<Rehearsal>& rehearsal = visit(query.page, now).rehearsal;
    if (!rehearsal || !rehearsal->plays(*edition.set, name)) {
      auto started = Rehearsal::start(edition.set, name, rehearsal.get());
      if (!started) return started.error();
      rehearsal = *std::move(started);
    }
    const Status advanced = rehearsal->advance(query.time, query.parameters);
    const Model& model = *edition.takes.front().model;
    frame.add_character(model.name(), model, {{}, rehearsal->pose(), query.shapes_of(model)});
    frame.state()["rehearsal"] = rehearsal->json();
    if (query.details) frame.state()["details"] = rehearsal->details(model.name());
    return advanced;
  }

  // A page that has closed does not say so, so the one that has been away longest makes room.
  Page& visit(const std::string& id, Instant now) {
    constexpr std::size_t kMostPages = 16;
    if (pages_.size() == kMostPages && !pages_.contains(id)) {
      pages_.erase(std::ranges::min_element(pages_, {},
                                            [](const auto& each) { return each.second.seen_at; }));
    }
    Page& page = pages_[id];
    page.seen_at = now;
    return page;
  }

  Watched<Edition> edition_;
  std::map<std::string, Page> pages_;
};

}  // namespace

Result<std::unique_ptr<Source>> open_file(Watched<Preview>::Read read) {
  Result<Watched<Edition>> edition = Watched<Edition>::open(
      [read = std::move(read)](formats::Provenance& provenance) -> Result<Edition> {
        Result<Preview> preview = read(provenance);
        if (!preview) return preview.error();
        return Edition::prepare(*std::move(preview));
      });
  if (!edition) return edition.error();
  return std::unique_ptr<Source>(std::make_unique<FileSource>(*std::move(edition)));
}

}  // namespace posewire::view
