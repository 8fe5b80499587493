#include "server/content/json/room_json.h"

#include <cmath>
#include <map>

namespace posewire::json {

double rounded(double value) {
  return std::round(value * 1e7) / 1e7 + 0.0;
}

// Members are appended, since looking each one up would be quadratic.
void add_pose(const Snapshot& snapshot, Json& out) {
  Json::object_t joints;
  joints.reserve(snapshot.joints.size());
  for (const Snapshot::Joint& joint : snapshot.joints) {
    const auto& [at, turn, scale] = joint.world;
    joints.emplace_back(joint.name,
                        Json{rounded(at.x), rounded(at.y), rounded(at.z), rounded(turn.x),
                             rounded(turn.y), rounded(turn.z), rounded(turn.w)});
  }
  std::map<std::string_view, Json::object_t> targets;
  for (const auto& [target, name, value] : snapshot.properties)
    targets[target].emplace_back(name, rounded(value));
  Json tracks = Json::array();
  for (const TrackState& track : snapshot.tracks) {
    tracks.push_back(
        {{"track", track.track}, {"time", rounded(track.time)}, {"weight", rounded(track.weight)}});
    if (!track.state.empty()) tracks.back()["state"] = track.state;
  }
  out["joints"] = std::move(joints);
  out["properties"] = Json::object_t(targets.begin(), targets.end());
  out["tracks"] = std::move(tracks);
}

void add_event(const Event& event, Json& out) {
  const bool of_viewer =
      event.kind == EventKind::kViewerJoined || event.kind == EventKind::kViewerLeft;
  if (!of_viewer) out["character"] = event.character;
  out["event"] = name_of(event.kind);
  if (of_viewer) out.update({{"viewer", event.name}, {"role", event.value}});
  if (!event.track.empty()) out["track"] = event.track;
  if (event.kind == EventKind::kState) out["name"] = event.name;
  if (event.kind == EventKind::kRootMotion)
    out["travel"] = {rounded(event.travel.x), rounded(event.travel.y), rounded(event.travel.z)};
  if (event.turn != 0) out["turn"] = rounded(event.turn);
  if (event.kind == EventKind::kMarker) {
    out.update({{"name", event.name},
                {"value", event.value},
                {"weight", rounded(event.weight)},
                {"stopping", event.stopping}});
  }
}

}  // namespace posewire::json
