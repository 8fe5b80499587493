#include "tools/view/recording_source.h"

#include <algorithm>
#include <utility>

#include "server/content/recording/replay.h"
#include "tools/view/details.h"
#include "tools/view/event_index.h"
#include "tools/view/wardrobe.h"

namespace posewire::view {
namespace {

constexpr Tick kEventSeconds = 10;  // How far back a character's events are listed.

class RecordingSource final : public Source {
 public:
  // The index needs a replay of its own.
  RecordingSource(recording::Replay replay, recording::Replay indexed, Wardrobe wardrobe,
                  std::string title)
      : replay_(std::move(replay)),
        index_(std::move(indexed)),
        wardrobe_(std::move(wardrobe)),
        title_(std::move(title)) {}

  Duration update(Instant now) override {
    wardrobe_.update(now);
    return FileStamps::kInterval;
  }

  Result<std::string> fetch(const Wanted& wanted) override {
    if (const auto* mesh = std::get_if<MeshWanted>(&wanted))
      return content_of(wardrobe_.find_mesh(mesh->id));
    if (const auto* events = std::get_if<EventsWanted>(&wanted))
      return json::dump(index_.search(events->words, events->time));
    return Source::fetch(wanted);
  }

  void show(const Query& query, Instant /*now*/, Frame& frame) override {
    const Status sought = replay_.seek(RoomTime(from_seconds(query.time)));
    about_ = describe();
    frame.set_about(about_);
    frame.state() = {{"time", to_seconds(replay_.time())}, {"events", index_.version()}};
    if (!sought) frame.state()["problem"] = sought.error().message;
    constexpr std::size_t kMostValues = 1 << 22;  // Joints and properties, in one frame.
    std::size_t values = 0;
    for (const recording::RecordedCharacter& character : replay_.characters()) {
      values += character.rig()->joints().size() + character.rig()->properties().size();
      if (values > kMostValues) {
        frame.state()["problem"] = "There are too many characters to draw them all.";
        break;
      }
      character.pose(pose_);
      const Model& model = wardrobe_.model_of(character.rig_name(), character.rig());
      frame.add_character(character.name(), model,
                          {character.root(), pose_, query.shapes_of(model)});
      if (query.details && character.name() == query.character)
        frame.state()["details"] = details_of(character);
    }
  }

 private:
  double seconds_at(Tick tick) const { return to_seconds(replay_.rate().time_of(tick)); }

  json::Json describe() const {
    std::vector<std::string> warnings = wardrobe_.warnings();
    if (const std::optional<std::string>& cause = replay_.cut_short())
      warnings.push_back("The recording ends early: " + *cause);
    return {{"kind", "recording"},
            {"title", title_},
            {"start", seconds_at(replay_.first_tick())},
            {"end", seconds_at(replay_.last_tick())},
            {"tickRate", replay_.rate().per_second()},
            {"warnings", warnings}};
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
  EventIndex index_;
  Wardrobe wardrobe_;
  std::string title_;
  json::Json about_;
  anim::Pose pose_;
  std::optional<Tick> events_second_;
  std::vector<recording::RecordedEvent> events_;
};

}  // namespace

Result<std::unique_ptr<Source>> open_recording(const std::filesystem::path& file,
                                               std::vector<std::filesystem::path> assets) {
  Result<recording::Replay> replay = recording::Replay::open(file);
  if (!replay) return replay.error();
  Result<recording::Replay> indexed = recording::Replay::open(file);
  if (!indexed) return indexed.error();
  Result<Wardrobe> wardrobe = Wardrobe::open(std::move(assets));
  if (!wardrobe) return wardrobe.error();
  return std::unique_ptr<Source>(std::make_unique<RecordingSource>(
      *std::move(replay), *std::move(indexed), *std::move(wardrobe), file.filename().string()));
}

}  // namespace posewire::view
