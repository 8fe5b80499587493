#pragma once

#include <gmock/gmock.h>

#include "tests/support/require.h"
#include "tests/support/session.h"
#include "tests/support/sets.h"

namespace posewire::test {

// "me" owns "c" over a 150 ms round trip with some jitter, and "other" looks on. It starts at 2 s.
class OwnerSession : public Session {
 public:
  static constexpr double kFrame = 1 / 60.0;

  explicit OwnerSession(Mode mode = Mode::kJoints, Spawn spawn = {.owner_moves = true})
      : me(join({.name = "me",
                 .client = {.mode = mode},
                 .link = {.delay = from_seconds(0.07), .jitter = from_seconds(0.01)}})),
        other(join({.name = "other", .client = {.mode = mode}, .link = link_with_rtt(0.05)})) {
    require(room().load(graph_pack()));
    spawn.character = "c";
    spawn.rig = "t";
    spawn.owner = "me";
    apply(spawn);
    run_to(2);
  }

  Character own() const { return me.client().find("c").value(); }
  Character seen() const { return other.client().find("c").value(); }
  const room::Character& truth() { return *room().find("c"); }
  CommandId send(Command command) const { return require(me.client().send(std::move(command))); }
  void run_for(double seconds) { run_to(now() + seconds); }

  // Refuses, for the reason "vetoed", whatever is of that kind.
  template <typename Kind>
  void veto() {
    room().set_veto([](std::string_view /*viewer*/, const Command& command) {
      return std::holds_alternative<Kind>(command) ? Error{ErrorCode::kForbidden, "vetoed"}
                                                   : Status();
    });
  }

  std::vector<std::string> refusals() const {
    std::vector<std::string> reasons;
    for (const Reply& reply : me.replies) {
      if (reply.outcome.refusal) reasons.push_back(reply.outcome.refusal->message);
    }
    return reasons;
  }

  // Without the character and the time.
  static std::vector<std::string> kinds(std::vector<std::string> events) {
    for (std::string& event : events) event.erase(0, event.find(' ', 2) + 1);
    return events;
  }

  Viewer& me;
  Viewer& other;
};

// The largest change of a number from one call to the next.
class Strides {
 public:
  explicit Strides(double first) : last_(first) {}
  void operator()(double value) {
    longest = std::max(longest, std::abs(value - std::exchange(last_, value)));
  }
  double longest = 0;

 private:
  double last_;
};

}  // namespace posewire::test
