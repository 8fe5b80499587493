#pragma once

#include <posewire/commands.h>

#include <cstdint>
#include <random>
#include <string>
#include <vector>

#include "tools/bots/cast.h"
#include "tools/bots/script.h"
#include "tools/bots/settings.h"

namespace posewire::bots {

// A crowd in which each character goes round a circle of its own, and changes clip every beat of
// 2 s.
class Director final : public Script {
 public:
  // `settings` must outlive it.
  Director(const Settings& settings, std::vector<Part> parts);

  std::vector<Command> open(std::vector<Part> parts, std::string owner,
                            std::string prefix) override;
  std::vector<Command> step(double seconds) override;
  std::vector<Command> close() const override;

 private:
  enum class Stunt : std::uint8_t { kNone, kShoved, kFalls };

  struct Actor {
    std::size_t part = 0;
    std::size_t place = 0;     // Which circle it has.
    std::uint64_t number = 0;  // In its name.
    Stunt stunt = Stunt::kNone;
    double clock = 0;  // Beats begin at its multiples of 2 s.
    std::size_t gait = 0;
    double clip_time = 0;
    double speed = 0;
    double angle = 0;
  };

  // The clips of a part that have yet to have their turn.
  struct Decks {
    std::vector<std::size_t> gaits;
    std::vector<std::size_t> layers;
  };

  std::string name_of(const Actor& actor) const;
  std::size_t pick(std::size_t count) { return random_() % count; }
  std::size_t deal(std::vector<std::size_t>& deck, std::size_t count);
  static bool is_down(const Actor& actor);
  Move placement(const Actor& actor) const;
  Play gait_of(const Actor& actor) const;
  Load reload();

  void bring_on(const Actor& actor, std::vector<Command>& out) const;
  void choose_gait(Actor& actor);
  void act(Actor& actor, double seconds, std::vector<Command>& out);
  void do_stunt(const Actor& actor, double seconds, std::vector<Command>& out) const;
  void churn(double seconds, std::vector<Command>& out);

  const Settings* settings_;
  std::vector<Part> parts_;
  std::vector<Decks> decks_;  // One for each part.
  std::vector<Actor> actors_;
  std::string owner_;
  std::string prefix_;
  std::mt19937 random_;
  double clock_ = 0;
  std::uint64_t last_number_ = 0;
  std::uint64_t reloads_ = 0;
};

}  // namespace posewire::bots
