// What the page looks at: a live room, an animation file or a recording.
#pragma once

#include <posewire/commands.h>
#include <posewire/result.h>

#include <future>
#include <map>
#include <optional>
#include <string>
#include <variant>

#include "common/base/time.h"
#include "tools/view/frame.h"

namespace posewire::view {

// The page holds its own selection and playhead, so any number of pages may share a source.
struct Query {
  double time = 0;        // In a file or a recording.
  std::string clip;       // Of a file. It may be a blend or a machine.
  std::string character;  // The one that is selected, if any.
  bool details = false;   // Whether to describe that character.

  // What to add to the picture.
  bool ghosts = false;
  bool shapes = false;
  bool targets = false;
  bool solids = false;
  bool original = false;  // Of a retargeted clip.

  // For a blend or a machine, which plays for each page by itself.
  std::string page;
  std::map<std::string, double> parameters;

  const room::HitShapes* shapes_of(const Model& model) const {
    return shapes ? &model.hit_shapes() : nullptr;
  }
};

// What is too large to repeat in frames, which only say when it has changed.
struct MeshWanted {
  std::string id;
};
struct SolidsWanted {};
struct ClipsWanted {
  std::string rig;
};
struct EventsWanted {
  std::string words;
  double time = 0;  // Those nearest to it are listed.
};
using Wanted = std::variant<MeshWanted, SolidsWanted, ClipsWanted, EventsWanted>;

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

// For the blend or machine that a page is playing: one of a trigger, a state and a phase.
struct Cue {
  std::string page;
  std::string trigger;
  std::string state;
  std::optional<double> phase;
};

using Action = std::variant<Play, Stop, Shove, Impairment, Mode, Cue>;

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

  virtual Result<std::string> fetch(const Wanted& /*wanted*/) {
    return Error{ErrorCode::kNotFound, "there is nothing here"};
  }

  // The outcome may wait for a server's reply, which update() brings.
  virtual std::future<Status> act(const Action& /*action*/) {
    return at_once(Error{ErrorCode::kConflict, "only a live room can be acted on"});
  }

  // Undoes whatever of its actions still holds. Call it and update() in turn until it is true.
  virtual bool tidy_up() { return true; }

 protected:
  static Result<std::string> content_of(const std::shared_ptr<const Mesh>& mesh) {
    if (!mesh) return Error{ErrorCode::kNotFound, "that mesh has been replaced"};
    return std::string(text_of(mesh->glb));
  }
};

}  // namespace posewire::view
