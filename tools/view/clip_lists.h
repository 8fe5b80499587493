#pragma once

#include <map>
#include <string>

#include "server/content/json/dump.h"
#include "tools/view/room_link.h"

namespace posewire::view {

// The clips that fit each rig of a room. It must outlive the link's calls back.
class ClipLists {
 public:
  // Asks again if the rig's list is some seconds old, since a load may have changed it. Gives a
  // number that changes when the list does.
  std::uint64_t refresh(RoomLink& link, const std::string& rig, Instant now);
  // A server of the first release answers no queries, and names only the clips that are played.
  void note_played(const std::string& rig, const TrackState& track);

  bool is_endless(const std::string& rig, const std::string& clip) const;
  json::Json json(const std::string& rig) const;

 private:
  struct List {
    std::map<std::string, double> durations;  // By name.
    std::uint64_t version = 0;
    bool is_from_server = false;
    bool is_awaited = false;
    Instant next_ask;
  };

  std::map<std::string, List> lists_;
};

}  // namespace posewire::view
