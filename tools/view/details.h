// What the page's inspector shows of the selected character.
#pragma once

#include <posewire/events.h>

#include <span>
#include <string>
#include <string_view>

#include "server/content/json/dump.h"
#include "tools/view/drivers.h"

namespace posewire::view {

inline constexpr std::size_t kEventsShown = 40;

json::Json event_json(const Event& event);

class Details {
 public:
  Details(std::string_view character, std::span<const TrackState> tracks);

  void set_drivers(const anim::Rig& rig, std::span<const Influence> influences, Ties ties,
                   const anim::JointSet& overridden);
  void add_event(json::Json event) { object_["events"].push_back(std::move(event)); }  // In order.

  json::Json finish() && { return std::move(object_); }

 private:
  json::Json object_;
};

}  // namespace posewire::view
