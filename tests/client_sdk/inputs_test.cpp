// What an owner changes in every frame: its order, its replies and its cost.
#include "common/protocol/inputs.h"

#include "common/commands/check_command.h"
#include "tests/client_sdk/owner_session.h"
#include "tests/support/analog_crowd.h"
#include "tests/support/bare_room.h"
#include "tests/support/files.h"
#include "tests/support/stand_ins.h"

namespace posewire::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

// The example of docs/protocol.md.
TEST(InputLayout, MatchesItsSpecificationAndAnyPrefixOrChangeIsSafe) {
  using Kind = wire::Input::Kind;
  const wire::Inputs inputs{
      .records_before = 2,
      .moved_at = RoomTime(from_seconds(0.01)),
      .all = {{.kind = Kind::kRootPosition, .slot = 1, .place = {{0.5, 0, -1}}, .command = 7},
              {.kind = Kind::kParameter, .slot = 1, .name = "x", .number = 1, .command = 8}}};
  Bytes bytes;
  wire::encode(inputs, bytes);
  EXPECT_THAT(bytes, ElementsAre(0x02, 0x64, 0x3d, 0x07, 0x01, 0x00, 0x80, 0x40, 0x00, 0xff, 0x7f,
                                 0x08, 0x00, 0x01, 0x78, 0x00, 0x00, 0x80, 0x3f));
  Bytes again;
  wire::encode(wire::decode_inputs(bytes).value(), again);
  EXPECT_EQ(again, bytes);
  for (std::size_t size = 0; size < bytes.size(); ++size)
    EXPECT_EQ(wire::decode_inputs(ByteView(bytes).first(size)).has_value(), size == 11) << size;
}

class OwnerInputs : public testing::Test, protected OwnerSession {
 protected:
  void lose(double share) const {
    me.peer->up.configure(
        {.delay = from_seconds(0.06), .jitter = from_seconds(0.04), .loss = share});
  }
  float parameter(std::string_view name) {
    return truth().timeline().parameter(name, room().time());
  }
};

TEST_F(OwnerInputs, AreOutsideTheRateLimitAndEachHasOneReply) {
  apply(Play{.character = "c", .clip = "t/ten"});
  lose(0.2);
  std::vector<CommandId> sent;
  me.peer->frames_per_second = 1000;
  me.on_frame = [&] {
    sent.push_back(send(SetParameters{"c", {{"speed", now()}}}));
    sent.push_back(send(Adjust{"c", "t/ten", static_cast<float>(now() / 10)}));
    if (sent.size() % 101 == 0)
      sent.push_back(send(Play{.character = "c", .clip = "t/ramp", .restart = true}));
  };
  run_to(5);
  me.on_frame = nullptr;
  send(SetParameters{"c", {{"speed", 0.123}}});
  run_to(7);
  EXPECT_EQ(parameter("speed"), 0.123F);
  EXPECT_NEAR(other.x(), 5, 0.01);
  EXPECT_THAT(refusals(), IsEmpty());
  sent.push_back(sent.back() + 1);
  std::vector<CommandId> answered(me.replies.size());
  std::ranges::transform(me.replies, answered.begin(), &Reply::command);
  EXPECT_EQ(answered, sent);
}

TEST_F(OwnerInputs, KeepTheirOrderWithOtherCommandsUnderLoss) {
  apply(Play{.character = "c", .clip = "g/Body", .track = "body"});
  lose(0.3);
  run_to(3);
  double tired = 1.9;
  me.on_frame = [&] { send(SetParameters{"c", {{"tired", tired}}}); };
  for (int round = 1; round <= 12; ++round) {
    tired = 1.9;
    run_for(2);
    // Halfway from the old value to this one, the condition would not hold.
    tired = 0.9;
    send(SetParameters{"c", {{"tired", tired}}});
    send(Trigger{"c", "jump"});
    send(SetPose{"c", {{"hand", Vec3{3, 1, 0}}}});
    send(SetPose{.character = "c", .weight = 0});
    run_for(1);
    EXPECT_EQ(std::ranges::count(kinds(server_events()), "state body Air"), round);
    EXPECT_TRUE(truth().overrides().outside_pose().empty());
  }
  EXPECT_EQ(std::ranges::count(kinds(me.events), "state body Air"), 12);
}

TEST_F(OwnerInputs, AStepAndAFadeInOneFrameBothCount) {
  send(SetParameters{"c", {{"speed", 2}}});
  send(SetParameters{"c", {{"speed", 0}}, 2});
  run_to(3.1);
  EXPECT_NEAR(parameter("speed"), 1, 0.05);
}

TEST_F(OwnerInputs, ReachOthersWithoutCutsThoughTheyArriveUnevenly) {
  apply(Play{.character = "c", .clip = "g/Line", .fade = 0});
  lose(0.03);
  me.on_frame = [&] { send(SetParameters{"c", {{"speed", 1 + (now() - 2) / 5}}}); };
  run_to(4);
  Strides strides(other.x());
  other.on_frame = [&] { strides(other.x()); };
  run_to(10);
  EXPECT_LT(strides.longest, 2.5 * 2 * kFrame) << "it goes at 2 m/s";
}

TEST_F(OwnerInputs, ThatKeepBeingRefusedStopShowing) {
  apply(Play{.character = "c", .clip = "g/Line", .fade = 0});
  run_to(3);
  veto<SetParameters>();
  me.on_frame = [&] { send(SetParameters{"c", {{"speed", 1}}}); };
  run_to(3.1);
  EXPECT_NEAR(me.x(), 20, 1e-3);
  run_to(4);
  EXPECT_NEAR(me.x(), 10, 1e-3);
  EXPECT_EQ(refusals().size(), me.replies.size());
}

TEST_F(OwnerInputs, ASetOfAnUnknownNameIsRefusedWholeAndSpoilsNoOther) {
  send(SetParameters{"c", {{"speed", 3}, {"y", 1}}});
  send(SetParameters{"c", {{"speed", 4}, {"sped", 1}, {"x", 1}}});
  run_to(3);
  EXPECT_THAT(refusals(), ElementsAre(HasSubstr("'speed'")));
  EXPECT_EQ(parameter("x"), 0);
  EXPECT_EQ(own().parameter("x"), 0);
  EXPECT_EQ(parameter("y"), 1);
  EXPECT_EQ(parameter("speed"), 3);
}

TEST_F(OwnerInputs, CommandsDoNotFailForEachOthersSizeAndOneThatIsTooLargeIsRolledBack) {
  const std::string joint(20, 'j');
  anim::Bundle bundle = test_bundle();
  std::vector joints(bundle.rigs[0].rig->joints().begin(), bundle.rigs[0].rig->joints().end());
  joints.push_back({.name = joint, .parent = 0});
  bundle.name = "long";
  bundle.rigs[0].rig = std::make_shared<const anim::Rig>(require(anim::Rig::create(joints, {})));
  require(room().load(require(room::prepare(bundle))));
  apply(Spawn{.character = "d", .rig = "long", .owner = "me"});
  apply(Play{.character = "d", .clip = "t/ten", .track = "old"});
  run_to(3);
  const auto play = [&](std::string track, std::size_t names) {
    send(
        Play{.character = "d", .clip = "t/ten", .track = std::move(track), .mask = {names, joint}});
  };
  const auto shown = [&] {
    std::vector<std::string> names;
    for (const TrackState& track : me.client().find("d")->tracks()) names.emplace_back(track.track);
    return names;
  };
  send(Stop{"d", "old"});
  play("a", 2000);
  play("b", 2000);
  play("too large", 4096);
  EXPECT_THAT(shown(), testing::Contains("too large"));
  run_to(5);
  EXPECT_THAT(refusals(), ElementsAre(HasSubstr("over the limit of 65536 bytes")));
  EXPECT_THAT(shown(), ElementsAre("a", "b"));
}

TEST(LargePoses, InEveryFrameAreNeverRefused) {
  for (const auto& [count, frame_rate, tick_rate] :
       {std::tuple(32, 240, 30), {32, 60, 10}, {53, 90, 30}}) {
    Session session({.room = {.tick_rate = tick_rate}});
    const anim::Bundle man = stand_in_humanoid();
    require(session.room().load(require(room::prepare({.name = "man", .rigs = man.rigs}))));
    session.apply(Spawn{.character = "c", .rig = "man", .owner = "me"});
    Session::Viewer& me =
        session.join({.name = "me", .link = link_with_rtt(0.15), .frames_per_second = frame_rate});
    me.measured = false;
    session.run_to(2);
    SetPose pose{"c"};
    for (const anim::Joint& joint : man.rigs[0].rig->joints().first(count))
      pose.joints.push_back(
          {joint.name, to_plain(joint.rest.translation), Quat{0.5F, 0.5F, 0.5F, 0.5F}});
    me.on_frame = [&] {
      require(me.client().send(pose));
      if (count == 32)
        require(me.client().send(Adjust{.character = "c", .track = "none", .weight = 1}));
    };
    session.run_to(count == 32 ? 6 : 14);
    EXPECT_EQ(session.world().host().counters().refusals[static_cast<int>(ErrorCode::kRateLimited)],
              0);
    EXPECT_GT(session.world().host().counters().commands_applied, 35);
  }
}

TEST(OwnersClips, ThatArePlayingOvertakeThoseThatItOnlyMightPlay) {
  Session session;
  const anim::Bundle man = stand_in_humanoid();
  require(session.room().load(require(room::prepare(man))));
  session.apply(Spawn{.character = "c", .rig = "man", .owner = "me"});
  const Session::Viewer& me = session.join({.name = "me", .client = {.budget = 30'000}});
  session.run_to(1);
  const auto has = [&](std::size_t index) {
    return static_cast<bool>(me.client().play_local({.character = "c",
                                                     .clip = "man/#" + std::to_string(index),
                                                     .track = "local",
                                                     .restart = true}));
  };
  const std::size_t last = man.clips.size() - 1;
  session.apply(Play{"c", man.full_name(man.clips[last].name)});
  while (!has(last) && session.now() < 60) session.run_to(session.now() + 0.1);
  EXPECT_TRUE(has(last));
  EXPECT_FALSE(has(last - 1));
}

TEST(OwnerInputsToAReleasedServer, GoAsOrdinaryCommands) {
  BareRoom bare({.abilities = released_abilities()});
  require(bare.room().apply(Spawn{.character = "c", .rig = "t", .owner = "me"}));
  require(bare.room().apply(Play{"c", "t/ten"}));
  BareRoom::Peer& me = bare.join("me", {});
  bare.run(30);
  require(me.connection.commander().send(Adjust{"c", "t/ten", 0.5F}));
  EXPECT_TRUE(fails_with(
      me.connection.commander().predict({.character = "c", .clip = "t/ramp", .key = "k"}),
      "too old"));
  const JointPose hand{"hand", Vec3{1, 1, 0}};
  for (int tick = 0; tick < 30; ++tick) {
    require(me.connection.stream_pose("c", {&hand, 1}));
    bare.run(1);
  }
  EXPECT_EQ(bare.room().find("c")->timeline().playing("t/ten", bare.room().time())->weight.to,
            0.5F);
  EXPECT_EQ(bare.room().state().history.at(bare.room().tick() - 1)[0].overrides.size(), 1);
  EXPECT_THAT(bare.host().counters().refusals, testing::Each(0));
}

// The first of the analog crowd, played by its owner at 60 frames a second while 63 others move
// too.
class AnalogOwner : public testing::TestWithParam<std::tuple<AnalogCrowd::Style, Mode>> {};
INSTANTIATE_TEST_SUITE_P(Styles, AnalogOwner,
                         testing::Combine(testing::Values(AnalogCrowd::Style::kGraph,
                                                          AnalogCrowd::Style::kAdjust),
                                          testing::Values(Mode::kJoints, Mode::kHybrid)));

TEST_P(AnalogOwner, SendsUnderThreeKilobytesASecondAndIsNeverRefused) {
  const auto [style, mode] = GetParam();
  Session session;
  AnalogCrowd crowd(session.room(), style, has_corpus() ? 64 : 4, has_corpus(), "me");
  Session::Viewer& me = session.join({.name = "me",
                                      .client = {.mode = mode},
                                      .link = link_with_rtt(0.15),
                                      .frame_jitter = std::chrono::milliseconds(2)});
  me.measured = false;
  session.run_to(4);
  std::vector<Command> mine;
  session.world().before_tick = [&](room::Room& room) {
    for (const Command& command : crowd.commands_at(room.time())) {
      if (character_of(command) == "p0") {
        mine.push_back(command);
      } else {
        require(room.apply(command));
      }
    }
  };
  std::vector<Command> held;
  me.on_frame = [&] {
    if (!mine.empty()) held = std::exchange(mine, {});
    for (const Command& command : held) require(me.client().send(command));
    std::erase_if(held,
                  [](const Command& command) { return std::holds_alternative<Play>(command); });
  };
  session.run_to(5);
  const std::uint64_t before = me.client().stats().bytes_sent;
  session.run_to(15);
  const auto rate = static_cast<int>((me.client().stats().bytes_sent - before) / 10);
  RecordProperty("bytes_a_second", rate);
  EXPECT_LT(rate, 3000);
  EXPECT_GT(me.replies.size(), 1200);
  EXPECT_THAT(session.world().host().counters().refusals, testing::Each(0));
}

}  // namespace
}  // namespace posewire::test
