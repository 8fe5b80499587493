#pragma once

#include <memory>
#include <random>
#include <span>
#include <string>
#include <vector>

#include "server/room/room.h"

namespace posewire::test {

// Characters that each blend three looping clips, and walk round a circle at 1.4 m/s.
class Walkers {
 public:
  // The corpus's humanoid and its loops, or without the corpus the sample hero and its own.
  static std::shared_ptr<const room::AssetPack> usual_pack();

  // Loads the pack into the room, which must outlive this. Throws if anything is refused.
  Walkers(room::Room& room, const std::shared_ptr<const room::AssetPack>& pack, double radius = 5);

  // Scatters more of them over a square, the same way for the same seed. They are named by number.
  void add(std::size_t count, const glm::dvec3& corner, double side, unsigned seed = 1);
  std::span<const Command> moves_at(RoomTime time);

 private:
  struct Path {
    glm::dvec3 centre;
    double phase = 0;
  };

  room::Room* room_;
  std::string rig_;
  std::vector<std::string> loops_;
  double radius_;
  std::vector<Path> paths_;
  std::vector<Command> moves_;
};

}  // namespace posewire::test
