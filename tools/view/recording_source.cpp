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
    std::vector<std::string> warnings;
    if (replay_.cut_short())
      warnings.push_back("The recording ends early: " + *replay_.cut_short());
    about_ = {{"kind", "recording"},
              {"title", title},
              {"start", seconds_at(replay_.first_tick())},
              {"end", seconds_at(replay_.last_tick())},
              {"tickRate", replay_.rate().per_second()},
              {"warnings", warnings}};
  }

  Duration update(Instant /*now*/) override { return std::chrono::milliseconds(200); }

  void show(const Query& query, Instant /*now*/, Frame& frame) override {
    const Status sought = replay_.seek(RoomTime(from_seconds(query.time)));
    frame.set_about(about_);
    frame.state()["time"] = to_seconds(replay_.time());
    if (!sought) frame.state()["problem"] = sought.error().message;
    constexpr std::size_t kMostValues = 1 << 22;  // Joints and properties, in one frame.
    std::size_t values = 0;
    for (const recording::RecordedCharacter& character : replay_.characters()) {
      values += character.rig()->joints().size() + character.rig()->properties().size();
      if (values > kMostValues) {
        frame.state()["problem"] = "There are too many characters to draw them all.";
        break;
      }
      const Placement root = character.root();
      character.pose(pose_);
      frame.add_character(
          character.name(), model_of(character),
          {to_plain(root.position), world_pose(*character.rig(), pose_, root), pose_.properties()});
      if (query.details && character.name() == query.character)
        frame.state()["details"] = details_of(character);
    }
  }

 private:
  double seconds_at(Tick tick) const { return to_seconds(replay_.rate().time_of(tick)); }

  const Model& model_of(const recording::RecordedCharacter& character) {
    if (!models_.contains(character.rig_id()))
      models_.emplace(character.rig_id(), Model::of(character.rig_name(), *character.rig()));
    return models_.at(character.rig_id());
  }

  // Reads the events around a tick, unless those of the same second are still at hand.
  void read_events(Tick tick) {
    const Tick rate = replay_.rate().per_second();
    const Tick second = tick / rate;
    if (std::exchange(events_second_, second) == second) return;
    auto read = replay_.events((second - kEventSeconds) * rate, (second + 1) * rate);
    events_ = read ? *std::move(read) : std::vector<recording::RecordedEvent>();
  }

  json::Json details_of(const recording::RecordedCharacter& character) {
    const RoomTime time = replay_.time();
    std::vector<TrackState> states;
    character.timeline().states_at(time, states);
    Details details(character.name(), states);
    details.set_drivers(*character.rig(), influences_at(character.timeline(), time),
                        character.ties(), character.overridden_joints());

    const Tick tick = replay_.rate().at_or_before(time + TickRate::kSlack);
    read_events(tick);
    std::vector<Event> past;
    for (const recording::RecordedEvent& event : events_) {
      if (event.character_id == character.id() && event.tick <= tick)
        past.push_back({event.kind, seconds_at(event.tick), event.character, event.track,
                        event.name, event.value});
    }
    for (const Event& event : std::span(past).last(std::min(past.size(), kEventsShown)))
      details.add_event(event_json(event));
    return std::move(details).finish();
  }

  recording::Replay replay_;
  json::Json about_;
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
