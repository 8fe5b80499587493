#include "tests/common/codec/takes.h"

#include <algorithm>
#include <cmath>
#include <glm/ext/matrix_double3x3.hpp>
#include <limits>
#include <random>
#include <stdexcept>

#include "server/content/formats/import.h"
#include "tests/common/codec/scratch.h"
#include "tests/support/files.h"

namespace posewire::test {
namespace {

constexpr double kTickRate = 30;

anim::Bundle import(const std::filesystem::path& file, const formats::ImportOptions& options = {}) {
  Result<formats::Imported> imported = formats::import_file(file, options);
  if (!imported) throw std::runtime_error(imported.error().message);
  return std::move(imported->bundle);
}

void add_takes(const std::shared_ptr<const anim::Rig>& rig, const anim::Bundle& clips, Takes& out) {
  for (const anim::Bundle::NamedClip& named : clips.clips) {
    Take& take = out.emplace_back(Take{rig});
    const auto last = static_cast<int>(named.clip->duration * kTickRate + 0.01);
    for (int tick = 0; tick <= last; ++tick) {
      take.poses.push_back(anim::sample(*named.clip, *rig, tick / kTickRate));
    }
    take.roots.resize(take.poses.size());
  }
}

struct ExactJoint {
  glm::dvec3 position{0};
  glm::dquat rotation{1, 0, 0, 0};
  glm::dmat3 basis{1};
};

// anim::local_to_model and anim::to_world, without their rounding.
std::vector<ExactJoint> exact_joints(const anim::Rig& rig, const Placement& root,
                                     const anim::Pose& pose) {
  const auto exact = [](const glm::quat& q) { return glm::normalize(glm::dquat(q)); };
  const ExactJoint top{root.position, exact(root.rotation), glm::mat3_cast(exact(root.rotation))};
  std::vector<ExactJoint> out;
  out.reserve(rig.joints().size());
  for (const anim::Joint& joint : rig.joints()) {
    const ExactJoint& parent = joint.parent < 0 ? top : out[static_cast<std::size_t>(joint.parent)];
    const Trs local = pose.joint(out.size());
    const glm::dvec3 scale(local.scale);
    const glm::dvec3 inside = glm::dvec3(local.translation) +
                              exact(local.rotation) * (scale * glm::dvec3(joint.post.translation));
    const glm::dvec3 offset =
        glm::dvec3(joint.pre.translation) + exact(joint.pre.rotation) * inside;
    const glm::dquat rotation =
        exact(joint.pre.rotation) * exact(local.rotation) * exact(joint.post.rotation);
    glm::dmat3 basis = glm::mat3_cast(rotation);
    for (int axis = 0; axis < 3; ++axis) basis[axis] *= scale[axis];
    out.push_back({parent.position + parent.basis * offset, parent.rotation * rotation,
                   parent.basis * basis});
  }
  return out;
}

}  // namespace

Takes takes_of(const std::filesystem::path& file) {
  return takes_of(import(file));
}

Takes takes_of(const anim::Bundle& bundle) {
  Takes takes;
  add_takes(bundle.rigs.at(0).rig, bundle, takes);
  return takes;
}

Takes cmu_takes(Split split) {
  // No actor is on both sides.
  const std::vector<std::string> training{"02_01",  "02_04", "02_05", "09_01", "127_04",
                                          "127_23", "17_10", "29_04", "49_06", "49_15"};
  const std::vector<std::string> held_out{"05_20", "12_01", "135_04", "14_04", "14_17",
                                          "14_24", "16_01", "16_15",  "16_35"};
  Takes takes;
  const auto add = [&](const std::vector<std::string>& names) {
    for (const std::string& name : names) {
      const anim::Bundle bundle =
          import(corpus_folder() / "bvh" / (name + ".bvh"), {.scale = 0.056444, .skip_frames = 1});
      add_takes(bundle.rigs.at(0).rig, bundle, takes);
    }
  };
  if (split != Split::kHeldOut) add(training);
  if (split != Split::kTraining) add(held_out);
  return takes;
}

Takes other_capture_takes() {
  Takes takes;
  for (const std::string name : {"accad_A9_LieDown", "accad_B3_Walk", "accad_B9_WalkToTurnLeft90",
                                 "accad_C03_Run", "accad_C24_QuickSideStepLeft", "rokoko_dance"}) {
    const anim::Bundle bundle =
        import(corpus_folder() / "mocap" / (name + ".bvh"), {.scale = 0.01});
    add_takes(bundle.rigs.at(0).rig, bundle, takes);
  }
  return takes;
}

Takes humanoid_takes() {
  return takes_of(corpus_folder() / "gltf/AnimationLibrary_Godot_Standard.gltf");
}

Takes roblox_takes() {
  Takes takes;
  const auto add = [&](const std::string& rig_file, const std::vector<std::string>& clip_files) {
    const auto from = [](const std::string& name) {
      constexpr double kMetresPerStud = 0.28;
      return import(corpus_folder() / "roblox" / name, {.scale = kMetresPerStud});
    };
    const std::shared_ptr<const anim::Rig> rig = from(rig_file).rigs.at(0).rig;
    for (const std::string& name : clip_files) add_takes(rig, from(name), takes);
  };
  add("rig_r15_motor6d.rbxm", {"r15_idle.rbxmx", "r15_walk.rbxmx"});
  add("rig_r6.rbxm", {"r6_climb.rbxmx", "r6_idle.rbxmx", "r6_walk.rbxmx", "r6_easing_set.rbxm",
                      "r6_weapon_set.rbxm"});
  return takes;
}

Take medley(const Takes& takes) {
  constexpr std::size_t kTicksEach = 60;
  const auto looped = [&](std::size_t index, std::size_t tick) -> const anim::Pose& {
    const std::vector<anim::Pose>& poses = takes[index].poses;
    return poses[tick % std::max<std::size_t>(poses.size() - 1, 1)];
  };
  Take out{takes.at(0).rig};
  for (std::size_t index = 0; index < takes.size(); ++index) {
    for (std::size_t tick = 0; tick < kTicksEach; ++tick) {
      anim::Pose& pose = out.poses.emplace_back(looped(index, tick));
      const float share = static_cast<float>(tick) / 7.5F;
      if (index == 0 || share >= 1) continue;
      const anim::Pose& from = looped(index - 1, kTicksEach + tick);
      for (std::size_t joint = 0; joint < pose.joint_count(); ++joint) {
        pose.set_joint(joint, mix(from.joint(joint), pose.joint(joint), share));
      }
    }
  }
  out.roots.resize(out.poses.size());
  return out;
}

std::vector<Placement> stroll(std::size_t ticks, double speed, double turn, unsigned seed) {
  std::mt19937 random(seed);
  const auto either_way = [&] { return static_cast<double>(random()) * 0x1p-31 - 1; };
  std::vector<Placement> roots;
  glm::dvec3 position(50 * either_way(), 0, 50 * either_way());
  double yaw = 3 * either_way();
  double rate = 0;
  for (std::size_t tick = 0; tick < ticks; ++tick) {
    if (tick % 30 == 0) rate = turn * either_way();
    yaw += rate / kTickRate;
    position += glm::dvec3(std::sin(yaw), 0, std::cos(yaw)) * (speed / kTickRate);
    roots.push_back({position, glm::quat(glm::angleAxis(yaw, glm::dvec3(0, 1, 0)))});
  }
  return roots;
}

double world_error(const anim::Rig& rig, const Placement& first_root, const anim::Pose& first,
                   const Placement& second_root, const anim::Pose& second) {
  const std::vector<ExactJoint> firsts = exact_joints(rig, first_root, first);
  const std::vector<ExactJoint> seconds = exact_joints(rig, second_root, second);
  double worst = 0;
  for (std::size_t index = 0; index < firsts.size(); ++index) {
    const ExactJoint& a = firsts[index];
    const ExactJoint& b = seconds[index];
    const glm::dvec3 apart = a.position - b.position;
    const glm::dmat3 a_axes = glm::mat3_cast(a.rotation);
    const glm::dmat3 b_axes = glm::mat3_cast(b.rotation);
    for (int axis = 0; axis < 3; ++axis) {
      const glm::dvec3 plain = a_axes[axis] - b_axes[axis];
      const glm::dvec3 scaled = a_axes[axis] * glm::dot(a_axes[axis], a.basis[axis]) -
                                b_axes[axis] * glm::dot(b_axes[axis], b.basis[axis]);
      for (const glm::dvec3& probe : {plain, -plain, scaled, -scaled}) {
        const double distance = glm::length(apart + 0.1 * probe);
        if (!std::isfinite(distance)) return std::numeric_limits<double>::infinity();
        worst = std::max(worst, distance);
      }
    }
  }
  return worst;
}

std::vector<codec::Frame> frames_of(const codec::Lattice& lattice, const Take& take,
                                    Stream stream) {
  std::vector<codec::Frame> frames(take.poses.size());
  codec::MotionMemory memory;
  for (std::size_t tick = 0; tick < frames.size(); ++tick) {
    if (stream == Stream::kRootOnly) {
      lattice.quantise_root(take.roots[tick], lattice.reach(), frames[tick]);
    } else {
      lattice.quantise(test::quantiser_scratch(), take.roots[tick], take.poses[tick], frames[tick],
                       stream == Stream::kWithMemory ? &memory : nullptr);
    }
  }
  return frames;
}

codec::Baselines chain_before(std::span<const codec::Frame> frames, std::size_t tick,
                              std::size_t interval) {
  codec::Baselines chain;
  for (std::size_t age = 1; age <= std::min(chain.frames.size(), tick / interval); ++age)
    chain.frames[age - 1] = &frames[tick - age * interval];
  return chain;
}

Cost cost_of(const Takes& takes, double tolerance, Stream stream, bool chained) {
  Cost cost;
  std::size_t ticks = 0;
  codec::Parts parts;
  codec::Frame decoded;
  for (const Take& take : takes) {
    const codec::Lattice lattice(take.rig, codec::level_for(tolerance));
    const std::vector<codec::Frame> frames = frames_of(lattice, take, stream);
    for (std::size_t tick = 0; tick < frames.size(); ++tick) {
      const codec::Frame* baseline = tick < kBaselineAge ? nullptr : &frames[tick - kBaselineAge];
      const codec::Baselines baselines = chained ? chain_before(frames, tick) : baseline;
      codec::built_in_codecs().front()->encode(lattice, frames[tick], baselines, parts);
      if (!decode_whole(lattice, parts, baselines, decoded) || decoded != frames[tick]) {
        throw std::runtime_error("a frame did not decode to itself");
      }
      anim::Pose pose = stream == Stream::kRootOnly ? take.poses[tick] : take.rig->rest_pose();
      lattice.apply(decoded, pose);
      cost.worst_error = std::max(
          cost.worst_error,
          world_error(*take.rig, take.roots[tick], take.poses[tick], lattice.root(decoded), pose));
      if (baseline == nullptr) continue;
      cost.bytes += static_cast<double>(parts.bytes.size());
      ++ticks;
    }
  }
  cost.bytes /= static_cast<double>(ticks);
  return cost;
}

bool decode_whole(const codec::Lattice& lattice, const codec::Parts& parts,
                  const codec::Baselines& baselines, codec::Frame& out) {
  const codec::PoseCodec& newest = *codec::built_in_codecs().front();
  if (parts.count() == 1) return newest.decode(lattice, parts.bytes, baselines, out);
  codec::Frame scratch;
  for (std::size_t index = 0; index < parts.count(); ++index) {
    if (!newest.decode_part(lattice, parts.part(index), baselines, scratch, out)) return false;
  }
  return true;
}

}  // namespace posewire::test
