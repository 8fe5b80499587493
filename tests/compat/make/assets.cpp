#include "server/content/formats/import.h"
#include "tests/compat/make/make.h"
#include "tests/support/random_anim.h"
#include "tests/support/require.h"

namespace posewire::compat {
namespace {

anim::Rig make_puppet(std::mt19937& random) {
  const anim::Rig bare = test::random_rig(
      random, {.joints = 6, .pre_and_post = true, .scale = true, .properties = true});
  std::vector<anim::Joint> joints(bare.joints().begin(), bare.joints().end());
  joints[1].box = {{0.1F, 0.3F, 0.2F},
                   {{0, 0.1F, 0}, test::random_rotation(random)},
                   {0.2F, 0.4F, 0.6F, 0.5F},
                   900};
  joints[2].drive = {true, 0.5F, 0.75F, 1.5F, 1.25F, 800, 600};
  return test::require(
      anim::Rig::create(std::move(joints), {bare.properties().begin(), bare.properties().end()}));
}

// One curve that passes through every ease in turn.
anim::Clip make_eases() {
  anim::ScalarCurve curve;
  for (int ease = 0; ease <= static_cast<int>(anim::Ease::kBounceInOut) + 1; ++ease) {
    curve.times.push_back(0.1F * static_cast<float>(ease));
    curve.values.push_back(0.01F * static_cast<float>(ease * 7 % 5));
    curve.eases.push_back(static_cast<anim::Ease>(ease));
    curve.handles.push_back({0.01F, -0.02F, -0.03F, 0.02F});
  }
  curve.eases.back() = anim::Ease::kLinear;
  return {.duration = 1.5,
          .priority = Priority::kAction2,
          .joints = {{.joint = "j1", .translation = {curve, {}, {}}, .keyed_from = 0.05F}}};
}

}  // namespace

anim::Bundle make_kit() {
  std::mt19937 random(1);
  const auto puppet = std::make_shared<const anim::Rig>(make_puppet(random));
  const anim::Bundle beacon =
      test::require(formats::import_file("examples/assets/beacon.mc3.xml")).bundle;
  anim::Bundle kit{.name = "kit",
                   .rigs = {{"puppet", puppet}, {"beacon", beacon.rigs.at(0).rig}},
                   .clips = {{"pulse", beacon.clips.at(0).clip}}};
  const auto add = [&](const std::string& name, anim::Clip clip, std::vector<Marker> markers) {
    clip.markers = std::move(markers);
    kit.clips.push_back({name, std::make_shared<const anim::Clip>(std::move(clip))});
  };
  const auto loop = [&](double duration) {
    anim::Clip clip = test::random_clip(
        random, *puppet, {.duration = duration, .eases = false, .jumps = false, .loops = true});
    clip.priority = Priority::kMovement;
    return clip;
  };
  anim::Clip walk = loop(1);
  walk.joints[0].translation[2] = {.times = {0, 1}, .values = {0, 1.4F}};  // For root motion.
  add("walk", std::move(walk), {{"step", 0.25, "left"}, {"step", 0.75, "right"}});
  add("run", loop(0.7), {{"step", 0.1, "left"}, {"step", 0.45, "right"}});
  add("wave", test::random_clip(random, *puppet, {.duration = 0.9, .scale = true}),
      {{"start", 0}, {"größe", 0.5, "日本"}, {"end", 0.9}});
  add("eases", make_eases(), {});
  return kit;
}

std::vector<Command> opening_scene() {
  return {
      Spawn{.character = "me",
            .rig = "kit/puppet",
            .owner = "ann",
            .position = {1, 0, 2},
            .allowed_clips = {"kit/walk", "kit/run", "kit/wave"},
            .allowed_joints = {"j3", "j4"},
            .when_owner_leaves = WhenOwnerLeaves::kStop},
      Play{.character = "me", .clip = "kit/walk", .group = "legs"},
      Spawn{.character = "Zoë",
            .rig = "kit/puppet",
            .position = {-3, 0, 4},
            .rotation = {0, 0.6F, 0, 0.8F},
            .ties = Ties::kMix},
      Play{.character = "Zoë", .clip = "kit/walk", .track = "slow", .root_motion = true},
      Play{.character = "Zoë", .clip = "kit/run", .fade = 1, .weight = 0.6F, .sync_to = "slow"},
      Play{.character = "Zoë",
           .clip = "kit/wave",
           .weight = 0.5F,
           .speed = -0.75,
           .priority = Priority::kAction3,
           .mask = {"j2"},
           .additive = true,
           .additive_base = "kit/walk",
           .hold = true},
      Play{.character = "Zoë", .clip = "kit/eases", .time = 0.1, .end_fade = 0.3},
      SetPose{"Zoë", {{"j5", Vec3{0.1F, 0, 0}, Quat{0.6F, 0, 0, 0.8F}}}, 0.7F},
      SetShapes{"Zoë", {{"j0", {0, 0.1F, 0}, {}, {0, 0.5F, 0}, 1}, {"j1", {}, {}, {1, 1, 1}}}},
      Hide{"bob", "Zoë"},
      Spawn{.character = "lamp", .rig = "kit/beacon", .position = {20, 0, 0}},
      Play{.character = "lamp", .clip = "kit/pulse", .speed = 1.5, .looped = true},
      Spawn{.character = "doll", .rig = "kit/puppet", .position = {0, 2, -2}},
      Play{.character = "doll", .clip = "kit/run"},
      Drive{"doll", {"j3", "j4"}, false, 0.9F, 0.8F, 0.3F, 0.6F, 500, 400, 2, 1.2F},
      Focus{.viewer = "bob", .character = "doll"},
      Focus{.viewer = "eve", .position = Position{100'000.125, 1, -2}},
  };
}

}  // namespace posewire::compat
