#include "tests/support/walkers.h"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <numbers>

#include "server/content/packs.h"
#include "tests/support/corpus_crowds.h"
#include "tests/support/files.h"
#include "tests/support/random_anim.h"
#include "tests/support/require.h"

namespace posewire::test {

std::shared_ptr<const room::AssetPack> Walkers::usual_pack() {
  if (has_corpus()) return humanoid();
  return require(content::import_pack(Load{.path = "examples/assets/hero.mc3.xml"}));
}

Walkers::Walkers(room::Room& room, const std::shared_ptr<const room::AssetPack>& pack,
                 double radius)
    : room_(&room), rig_(pack->bundle.name), radius_(radius) {
  for (const auto& [name, clip] : pack->bundle.clips) {
    if (clip->looped || name.ends_with("_Loop")) loops_.push_back(rig_ + "/" + name);
  }
  require(room.load(pack));
}

void Walkers::add(std::size_t count, const glm::dvec3& corner, double side, unsigned seed) {
  std::mt19937 random(seed);
  const auto share = [&random] { return static_cast<double>(random_between(random, 0, 1)); };
  for (; count > 0; --count) {
    const std::string name = std::to_string(paths_.size());
    paths_.push_back(
        {corner + glm::dvec3{side * share(), 0, side * share()}, 2 * std::numbers::pi * share()});
    moves_.emplace_back(Move{name});
    require(room_->apply(Spawn{name, rig_}));
    for (const auto& [track, weight] : {std::pair("a", 0.2F), {"b", 0.3F}, {"c", 0.5F}}) {
      require(room_->apply(Play{.character = name,
                                .clip = loops_.at(random() % loops_.size()),
                                .track = track,
                                .weight = weight,
                                .time = share() / 2,
                                .looped = true}));
    }
  }
}

std::span<const Command> Walkers::moves_at(RoomTime time) {
  constexpr double kSpeed = 1.4;
  for (std::size_t index = 0; index < paths_.size(); ++index) {
    const double angle = paths_[index].phase + kSpeed * to_seconds(time) / radius_;
    const glm::dvec3 place =
        paths_[index].centre + radius_ * glm::dvec3(-std::cos(angle), 0, std::sin(angle));
    Move& move = std::get<Move>(moves_[index]);
    move.position = Position{place.x, place.y, place.z};
    move.rotation = Quat{0, static_cast<float>(std::sin(angle / 2)), 0,
                         static_cast<float>(std::cos(angle / 2))};
  }
  return moves_;
}

}  // namespace posewire::test
