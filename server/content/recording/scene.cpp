#include "server/content/recording/scene.h"

#include <algorithm>
#include <map>
#include <utility>

#include "common/base/error.h"
#include "common/base/text.h"

namespace posewire::recording {
namespace {

// Keys grow on the way into a file, and it is better to refuse before that work than after.
constexpr std::size_t kMostSceneMemory = limits::kFileBytes * 2 / 3;
constexpr double kOriginStep = 2000;

// Adds keys in time order, and counts their memory.
class Keyer {
 public:
  void move_to(float time) { time_ = time; }
  std::size_t memory() const { return memory_; }
  void count(std::size_t bytes) { memory_ += bytes; }

  // With `cut`, the old value holds until now.
  template <typename Value>
  void key(anim::Curve<Value>& curve, const Value& value, bool cut) {
    if (cut && !curve.empty() && curve.values.back() != value) {
      append(curve, Value(curve.values.back()));
    }
    append(curve, value);
  }

  void key(std::array<anim::ScalarCurve, 3>& axes, const glm::vec3& value, bool cut) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
      key(axes[axis], value[static_cast<int>(axis)], cut);
    }
  }

  void key(anim::JointCurves& curves, const Rigid& value, bool cut) {
    key(curves.translation, value.translation, cut);
    key(std::get<anim::QuatCurve>(curves.rotation), value.rotation, cut);
  }

 private:
  // Of a run of equal values, only the first and the last are needed.
  template <typename Value>
  void append(anim::Curve<Value>& curve, const Value& value) {
    const std::size_t keys = curve.values.size();
    if (keys >= 2 && curve.values[keys - 1] == value && curve.values[keys - 2] == value) {
      curve.times.back() = time_;
      return;
    }
    curve.times.push_back(time_);
    curve.values.push_back(value);
    count(sizeof(float) + sizeof(Value));
  }

  float time_ = 0;
  std::size_t memory_ = 0;
};

template <typename Value>
bool stays_at(const anim::Curve<Value>& curve, const Value& rest) {
  return std::ranges::count(curve.values, rest) == std::ssize(curve.values);
}

void drop_what_rests(const anim::Rig& rig, anim::Clip& clip) {
  for (std::size_t joint = 0; joint < clip.joints.size(); ++joint) {
    anim::JointCurves& curves = clip.joints[joint];
    const Trs& rest = rig.joints()[joint].rest;
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const int part = static_cast<int>(axis);
      if (stays_at(curves.translation[axis], rest.translation[part])) curves.translation[axis] = {};
      if (stays_at(curves.scale[axis], rest.scale[part])) curves.scale[axis] = {};
    }
    if (stays_at(std::get<anim::QuatCurve>(curves.rotation), rest.rotation)) curves.rotation = {};
  }
  std::erase_if(clip.properties, [&](const anim::PropertyCurve& keyed) {
    const std::size_t index = *rig.find_property(keyed.target, keyed.property);
    return stays_at(keyed.curve, rig.properties()[index].rest);
  });
}

class SceneBuilder {
 public:
  SceneBuilder(Replay& replay, const Excerpt& excerpt) : replay_(replay), excerpt_(excerpt) {}

  Result<Scene> build() {
    const RoomTime start = replay_.rate().time_of(excerpt_.first);
    const double duration = to_seconds(replay_.rate().time_of(excerpt_.last) - start);
    if (duration > limits::kSeconds) return too_much();
    for (Tick tick = excerpt_.first; tick <= excerpt_.last; ++tick) {
      const Status sought = replay_.seek(replay_.rate().time_of(tick));
      if (!sought) return sought.error();
      keyer_.move_to(static_cast<float>(to_seconds(replay_.time() - start)));
      if (const Status added = add_tick(tick); !added) return added.error();
    }
    if (const Status found = check_cast(); !found) return found.error();
    for (std::size_t index = 0; index < clips_.size(); ++index) {
      formats::Actor& actor = scene_.actors[index];
      drop_what_rests(*actor.rig, clips_[index]);
      clips_[index].duration = duration;
      actor.clip = std::make_shared<const anim::Clip>(std::move(clips_[index]));
    }
    return std::move(scene_);
  }

 private:
  struct OnStage {
    std::size_t actor = 0;
    Tick seen_at = 0;
  };

  static Error too_much() {
    return {ErrorCode::kLimit, "it is too much for one file; choose less time or fewer characters"};
  }

  Status check_cast() const {
    std::vector<std::string_view> names;
    names.reserve(scene_.actors.size());
    for (const formats::Actor& actor : scene_.actors) names.emplace_back(actor.name);
    for (const std::string& name : excerpt_.characters) {
      if (std::ranges::count(names, name) > 0) continue;
      return make_error(ErrorCode::kNotFound, "there is no character {} in that time", quote(name));
    }
    if (names.empty()) return Error{ErrorCode::kNotFound, "there is no character in that time"};
    return {};
  }

  Status add_tick(Tick tick) {
    const auto& wanted = excerpt_.characters;
    for (const RecordedCharacter& character : replay_.characters()) {
      if (!wanted.empty() && std::ranges::count(wanted, character.name()) == 0) continue;
      const auto [entry, is_new] = on_stage_.try_emplace(character.id(), OnStage{clips_.size()});
      if (is_new) add_actor(character, tick == excerpt_.first);
      entry->second.seen_at = tick;
      if (Status keyed = add_keys(character, entry->second.actor); !keyed) return keyed;
      if (keyer_.memory() > kMostSceneMemory) return too_much();
    }
    std::erase_if(on_stage_, [&](const auto& entry) {
      if (entry.second.seen_at == tick) return false;
      keyer_.key(scene_.actors[entry.second.actor].root.scale, glm::vec3(0), true);
      return true;
    });
    return {};
  }

  void add_actor(const RecordedCharacter& character, bool from_the_start) {
    if (scene_.actors.empty()) {
      scene_.origin = glm::round(character.root().position / kOriginStep) * kOriginStep + 0.0;
    }
    formats::Actor& actor = scene_.actors.emplace_back(formats::Actor{
        character.name(), character.rig(), nullptr, {.rotation = anim::QuatCurve()}});
    if (!from_the_start) actor.root.scale.fill({.times = {0}, .values = {0}});
    keyer_.key(actor.root.scale, glm::vec3(1), true);

    anim::Clip& clip = clips_.emplace_back();
    for (const anim::Joint& joint : actor.rig->joints()) {
      clip.joints.push_back({.joint = joint.name, .rotation = anim::QuatCurve()});
    }
    for (const anim::Property& property : actor.rig->properties()) {
      clip.properties.push_back({property.target, property.name});
    }
    // Each also becomes a few objects of JSON.
    keyer_.count(4 *
                 (std::span(clip.joints).size_bytes() + std::span(clip.properties).size_bytes()));
  }

  Status add_keys(const RecordedCharacter& character, std::size_t index) {
    formats::Actor& actor = scene_.actors[index];
    anim::Clip& clip = clips_[index];
    const std::span<const anim::Property> properties = character.rig()->properties();
    if (character.rig()->joints().size() != clip.joints.size() ||
        properties.size() != clip.properties.size()) {
      return invalid("character {} changes its rig", quote(actor.name));
    }
    const Placement root = character.root();
    keyer_.key(actor.root, {root.position - scene_.origin, root.rotation}, character.teleported());
    character.pose(pose_);
    for (std::size_t joint = 0; joint < clip.joints.size(); ++joint) {
      const Trs transform = pose_.joint(joint);
      keyer_.key(clip.joints[joint], {transform.translation, transform.rotation},
                 character.jumped());
      keyer_.key(clip.joints[joint].scale, transform.scale, character.jumped());
    }
    for (std::size_t property = 0; property < properties.size(); ++property) {
      keyer_.key(clip.properties[property].curve, pose_.properties()[property],
                 character.jumped() || properties[property].name == anim::kVisible);
    }
    return {};
  }

  Replay& replay_;
  const Excerpt& excerpt_;
  Keyer keyer_;
  Scene scene_;
  std::vector<anim::Clip> clips_;  // By actor.
  std::map<std::uint64_t, OnStage> on_stage_;
  anim::Pose pose_;
};

}  // namespace

Result<Scene> scene_of(Replay& replay, const Excerpt& excerpt) {
  return SceneBuilder(replay, excerpt).build();
}

}  // namespace posewire::recording
