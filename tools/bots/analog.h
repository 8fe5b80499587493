// Players on analog sticks. Place, speed and aim change in every frame, and each attacks every 2 s.
#pragma once

#include "tools/bots/circle.h"
#include "tools/bots/script.h"

namespace posewire::bots {

// One player, as a function of the seconds since its character spawned.
class AnalogPlayer {
 public:
  static constexpr std::string_view kAttackTrack = "attack";

  // `settings` must outlive it.
  AnalogPlayer(std::size_t place, const Settings& settings)
      : place_(place), circle_(place, settings), settings_(&settings) {}

  // Of a character that is named as the script names them.
  static std::size_t place_of(std::string_view character);

  Move move(std::string character, double age) const;
  // What it does as its age goes from `before` to `age`. The move comes first.
  std::vector<Command> act(const std::string& character, double before, double age) const;

  // How far to turn its drawing about the circle, to bring it back to where it spawned. A drawing
  // that is ahead of its owner, or far behind, is left off by that much.
  double turn_to_start(const glm::dvec3& root, double age) const;
  const Circle& circle() const { return circle_; }

 private:
  double pace() const;
  double angle_at(double age) const;

  std::size_t place_;
  Circle circle_;
  const Settings* settings_;
};

// Brings the players on, all with the first part's rig, and plays those that no bot owns.
class AnalogScript final : public Script {
 public:
  explicit AnalogScript(const Settings& settings) : settings_(&settings) {}

  std::vector<Command> open(std::vector<Part> parts, std::string owner,
                            std::string prefix) override;
  std::vector<Command> step(double seconds) override;
  std::vector<Command> close() const override;

 private:
  std::string name_of(std::size_t place) const { return prefix_ + std::to_string(place + 1); }

  const Settings* settings_;
  std::string prefix_;
  double age_ = 0;
};

}  // namespace posewire::bots
