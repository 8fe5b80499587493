#include "tools/simulate/report.h"

#include <cmath>
#include <map>

#include "server/content/json/dump.h"
#include "server/content/json/room_json.h"

namespace posewire::sim {
namespace {

using json::Json;

using json::rounded;

}  // namespace

double Report::after_start(double room_seconds) const {
  return rounded(room_seconds - start_);
}

void Report::pose(std::string_view who, RoomTime time, const PoseLine& pose) const {
  Snapshot snapshot{.tracks = {pose.tracks.begin(), pose.tracks.end()}};
  for (std::size_t index = 0; index < pose.joints.size(); ++index)
    snapshot.joints.push_back({.name = pose.joint_names[index], .world = pose.joints[index]});
  for (std::size_t index = 0; index < pose.properties.size(); ++index) {
    const auto& [target, name] = pose.property_names[index];
    snapshot.properties.push_back({target, name, pose.properties[index]});
  }
  Json line{{"type", "pose"},
            {"who", who},
            {"time", after_start(to_seconds(time))},
            {"character", pose.character}};
  json::add_pose(snapshot, line);
  line["lag"] = rounded(pose.lag);
  if (pose.travel) {
    const auto& [travel, turn] = *pose.travel;
    line["travel"] = {rounded(travel.x), rounded(travel.y), rounded(travel.z), rounded(turn)};
  }
  output_(json::dump(std::move(line)));
}

void Report::event(std::string_view who, const Event& event) const {
  // Comings and goings differ from viewer to viewer, so they are kept apart from the tracks'
  // events.
  const bool of_track = event.kind != EventKind::kEntered && event.kind != EventKind::kLeft;
  Json line{
      {"type", of_track ? "event" : "interest"}, {"who", who}, {"time", after_start(event.time)}};
  json::add_event(event, line);
  output_(json::dump(std::move(line)));
}

void Report::outcome(std::size_t step, const Outcome& outcome, bool is_ray) const {
  if (!outcome.warning.empty())
    output_(json::dump({{"type", "warning"}, {"step", step}, {"reason", outcome.warning}}));
  for (const auto& [character, joint, time, at] : outcome.strikes) {
    output_(json::dump({{"type", "hit"},
                        {"step", step},
                        {"character", character},
                        {"joint", joint},
                        {"time", after_start(time)},
                        {"position", {rounded(at.x), rounded(at.y), rounded(at.z)}}}));
  }
  if (!outcome.strikes.empty() || (!outcome.refusal && !is_ray)) return;
  Json line{{"type", outcome.refusal ? "refused" : outcome.hit ? "hit" : "miss"}, {"step", step}};
  if (outcome.refusal) line["reason"] = outcome.refusal->message;
  if (const auto& hit = outcome.hit) {
    line.update({{"character", hit->character},
                 {"joint", hit->joint},
                 {"distance", rounded(hit->distance)}});
  }
  output_(json::dump(std::move(line)));
}

void Report::closed(std::string_view who, RoomTime time, const Error& reason) const {
  output_(json::dump({{"type", "closed"},
                      {"who", who},
                      {"time", after_start(to_seconds(time))},
                      {"reason", reason.message}}));
}

void Report::summary(std::string_view who, const Summary& summary) const {
  const Histogram& error = summary.display.error();
  output_(json::dump({{"type", "summary"},
                      {"who", who},
                      {"bytes", summary.bytes},
                      {"asset_bytes", summary.asset_bytes},
                      {"delay", rounded(summary.delay.mean())},
                      {"starved", rounded(summary.display.starved())},
                      {"error",
                       {{"p50", rounded(error.quantile(0.5))},
                        {"p99", rounded(error.quantile(0.99))},
                        {"max", rounded(error.max())}}}}));
}

}  // namespace posewire::sim
