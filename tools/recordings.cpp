#include "tools/recordings.h"

#include <algorithm>
#include <map>

#include "common/base/error.h"
#include "common/base/text.h"
#include "server/content/json/dump.h"
#include "server/content/recording/scene.h"
#include "server/support/cli/output.h"

namespace posewire::tools {
namespace {

using recording::Replay;

Result<Replay> open_recording(const std::filesystem::path& file) {
  Result<Replay> replay = Replay::open(file);
  if (replay && replay->cut_short()) {
    cli::note(fmt::format("warning: {}: {}; it plays up to {:.3f} s", file.string(),
                          *replay->cut_short(),
                          to_seconds(replay->rate().time_of(replay->last_tick()))));
  }
  return replay;
}

// Everything that is in a recording at any time.
struct Census {
  struct Stay {
    std::string name;
    std::string rig;
    double from = 0;
    double to = 0;
  };

  std::map<std::uint64_t, Stay> characters;
  std::map<state::AssetId, std::pair<std::string, double>> clips;  // Names and durations.
};

Result<Census> take_census(Replay& replay) {
  Census census;
  const auto note_clip = [&](const state::Playable& clip) {
    census.clips.try_emplace(clip.info->id, clip.info->name, clip.info->duration);
  };
  for (Tick tick = replay.first_tick(); tick <= replay.last_tick(); ++tick) {
    const RoomTime time = replay.rate().time_of(tick);
    if (const Status sought = replay.seek(time); !sought) return sought.error();
    for (const recording::RecordedCharacter& character : replay.characters()) {
      const auto [stay, is_new] = census.characters.try_emplace(character.id());
      if (is_new) stay->second = {character.name(), character.rig_name(), to_seconds(time)};
      stay->second.to = to_seconds(time);
      character.timeline().for_each_at(
          time, [&](const state::Track& track) { state::for_each_clip(track, note_clip); });
    }
  }
  return census;
}

std::string census_json(const Replay& replay, const Census& census) {
  json::Json characters = json::Json::array();
  for (const auto& [id, stay] : census.characters) {
    characters.push_back(
        {{"name", stay.name}, {"rig", stay.rig}, {"from", stay.from}, {"to", stay.to}});
  }
  json::Json clips = json::Json::array();
  for (const auto& [id, clip] : census.clips) {
    clips.push_back({{"name", clip.first}, {"duration", clip.second}});
  }
  return json::dump({{"tick_rate", replay.rate().per_second()},
                     {"from", to_seconds(replay.rate().time_of(replay.first_tick()))},
                     {"to", to_seconds(replay.rate().time_of(replay.last_tick()))},
                     {"complete", !replay.cut_short()},
                     {"characters", std::move(characters)},
                     {"clips", std::move(clips)}}) +
         "\n";
}

std::string census_tables(const Replay& replay, const Census& census) {
  constexpr auto kRight = cli::Table::Align::kRight;
  const auto seconds = [](double value) { return fmt::format("{:.3f}", value); };
  cli::Table characters({{"Character"}, {"Rig"}, {"From", kRight}, {"To", kRight}});
  for (const auto& [id, stay] : census.characters) {
    characters.add_row({stay.name, stay.rig, seconds(stay.from), seconds(stay.to)});
  }
  cli::Table clips({{"Clip"}, {"Seconds", kRight}});
  for (const auto& [id, clip] : census.clips) clips.add_row({clip.first, seconds(clip.second)});
  return fmt::format("Recording from {:.3f} to {:.3f} s, at {} ticks a second\n\n{}\n{}",
                     to_seconds(replay.rate().time_of(replay.first_tick())),
                     to_seconds(replay.rate().time_of(replay.last_tick())),
                     replay.rate().per_second(),
                     census.characters.empty() ? "No characters\n" : characters.text(),
                     census.clips.empty() ? "No clips\n" : clips.text());
}

}  // namespace

Status inspect_recording(const std::filesystem::path& file, bool json) {
  Result<Replay> replay = open_recording(file);
  if (!replay) return replay.error();
  const Result<Census> census = take_census(*replay);
  if (!census) return census.error();
  cli::print(json ? census_json(*replay, *census) : census_tables(*replay, *census));
  return {};
}

void ExcerptFlags::declare(CLI::App& app) {
  constexpr cli::Range kRoomSeconds{0, 2e9};
  cli::add_number(app, "--from", from_, "Begin a recording at this time on the room's clock",
                  kRoomSeconds)
      ->type_name("SECONDS");
  cli::add_number(app, "--to", to_, "End a recording at this time", kRoomSeconds)
      ->type_name("SECONDS");
  app.add_option("--character", characters_, "Only this character of a recording; may be repeated")
      ->type_name("NAME");
}

Status ExcerptFlags::convert(const std::filesystem::path& file,
                             const std::filesystem::path& output) const {
  Result<Replay> replay = open_recording(file);
  if (!replay) return replay.error();
  const TickRate rate = replay->rate();
  recording::Excerpt excerpt{replay->first_tick(), replay->last_tick(), characters_};
  if (from_) {
    excerpt.first = std::max(excerpt.first, rate.at_or_after(RoomTime(from_seconds(*from_))));
  }
  if (to_) {
    const RoomTime end = RoomTime(from_seconds(*to_)) + TickRate::kSlack;
    excerpt.last = std::min(excerpt.last, rate.at_or_before(end));
  }
  if (excerpt.first > excerpt.last) {
    return invalid("{}: no tick is in that time; the recording is from {:.3f} to {:.3f} s",
                   printable(file.string()), to_seconds(rate.time_of(replay->first_tick())),
                   to_seconds(rate.time_of(replay->last_tick())));
  }
  const Result<recording::Scene> scene = recording::scene_of(*replay, excerpt);
  if (!scene) return scene.error();
  const Result<std::vector<std::string>> warnings = formats::export_scene(output, scene->actors);
  if (!warnings) return warnings.error();
  for (const std::string& warning : *warnings) cli::note("warning: " + warning);
  if (const glm::dvec3 origin = scene->origin; origin != glm::dvec3(0)) {
    cli::note(fmt::format("warning: positions are relative to {}, {}, {}, to keep them precise",
                          origin.x, origin.y, origin.z));
  }
  return {};
}

}  // namespace posewire::tools
