// The usual way to send a pose, as a yardstick: each rotation as its three smallest components.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>

#include "common/anim/data/rig.h"
#include "common/base/bytes.h"
#include "common/codec/bits.h"

namespace posewire::test {

struct SmallestThree {
  // A rotation: which component is left out, and the others as integers around 0.
  struct Packed {
    int largest = 3;
    std::array<std::int32_t, 3> others{};
    bool operator==(const Packed&) const = default;
  };

  static constexpr unsigned kTranslationBits = 18;  // Steps of 0.12 mm, to 16 m from rest.
  static constexpr float kTranslationStep = 0x1p-13F;

  unsigned bits = 13;  // Of each component.

  float steps_per_unit() const {
    return static_cast<float>((1 << (bits - 1)) - 1) * std::sqrt(2.0F);
  }

  Packed pack(const glm::quat& rotation) const {
    Packed packed{0};
    for (int index = 1; index < 4; ++index) {
      if (std::abs(rotation[index]) > std::abs(rotation[packed.largest])) packed.largest = index;
    }
    const float scale = std::copysign(steps_per_unit(), rotation[packed.largest]);
    int index = packed.largest;
    for (std::int32_t& other : packed.others) other = round(rotation[++index % 4] * scale);
    return packed;
  }

  glm::quat unpack(const Packed& packed) const {
    glm::quat rotation(0, 0, 0, 0);
    int index = packed.largest;
    for (const std::int32_t other : packed.others) {
      rotation[++index % 4] = static_cast<float>(other) / steps_per_unit();
    }
    rotation[packed.largest] = std::sqrt(std::max(0.0F, 1 - glm::dot(rotation, rotation)));
    return rotation;
  }

  static std::array<std::int32_t, 3> pack(const glm::vec3& from_rest) {
    const glm::vec3 steps = glm::clamp(from_rest / kTranslationStep, -131'071.0F, 131'071.0F);
    return {round(steps.x), round(steps.y), round(steps.z)};
  }

  // Replaces `out`. One bit says that the root is at the origin, that a translation or scale is at
  // rest, or that a property is. Otherwise the root's position, scales and properties are floats.
  void encode(const anim::Rig& rig, const Placement& root, const anim::Pose& pose,
              Bytes& out) const {
    out.resize(32 + 32 * pose.joint_count() + 5 * pose.properties().size());
    codec::BitWriter writer(out.data());
    const auto flag = [&](bool set) {
      writer.put(set ? 1 : 0, 1);
      return set;
    };
    const auto put_signed = [&](const std::array<std::int32_t, 3>& values, unsigned count) {
      for (const std::int32_t value : values) {
        writer.put(static_cast<std::uint32_t>(value + (1 << (count - 1))), count);
      }
    };
    const auto put_float = [&](float value) {
      writer.put(std::bit_cast<std::uint32_t>(value), 32);
    };
    const auto put_rotation = [&](const glm::quat& rotation) {
      const Packed packed = pack(rotation);
      writer.put(static_cast<std::uint64_t>(packed.largest), 2);
      put_signed(packed.others, bits);
    };
    if (flag(root != Placement{})) {
      for (int axis = 0; axis < 3; ++axis) put_float(static_cast<float>(root.position[axis]));
      put_rotation(root.rotation);
    }
    for (std::size_t joint = 0; joint < pose.joint_count(); ++joint) {
      const Trs local = pose.joint(joint);
      const Trs& rest = rig.joints()[joint].rest;
      put_rotation(local.rotation);
      const std::array<std::int32_t, 3> translation = pack(local.translation - rest.translation);
      const bool scaled = glm::distance(local.scale, rest.scale) > 1e-4F;
      if (!flag(scaled || translation != std::array<std::int32_t, 3>{})) continue;
      put_signed(translation, kTranslationBits);
      if (!flag(scaled)) continue;
      for (int axis = 0; axis < 3; ++axis) put_float(local.scale[axis]);
    }
    for (std::size_t index = 0; index < pose.properties().size(); ++index) {
      const float value = pose.properties()[index];
      if (flag(value != rig.properties()[index].rest)) put_float(value);
    }
    out.resize(writer.size());
  }

  // `pose` has the rig's counts.
  void decode(const anim::Rig& rig, ByteView bytes, Placement& root, anim::Pose& pose) const {
    codec::BitReader reader(bytes);
    const auto flag = [&] { return reader.take(1) != 0; };
    const auto take_signed = [&](unsigned count) {
      return static_cast<std::int32_t>(reader.take(count)) - (1 << (count - 1));
    };
    const auto take_float = [&] {
      return std::bit_cast<float>(static_cast<std::uint32_t>(reader.take(32)));
    };
    const auto take_rotation = [&] {
      return unpack({static_cast<int>(reader.take(2)),
                     {take_signed(bits), take_signed(bits), take_signed(bits)}});
    };
    root = flag() ? Placement{{take_float(), take_float(), take_float()}, take_rotation()}
                  : Placement{};
    for (std::size_t joint = 0; joint < pose.joint_count(); ++joint) {
      Trs local = rig.joints()[joint].rest;
      local.rotation = take_rotation();
      if (flag()) {
        for (int axis = 0; axis < 3; ++axis) {
          local.translation[axis] +=
              static_cast<float>(take_signed(kTranslationBits)) * kTranslationStep;
        }
        if (flag()) local.scale = {take_float(), take_float(), take_float()};
      }
      pose.set_joint(joint, local);
    }
    for (std::size_t index = 0; index < pose.properties().size(); ++index) {
      pose.properties()[index] = flag() ? take_float() : rig.properties()[index].rest;
    }
  }

  static std::int32_t round(float value) { return static_cast<std::int32_t>(std::lrint(value)); }
};

}  // namespace posewire::test
