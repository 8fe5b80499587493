// Players on analog sticks. Every tick changes each one's place, facing, speed, direction and aim,
// and every five seconds it makes three attacks and a dodge.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "server/room/room.h"

namespace posewire::test {

class AnalogCrowd {
 public:
  enum class Style : std::uint8_t {
    kGraph,   // Two blends, and four parameters.
    kStill,   // The same, with the parameters set only once.
    kAdjust,  // Ten tracks, blended by hand.
  };

  // The set "hero": over the corpus's rogue if `real`, and otherwise over generated clips.
  static std::shared_ptr<const room::AssetPack> pack(bool real);

  // The players are "p0" and so on, in rows of eight that are 6 m apart. An `owner` may move the
  // first.
  AnalogCrowd(room::Room& room, Style style, int players, bool real, const std::string& owner = {});

  // For a room at 30 ticks a second. Call it for each tick in turn.
  std::span<const Command> commands_at(RoomTime time);
  void drive(room::Room& room);

  bool fights = true;

 private:
  struct Player {
    std::string name;
    glm::dvec3 position{0};
    std::map<std::string, double> weights;  // As last adjusted.
  };

  struct Sticks {
    double speed = 0;
    double heading = 0;
    double yaw = 0;
    double pitch = 0;
  };

  void adjust(Player& player, const Sticks& sticks);
  void fight(const Player& player, Tick beat);

  Style style_;
  std::vector<Player> players_;
  std::vector<Command> commands_;
  bool started_ = false;
};

}  // namespace posewire::test
