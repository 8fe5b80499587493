#pragma once

#include <deque>
#include <map>
#include <memory>
#include <string>

#include "server/room/room.h"
#include "tools/view/source.h"

namespace posewire::view {

// One character that plays a blend or a machine in a room of its own, so that it does just what it
// will in a game. Its clock is the page's playhead, which may stand still or run at any speed.
class Rehearsal {
 public:
  // The pack has one rig, and `graph` is the own name of one of its graphs. If an `earlier`
  // rehearsal played that too, as before a reload, this carries on from its state and phase.
  static Result<std::unique_ptr<Rehearsal>> start(
      const std::shared_ptr<const room::AssetPack>& pack, const std::string& graph,
      const Rehearsal* earlier);

  Rehearsal(std::shared_ptr<const room::AssetPack> pack, std::string graph);

  bool plays(const room::AssetPack& pack, std::string_view graph) const {
    return pack_.get() == &pack && graph_ == graph;
  }

  // Goes on by as much as the playhead has since the last call.
  Status advance(double playhead, const std::map<std::string, double>& parameters);
  Status take(const Cue& cue);

  const anim::Pose& pose() const { return pose_; }
  // The machine's state, the phase of what it plays, and each blend's mix.
  json::Json json() const;
  json::Json details(std::string_view character) const;

 private:
  struct Progress {
    std::string state;
    double phase = 0;
  };

  Status play(const std::string& state, std::optional<double> phase);
  void run(double seconds);
  void tick(float time_scale);
  const state::Timeline& timeline() const;
  Progress progress() const;

  std::shared_ptr<const room::AssetPack> pack_;
  std::string graph_;
  room::Room room_;
  std::optional<double> playhead_;
  double clock_ = 0;  // The character's own.
  std::map<std::string, double> parameters_;
  std::deque<json::Json> events_;
  state::PoseScratch scratch_;
  anim::Pose pose_;
};

}  // namespace posewire::view
