// What a busy room may cost in bytes and allocations. tests/bench/room measures its time.
#include <gtest/gtest.h>

#include "server/content/packs.h"
#include "tests/support/bare_room.h"
#include "tests/support/capture_payload.h"
#include "tests/support/files.h"
#include "tests/support/loopback_room.h"
#include "tests/support/require.h"
#include "tests/support/stage.h"
#include "tests/support/stand_ins.h"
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

// That is what lets the system send them as one.
TEST(Cost, AViewersFullPacketsInATickAreOfOneSizeForUnderTwoPercent) {
  BareRoom crowd({}, 0);
  Walkers walkers(crowd.room(), require(room::prepare(stand_in_humanoid())));
  walkers.add(150, {}, 20);
  const BareRoom::Peer& peer = crowd.join("v", {});
  crowd.run(100);
  std::size_t padding = 0;
  std::size_t bytes = 0;
  int even_ticks = 0;
  for (int tick = 0; tick < 30; ++tick) {
    const std::size_t before = peer.payloads.size();
    crowd.run(1);
    const auto packets = std::span(peer.payloads).subspan(before);
    ASSERT_GE(packets.size(), 3);
    const auto is_as_first = [&](const Bytes& packet) {
      return packet.size() == packets[0].size();
    };
    even_ticks += std::ranges::all_of(packets.first(packets.size() - 1), is_as_first) ? 1 : 0;
    for (const Bytes& packet : packets) {
      bytes += packet.size();
      padding +=
          static_cast<std::size_t>(std::find_if(packet.rbegin(), packet.rend(),
                                                [](std::uint8_t byte) { return byte != 0x80; }) -
                                   packet.rbegin());
    }
  }
  EXPECT_GT(even_ticks, 15) << "only a large entry at a packet's end should break the run";
  EXPECT_GT(padding, 0);
  EXPECT_LT(padding, bytes / 50);
  EXPECT_EQ(peer.connection.stats().packets_rejected, 0);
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
