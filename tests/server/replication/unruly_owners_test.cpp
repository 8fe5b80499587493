// Owners and viewers that use the real SDK, and do their worst within the rules.
#include <gmock/gmock.h>

#include "tests/support/bare_room.h"
#include "tests/support/random_anim.h"
#include "tests/support/random_commands.h"
#include "tests/support/require.h"
#include "tests/support/session.h"

namespace posewire::test {
namespace {

using testing::HasSubstr;

const room::Sender kAnn{Role::kOwner, "ann"};

Stage owned_stage() {
  return Stage(20, {.character = "c", .rig = "t", .owner = "ann"});
}

std::size_t count_tracks(const room::Character& character, RoomTime now) {
  std::size_t count = 0;
  character.timeline().for_each_at(now, [&](const state::Track& /*track*/) { ++count; });
  return count;
}

TEST(AnOwner, CannotFillTheTracksWithSlowFades) {
  Stage stage = owned_stage();
  EXPECT_TRUE(fails_with(stage.attempt(Stop{"c", "t", 1e6}, kAnn),
                         "a fade of 1e+06 s is over an owner's limit of 10 s"));
  EXPECT_TRUE(
      fails_with(stage.attempt(Play{.character = "c", .clip = "t/ramp", .end_fade = 11}, kAnn),
                 "limit of 10 s"));
  for (int round = 0; round < 64; ++round) {
    const Status played = stage.attempt(Play{.clip = "t/ten", .track = "t", .fade = 0}, kAnn);
    EXPECT_TRUE(round < 48 ? succeeds(played)
                           : fails_with(played, "an owner's limit of 48 tracks"));
    EXPECT_TRUE(succeeds(stage.attempt(Stop{"c", "t", 10}, kAnn)));
  }
  stage.run_to(1);
  stage.apply(StopAll{.fade = 0.25});
  EXPECT_EQ(stage.x_at(1.25), 0);
  EXPECT_EQ(count_tracks(stage.character(), stage.room().time()), 0);
}

TEST(AnOwner, LosesItsTracksToTheGamesAndCannotSquatOnTheirNames) {
  Stage stage = owned_stage();
  for (int index = 0; index < 48; ++index)
    EXPECT_TRUE(
        succeeds(stage.attempt(Play{.clip = "t/ten", .track = std::to_string(index)}, kAnn)));
  stage.run_to(1);
  for (int index = 0; index < 64; ++index)
    stage.apply(Play{.clip = "t/twenty", .track = std::to_string(index), .fade = 0});
  stage.character().timeline().for_each_at(stage.room().time(), [](const state::Track& track) {
    EXPECT_EQ(track.clip.info->name, "t/twenty");
  });
  EXPECT_EQ(count_tracks(stage.character(), stage.room().time()), 64);
  EXPECT_TRUE(fails_with(stage.attempt(Play{.clip = "t/forty"}), "its limit of 64 tracks"));
}

TEST(AnOwner, HasABoundOnItsAdditiveWeightThatCrossFadesDoNotCountTwiceAgainst) {
  Stage stage = owned_stage();
  const auto add = [&](std::string track, float weight) {
    return stage.attempt(Play{.clip = "t/ramp",
                              .track = std::move(track),
                              .weight = weight,
                              .additive = true,
                              .restart = true,
                              .hold = true},
                         kAnn);
  };
  for (const char* track : {"a", "b", "c"}) EXPECT_TRUE(succeeds(add(track, 1)));
  EXPECT_TRUE(fails_with(add("d", 0.1F), "over an owner's limit of 3"));
  EXPECT_TRUE(succeeds(add("d", 0)));
  EXPECT_TRUE(
      fails_with(stage.attempt(Adjust{"c", "d", 0.1F}, kAnn), "over an owner's limit of 3"));
  stage.run_to(1);
  EXPECT_TRUE(succeeds(add("a", 1)));
  EXPECT_TRUE(succeeds(stage.attempt(Stop{"c", "b", 10}, kAnn)));
  EXPECT_TRUE(fails_with(add("e", 1), "over an owner's limit of 3")) << "b is still there";

  stage.run_to(20);
  for (const char* track : {"a", "c"})
    EXPECT_TRUE(succeeds(stage.attempt(Adjust{"c", track, 0.0F}, kAnn)));
  for (const char* track : {"f", "g", "h"}) EXPECT_TRUE(succeeds(add(track, 1)));
  EXPECT_TRUE(fails_with(stage.attempt(Stop{"c", "a", 10}, kAnn), "over an owner's limit of 3"));
}

TEST(AnOwner, CannotHideItsSquattingFromAControllerThatUsesTheSdk) {
  Session session;
  session.apply(Spawn{.character = "c", .rig = "t", .owner = "ann"});
  require(session.room().apply(
      Play{.character = "c", .clip = "t/ten", .track = "stun", .weight = 0}, kAnn));
  const Session::Viewer& game = session.join({.name = "game", .role = Role::kController});
  session.run_to(1);
  const Play stun{.character = "c", .clip = "t/twenty", .track = "stun"};
  require(game.client().send(stun));
  session.run_to(2);
  EXPECT_NEAR(game.x(), 20, 1e-3);
  EXPECT_EQ(*game.client().send(stun), 0);
}

TEST(AnOwner, ThatFloodsWithInputsThatAreRefusedIsClosed) {
  Session session;
  session.apply(Spawn{.character = "c", .rig = "t", .owner = "ann"});
  Session::Viewer& ann = session.join({.name = "ann"});
  session.run_to(1);
  int name = 0;
  ann.on_frame = [&] {
    for (int count = 0; count < 110; ++count)
      static_cast<void>(ann.client().send(SetParameters{"c", {{std::to_string(++name), 1}}}));
  };
  session.run_to(6);
  EXPECT_THAT(ann.client().close_reason().value().message, HasSubstr("far more than the limit"));
}

TEST(AViewer, LosesTrackOfACharacterThatIsHiddenFromIt) {
  Stage stage = owned_stage();
  require(stage.attempt(Focus{.character = "c"}, {Role::kViewer, "eve"}));
  stage.apply(Focus{.viewer = "camera", .character = "c"});
  stage.run_to(1);
  for (const char* viewer : {"eve", "camera"}) stage.apply(Hide{viewer, "c"});
  stage.apply(Move{.position = Position{50, 0, 0}, .teleport = true});
  stage.run_to(1.05);
  EXPECT_EQ(stage.room().state().focus_of("eve")->position.x, 0);
  EXPECT_FALSE(stage.room().state().focus_of("eve")->jumped);
  EXPECT_EQ(stage.room().state().focus_of("camera")->position.x, 50) << "the game chose this";
  stage.apply(Show{"eve", "c"});
  stage.run_to(2);
  EXPECT_EQ(stage.room().state().focus_of("eve")->position.x, 50);
}

TEST(AViewer, ThatFloodsIsClosedWithTheReason) {
  Session session;
  Session::Viewer& flooder = session.join({.name = "flooder", .role = Role::kViewer});
  Session::Viewer& hasty = session.join({.name = "hasty", .role = Role::kViewer});
  session.run_to(1);
  const auto send = [](Session::Viewer& viewer, int count) {
    for (int index = 0; index < count; ++index) static_cast<void>(viewer.client().send(Focus()));
  };
  flooder.on_frame = [&] { send(flooder, 1000); };
  hasty.on_frame = [&] { send(hasty, 20); };
  session.run_to(1.5);
  EXPECT_THAT(flooder.client().close_reason().value().message,
              HasSubstr("far more than the limit of 120"));
  session.run_to(12);
  EXPECT_EQ(hasty.client().state(), ConnectionState::kConnected);
}

TEST(AReleasedOwner, ThatAdjustsInEveryFrameStillGetsItsPlaysThrough) {
  BareRoom bare({});
  require(bare.room().apply(Spawn{.character = "c", .rig = "t", .owner = "me"}));
  require(bare.room().apply(Play{"c", "t/ten"}));
  BareRoom::Peer& me = bare.join("me", {.abilities = released_abilities()});
  bare.run(30);
  for (int tick = 0; tick < 150; ++tick) {
    for (int count = 0; count < 12; ++count)
      require(me.connection.commander().send(Adjust{"c", "t/ten", 0.5F}));
    if (tick % 10 == 0)
      require(me.connection.commander().send(
          Play{.character = "c", .clip = "t/ramp", .restart = true}));
    bare.run(1);
  }
  EXPECT_EQ(bare.room().find("c")->next_play_id(), 17);
}

// Each seed's owner leans toward a few kinds of mischief.
class Mischief {
 public:
  explicit Mischief(unsigned seed) : random_(seed), favourite_(seed % kKinds) {}

  Command next(const std::string& character) {
    const auto fade = static_cast<double>(random_() % 11);
    switch (random_() % 3 == 0 ? random_() % kKinds : favourite_) {
      case 0:
        return Play{.character = character,
                    .clip = "r/clip1",
                    .track = name(1),
                    .fade = 5,
                    .looped = true,
                    .group = name(1),
                    .restart = true};
      case 1:
        return Play{.character = character,
                    .clip = "r/graph2",
                    .track = name(40),
                    .fade = 0,
                    .speed = 4,
                    .end_fade = fade};
      case 2:
        return Play{.character = character,
                    .clip = "r/clip0",
                    .track = name(60),
                    .fade = 0,
                    .looped = true,
                    .additive = random_() % 2 == 0,
                    .sync_to = name(1)};
      case 3:
        return Adjust{.character = character,
                      .track = name(random_() % 2 == 0 ? 1 : 60),
                      .time = random_between(random_, 0, 1),
                      .looped = random_() % 2 == 0};
      case 4:
        return Adjust{character, name(60), random_between(random_, 0, 1), fade,
                      random_between(random_, -4, 4)};
      case 5:
        return random_() % 8 == 0 ? Command(Stop{character, name(60), fade})
                                  : Trigger{character, "go"};
      default: return random_graph_command(random_, character);
    }
  }

 private:
  static constexpr unsigned kKinds = 7;

  std::string name(unsigned choices) {
    return std::string(250, 'n') + std::to_string(random_() % choices);
  }

  std::mt19937 random_;
  unsigned favourite_;
};

std::size_t bytes_held(const state::Timeline& timeline) {
  std::size_t bytes = 0;
  for (const state::PlayHistory& play : timeline.plays()) {
    for (const state::Track& track : play)
      bytes += sizeof(track) + track.name.size() + track.group.size();
  }
  return bytes;
}

TEST(Owners, WhateverTheyDoCostEachBystanderLittleAndNeverBlockTheGame) {
  std::uint64_t most_rate = 0;
  std::uint64_t most_released_rate = 0;
  std::size_t most_held = 0;
  for (unsigned seed = 0; seed < 14; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    BareRoom bare({}, seed % 3 != 0 ? 0 : 0.03);
    require(bare.room().load(require(room::prepare(with_graphs(random_bundle(random, true))))));
    require(bare.room().apply(
        Spawn{.character = "c", .rig = "r", .owner = "ann", .owner_moves = true}));
    BareRoom::Peer& ann = bare.join("ann", {});
    std::vector<std::string> bystanders{"joints", "hybrid"};
    bare.join("joints", {});
    bare.join("hybrid", {.preferences = {.mode = Mode::kHybrid, .budget = 32'000}});
    if (seed % 2 == 0) {
      bystanders.emplace_back("released");
      bare.join("released", {.preferences = {.budget = 32'000}, .abilities = released_abilities()});
    }
    bare.run(45);

    const auto records_to = [&](const std::string& name) {
      return bare.host().find_viewer(name)->channel().progress(net::Stream::kRecords).queued;
    };
    Mischief mischief(seed);
    constexpr int kSeconds = 8;
    for (int tick = 0; tick < 30 * kSeconds; ++tick) {
      for (int count = 0; count < 4; ++count)
        require(ann.connection.commander().send(mischief.next("c")));
      if (tick % 30 == 29) {
        ASSERT_TRUE(succeeds(bare.room().apply(
            Play{.character = "c", .clip = "r/clip2", .track = "stun", .restart = true})));
        ASSERT_TRUE(succeeds(bare.room().apply(SetParameters{"c", {{"health", tick}}})));
      }
      bare.run(1);
      most_held = std::max(most_held, bytes_held(bare.room().find("c")->timeline()));
      ASSERT_LE(count_tracks(*bare.room().find("c"), bare.room().time()), limits::kTracks);
      for (const std::string& name : bystanders) {
        ASSERT_NE(bare.host().find_viewer(name), nullptr) << name;
        ASSERT_LT(bare.host().find_viewer(name)->channel().queued_bytes(net::Stream::kRecords),
                  128'000)
            << name;
      }
    }
    most_rate =
        std::max({most_rate, records_to("joints") / kSeconds, records_to("hybrid") / kSeconds});
    if (seed % 2 == 0)
      most_released_rate = std::max(most_released_rate, records_to("released") / kSeconds);
    EXPECT_FALSE(ann.connection.ended());
  }
  RecordProperty("record_bytes_a_second", static_cast<int>(most_rate));
  RecordProperty("timeline_bytes", static_cast<int>(most_held));
  // Twice the allowance, since six machines with long names can run on by themselves.
  EXPECT_LT(most_rate, 17'000);
  RecordProperty("released_record_bytes_a_second", static_cast<int>(most_released_rate));
  EXPECT_LT(most_released_rate, 40'000);
  EXPECT_LT(most_held, 2'000'000);
}

}  // namespace
}  // namespace posewire::test
