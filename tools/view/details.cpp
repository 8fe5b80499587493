#include "tools/view/details.h"

#include <cmath>

namespace posewire::view {
namespace {

using json::Json;

Json track_json(const TrackState& track) {
  return {{"name", track.track},
          {"clip", track.clip},
          {"priority", anim::name_of(track.priority)},
          {"weight", track.weight},
          {"time", track.time},
          {"duration", track.duration},
          {"speed", track.speed},
          {"looped", track.looped},
          {"additive", track.additive},
          {"playing", track.playing},
          {"state", track.state}};
}

Json driver_json(const Driver& driver, std::span<const Influence> influences) {
  Json object{{"track", influences[driver.influence].track}};
  for (const auto& [part, share] :
       {std::pair("rotation", driver.rotation), std::pair("translation", driver.translation),
        std::pair("scale", driver.scale)}) {
    if (share >= 0) object[part] = std::round(share * 1000.0) / 1000;
  }
  return object;
}

}  // namespace

Json event_json(const Event& event) {
  return {{"kind", name_of(event.kind)},
          {"time", event.time},
          {"track", event.track},
          {"name", event.name},
          {"value", event.value}};
}

Details::Details(std::string_view character, std::span<const TrackState> tracks)
    : object_{{"character", character}, {"tracks", Json::array()}, {"events", Json::array()}} {
  for (const TrackState& track : tracks) object_["tracks"].push_back(track_json(track));
}

void Details::set_drivers(const anim::Rig& rig, std::span<const Influence> influences, Ties ties,
                          const anim::JointSet& overridden) {
  const std::vector<std::vector<Driver>> drivers = find_drivers(rig, influences, ties);
  Json& joints = object_["joints"] = Json::array();
  for (std::size_t joint = 0; joint < drivers.size(); ++joint) {
    Json listed = Json::array();
    for (const Driver& driver : drivers[joint]) listed.push_back(driver_json(driver, influences));
    joints.push_back({{"drivers", std::move(listed)}, {"overridden", overridden[joint]}});
  }
}

}  // namespace posewire::view
