#include "tools/view/details.h"

#include <cmath>

namespace posewire::view {
namespace {

std::string track_json(const TrackState& track) {
  return json::JsonObject()
      .text("name", track.track)
      .text("clip", track.clip)
      .text("priority", anim::name_of(track.priority))
      .number("weight", track.weight)
      .number("time", track.time)
      .number("duration", track.duration)
      .number("speed", track.speed)
      .flag("looped", track.looped)
      .flag("additive", track.additive)
      .flag("playing", track.playing)
      .str();
}

std::string driver_json(const Driver& driver, std::span<const Influence> influences) {
  json::JsonObject object;
  object.text("track", influences[driver.influence].track);
  for (const auto& [part, share] :
       {std::pair("rotation", driver.rotation), std::pair("translation", driver.translation),
        std::pair("scale", driver.scale)}) {
    if (share >= 0) object.number(part, std::round(share * 1000.0) / 1000);
  }
  return object.str();
}

}  // namespace

std::string event_json(const Event& event) {
  return json::JsonObject()
      .text("kind", name_of(event.kind))
      .number("time", event.time)
      .text("track", event.track)
      .text("name", event.name)
      .text("value", event.value)
      .str();
}

Details::Details(std::string_view character, std::span<const TrackState> tracks) {
  json::JsonArray listed;
  for (const TrackState& track : tracks) listed.raw(track_json(track));
  object_.text("character", character).raw("tracks", listed.str());
}

void Details::set_drivers(const anim::Rig& rig, std::span<const Influence> influences, Ties ties,
                          const anim::JointSet& overridden) {
  const std::vector<std::vector<Driver>> drivers = find_drivers(rig, influences, ties);
  json::JsonArray joints;
  for (std::size_t joint = 0; joint < drivers.size(); ++joint) {
    json::JsonArray listed;
    for (const Driver& driver : drivers[joint]) listed.raw(driver_json(driver, influences));
    joints.raw(json::JsonObject()
                   .raw("drivers", listed.str())
                   .flag("overridden", overridden[joint])
                   .str());
  }
  object_.raw("joints", joints.str());
}

}  // namespace posewire::view
