// What the page's inspector shows of the selected character.
#pragma once

#include <posewire/events.h>

#include <span>
#include <string>
#include <string_view>

#include "server/content/json/json_text.h"
#include "tools/view/drivers.h"

namespace posewire::view {

inline constexpr std::size_t kEventsShown = 40;

std::string event_json(const Event& event);

class Details {
 public:
  Details(std::string_view character, std::span<const TrackState> tracks);

  void set_drivers(const anim::Rig& rig, std::span<const Influence> influences, Ties ties,
                   const anim::JointSet& overridden);
  void add_event(std::string_view json) { events_.raw(json); }  // Oldest first.
  json::JsonObject& extras() { return object_; }

  std::string str() const { return json::JsonObject(object_).raw("events", events_.str()).str(); }

 private:
  json::JsonObject object_;
  json::JsonArray events_;
};

}  // namespace posewire::view
