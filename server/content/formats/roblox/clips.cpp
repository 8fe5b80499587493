#include "server/content/formats/roblox/clips.h"

#include <algorithm>
#include <cmath>

#include "common/base/limits.h"
#include "common/base/text.h"
#include "server/content/formats/roblox/rigs.h"
#include "server/content/formats/text.h"

namespace posewire::formats::roblox {
namespace {

Priority read_priority(const Instance& source) {
  // Roblox numbers Idle to Action4 from 0, and gives its lowest priority the highest number.
  constexpr double kCore = 1000;
  constexpr double kAction = 2;
  const double stored = source.get(Field::kPriority, kAction);
  if (stored == kCore) return Priority::kCore;
  if (stored == kAction) return Priority::kAction;
  return static_cast<Priority>(1 + read_enum(source, Field::kPriority, "Priority", 6));
}

bool is_standard_joint(std::string_view name) {
  static const RigNames kStandard(standard_rigs(1));
  return kStandard.others.contains(name);
}

// A folder of curves is asked about only if it has keys.
bool has_motion(const Instance& pose) {
  return pose.kind() == Kind::kFolder ||
         (pose.get(Field::kWeight, 1.0) > 0 && pose.get(Field::kCFrame, Rigid()) != Rigid());
}

}  // namespace

RigNames::RigNames(std::span<const Draft::Rig> rigs) : roots{std::string(kRootPart)} {
  for (const Draft::Rig& rig : rigs) {
    for (const anim::Joint& joint : rig.joints) {
      (joint.parent == anim::kNoParent ? roots : others).insert(joint.name);
    }
  }
}

PoseTrees::Found PoseTrees::collect(const Instance& holder, Kind kind) {
  Found found;
  descend(holder, kind, 0, found);
  std::set<std::string_view> seen;
  for (const Pose& pose : found.poses) {
    if (!seen.insert(pose.instance->name()).second) usage_.at(pose.instance->name()).repeats = true;
  }
  return found;
}

void PoseTrees::descend(const Instance& holder, Kind kind, std::size_t depth, Found& found) {
  const std::string_view parent = depth == 0 ? std::string_view() : holder.name();
  for (const Id id : holder.children()) {
    const Instance& child = tree_[id];
    if (child.kind() == Kind::kNumberPose) {
      found.face_controls.push_back(&child);
    } else if (child.kind() == Kind::kFolder && same_word(child.name(), "FaceControls")) {
      for (const Id control : child.children()) found.face_controls.push_back(&tree_[control]);
    } else if (child.kind() == kind) {
      if (Status named = check_name("pose", child.name()); !named)
        fail(child.place(), named.error());
      found.poses.push_back({&child, parent});
      note_usage(found.poses.back(), depth);
      descend(child, kind, depth + 1, found);
    }
  }
}

void PoseTrees::note_usage(const Pose& pose, std::size_t depth) {
  const std::string_view name = pose.instance->name();
  // A pose at the top has lost its parent, so it says nothing about which part it means.
  const std::pair rank(depth == 0 ? limits::kNesting : depth, pose.parent);
  Usage& usage = usage_.emplace(name, Usage{rank}).first->second;
  usage.first = std::min(usage.first, rank);
  if (depth > 0) {
    const bool is_blank =
        pose.instance->kind() == Kind::kFolder && pose.instance->children().empty();
    usage_.at(pose.parent).holds_poses |= !is_blank;
    usage.is_held |= pose.parent != name;
  }
  if (usage.is_held) {
    outermost_.erase(name);
  } else {
    outermost_.insert(name);
  }
}

bool PoseTrees::is_root(std::string_view name) const {
  if (rigs_.others.contains(name)) return false;
  if (rigs_.roots.contains(name)) return true;
  // The rig is elsewhere, and the clip may leave out the root level. A root holds all the rest.
  return outermost_.size() == 1 && outermost_.contains(name) && usage_.at(name).holds_poses &&
         !is_standard_joint(name);
}

std::optional<std::string> PoseTrees::joint_of(const Pose& pose) {
  std::string name(pose.instance->name());
  if (pose.parent.empty() && is_root(name)) {
    if (!rigs_.roots.contains(name) && has_motion(*pose.instance)) {
      warnings_.add(pose.instance->place(),
                    "the outermost pose {} is taken for the rig's root, and moves nothing",
                    quote(name));
    }
    return std::nullopt;
  }
  if (!pose.parent.empty()) {
    const Usage& usage = usage_.at(name);
    const bool is_taken = usage.repeats && (is_root(name) || usage.first.second != pose.parent);
    std::string qualified = qualified_name(pose.parent, name);
    if (is_taken || rigs_.others.contains(qualified)) name = std::move(qualified);
  }
  joints_.insert(name);
  if (joints_.size() > limits::kJoints) {
    fail_limit(pose.instance->place(), "the clip is over the limit of {} joints", limits::kJoints);
  }
  return name;
}

NameSet PoseTrees::part_names() const {
  NameSet names;
  for (const auto& [name, usage] : usage_) names.emplace(name);
  return names;
}

NamedClip read_clip(const Tree& tree, const Instance& source, const RigNames& rigs,
                    Warnings& warnings) {
  warn_of_strays(tree, source, warnings);
  PoseTrees poses(tree, rigs, warnings);
  anim::Clip clip = source.kind() == Kind::kKeyframeSequence
                        ? read_keyframe_sequence(tree, source, poses)
                        : read_curve_animation(tree, source, poses);
  clip.looped = source.get(Field::kLoop, true);
  clip.priority = read_priority(source);
  std::multimap<double, Marker> by_time;
  for (Marker& marker : std::exchange(clip.markers, {})) {
    const double time = marker.time = std::max(marker.time, 0.0);
    if (!marker.name.empty()) by_time.emplace(time, std::move(marker));
  }
  for (auto& [time, marker] : by_time) clip.markers.push_back(std::move(marker));
  NameSet parts = poses.part_names();
  if (!clip.properties.empty()) parts.emplace(kFaceTarget);
  return {std::string(source.name()), std::move(clip), std::move(parts)};
}

std::size_t read_enum(const Instance& instance, Field field, std::string_view what,
                      std::size_t count) {
  const double stored = instance.get(field, 0.0);
  if (stored < 0 || stored >= static_cast<double>(count) || stored != std::floor(stored)) {
    fail(instance.place(), "{} is not a known {}", stored, what);
  }
  return static_cast<std::size_t>(stored);
}

}  // namespace posewire::formats::roblox
