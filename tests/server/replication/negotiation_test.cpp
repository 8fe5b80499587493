// Builds that have different codecs and capabilities meet on what both have.
#include <gmock/gmock.h>

#include <array>

#include "tests/support/bare_room.h"
#include "tests/support/stage.h"
#include "tools/simulate/display_meter.h"

namespace posewire::test {
namespace {

// Codec 1 with every bit flipped, so that neither can read the other's frames.
class FlippedCodec final : public codec::PoseCodec {
 public:
  static constexpr std::uint32_t kId = 1000;

  std::uint32_t id() const override { return kId; }
  bool has_chains() const override { return false; }
  ByteView tables() const override { return inner_->tables(); }
  Result<std::unique_ptr<const PoseCodec>> with_tables(ByteView /*tables*/) const override {
    return Error{ErrorCode::kInvalid, "it has one set of tables"};
  }
  void encode(const codec::Lattice& lattice, const codec::Frame& frame,
              const codec::Baselines& baselines, codec::Parts& out) const override {
    inner_->encode(lattice, frame, baselines, out);
    out.bytes = flipped(out.bytes);
  }
  bool decode(const codec::Lattice& lattice, ByteView bytes, const codec::Baselines& baselines,
              codec::Frame& out) const override {
    return inner_->decode(lattice, flipped(bytes), baselines, out);
  }
  bool decode_part(const codec::Lattice& lattice, ByteView bytes, const codec::Baselines& baselines,
                   codec::Frame& scratch, codec::Frame& frame) const override {
    return inner_->decode_part(lattice, flipped(bytes), baselines, scratch, frame);
  }

 private:
  static Bytes flipped(ByteView bytes) {
    Bytes out;
    for (const std::uint8_t byte : bytes) out.push_back(static_cast<std::uint8_t>(~byte));
    return out;
  }

  const PoseCodec* inner_ = codec::built_in_codecs().back();
};

class Negotiation : public testing::Test {
 protected:
  static void spawn_swinging(BareRoom& match) {
    ASSERT_TRUE(succeeds(match.room().apply(Spawn{.character = "c", .rig = "t", .owner = "new"})));
    ASSERT_TRUE(succeeds(match.room().apply(Play{"c", "t/swing"})));
  }

  static double error_of(BareRoom& match, const BareRoom::Peer& peer) {
    sdk::RemoteCharacter& drawn = *peer.connection.replica()->find_shown("c");
    sim::TruePose truth;
    return sim::worst_distance(
        drawn.world_pose(),
        truth.at(match.room().state(), *match.room().state_of("c"), drawn.time()));
  }

  FlippedCodec flipped;
  std::array<const codec::PoseCodec*, 2> both{&flipped, codec::built_in_codecs().back()};
  wire::Abilities newer{both, 0b011};
};

TEST_F(Negotiation, OneRoomServesEachViewerInTheBestCodecThatItHas) {
  BareRoom match({.abilities = newer}, 0.1);
  spawn_swinging(match);
  const BareRoom::Peer& old_client = match.join("old", {.abilities = {std::span(both).last(1)}});
  const BareRoom::Peer& new_client = match.join("new", {.abilities = {both, 0b110}});
  match.run(70);

  EXPECT_EQ(old_client.connection.welcome()->codec, codec::built_in_codecs().back()->id());
  EXPECT_EQ(old_client.connection.welcome()->capabilities, wire::kControls | wire::kInputs);
  EXPECT_EQ(new_client.connection.welcome()->codec, FlippedCodec::kId);
  EXPECT_EQ(new_client.connection.welcome()->capabilities, 0b010);
  for (const BareRoom::Peer* peer : {&old_client, &new_client}) {
    EXPECT_LT(error_of(match, *peer), 0.003);
    EXPECT_EQ(peer->connection.stats().packets_rejected, 0);
  }
}

TEST_F(Negotiation, ALivePoseCrossesFromOneCodecToTheOther) {
  BareRoom match({.abilities = newer});
  spawn_swinging(match);
  const BareRoom::Peer& old_client = match.join("old", {.abilities = {std::span(both).last(1)}});
  BareRoom::Peer& new_client = match.join("new", {.abilities = newer});
  match.run(15);
  for (int tick = 0; tick < 30; ++tick) {
    ASSERT_TRUE(succeeds(
        new_client.connection.stream_pose("c", std::array{JointPose{"hand", Vec3{0.25F, 1, 0}}})));
    match.run(1);
  }
  EXPECT_NEAR(old_client.connection.replica()->find_shown("c")->local_pose()[2].translation.x, 0.25,
              0.002);
}

TEST_F(Negotiation, ANewerClientFallsBackOnAnOlderServer) {
  BareRoom match({});
  spawn_swinging(match);
  const BareRoom::Peer& client = match.join("new", {.abilities = newer});
  match.run(40);
  EXPECT_EQ(client.connection.welcome()->codec, codec::built_in_codecs().back()->id());
  EXPECT_EQ(client.connection.welcome()->capabilities, wire::kControls | wire::kInputs);
  EXPECT_LT(error_of(match, client), 0.003);
}

TEST_F(Negotiation, AClientWithNoCodecInCommonIsToldWhy) {
  BareRoom match({.abilities = {std::span(both).first(1)}});
  const BareRoom::Peer& client = match.join("old", {.abilities = {std::span(both).last(1)}});
  match.run(5);
  ASSERT_TRUE(client.connection.ended());
  EXPECT_THAT(client.connection.ended()->message,
              testing::HasSubstr("needs protocol 1 and codec 1000"));
}

TEST_F(Negotiation, AClientRefusesWhatItDidNotOffer) {
  const auto refusal = [&](const wire::Welcome& welcome) {
    const Result<wire::Agreement> agreement = wire::accept_welcome(newer, welcome);
    return agreement ? "" : agreement.error().message;
  };
  wire::Welcome welcome{
      .protocol = wire::kProtocolVersion, .codec = FlippedCodec::kId, .capabilities = 0b001};
  EXPECT_EQ(refusal(welcome), "");
  welcome.capabilities = 0b101;
  EXPECT_EQ(refusal(welcome), "it chose capabilities 0x4, which were not offered");
  welcome.codec = 7;
  EXPECT_EQ(refusal(welcome), "it chose protocol 1 and codec 7, which were not offered");
}

}  // namespace
}  // namespace posewire::test
