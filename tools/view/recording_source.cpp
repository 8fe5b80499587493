#include "tools/view/recording_source.h"

#include <algorithm>
#include <map>
#include <utility>

#include "server/content/recording/replay.h"
#include "tools/view/details.h"

namespace posewire::view {
namespace {

constexpr Tick kEventSeconds = 10;  // How far back a character's events are listed.

class RecordingSource final : public Source {
 public:
  RecordingSource(recording::Replay replay, const std::string& title) : replay_(std::move(replay)) {
    json::JsonArray warnings;
    if (replay_.cut_short()) warnings.text("The recording ends early: " + *replay_.cut_short());
    about_ = json::JsonObject()
                 .text("kind", "recording")
                 .text("title", title)
                 .number("start", seconds_at(replay_.first_tick()))
                 .number("end", seconds_at(replay_.last_tick()))
                 .number("tickRate", replay_.rate().per_second())
                 .raw("warnings", warnings.str())
                 .str();
  }

  Duration update(Instant /*now*/) override { return std::chrono::milliseconds(200); }

  void show(const Query& query, Instant /*now*/, Frame& frame) override {
    const Status sought = replay_.seek(RoomTime(from_seconds(query.time)));
    frame.set_about(about_);
    frame.state().number("time", to_seconds(replay_.time()));
    if (!sought) frame.state().text("problem", sought.error().message);
    constexpr std::size_t kMostValues = 1 << 22;  // Joints and properties, in one frame.
    std::size_t values = 0;
    for (const recording::Figure& figure : replay_.characters()) {
      values += figure.rig()->joints().size() + figure.rig()->properties().size();
      if (values > kMostValues) {
        frame.state().text("problem", "There are too many characters to draw them all.");
        break;
      }
      const Placement root = figure.root();
      figure.pose(pose_);
      frame.add_character(
          figure.name(), model_of(figure),
          {to_plain(root.position), world_pose(*figure.rig(), pose_, root), pose_.properties()});
      if (query.details && figure.name() == query.character)
        frame.state().raw("details", details_of(figure));
    }
  }

 private:
  double seconds_at(Tick tick) const { return to_seconds(replay_.rate().time_of(tick)); }

  const Model& model_of(const recording::Figure& figure) {
    if (!models_.contains(figure.rig_id()))
      models_.emplace(figure.rig_id(), Model::of(figure.rig_name(), *figure.rig()));
    return models_.at(figure.rig_id());
  }

  // Reads the events around a tick, unless those of the same second are still at hand.
  void read_events(Tick tick) {
    const Tick rate = replay_.rate().per_second();
    const Tick second = tick / rate;
    if (std::exchange(events_second_, second) == second) return;
    auto read = replay_.events((second - kEventSeconds) * rate, (second + 1) * rate);
    events_ = read ? *std::move(read) : std::vector<recording::RecordedEvent>();
  }

  std::string details_of(const recording::Figure& figure) {
    const RoomTime time = replay_.time();
    std::vector<TrackState> states;
    figure.timeline().states_at(time, states);
    Details details(figure.name(), states);
    details.set_drivers(*figure.rig(), influences_at(figure.timeline(), time), figure.ties(),
                        figure.departed_joints());

    const Tick tick = replay_.rate().at_or_before(time + TickRate::kSlack);
    read_events(tick);
    std::vector<Event> past;
    for (const recording::RecordedEvent& event : events_) {
      if (event.character_id == figure.id() && event.tick <= tick)
        past.push_back({event.kind, seconds_at(event.tick), event.character, event.track,
                        event.name, event.value});
    }
    for (const Event& event : std::span(past).last(std::min(past.size(), kEventsShown)))
      details.add_event(event_json(event));
    return details.str();
  }

  recording::Replay replay_;
  std::string about_;
  std::map<state::AssetId, Model> models_;
  anim::Pose pose_;
  std::optional<Tick> events_second_;
  std::vector<recording::RecordedEvent> events_;
};

}  // namespace

Result<std::unique_ptr<Source>> open_recording(const std::filesystem::path& file) {
  Result<recording::Replay> replay = recording::Replay::open(file);
  if (!replay) return replay.error();
  return std::unique_ptr<Source>(
      std::make_unique<RecordingSource>(*std::move(replay), file.filename().string()));
}

}  // namespace posewire::view
