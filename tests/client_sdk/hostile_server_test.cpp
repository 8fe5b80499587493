// The SDK trusts no server: these speak to its connection below the secure layer.
#include <gmock/gmock.h>

#include <random>

#include "client_sdk/core/link/connection.h"
#include "common/codec/v1/tables.h"
#include "common/protocol/track_codec.h"
#include "tests/support/stage.h"

namespace posewire::test {
namespace {

using testing::HasSubstr;

class HostileServer : public testing::Test {
 protected:
  HostileServer() {
    const ByteView tables = codec::Tables::built_in().bytes();
    tell(wire::Welcome{
        .codec = codec::kCodecId, .tick_rate = 30, .tables = {wire::content_hash(tables)}});
    tell(wire::RigOffer{1, "t", rig.blob()});
  }

  void transmit(ByteView poses = {}) {
    now += std::chrono::milliseconds(33);
    server.begin_packet(now, ++tick);
    server.add_records();
    server.add_assets();
    if (!poses.empty()) server.add_poses(poses);
    client.receive(server.finish_packet().payload, now);
    client.advance(now);
    client.transmit(
        now, [this](ByteView payload) { return server.accept(payload, now) ? payload.size() : 0; });
  }

  void tell(const wire::ServerRecord& record) {
    ASSERT_TRUE(succeeds(server.send(net::Stream::kRecords, wire::encode(record))));
    transmit();
  }

  void give(state::AssetId id, ByteView bytes) {
    ASSERT_TRUE(succeeds(server.send(
        net::Stream::kAssets, wire::encode(wire::AssetPiece{id, {bytes.begin(), bytes.end()}}))));
    transmit();
  }

  std::string verdict() const { return client.ended() ? client.ended()->message : "connected"; }

  static state::Track track_of(state::AssetId clip) {
    return {.id = 1,
            .name = "x",
            .clip = {std::make_shared<state::ClipInfo>(state::ClipInfo{.id = clip})}};
  }

  const room::RigAsset& rig = *test_pack()->rigs[0];
  net::Channel server;
  sdk::Inbox inbox;
  sdk::Connection client{{}, inbox};
  Instant now;
  Tick tick = 0;
};

TEST_F(HostileServer, ATrackOfAnUnknownClipIsCountedAndTheViewerStaysConnected) {
  tell(wire::Enter{0, 1, "c", 1});
  tell(wire::TrackChange{0, wire::encode(track_of(77))});
  EXPECT_EQ(verdict(), "connected");
  EXPECT_EQ(client.stats().packets_rejected, 1);
}

TEST_F(HostileServer, ATrackThatWouldFloodTheGameWithEventsEndsTheConnection) {
  tell(wire::Enter{0, 1, "c", 1});
  tell(wire::ClipOffer{{.id = 2, .name = "tiny", .duration = 1e-9}});
  state::Track track = track_of(2);
  track.playhead.looped = true;
  tell(wire::TrackChange{0, wire::encode(track)});
  EXPECT_THAT(verdict(), HasSubstr("outside its clip's limits"));
}

TEST_F(HostileServer, AnAssetThatDoesNotMatchItsHashEndsTheConnection) {
  give(1, Bytes(rig.bytes().size()));
  EXPECT_THAT(verdict(), HasSubstr("asset 1 does not match its hash"));
}

TEST_F(HostileServer, ACharacterWithAnUnknownRigEndsTheConnection) {
  tell(wire::Enter{0, 1, "c", 9});
  EXPECT_THAT(verdict(), HasSubstr("unknown rig"));
}

TEST_F(HostileServer, ARecordOfANewerKindIsSkipped) {
  ASSERT_TRUE(
      succeeds(server.send(net::Stream::kRecords, Bytes{0xFA, 0x01, 0x01, 0x00})));  // Field 31.
  transmit();
  EXPECT_EQ(verdict(), "connected");
}

TEST_F(HostileServer, GarbagePosesAreCountedAndWhatIsDrawnStaysFinite) {
  give(1, rig.bytes());
  tell(wire::Enter{0, 1, "c", 1});
  std::mt19937 random(3);
  int drawn = 0;
  for (int packet = 0; packet < 3000; ++packet) {
    Bytes garbage(random() % 12);
    for (std::uint8_t& byte : garbage) byte = static_cast<std::uint8_t>(random());
    wire::EntryWriter entries;
    entries.add(
        {.baseline_age = static_cast<std::uint32_t>(random() % 3), .level = 8, .bytes = garbage},
        100);
    transmit(packet % 4 == 0 ? ByteView(garbage) : entries.bytes());
    for (const Character& character : client.replica()->shown()) {
      ++drawn;
      ASSERT_TRUE(is_unit(to_glm(character.local_pose()[2].rotation)));
      ASSERT_TRUE(
          std::isfinite(character.root().position.x + character.local_pose()[2].translation.y));
    }
  }
  EXPECT_GT(drawn, 0);
  EXPECT_GT(client.stats().packets_rejected, 100);
}

}  // namespace
}  // namespace posewire::test
