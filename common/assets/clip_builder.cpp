#include <posewire/clip_builder.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <memory>
#include <utility>

#include "common/assets/assets.h"
#include "common/base/error.h"
#include "common/base/limits.h"
#include "common/base/text.h"

namespace posewire {
namespace {

Status check_time(std::string_view what, std::string_view name, double time) {
  if (time >= 0 && time <= limits::kSeconds) return {};
  return invalid("{} {}: the time {} is not from 0 to {} seconds", what, quote(name), time,
                 limits::kSeconds);
}

// What has no direction is left as it is, for anim::validate to refuse.
glm::quat unit(const Quat& value) {
  const glm::quat rotation = to_glm(value);
  const float length = glm::length(rotation);
  return length > 0 && std::isfinite(length) ? rotation / length : rotation;
}

}  // namespace

// Gathers keys, given in time order, into curves.
class ClipBuilder::Assembler {
 public:
  void add(const Key& key) {
    switch (key.channel) {
      case Channel::kTranslation: return append_axes(key, joints_[key.target].translation);
      case Channel::kScale: return append_axes(key, joints_[key.target].scale);
      case Channel::kRotation: return append_rotation(key, joints_[key.target].rotation);
      case Channel::kProperty:
        return append(key, std::get<float>(key.value), properties_[{key.target, key.property}]);
    }
  }

  void move_into(anim::Clip& clip) {
    for (auto& [name, curves] : joints_) {
      curves.joint = name;
      clip.joints.push_back(std::move(curves));
    }
    for (auto& [name, curve] : properties_) {
      clip.properties.push_back({name.first, name.second, std::move(curve)});
    }
  }

 private:
  template <typename Value>
  static void append(const Key& key, const Value& value, anim::Curve<Value>& curve) {
    curve.times.push_back(static_cast<float>(key.time));
    curve.values.push_back(value);
    curve.eases.push_back(key.next == Interpolation::kStep ? anim::Ease::kStep
                                                           : anim::Ease::kLinear);
  }

  static void append_axes(const Key& key, std::array<anim::ScalarCurve, 3>& axes) {
    const glm::vec3 value = to_glm(std::get<Vec3>(key.value));
    for (std::uint8_t axis = 0; axis < 3; ++axis) append(key, value[axis], axes[axis]);
  }

  static void append_rotation(const Key& key, anim::RotationCurve& curve) {
    if (!std::holds_alternative<anim::QuatCurve>(curve)) curve.emplace<anim::QuatCurve>();
    append(key, unit(std::get<Quat>(key.value)), std::get<anim::QuatCurve>(curve));
  }

  std::map<std::string, anim::JointCurves> joints_;
  std::map<std::pair<std::string, std::string>, anim::ScalarCurve> properties_;
};

ClipBuilder& ClipBuilder::translation(std::string joint, double time, Vec3 value,
                                      Interpolation next) {
  keys_.push_back({Channel::kTranslation, std::move(joint), {}, time, value, next});
  return *this;
}

ClipBuilder& ClipBuilder::rotation(std::string joint, double time, Quat value, Interpolation next) {
  keys_.push_back({Channel::kRotation, std::move(joint), {}, time, value, next});
  return *this;
}

ClipBuilder& ClipBuilder::scale(std::string joint, double time, Vec3 value, Interpolation next) {
  keys_.push_back({Channel::kScale, std::move(joint), {}, time, value, next});
  return *this;
}

ClipBuilder& ClipBuilder::property(std::string target, std::string name, double time, float value,
                                   Interpolation next) {
  keys_.push_back({Channel::kProperty, std::move(target), std::move(name), time, value, next});
  return *this;
}

ClipBuilder& ClipBuilder::marker(std::string name, double time, std::string value) {
  markers_.push_back({std::move(name), time, std::move(value)});
  return *this;
}

ClipBuilder& ClipBuilder::duration(double seconds) {
  duration_ = seconds;
  return *this;
}

ClipBuilder& ClipBuilder::looped(bool value) {
  looped_ = value;
  return *this;
}

ClipBuilder& ClipBuilder::priority(Priority value) {
  priority_ = value;
  return *this;
}

Result<std::vector<std::uint8_t>> ClipBuilder::build() const {
  if (keys_.empty()) return invalid("the clip has no keys");
  double last_time = 0;
  // These keep what shares a time in the order it was given.
  std::multimap<double, const Key*> keys;
  std::multimap<double, const Marker*> markers;
  for (const Key& key : keys_) {
    if (const Status valid = check_time("a key of", key.target, key.time); !valid) {
      return valid.error();
    }
    last_time = std::max(last_time, key.time);
    keys.emplace(key.time, &key);
  }
  for (const Marker& mark : markers_) {
    if (const Status valid = check_time("marker", mark.name, mark.time); !valid) {
      return valid.error();
    }
    last_time = std::max(last_time, mark.time);
    markers.emplace(mark.time, &mark);
  }

  anim::Clip clip{
      .duration = duration_.value_or(last_time), .looped = looped_, .priority = priority_};
  for (const auto& [time, mark] : markers) clip.markers.push_back(*mark);
  Assembler assembler;
  for (const auto& [time, key] : keys) assembler.add(*key);
  assembler.move_into(clip);
  if (const Status valid = anim::validate(clip); !valid) return valid.error();
  return wire::encode(anim::Bundle{.clips = {{"", std::make_shared<anim::Clip>(std::move(clip))}}});
}

}  // namespace posewire
