#pragma once

#include <gmock/gmock.h>

#include <string>
#include <vector>

#include "tests/support/require.h"
#include "tests/support/sets.h"
#include "tests/support/stage.h"

namespace posewire::test {

// A stage at 20 ticks a second that has the set "g" too.
class GraphStage : public testing::Test, protected Stage {
 protected:
  GraphStage() { require(room().load(graph_pack())); }

  void play(const std::string& clip) { apply(Play{.clip = clip, .fade = 0}); }
  void set(const std::string& name, double value, double fade = 0) {
    apply(SetParameters{"", {{name, value}}, fade});
  }
  void load_set(std::string_view sections, const anim::Bundle& source = test_bundle()) {
    require(room().load(require(room::prepare(require(import_set("s", source, sections))))));
  }

  std::vector<TrackState> tracks_at(double seconds) {
    pose_at(seconds);
    std::vector<TrackState> tracks;
    character().timeline().states_at(RoomTime(from_seconds(seconds)), tracks);
    return tracks;
  }

  std::vector<std::string> events_with(std::string_view word, double until) {
    std::vector<std::string> events = events_until(until);
    std::erase_if(
        events, [word](const std::string& event) { return event.find(word) == std::string::npos; });
    return events;
  }
};

}  // namespace posewire::test
