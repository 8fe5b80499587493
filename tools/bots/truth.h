#pragma once

#include <posewire/commands.h>
#include <posewire/events.h>

#include <algorithm>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "server/room/room.h"
#include "tools/bots/cast.h"
#include "tools/bots/settings.h"

namespace posewire::bots {

// A room of our own that replays the controller's and owners' commands, each at the tick that the
// server's reply names. It lasts as long as one of the controller's connections.
class Truth {
 public:
  // Its characters are those whose names begin with `prefix`.
  Truth(const Settings& settings, const Packs& packs, std::string prefix, TickRate rate,
        Tick first);

  // Each sender's in the order that they were sent. They are the controller's unless an owner is
  // named.
  void record(Tick tick, std::vector<Command> commands, std::string owner = {});
  // Says that nothing more of the controller's will be recorded up to and including this tick.
  void confirm_through(Tick tick) { confirmed_ = std::max(confirmed_, tick); }

  bool can_advance() const { return finished() < confirmed_; }
  // Finishes one tick and visits its events, with kEntered and kLeft for a spawn and a despawn.
  // Fails if it cannot apply a command that the server did.
  Status advance(const std::function<void(const Event&)>& visit);

  const room::Room& room() const { return room_; }
  Tick finished() const { return room_.tick() - 1; }
  bool covers(std::string_view character) const { return character.starts_with(prefix_); }
  // The seconds from its spawn to a time, if it has spawned.
  std::optional<double> age_of(std::string_view character, double time) const;
  // The room keeps a despawned character a while longer, as bots draw the past.
  bool is_despawned(std::string_view character) const { return despawned_.contains(character); }

 private:
  struct Recorded {
    std::vector<Command> commands;
    std::string owner;
  };

  Status apply(const Command& command, const std::string& owner,
               const std::function<void(const Event&)>& visit);

  room::Room room_;
  std::string prefix_;
  Tick confirmed_;
  std::multimap<Tick, Recorded> recorded_;
  std::map<std::string, Tick, std::less<>> despawned_;
};

}  // namespace posewire::bots
