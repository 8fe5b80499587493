#pragma once

#include <posewire/client.h>

#include <optional>

#include "common/base/math.h"
#include "common/state/playhead.h"

namespace posewire::sdk {

// A root as its owner sees it: where the owner last put it, until the server has caught up or has
// put it elsewhere. It then follows the server's, and the difference melts away.
//
// A game builds each move on the root that it was shown, so while a difference melts, a move is
// taken to include it. Otherwise the first move after a correction would undo that.
class OwnRoot {
 public:
  struct Server {
    Placement root;
    std::uint8_t teleports = 0;
  };

  // Where the server should put it, for it to be shown where the game says.
  Move without_offset(Move move, RoomTime now) const;
  // Takes what that gave.
  void move(const Move& move, CommandId command, const Server& server);
  void answered(CommandId last, RoomTime applied_at);

  // For a game that moves it by itself. With nothing, it is handed back.
  void pin(const std::optional<Placement>& root, const Server& server, RoomTime now);

  void advance(const Server& server, bool corrected, RoomTime now);
  Placement at(const Placement& server, RoomTime now) const;
  bool is_idle(RoomTime now) const { return !lead_ && !pinned_ && remaining_.at(now) == 0; }

 private:
  void blend_from(const Placement& shown, const Placement& goal, RoomTime now);

  std::optional<Placement> lead_;
  CommandId command_ = 0;
  RoomTime leads_until_ = kNever;
  std::uint8_t teleports_ = 0;  // The server's, when the lead began.
  std::optional<Placement> pinned_;

  Placement offset_;
  state::Ramp remaining_;
};

}  // namespace posewire::sdk
