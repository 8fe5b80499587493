#include <fmt/format.h>

#include "server/content/formats/import.h"
#include "tests/common/codec/scratch.h"
#include "tests/compat/frames.h"
#include "tests/compat/make/make.h"
#include "tests/support/random_anim.h"
#include "tests/support/require.h"

namespace posewire::compat {
namespace {

class StreamWriter {
 public:
  StreamWriter(const anim::Bundle::NamedRig& rig, codec::Level level, Lines& out)
      : lattice_(rig.rig, level), out_(&out) {
    out.push_back(fmt::format("stream {} {}", rig.name, level));
  }

  // Each adds a frame, coded against the one `age` before it if there is one.
  void whole(const Placement& root, const anim::Pose& pose, int age = 1) {
    lattice_.quantise(test::quantiser_scratch(), root, pose, frame_, &memory_);
    write(age);
  }
  void some(const Placement& root, const anim::Pose& pose, const anim::JointSet& joints) {
    lattice_.quantise(test::quantiser_scratch(), root, pose, joints, frame_);
    write(1);
  }
  void root_only(const Placement& root) {
    lattice_.quantise_root(root, lattice_.reach(), frame_);
    write(1);
  }

  void count_cuts(std::uint8_t teleports, std::uint8_t jumps) {
    frame_.teleports = teleports;
    frame_.jumps = jumps;
  }

 private:
  void write(int age) {
    const int baseline = std::max(static_cast<int>(written_.size()) - age, -1);
    codec::Parts parts;
    codec::encode(lattice_, codec::Tables::built_in(), frame_,
                  baseline < 0 ? nullptr : &written_[static_cast<std::size_t>(baseline)], parts);
    out_->push_back(frame_line(baseline, parts));
    written_.push_back(frame_);
  }

  codec::Lattice lattice_;
  codec::MotionMemory memory_;
  codec::Frame frame_;
  std::vector<codec::Frame> written_;
  Lines* out_;
};

// Bones along the diagonals, where the choice of a bone's axes is closest, and of no length.
anim::Rig diagonal_rig() {
  std::vector<anim::Joint> joints;
  for (const glm::vec3 bone : {glm::vec3(0, 1, 0),
                               {0.2, 0.2, 0},
                               {0, -0.2, 0.2},
                               {0.2, 0, -0.2},
                               {0, 0, 0},
                               {0.2, 0.2, 0.2},
                               {-0.3, 0, 0}}) {
    joints.push_back({.name = fmt::format("j{}", joints.size()),
                      .parent = static_cast<int>(joints.size()) - 1,
                      .rest = {.translation = bone}});
  }
  return test::require(anim::Rig::create(std::move(joints)));
}

// As exporters make them: in centimetres, under a top joint that scales them.
anim::Rig rescaled_rig(std::mt19937& random, float scale) {
  const anim::Rig plain = test::random_rig(random, {.joints = 4, .reach = 1 / scale});
  std::vector<anim::Joint> joints(plain.joints().begin(), plain.joints().end());
  joints[0].rest = {.scale = glm::vec3(scale)};
  return test::require(anim::Rig::create(std::move(joints)));
}

Placement random_root(std::mt19937& random, float range) {
  const auto along = [&] { return test::random_between(random, -range, range); };
  return {{along(), along(), along()}, test::random_rotation(random)};
}

// A key frame, a delta, some joints and the root alone.
void add_tour(std::mt19937& random, const anim::Bundle::NamedRig& rig, codec::Level level,
              Lines& out) {
  StreamWriter stream(rig, level, out);
  const auto pose = [&] { return test::random_pose(random, *rig.rig, level % 2 == 0); };
  stream.whole(random_root(random, 50), pose());
  stream.whole(random_root(random, 50), pose());
  stream.count_cuts(level % 4, level / 4 % 4);
  stream.some(random_root(random, 100'000), pose(), anim::JointSet().set(level % 3).set(3));
  stream.root_only(random_root(random, 100'000));
}

// Real motion against older baselines. Then it stops, repeats itself, and returns to rest.
void add_run(const anim::Bundle::NamedRig& rig, const anim::Clip& clip, Lines& out) {
  StreamWriter stream(rig, codec::level_for(0.001), out);
  for (int tick = 0; tick < 8; ++tick) {
    const double time = std::min(tick, 5) / 30.0;
    stream.whole({{0, 0, 3.5 * time}}, anim::sample(clip, *rig.rig, time), tick < 6 ? 3 : 1);
  }
  stream.whole({}, rig.rig->rest_pose());
}

}  // namespace

Streams make_streams() {
  std::mt19937 random(2);
  Streams out{.rigs = {.name = "rigs"},
              .frames = {"tables " + to_hex(codec::Tables::built_in().bytes())}};
  const auto add_rig = [&](const std::string& name, const anim::Rig& rig) {
    return out.rigs.rigs.emplace_back(
        anim::Bundle::NamedRig{name, std::make_shared<const anim::Rig>(rig)});
  };
  const std::vector small{
      add_rig("plain", test::random_rig(random, {.joints = 5})),
      add_rig("offset",
              test::random_rig(
                  random, {.joints = 5, .pre_and_post = true, .scale = true, .properties = true})),
      add_rig("diagonal", diagonal_rig()),
      add_rig("shrunk", rescaled_rig(random, 0.01F)),
      add_rig("enlarged", rescaled_rig(random, 100)),
      add_rig("giant", test::random_rig(random, {.joints = 4, .reach = 30})),
      add_rig("tiny", test::random_rig(random, {.joints = 4, .reach = 0.02F})),
  };
  for (codec::Level level = 0; level < codec::kLevelCount; ++level) {
    add_tour(random, small[level % small.size()], level, out.frames);
  }

  // Channels at the identity, which is not their rest, have a code of their own.
  StreamWriter identity(small[0], codec::level_for(0.001), out.frames);
  for (int tick = 0; tick < 2; ++tick) identity.whole({}, anim::Pose(5, 0));

  // Enough joints to split a frame into parts, and to need two cells of flags.
  const auto large = add_rig("large", test::random_rig(random, {.joints = 76, .reach = 3}));
  StreamWriter split(large, 0, out.frames);
  for (int tick = 0; tick < 2; ++tick) split.whole({}, test::random_pose(random, *large.rig, true));
  split.some({}, test::random_pose(random, *large.rig), anim::JointSet().set(0).set(30).set(75));

  const auto add_sample = [&](const std::string& name, std::size_t clip) {
    const anim::Bundle sample =
        test::require(formats::import_file("examples/assets/" + name + ".mc3.xml")).bundle;
    add_run(add_rig(name, *sample.rigs.at(0).rig), *sample.clips.at(clip).clip, out.frames);
  };
  add_sample("hero", 2);
  add_sample("beacon", 0);
  return out;
}

}  // namespace posewire::compat
