#include "tools/simulate/report.h"

#include <cmath>
#include <map>

#include "server/content/json/dump.h"

namespace posewire::sim {
namespace {

using json::Json;

// To a ten-millionth, which is under a float's precision at a metre, and keeps the lines short.
double rounded(double value) {
  return std::round(value * 1e7) / 1e7 + 0.0;
}

Json transform_json(const WorldTransform& joint) {
  const auto& [position, rotation, scale] = joint;
  return {rounded(position.x), rounded(position.y), rounded(position.z), rounded(rotation.x),
          rounded(rotation.y), rounded(rotation.z), rounded(rotation.w)};
}

// Members are appended, here and for joints, since looking each one up would be quadratic.
Json properties_json(const Report::PoseLine& pose) {
  std::map<std::string_view, Json::object_t> targets;
  for (std::size_t index = 0; index < pose.properties.size(); ++index) {
    const auto& [target, name] = pose.property_names[index];
    targets[target].emplace_back(name, rounded(pose.properties[index]));
  }
  return Json::object_t(targets.begin(), targets.end());
}

}  // namespace

double Report::after_start(double room_seconds) const {
  return rounded(room_seconds - start_);
}

void Report::pose(std::string_view who, RoomTime time, const PoseLine& pose) const {
  Json::object_t joints;
  joints.reserve(pose.joints.size());
  for (std::size_t index = 0; index < pose.joints.size(); ++index) {
    joints.emplace_back(pose.joint_names[index], transform_json(pose.joints[index]));
  }
  Json tracks = Json::array();
  for (const TrackState& track : pose.tracks) {
    tracks.push_back(
        {{"track", track.track}, {"time", rounded(track.time)}, {"weight", rounded(track.weight)}});
    if (!track.state.empty()) tracks.back()["state"] = track.state;
  }
  output_(json::dump({{"type", "pose"},
                      {"who", who},
                      {"time", after_start(to_seconds(time))},
                      {"character", pose.character},
                      {"joints", std::move(joints)},
                      {"properties", properties_json(pose)},
                      {"tracks", std::move(tracks)},
                      {"lag", rounded(pose.lag)}}));
}

void Report::event(std::string_view who, const Event& event) const {
  // Comings and goings differ from viewer to viewer, so they are kept apart from the tracks'
  // events.
  const bool of_track = event.kind != EventKind::kEntered && event.kind != EventKind::kLeft;
  Json line{{"type", of_track ? "event" : "interest"},
            {"who", who},
            {"time", after_start(event.time)},
            {"character", event.character},
            {"event", name_of(event.kind)}};
  if (of_track) line["track"] = event.track;
  if (event.kind == EventKind::kState) line["name"] = event.name;
  if (event.kind == EventKind::kMarker) {
    line.update({{"name", event.name},
                 {"value", event.value},
                 {"weight", rounded(event.weight)},
                 {"stopping", event.stopping}});
  }
  output_(json::dump(std::move(line)));
}

void Report::outcome(std::size_t step, const Outcome& outcome, bool is_ray) const {
  if (!outcome.refusal && !is_ray) return;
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
