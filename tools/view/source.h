// What the page looks at: a live room, an animation file or a recording.
#pragma once

#include <posewire/commands.h>
#include <posewire/result.h>

#include <future>
#include <optional>
#include <string>
#include <variant>

#include "common/base/time.h"
#include "tools/view/frame.h"

namespace posewire::view {

// The page holds its own selection and playhead, so any number of pages may share a source.
struct Query {
  double time = 0;        // In a file or a recording.
  std::string clip;       // Of a file.
  std::string character;  // The one that is selected, if any.
  bool details = false;   // Whether to describe that character.
  bool ghosts = false;
};

struct Shove {
  std::string character;
  std::string joint;  // The waist by default.
  Vec3 direction;
};

// What to add to the view's own link. Times are seconds.
struct Impairment {
  double latency = 0;  // Of the round trip.
  double jitter = 0;   // The largest extra delay, each way.
  double loss = 0;     // Each way.
};

using Action = std::variant<Play, Stop, Shove, Impairment, Mode>;

inline std::future<Status> at_once(Status status) {
  std::promise<Status> promise;
  promise.set_value(std::move(status));
  return promise.get_future();
}

// For one thread at a time.
class Source {
 public:
  virtual ~Source() = default;

  // Does what must be done whether or not a page is looking, and says how soon to call again.
  virtual Duration update(Instant now) = 0;
  virtual void show(const Query& query, Instant now, Frame& frame) = 0;

  // The outcome may wait for a server's reply, which update() brings.
  virtual std::future<Status> act(const Action& /*action*/) {
    return at_once(Error{ErrorCode::kConflict, "only a live room can be acted on"});
  }
};

}  // namespace posewire::view
