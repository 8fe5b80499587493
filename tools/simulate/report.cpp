#include "tools/simulate/report.h"

#include <array>
#include <cmath>
#include <map>

#include "server/content/json/json_text.h"

namespace posewire::sim {
namespace {

using json::JsonObject;

// To a ten-millionth, which is under a float's precision at a metre, and keeps the lines short.
double rounded(double value) {
  return std::round(value * 1e7) / 1e7 + 0.0;
}

JsonObject line(std::string_view type) {
  return std::move(JsonObject().text("type", type));
}

std::string transform_text(const WorldTransform& joint) {
  const auto& [position, rotation, scale] = joint;
  json::JsonArray numbers;
  for (const double value : std::array<double, 7>{position.x, position.y, position.z, rotation.x,
                                                  rotation.y, rotation.z, rotation.w}) {
    numbers.number(rounded(value));
  }
  return numbers.str();
}

std::string properties_text(const Report::PoseLine& pose) {
  std::map<std::string_view, JsonObject> targets;
  for (std::size_t index = 0; index < pose.properties.size(); ++index) {
    const auto& [target, name] = pose.property_names[index];
    targets[target].number(name, rounded(pose.properties[index]));
  }
  JsonObject all;
  for (const auto& [target, values] : targets) all.raw(target, values.str());
  return all.str();
}

}  // namespace

double Report::after_start(double room_seconds) const {
  return rounded(room_seconds - start_);
}

void Report::pose(std::string_view who, RoomTime time, const PoseLine& pose) const {
  JsonObject joints;
  for (std::size_t index = 0; index < pose.joints.size(); ++index) {
    joints.raw(pose.joint_names[index], transform_text(pose.joints[index]));
  }
  json::JsonArray tracks;
  for (const TrackState& track : pose.tracks) {
    tracks.raw(JsonObject()
                   .text("track", track.track)
                   .number("time", rounded(track.time))
                   .number("weight", rounded(track.weight))
                   .str());
  }
  output_(line("pose")
              .text("who", who)
              .number("time", after_start(to_seconds(time)))
              .text("character", pose.character)
              .raw("joints", joints.str())
              .raw("properties", properties_text(pose))
              .raw("tracks", tracks.str())
              .number("lag", rounded(pose.lag))
              .str());
}

void Report::event(std::string_view who, const Event& event) const {
  // Comings and goings differ from viewer to viewer, so they are kept apart from the tracks'
  // events.
  const bool of_track = event.kind != EventKind::kEntered && event.kind != EventKind::kLeft;
  JsonObject out = line(of_track ? "event" : "interest");
  out.text("who", who)
      .number("time", after_start(event.time))
      .text("character", event.character)
      .text("event", name_of(event.kind));
  if (of_track) out.text("track", event.track);
  if (event.kind == EventKind::kMarker) out.text("name", event.name).text("value", event.value);
  output_(out.str());
}

void Report::outcome(std::size_t step, const Outcome& outcome, bool is_ray) const {
  if (!outcome.refusal && !is_ray) return;
  JsonObject out = line(outcome.refusal ? "refused" : outcome.hit ? "hit" : "miss");
  out.whole("step", step);
  if (outcome.refusal) out.text("reason", outcome.refusal->message);
  if (const auto& hit = outcome.hit) {
    out.text("character", hit->character)
        .text("joint", hit->joint)
        .number("distance", rounded(hit->distance));
  }
  output_(out.str());
}

void Report::closed(std::string_view who, RoomTime time, const Error& reason) const {
  output_(line("closed")
              .text("who", who)
              .number("time", after_start(to_seconds(time)))
              .text("reason", reason.message)
              .str());
}

void Report::summary(std::string_view who, const Summary& summary) const {
  const Histogram& error = summary.display.error();
  const std::string quantiles = JsonObject()
                                    .number("p50", rounded(error.quantile(0.5)))
                                    .number("p99", rounded(error.quantile(0.99)))
                                    .number("max", rounded(error.max()))
                                    .str();
  output_(line("summary")
              .text("who", who)
              .whole("bytes", summary.bytes)
              .whole("asset_bytes", summary.asset_bytes)
              .number("delay", rounded(summary.delay.mean()))
              .number("starved", rounded(summary.display.starved()))
              .raw("error", quantiles)
              .str());
}

}  // namespace posewire::sim
