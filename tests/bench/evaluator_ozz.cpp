// The same crowd through ozz-animation, used as its manual advises: clips pass through its key
// optimiser at the default tolerance, and every playing clip keeps its own sampling context.
#include "tests/bench/evaluator_crowd.h"

#ifndef POSEWIRE_HAS_OZZ

posewire::bench::Runner posewire::bench::ozz_runner() {
  return nullptr;
}

#else

#include <ozz/animation/offline/animation_builder.h>
#include <ozz/animation/offline/animation_optimizer.h>
#include <ozz/animation/offline/raw_animation.h>
#include <ozz/animation/offline/raw_skeleton.h>
#include <ozz/animation/offline/skeleton_builder.h>
#include <ozz/animation/runtime/animation.h>
#include <ozz/animation/runtime/blending_job.h>
#include <ozz/animation/runtime/local_to_model_job.h>
#include <ozz/animation/runtime/sampling_job.h>
#include <ozz/animation/runtime/skeleton.h>
#include <ozz/base/maths/simd_math.h>
#include <ozz/base/maths/soa_transform.h>

#include <algorithm>
#include <map>
#include <set>
#include <stdexcept>

#include "common/anim/eval/model_pose.h"

namespace posewire::bench {
namespace {

namespace runtime = ozz::animation;
namespace offline = ozz::animation::offline;
using ozz::math::Float4x4;
using ozz::math::SoaTransform;

void require(bool succeeded) {
  if (!succeeded) throw std::runtime_error("ozz-animation refused the benchmark's input");
}

ozz::math::Transform to_ozz(const Trs& transform) {
  const auto& [translation, rotation, scale] = transform;
  return {{translation.x, translation.y, translation.z},
          {rotation.x, rotation.y, rotation.z, rotation.w},
          {scale.x, scale.y, scale.z}};
}

offline::RawSkeleton::Joint::Children children_of(const anim::Rig& rig, int parent) {
  offline::RawSkeleton::Joint::Children children;
  for (std::size_t index = 0; index < rig.joints().size(); ++index) {
    const anim::Joint& joint = rig.joints()[index];
    if (joint.parent != parent) continue;
    children.push_back({children_of(rig, static_cast<int>(index)), joint.name.c_str(),
                        to_ozz(local_transform(joint, joint.rest))});
  }
  return children;
}

// The workloads' curves are linear, so their own keys carry over.
offline::RawAnimation::JointTrack track_of(const anim::Joint& joint,
                                           const anim::JointCurves& curves, float duration) {
  const auto times_of = [duration](const auto&... parts) {
    std::set<float> times{0};
    for (const std::vector<float>* keys : {&parts.times...}) {
      for (const float time : *keys) times.insert(std::clamp(time, 0.0F, duration));
    }
    return times;
  };
  const auto at = [&](float time) {
    return to_ozz(local_transform(joint, sample(curves, time, joint.rest)));
  };
  offline::RawAnimation::JointTrack track;
  for (const float time : std::apply(times_of, curves.translation)) {
    track.translations.push_back({time, at(time).translation});
  }
  for (const float time : std::apply(times_of, curves.scale)) {
    track.scales.push_back({time, at(time).scale});
  }
  const auto* keys = std::get_if<anim::QuatCurve>(&curves.rotation);
  for (const float time : times_of(keys != nullptr ? *keys : anim::QuatCurve())) {
    track.rotations.push_back({time, at(time).rotation});
  }
  return track;
}

struct Assets {
  ozz::unique_ptr<runtime::Skeleton> skeleton;
  std::vector<ozz::unique_ptr<runtime::Animation> > animations;
};

Assets convert(const Workload& workload) {
  const anim::Rig& rig = *workload.rig;
  offline::RawSkeleton raw_skeleton;
  raw_skeleton.roots = children_of(rig, anim::kNoParent);
  Assets assets{offline::SkeletonBuilder()(raw_skeleton)};
  require(assets.skeleton != nullptr);
  for (const auto& clip : workload.clips) {
    offline::RawAnimation raw;
    raw.duration = std::max(static_cast<float>(clip->clip().duration), 1e-3F);
    for (const char* name : assets.skeleton->joint_names()) {
      const std::size_t joint = *rig.find_joint(name);
      const anim::JointCurves* curves = clip->joint_curves(joint);
      raw.tracks.push_back(track_of(
          rig.joints()[joint], curves != nullptr ? *curves : anim::JointCurves(), raw.duration));
    }
    offline::RawAnimation optimised;
    require(offline::AnimationOptimizer()(raw, *assets.skeleton, &optimised));
    require(assets.animations.emplace_back(offline::AnimationBuilder()(optimised)) != nullptr);
  }
  return assets;
}

class OzzCrowd {
 public:
  OzzCrowd(const Assets& assets, std::size_t size)
      : assets_(assets), contexts_(3 * size), sampled_(3 * soa_joints()) {
    for (auto& context : contexts_) context.Resize(assets.skeleton->num_joints());
  }

  std::size_t soa_joints() const { return assets_.skeleton->joint_rest_poses().size(); }

  void blend(std::size_t index, const Character& character, SoaTransform* out) {
    std::array<runtime::BlendingJob::Layer, 3> layers;
    for (std::size_t layer = 0; layer < 3; ++layer) {
      runtime::SamplingJob sampling;
      sampling.animation = assets_.animations[character[layer].clip].get();
      sampling.context = &contexts_[3 * index + layer];
      sampling.ratio = character[layer].time / sampling.animation->duration();
      sampling.output = {&sampled_[layer * soa_joints()], soa_joints()};
      require(sampling.Run());
      layers[layer].transform = sampling.output;
      layers[layer].weight = character[layer].weight;
    }
    runtime::BlendingJob blending;
    blending.layers = {layers.data(), layers.size()};
    blending.rest_pose = assets_.skeleton->joint_rest_poses();
    blending.output = {out, soa_joints()};
    require(blending.Run());
  }

  void local_to_model(const SoaTransform* locals, Float4x4* out) const {
    runtime::LocalToModelJob job;
    job.skeleton = assets_.skeleton.get();
    job.input = {locals, soa_joints()};
    job.output = {out, assets_.skeleton->joint_names().size()};
    require(job.Run());
  }

 private:
  const Assets& assets_;
  std::vector<runtime::SamplingJob::Context> contexts_;
  std::vector<SoaTransform> sampled_;
};

// Shows that both did the same work: the median of each character's worst joint, in metres.
float median_disagreement(const Workload& workload, const runtime::Skeleton& skeleton,
                          std::span<const Character> crowd, std::span<const Float4x4> models) {
  const anim::Rig& rig = *workload.rig;
  anim::Pose pose = rig.rest_pose();
  std::vector<anim::ModelJoint> ours(rig.joints().size());
  std::vector<float> distances;
  for (const Character& character : crowd) {
    anim::blend(rig, layers_of(workload, character), Ties::kLatest, pose);
    anim::local_to_model(rig, pose, ours);
    float& worst = distances.emplace_back();
    for (const char* name : skeleton.joint_names()) {
      glm::vec3 theirs;
      ozz::math::Store3PtrU(models.front().cols[3], &theirs.x);
      models = models.subspan(1);
      worst = std::max(worst, glm::distance(theirs, ours[*rig.find_joint(name)].position));
    }
  }
  std::ranges::sort(distances);
  return distances[distances.size() / 2];
}

void run_ozz(benchmark::State& state, const Workload& workload, Output output) {
  static std::map<std::string, Assets> converted;
  Assets& assets = converted[workload.name];
  if (assets.skeleton == nullptr) assets = convert(workload);

  std::vector<Character> crowd = make_crowd(workload, static_cast<std::size_t>(state.range(0)));
  OzzCrowd ozz(assets, crowd.size());
  const std::size_t joints = workload.rig->joints().size();
  const bool local = output == Output::kLocal;
  std::vector<SoaTransform> poses((local ? crowd.size() : 1) * ozz.soa_joints());
  std::vector<Float4x4> models(local ? 0 : crowd.size() * joints);
  run_ticks(state, crowd, [&](std::size_t index, const Character& character) {
    SoaTransform* pose = &poses[local ? index * ozz.soa_joints() : 0];
    ozz.blend(index, character, pose);
    if (!local) ozz.local_to_model(pose, &models[index * joints]);
  });
  if (!local) {
    state.counters["metres_apart"] = median_disagreement(workload, *assets.skeleton, crowd, models);
  }
}

}  // namespace

Runner ozz_runner() {
  return run_ozz;
}

}  // namespace posewire::bench

#endif
