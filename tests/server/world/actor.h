// A humanoid for the tests of the world: one made to order, or a real game's from the corpus.
#pragma once

#include "tests/support/session.h"

namespace posewire::test {

struct Actor {
  std::string rig;
  std::string run;  // A clip that loops.
  std::string head;
  std::string shoulder;
  std::string hand;
  std::string chest;
  std::array<std::string, 2> feet;
  bool is_from_corpus = false;

  // Loads it if need be, and spawns it running on the spot.
  void spawn(room::Room& room, Spawn spawn) const;
};

Actor made_person();
Actor rogue();

// In each mode, and with each of those two.
class WithActor : public testing::TestWithParam<std::tuple<Mode, bool>> {
 protected:
  void SetUp() override;
  static Mode mode() { return std::get<0>(GetParam()); }

  // Calls it before every tick, with the tick's time.
  void run_to(double seconds, const std::function<void(double)>& each_tick);

  Actor actor = std::get<1>(GetParam()) ? rogue() : made_person();
  Session session;
};

#define INSTANTIATE_WITH_ACTORS(suite) \
  INSTANTIATE_TEST_SUITE_P(            \
      , suite, testing::Combine(testing::Values(Mode::kJoints, Mode::kHybrid), testing::Bool()))

// In the world: as a viewer draws it, and as the last tick left it.
WorldTransform drawn_joint(const Session::Viewer& viewer, std::string_view character,
                           std::string_view joint);
Placement true_joint(const room::Room& room, std::string_view character,
                     std::string_view joint = {});

Quat yawed(double radians);

}  // namespace posewire::test
