#include "common/playout/in_betweens.h"

#include <algorithm>
#include <cmath>

namespace posewire::playout {
namespace {

using anim::Pose;

constexpr float kTooManySteps = 0x1p29F;  // For the wire.

// Any channel's value. A rotation is x, y, z and w.
using Value = glm::vec4;

glm::quat rotation_of(const Value& value) {
  return {value.w, value.x, value.y, value.z};
}

Value value_of(const glm::quat& rotation) {
  return {rotation.x, rotation.y, rotation.z, rotation.w};
}

Value read(Channel channel, const Pose& pose) {
  if (channel.kind == Channel::kProperty) return {pose.properties()[channel.index], 0, 0, 0};
  const Trs joint = pose.joint(channel.index);
  if (channel.kind == Channel::kRotation) return value_of(joint.rotation);
  return {channel.kind == Channel::kTranslation ? joint.translation : joint.scale, 0};
}

void write(Channel channel, const Value& value, const anim::Rig& rig, Pose& pose) {
  if (channel.kind == Channel::kProperty) {
    const bool cuts = rig.properties()[channel.index].name == anim::kVisible;
    pose.properties()[channel.index] = cuts ? std::round(std::clamp(value.x, 0.0F, 1.0F)) : value.x;
    return;
  }
  Trs joint = pose.joint(channel.index);
  if (channel.kind == Channel::kRotation) joint.rotation = glm::normalize(rotation_of(value));
  if (channel.kind == Channel::kTranslation) joint.translation = value;
  if (channel.kind == Channel::kScale) joint.scale = value;
  pose.set_joint(channel.index, joint);
}

// At a steady rate, so that a spin needs few keys.
Value slide(Channel channel, const Value& from, const Value& to, float share) {
  if (channel.kind != Channel::kRotation) return from + (to - from) * share;
  return value_of(glm::slerp(rotation_of(from), rotation_of(to), share));
}

// A turn is its axis times the tangent of a quarter of its angle, which is at most 1 long.
glm::vec3 offset_between(Channel channel, const Value& base, const Value& value) {
  if (channel.kind != Channel::kRotation) return value - base;
  const Value turn = value_of(glm::conjugate(rotation_of(base)) * rotation_of(value));
  return glm::vec3(turn) / (turn.w + std::copysign(1.0F, turn.w));
}

Value moved_by(Channel channel, const Value& base, const glm::vec3& offset) {
  if (channel.kind != Channel::kRotation)
    return glm::clamp(base + Value(offset, 0), -limits::kMagnitude, limits::kMagnitude);
  const glm::vec3 tangent = glm::clamp(offset, -2.0F, 2.0F);
  const float squared = glm::dot(tangent, tangent);
  return value_of(rotation_of(base) *
                  rotation_of(Value(2.0F * tangent, 1 - squared) / (1 + squared)));
}

// One channel from one tick to the next.
struct Course {
  Course(const Ends& ends, Channel which)
      : channel(which), from(read(which, ends.from)), to(read(which, ends.to)) {}

  Value base_at(InBetween::Base base, int slot) const {
    if (base != InBetween::kLine) return base == InBetween::kFrom ? from : to;
    return slide(channel, from, to, static_cast<float>(slot) / kSlots);
  }

  Value at(const InBetween& key) const {
    const glm::vec3 steps(key.steps[0], key.steps[1], key.steps[2]);
    return moved_by(channel, base_at(key.base, key.slot), steps * std::ldexp(1.0F, -key.exponent));
  }

  Value along(std::span<const InBetween> keys, float slot) const {
    const auto next = std::ranges::find_if(
        keys, [slot](const InBetween& key) { return static_cast<float>(key.slot) >= slot; });
    const int start = next == keys.begin() ? 0 : std::prev(next)->slot;
    const int end = next == keys.end() ? kSlots : next->slot;
    const Value goal = next == keys.end() ? to : at(*next);
    if (end - start == 1) return goal;
    return slide(channel, next == keys.begin() ? from : at(*std::prev(next)), goal,
                 (slot - static_cast<float>(start)) / static_cast<float>(end - start));
  }

  Channel channel;
  Value from;
  Value to;
};

}  // namespace

Channel Channel::numbered(std::size_t number, const anim::Rig& rig) {
  const std::size_t kind = std::min<std::size_t>(number / rig.joints().size(), kProperty);
  return {static_cast<Kind>(kind), number - kind * rig.joints().size()};
}

InBetween make_in_between(const Ends& ends, Channel channel, int slot, const Pose& pose,
                          float step) {
  const Course course(ends, channel);
  // Near half a turn, a viewer's rounded poses might have the line go round the other way.
  const bool has_line =
      channel.kind != Channel::kRotation || std::abs(glm::dot(course.from, course.to)) > 0.25F;
  InBetween key{.channel = channel.number(ends.rig), .slot = static_cast<std::uint8_t>(slot)};
  glm::vec3 nearest(kInfinity);
  for (const InBetween::Base base : {InBetween::kLine, InBetween::kFrom, InBetween::kTo}) {
    if (base == InBetween::kLine && !has_line) continue;
    const glm::vec3 offset =
        offset_between(channel, course.base_at(base, slot), read(channel, pose));
    if (glm::dot(offset, offset) >= glm::dot(nearest, nearest)) continue;
    nearest = offset;
    key.base = base;
  }
  // The longest steps that are short enough, and of which there are not too many.
  const float least = std::max(step, 2 * glm::length(nearest) / kTooManySteps);
  const float longest = std::ldexp(1.0F, InBetween::kMaxExponent);
  if (!(least < longest)) return key;
  key.exponent = static_cast<std::int8_t>(-std::ilogb(std::max(least, 1 / longest)));
  const glm::vec3 steps = glm::round(nearest * std::ldexp(1.0F, key.exponent));
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const float count = steps[static_cast<int>(axis)];
    if (std::abs(count) < kTooManySteps) key.steps[axis] = static_cast<std::int32_t>(count);
  }
  return key;
}

void apply_in_betweens(const Ends& ends, std::span<const InBetween> keys, float slot, Pose& out) {
  while (!keys.empty()) {
    const std::span<const InBetween> own(
        keys.begin(), std::ranges::upper_bound(keys, keys[0].channel, {}, &InBetween::channel));
    const Channel channel = Channel::numbered(own[0].channel, ends.rig);
    write(channel, Course(ends, channel).along(own, slot), ends.rig, out);
    keys = keys.subspan(own.size());
  }
}

}  // namespace posewire::playout
