#include "tests/commands/examples.h"

#include <array>
#include <cmath>

#include "common/assets/assets.h"
#include "server/room/rewind.h"
#include "tests/commands/fields.h"
#include "tests/support/made_meshes.h"
#include "tests/support/sets.h"
#include "tests/support/stage.h"

namespace posewire::test {

namespace {

// The test bundle, on a rig whose joints are twice as far apart.
anim::Bundle wide_bundle() {
  anim::Bundle bundle = test_bundle();
  std::vector<anim::Joint> joints(bundle.rigs[0].rig->joints().begin(),
                                  bundle.rigs[0].rig->joints().end());
  for (anim::Joint& joint : joints) joint.rest.translation *= 2;
  bundle.rigs[0].rig = std::make_shared<const anim::Rig>(*anim::Rig::create(joints));
  const anim::QuatCurve turn{{0, 1}, {kNoRotation, glm::quat(0.8F, 0, 0.6F, 0)}};
  bundle.clips.push_back(
      {"twirl", std::make_shared<const anim::Clip>(
                    anim::Clip{.duration = 1, .joints = {{.joint = "body", .rotation = turn}}})});
  return with_clip(bundle, "ramp", slide(0, 1, 1, {"body"}));
}

}  // namespace

std::vector<Command> example_scene() {
  return {Spawn{.character = "c", .rig = "t", .owner = "ann", .owner_moves = true},
          Spawn{.character = "other", .rig = "t", .position = {0, 0, 20}},
          Play{.character = "c", .clip = "t/long", .fade = 0, .speed = 0.5},
          Play{.character = "c", .clip = "t/swing", .fade = 0},
          Play{.character = "other", .clip = "t/long", .fade = 0},
          Spawn{.character = "hat", .rig = "t"},
          Attach{"hat", "other", "hand"},
          SetSolid{.name = "step", .boxes = {{{0, 0, 20}, {9, 1, 9}}}},
          Hide{"eve", "other"},
          Load{.name = "wide", .data = wire::encode(wide_bundle())},
          Load{.name = "g", .data = wire::encode(graph_bundle())},
          Play{.character = "c", .clip = "g/Body", .fade = 0, .weight = 0.1F, .mask = {"hand"}}};
}

std::vector<Example> examples() {
  constexpr Quat kTurn{0, 0.6F, 0, 0.8F};
  constexpr Quat kTilt{0.6F, 0, 0, 0.8F};
  anim::Bundle extra = test_bundle();
  extra.name = "extra";
  room::BatchLog answered;
  answered.add("key");
  return {
      {Spawn{.character = "new",
             .rig = "t",
             .owner = "ann",
             .position = {1e5, 2, 3},
             .rotation = kTurn,
             .ties = Ties::kMix,
             .allowed_clips = {"t/ten"},
             .allowed_joints = {"hand"},
             .when_owner_leaves = WhenOwnerLeaves::kDespawn,
             .owner_moves = true}},
      {Spawn{.character = "new", .rig = "t", .owner = "ann", .owner_commands = false}},
      {Spawn{.character = "new",
             .rig = "t",
             .owner = "ann",
             .allowed_clips = {"gone"},
             .restored = true}},
      {Despawn{"other"}},
      {Assign{"other", "ann"}},
      {SwapRig{"c", "g"}},
      {Kick{"bob", "cheating"}},
      {Recall{answered.save()}},
      {Move{"c", Position{1, 2, 3}, kTurn}},
      {Play{.character = "c",
            .clip = "t/ramp",
            .track = "named",
            .fade = 0.6,
            .weight = 0.7F,
            .speed = 0.8,
            .time = 0.3,
            .priority = Priority::kAction2,
            .mask = {"arm"},
            .end_fade = 0.9}},
      {Play{.character = "c", .clip = "t/ramp", .looped = true, .group = "legs", .key = "k"}},
      {Play{.character = "c", .clip = "t/ramp", .priority = Priority::kIdle}},
      {Play{.character = "c", .clip = "t/ramp", .hold = true, .root_motion = true}},
      {Play{.character = "c", .clip = "t/ramp", .additive = true, .additive_base = "t/ten"}},
      {Play{.character = "c", .clip = "t/ramp", .looped = true, .sync_to = "t/long"}},
      {Play{.character = "c", .clip = "t/long", .fade = 0.6, .time = 1, .restart = true}},
      {Play{.character = "c",
            .clip = "t/marked",
            .weight = 0.5F,
            .looped = true,
            .marker_weight = 0.6F}},
      {Play{.character = "c", .clip = "t/ten", .mask = {"hand"}, .model_space = true}},
      {Play{.character = "other", .clip = "g/Body", .time = 0.2, .state = "Air"}},
      {Play{.character = "other", .clip = "g/Steps", .time = 0.2}},
      {Play{.character = "other", .clip = "wide/ramp", .looped = true, .retarget = true}},
      {Play{.character = "other", .clip = "wide/twirl", .looped = true, .root_turn = true}},
      {Play{.character = "c",
            .clip = "t/long",
            .track = "roll",
            .fade = 0.9,
            .root_motion = true,
            .whole_travel = true}},
      {Attach{"c", "other", "hand", {1, 2, 3}, kTilt}},
      {Detach{"hat"}},
      {Reach{"other", "hand", Position{1, 2, 20}, Position{0, 0, 30}, kTilt, 0.7F, 0.9}},
      {Look{"other", "hand", Position{1, 2, 20}, Vec3{0, 1, 1}, 2, 0.4F, 0.7F, 0.9}},
      {Plant{"other", {"hand"}, 0.7F, 0.9}},
      {Sweep{.character = "c", .end = {0, 0, 1}}},
      {SetParameters{"c", {{"speed", 2}}}},
      {SetParameters{"c", {{"speed", 2}}, 0.9}},
      {Trigger{"c", "jump"}},
      {TimeScale{"c", 0.5F}},
      {TimeScale{.scale = 2}},
      {Stop{"c", "t/long", 0.9}},
      {StopAll{"c", {"t/swing"}, 0.9}},
      {Adjust{"c", "t/long", 0.4F, 0.9, 1.5, 1.2, false}},
      {SetPose{"c", {{"hand", Vec3{0, 2, 0}, kTilt}}, 0.5F}},
      // Saved at once, since bodies start again at rest.
      {Drive{"c", {"hand"}, false, 0.5F, 0.6F, 0.7F, 0.8F, 900, 800, 3, 1}, 0},
      {Drive{.character = "c",
             .joints = {"hand"},
             .kinematic = false,
             .linear_strength = 0,
             .angular_strength = 0,
             .start = {{"hand", Vec3{0, 2, 0}, kTilt}}},
       0},
      {Drive{.character = "c", .joints = {"hand"}, .kinematic = false, .twist_limit = 0.5F}, 0},
      {Impulse{"c", "hand", {1, 0, 0}}},
      {SetSolid{.name = "ramp", .boxes = {{{40, -9, 0}, {8, 1, 8}, kTilt}}}},
      {SetSolid{.name = "ramp", .data = level_glb(std::array{SolidBox{{40, -9, 0}, {8, 1, 8}}})}},
      {SetSolid{.name = "stairs", .path = "examples/levels/stairs.gltf"}},
      {Focus{.viewer = "bob", .position = Position{1, 2, 3}}},
      {Focus{.viewer = "bob", .character = "other"}},
      {Hide{"eve", "c"}},
      {Show{"eve", "other"}},
      {Load{.name = "extra", .data = wire::encode(extra)}},
      {Load{.name = "extra", .data = wire::encode(extra), .version = "2"}},
      {Load{.path = "examples/assets/hero.mc3.xml", .scale = 2}},
      {SetShapes{"c", {{"body", {0, 0, 1}, kTilt, {9, 9, 1}}}}},
      {SetShapes{"c", {{.joint = "body", .radius = 5}}}},
      {Raycast{.origin = {0, 2, -9}, .direction = {0, 0, 1}}},
  };
}

std::set<std::string> without_lasting_effect() {
  return {
      "raycast",  // These two only ask.
      "sweep",
      "kick",           // It acts on connections.
      "move.teleport",  // It marks one tick.
      "pose.fade",      // A pose is saved as it will be once it has faded.
      // Bodies keep their settings, but not their motion.
      "impulse",
      "drive.fade",
      // They only shape an import, and it is the outcome that is saved.
      "load.skip_frames",
      "load.bare_poses_are_placeholders",
  };
}

namespace {

// To the millimetre, since a restored clock rounds differently. The bias keeps the examples' round
// numbers, such as 0.5125, from lying on the edge between two results.
std::string rounded(std::initializer_list<double> numbers) {
  std::string text;
  constexpr double kBias = 0.0618;
  for (const double each : numbers) text += fmt::format(" {}", std::llround(each * 1000 + kBias));
  return text;
}

class Observer {
 public:
  explicit Observer(room::Room& room) : room_(room) {}

  std::string observe() {
    for (const auto& [viewer, focus] : room_.foci()) {
      // One that follows a character takes its position from it.
      const glm::dvec3 at = focus.character.empty() ? focus.position : glm::dvec3(0);
      note("focus of " + viewer + " " + focus.character + rounded({at.x, at.y, at.z}));
    }
    note(room_.batch_log().find("key") != nullptr ? "it knows the key" : "");
    for (const glm::dvec3& above : {glm::dvec3(40, 9, 0.3), glm::dvec3(0, 9, 1.1)}) {
      if (const auto hit = room_.scenery().cast(above, {0, -1, 0}, 99))
        note(std::string(hit->name) + rounded({hit->distance}));
    }
    attempt(Spawn{.character = "of hero", .rig = "hero"});
    attempt(Spawn{.character = "of extra", .rig = "extra"});
    attempt(Spawn{.character = "of its version", .rig = "extra@2"});
    watch();
    for (const std::string& name : names()) prod(name);
    watch();
    room_.viewer_left("ann");
    watch();
    return seen_;
  }

 private:
  void note(const std::string& line) { seen_ += line + "\n"; }

  void attempt(const Command& command, const room::Sender& sender = {}) {
    note(to_text(command) + (room_.apply(command, sender) ? " is taken" : " is refused"));
  }

  std::vector<std::string> names() const {
    std::vector<std::string> result;
    for (const auto& character : room_.characters()) {
      if (!character->despawned()) result.push_back(character->name());
    }
    return result;
  }

  void prod(const std::string& name) {
    for (const Drive& drive : room_.find(name)->overrides().drive_settings()) note(to_text(drive));
    attempt(Focus{.character = name}, {Role::kViewer, "eve"});
    const room::Sender owner{Role::kOwner, "ann"};
    attempt(Play{.character = name, .clip = "t/ten", .weight = 0.3F, .group = "legs"}, owner);
    attempt(Play{.character = name, .clip = "t/twenty", .weight = 0}, owner);
    attempt(SetPose{name, {{"arm", Vec3{0, 1, 0}}}, 0.1F}, owner);
    attempt(Move{.character = name, .rotation = Quat()}, owner);
    attempt(Play{.character = name, .clip = "t/forty", .weight = 0.9F});
  }

  void watch() {
    for (int sample = 0; sample < 4; ++sample) {
      for (int tick = 0; tick < 6; ++tick) {
        run_for(room_, 0.05);
        room_.state().for_each_event([this](const Event& event) {
          if (event.kind == EventKind::kMarker) note(std::string(event.name));
        });
      }
      for (const std::string& name : names()) look_at(name);
      const auto hit = room_.raycast({.origin = {0, 2, -9}, .direction = {0, 0, 1}});
      if (hit) note("hit " + hit->character + " " + hit->joint + rounded({hit->distance}));
    }
  }

  void look_at(const std::string& name) {
    const room::CharacterState& character = *room_.state_of(name);
    const RoomTime time = room_.past_time(std::nullopt);
    const room::PlacedPose& placed = rewinder_.rewind(room_.state(), character, time);
    const auto [at, turn] = placed.root;
    std::string line = name + rounded({at.x, at.y, at.z, turn.x, turn.y, turn.z});
    for (std::size_t index = 0; index < placed.pose.joint_count(); ++index) {
      const auto [move, spin, scale] = placed.pose.joint(index);
      line += rounded({move.x, move.y, move.z, spin.x, spin.y, spin.z, scale.x, scale.y, scale.z});
    }
    line += rounded({character.root_motion(room_.state().previous_time(), time).travel.x});
    character.timeline->for_each_at(
        time, [&](const auto& track) { line += " " + track.name + track.key; });
    note(line);
  }

  room::Room& room_;
  room::Rewinder rewinder_;
  std::string seen_;
};

}  // namespace

std::string observe(room::Room& room) {
  return Observer(room).observe();
}

void run_for(room::Room& room, double seconds) {
  for (auto ticks = std::lround(seconds * room.options().tick_rate); ticks > 0; --ticks) {
    room.finish_tick();
    room.open_next_tick();
  }
}

}  // namespace posewire::test
