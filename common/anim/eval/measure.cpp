#include "common/anim/eval/measure.h"

#include <algorithm>
#include <ranges>
#include <tuple>
#include <vector>

#include "common/anim/bake/root_motion.h"
#include "common/anim/eval/blend.h"
#include "common/anim/eval/model_pose.h"

namespace posewire::anim {
namespace {

// A clip alone at one moment.
class Snapshot {
 public:
  explicit Snapshot(const Rig& rig)
      : rig_(&rig), pose_(rig.rest_pose()), joints_(rig.joints().size()) {}

  void take(const BoundClip& clip, double time) {
    const Layer layer{.clip = &clip, .time = static_cast<float>(time)};
    blend(*rig_, {&layer, 1}, Ties::kLatest, pose_);
    local_to_model(*rig_, pose_, joints_);
  }
  std::span<const ModelJoint> joints() const { return joints_; }

  // In metres. A joint's turn counts too, since it moves the skin, and so does a property.
  float distance_to(const Snapshot& other) const {
    constexpr float kSkin = 0.05F;
    float most = 0;
    for (std::size_t index = 0; index < joints_.size(); ++index) {
      const glm::quat from = joints_[index].rotation;
      const glm::quat to = other.joints_[index].rotation;
      const float turn = 2 * glm::length(from - (glm::dot(from, to) < 0 ? -to : to));
      most = std::max(most, glm::distance(joints_[index].position, other.joints_[index].position) +
                                kSkin * turn);
    }
    for (std::size_t index = 0; index < pose_.properties().size(); ++index)
      most = std::max(most, std::abs(pose_.properties()[index] - other.pose_.properties()[index]));
    return std::min(most, limits::kMagnitude);
  }

 private:
  const Rig* rig_;
  Pose pose_;
  std::vector<ModelJoint> joints_;
};

// The furthest apart that two samples are at any one phase.
double distance_between(const BlendSpace& space, const Rig* rig,
                        std::span<const BoundClip* const> clips, std::size_t first,
                        std::size_t second) {
  constexpr double kGuess = 2;  // Metres: a person's height.
  if (rig == nullptr || clips[first] == nullptr || clips[second] == nullptr) return kGuess;
  constexpr int kPhases = 12;
  Snapshot one(*rig);
  Snapshot other(*rig);
  float most = 0;
  for (int step = 0; step <= kPhases; ++step) {
    const double phase = static_cast<double>(step) / kPhases;
    one.take(*clips[first], space.time_of(first, phase));
    other.take(*clips[second], space.time_of(second, phase));
    most = std::max(most, one.distance_to(other));
  }
  return most;
}

double median(std::vector<double> values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

using Path = std::vector<glm::dvec3>;

double lowest(const Path& path) {
  return std::ranges::min(path, {}, &glm::dvec3::y).y;
}

double swing(const Path& path) {
  double most = 0;
  for (const glm::dvec3& at : path)
    most = std::max(most, std::hypot(at.x - path[0].x, at.z - path[0].z));
  return most;
}

// Keeps the joints that swing to and fro and come about as low as any that does, and gives the
// figure's size. Those that hardly move are roots and markers on the floor, or the clip is an idle.
double keep_soles(std::vector<Path>& paths) {
  const auto [bottom, top] = std::ranges::minmax(paths | std::views::transform(lowest));
  const double size =
      std::max(top - bottom, std::ranges::max(paths | std::views::transform(swing)));
  std::erase_if(paths, [&](const Path& path) {
    return swing(path) <= 0.05 * size || lowest(path) > bottom + 0.4 * size;
  });
  if (paths.empty()) return size;
  // A rig's control bones may dip below the floor, so this is measured from the higher of the two.
  const double floor = std::ranges::min(paths | std::views::transform(lowest));
  const double sole = (floor < 0 && floor > -0.2 * size ? 0 : floor) + 0.04 * size;
  std::erase_if(paths, [&](const Path& path) { return lowest(path) > sole; });
  return size;
}

// In place, the ground is a treadmill, and whatever is planted on it moves at its speed. A sole is
// planted when it is near its lowest and neither landing nor lifting, so this gives the median over
// the more level half of its low moments.
glm::dvec2 treadmill_velocity(const Rig& rig, const BoundClip& clip) {
  constexpr std::size_t kSteps = 120;
  const double step = clip.clip().duration / kSteps;
  std::vector<Path> paths(rig.joints().size());
  Snapshot snapshot(rig);
  for (std::size_t index = 0; index <= kSteps; ++index) {
    snapshot.take(clip, step * static_cast<double>(index));
    for (std::size_t joint = 0; joint < paths.size(); ++joint)
      paths[joint].emplace_back(snapshot.joints()[joint].position);
  }

  const double size = keep_soles(paths);
  std::vector<glm::dvec3> velocities;
  for (const Path& path : paths) {
    const double low = lowest(path) + 0.02 * size;
    for (std::size_t index = 0; index < kSteps; ++index) {
      if (std::min(path[index].y, path[index + 1].y) <= low)
        velocities.push_back((path[index + 1] - path[index]) / step);
    }
  }
  if (velocities.empty()) return glm::dvec2(0);
  // Ties are broken, so that every standard library picks the same half.
  std::ranges::sort(velocities, {}, [](const glm::dvec3& velocity) {
    return std::tuple(std::abs(velocity.y), velocity.x, velocity.z);
  });
  std::vector<double> xs;
  std::vector<double> zs;
  for (const glm::dvec3& velocity : std::span(velocities).first((velocities.size() + 1) / 2)) {
    xs.push_back(-velocity.x);
    zs.push_back(-velocity.z);
  }
  return {median(std::move(xs)), median(std::move(zs))};
}

}  // namespace

float top_joint_speed(const Rig& rig, const BoundClip& clip) {
  const double duration = clip.clip().duration;
  if (duration == 0) return 0;
  // Pairs of moments a frame apart: every frame of a short clip, and a spread of a long one's.
  constexpr int kMostPairs = 24;
  const double frame = std::min(duration, 1.0 / 30);
  const int pairs = std::min(kMostPairs, static_cast<int>(std::ceil(duration / frame)));
  Snapshot before(rig);
  Snapshot after(rig);
  float most = 0;
  for (int pair = 0; pair < pairs; ++pair) {
    const double time = duration * pair / pairs;
    before.take(clip, time);
    after.take(clip, std::min(time + frame, duration));
    most = std::max(most, before.distance_to(after));
  }
  return static_cast<float>(std::min<double>(most / frame, limits::kMagnitude));
}

std::array<float, 2> measure_sensitivity(const Blend& blend, const BlendSpace& space,
                                         const Rig* rig, std::span<const BoundClip* const> clips) {
  const auto at = [&](std::size_t sample) { return blend.samples[sample].at; };
  const auto apart = [&](std::size_t first, std::size_t second) {
    return distance_between(space, rig, clips, first, second);
  };
  glm::dvec2 most(0);
  for (const auto [from, to] : space.map().hull()) {
    const glm::dvec2 along = at(to) - at(from);
    most = glm::max(most, glm::abs(along) * (apart(from, to) / glm::dot(along, along)));
  }
  for (const auto [a, b, c] : space.map().triangles()) {
    // How fast each corner's weight changes is its opposite side, turned, over twice the area.
    const double area =
        (at(b).x - at(a).x) * (at(c).y - at(a).y) - (at(b).y - at(a).y) * (at(c).x - at(a).x);
    const auto slope = [&](std::size_t from, std::size_t to) {
      return glm::abs(glm::dvec2(at(to).y - at(from).y, at(to).x - at(from).x)) / area;
    };
    const double ab = apart(a, b);
    const double bc = apart(b, c);
    const double ca = apart(c, a);
    // The pose is any one corner's, plus the others' weighted differences from it.
    most = glm::max(most, glm::min(glm::min(slope(c, a) * ab + slope(a, b) * ca,
                                            slope(b, c) * ab + slope(a, b) * bc),
                                   slope(b, c) * ca + slope(c, a) * bc));
  }
  most = glm::min(most, 1e30);
  return {static_cast<float>(most.x), static_cast<float>(most.y)};
}

Result<glm::dvec2> ground_velocity(const Rig& rig, const BoundClip& clip) {
  const double duration = clip.clip().duration;
  if (duration == 0) return glm::dvec2(0);
  const Result<RootMotionSplit> split = split_root_motion(rig, clip.clip());
  if (!split) return split.error();
  const glm::dvec3 travel = split->travel.at(duration);
  // Hips that only sway end about where they began.
  constexpr double kLeastSpeed = 0.05;
  const bool travels = glm::length(travel) > kLeastSpeed * duration;
  const glm::dvec2 velocity =
      travels ? glm::dvec2(travel.x, travel.z) / duration : treadmill_velocity(rig, clip);
  // Rounding must not take samples that are in line off it, which would make slivers of triangles.
  const double noise = 1e-3 * glm::length(velocity);
  return glm::dvec2(std::abs(velocity.x) > noise ? velocity.x : 0,
                    std::abs(velocity.y) > noise ? velocity.y : 0);
}

}  // namespace posewire::anim
