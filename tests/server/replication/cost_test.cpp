// What a busy room may cost in bytes and allocations. tests/bench/room measures its time.
#include <gtest/gtest.h>

#include "server/content/packs.h"
#include "tests/support/capture_payload.h"
#include "tests/support/files.h"
#include "tests/support/loopback_room.h"
#include "tests/support/stage.h"
#include "tests/support/walkers.h"

namespace posewire::test {
namespace {

TEST(Cost, ASteadyTickAllocatesNothing) {
  constexpr int kTicks = 90;
  LoopbackRoom loaded({});
  Walkers walkers(loaded.room(),
                  *content::import_pack(Load{.path = "examples/assets/hero.mc3.xml"}), 0.2);
  loaded.commands = [&](RoomTime time) { return walkers.moves_at(time); };
  walkers.add(30, {}, 60);
  ASSERT_TRUE(succeeds(loaded.room().apply(Drive{.character = "0", .kinematic = false})));
  for (const Mode mode : {Mode::kJoints, Mode::kHybrid}) {
    const std::string name = mode == Mode::kJoints ? "joints" : "hybrid";
    loaded.join(name, mode);
    loaded.join("focused " + name, mode);
    ASSERT_TRUE(succeeds(loaded.room().apply(Focus{"focused " + name, Position{30, 0, 30}})));
  }
  EXPECT_GT(loaded.run(600).bytes_allocated, 0);

  const LoopbackRoom::Costs steady = loaded.run(kTicks);
  EXPECT_EQ(steady.bytes_allocated, 0);
  EXPECT_GT(steady.received.frames, 2 * 30 * kTicks);
}

TEST(Cost, FramingAndEncryptionAddUnderSevenBytesToEachOf32Characters) {
  SKIP_WITHOUT_CORPUS();
  for (const auto& [tolerance, most] : {std::pair(0.001, 40), {0.01, 23}}) {
    const PayloadPerFrame payload = capture_payload(tolerance);
    EXPECT_GT(payload.coded, 15);
    EXPECT_LT(payload.all, payload.coded + 7);
    EXPECT_LT(payload.all, most);
  }
}

}  // namespace
}  // namespace posewire::test
