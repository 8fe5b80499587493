// Clients that hold a valid token and then misbehave, below the SDK.
#include <gmock/gmock.h>

#include <random>

#include "common/codec/v1/tables.h"
#include "server/host/room_host.h"
#include "tests/support/finished_tick.h"
#include "tests/support/stage.h"

namespace posewire::test {
namespace {

using testing::HasSubstr;

// A host with two bare channels attached: an honest one, and one for the test to abuse.
class HostileClient : public testing::Test, private host::Connections {
 protected:
  static constexpr net::ConnectionId kHonest = 1;
  static constexpr net::ConnectionId kHostile = 2;

  struct End {
    net::Channel channel;
    std::vector<Bytes> inbox;
    std::string closed_because;
  };

  HostileClient() {
    EXPECT_TRUE(succeeds(host.room().load(test_pack())));
    EXPECT_TRUE(succeeds(host.room().apply(Spawn{.character = "c", .rig = "t"})));
    EXPECT_TRUE(succeeds(host.room().apply(Play{"c", "t/swing"})));
    host.connect(kHonest, "honest", Role::kViewer, now);
    host.connect(kHostile, "hostile", Role::kOwner, now);
    say(kHonest, wire::encode(wire::Hello{.codecs = {codec::kCodecId}}));
  }

  void greet() { say(kHostile, wire::encode(wire::Hello{.codecs = {codec::kCodecId}})); }

  void say(net::ConnectionId who, const Bytes& record) {
    ASSERT_TRUE(succeeds(ends[who].channel.send(net::Stream::kRecords, record)));
    speak(who);
  }

  void speak(net::ConnectionId who, ByteView poses = {}) {
    net::Channel& channel = ends[who].channel;
    channel.update(now);
    channel.begin_packet(now, std::nullopt);
    channel.add_records();
    if (!poses.empty()) channel.add_poses(poses);
    host.receive(who, channel.finish_packet().payload, now);
  }

  void listen_and_acknowledge(net::ConnectionId who) {
    End& end = ends[who];
    for (const Bytes& payload : std::exchange(end.inbox, {})) end.channel.accept(payload, now);
    for (const net::Stream stream : {net::Stream::kRecords, net::Stream::kAssets}) {
      while (end.channel.receive(stream)) {
      }
    }
    speak(who);
  }

  void run(int ticks) {
    for (int tick = 0; tick < ticks; ++tick) {
      now += TickRate(30).interval();
      host.tick(now);
      listen_and_acknowledge(kHonest);
    }
  }

  void expect_honest_viewer_unharmed() {
    const replication::ViewerTraffic before = host.find_viewer("honest")->traffic();
    run(30);
    const replication::ViewerTraffic& after = host.find_viewer("honest")->traffic();
    EXPECT_EQ(after.frames - before.frames, 30);
    EXPECT_LT(after.bytes - before.bytes, 2000);
  }

  host::RoomHost host{{}, *this};
  std::map<net::ConnectionId, End> ends;
  Instant now;

 private:
  std::size_t send(net::ConnectionId connection, ByteView payload, Instant /*now*/) override {
    ends[connection].inbox.emplace_back(payload.begin(), payload.end());
    return payload.size();
  }
  void close(net::ConnectionId connection, const Error& reason) override {
    ends[connection].closed_because = reason.message;
  }
};

TEST_F(HostileClient, ThatAcknowledgesNothingIsClosedWithAReasonOnceItsQueueIsFull) {
  greet();
  const std::string long_name(250, 'n');
  for (int tick = 0; tick < 3000 && ends[kHostile].closed_because.empty(); ++tick) {
    for (int track = 0; track < 8; ++track) {
      ASSERT_TRUE(succeeds(host.room().apply(Play{.character = "c",
                                                  .clip = "t/ten",
                                                  .track = long_name + std::to_string(track),
                                                  .fade = 0,
                                                  .group = long_name + std::to_string(track),
                                                  .restart = true})));
    }
    run(1);
    ends[kHostile].inbox.clear();
  }
  EXPECT_THAT(ends[kHostile].closed_because, HasSubstr("cannot keep up"));
  EXPECT_EQ(ends[kHonest].closed_because, "");
}

TEST_F(HostileClient, ThatAcknowledgesWhatItNeverGotOrSendsGarbageIsCountedAndHarmsNobody) {
  greet();
  run(5);
  // Acknowledgements of the far more packets that the other viewer has been sent.
  net::Channel liar;
  net::Channel accomplice;
  for (int count = 0; count < 500; ++count) {
    accomplice.begin_packet(now, count);
    liar.accept(accomplice.finish_packet().payload, now);
    liar.begin_packet(now, std::nullopt);
    const ByteView lie = liar.finish_packet().payload;
    if (count >= 400) host.receive(kHostile, lie, now);
  }
  EXPECT_EQ(host.counters().payloads_dropped, 100);

  std::mt19937 random(1);
  for (int count = 0; count < 300; ++count) {
    Bytes garbage(1 + random() % 200);
    for (std::uint8_t& byte : garbage) byte = static_cast<std::uint8_t>(random());
    speak(kHostile, garbage);
    host.receive(kHostile, garbage, now);
  }
  EXPECT_GT(host.counters().payloads_dropped, 400);
  EXPECT_TRUE(test::overridden_joints(host.room(), "c").none());
  expect_honest_viewer_unharmed();
}

TEST_F(HostileClient, ThatSendsAMalformedRecordIsToldSoAndClosed) {
  greet();
  say(kHostile, {0xFF, 0xFF, 0xFF});
  run(1);
  EXPECT_EQ(ends[kHostile].closed_because, "a record is malformed");
  const auto goodbye = ends[kHostile].channel.accept(ends[kHostile].inbox.back(), now);
  EXPECT_EQ(wire::decode_goodbye(goodbye.value().poses).message, "a record is malformed");
  expect_honest_viewer_unharmed();
}

TEST_F(HostileClient, ThatNeverGreetsIsSentNothingAndClosed) {
  run(300);
  EXPECT_TRUE(ends[kHostile].inbox.empty());
  run(2);
  EXPECT_THAT(ends[kHostile].closed_because, HasSubstr("never said hello"));
}

TEST_F(HostileClient, WithNoCodecInCommonIsToldWhatIsNeeded) {
  say(kHostile, wire::encode(wire::Hello{.codecs = {99}}));
  run(1);
  EXPECT_THAT(ends[kHostile].closed_because, HasSubstr("protocol 1 and codec 1"));
}

TEST_F(HostileClient, ThatAsksForAClipAgainAndAgainGetsItOnce) {
  greet();
  const state::AssetId swing = (*host.room().catalog().clip("t/swing"))->info.id;
  const auto asset_bytes_after_asking = [&] {
    for (int tick = 0; tick < 10; ++tick) {
      for (state::AssetId id = 0; id < 2 * swing; ++id)
        say(kHostile, wire::encode(wire::WantClip{id}));
      run(1);
      listen_and_acknowledge(kHostile);
    }
    return host.find_viewer("hostile")->traffic().asset_bytes;
  };
  const std::uint64_t once = asset_bytes_after_asking();
  EXPECT_EQ(asset_bytes_after_asking(), once);
}

}  // namespace
}  // namespace posewire::test
