#pragma once

#include <posewire/result.h>
#include <posewire/types.h>

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace posewire {

// How a channel gets from a key to the next one.
enum class Interpolation : std::uint8_t {
  kLinear,  // A rotation takes the short arc at constant speed.
  kStep,    // Holds until the next key.
};

// Makes a clip in code, for a controller to upload:
//
//   ClipBuilder nod;
//   nod.rotation("Head", 0, {}).rotation("Head", 0.3, {0.26F, 0, 0, 0.97F}).marker("down", 0.3);
//   if (auto data = nod.build()) send(Load{.name = "nod", .data = *data});
//
// Times are in seconds from 0. Keys may come in any order, and two at one time make a jump. A key
// sets the joint's animated transform itself, not an offset from its rest pose. Channels with no
// keys are left to other tracks. Nothing is checked until build().
class ClipBuilder {
 public:
  ClipBuilder& translation(std::string joint, double time, Vec3 value,
                           Interpolation next = Interpolation::kLinear);
  // The quaternion is normalised.
  ClipBuilder& rotation(std::string joint, double time, Quat value,
                        Interpolation next = Interpolation::kLinear);
  ClipBuilder& scale(std::string joint, double time, Vec3 value,
                     Interpolation next = Interpolation::kLinear);
  // A property that the rig has, such as "visible" of a joint.
  ClipBuilder& property(std::string target, std::string name, double time, float value,
                        Interpolation next = Interpolation::kLinear);
  ClipBuilder& marker(std::string name, double time, std::string value = {});

  // By default the clip ends at its last key or marker, is not looped, and has priority kAction.
  ClipBuilder& duration(double seconds);
  ClipBuilder& looped(bool value = true);
  ClipBuilder& priority(Priority value);

  // The bytes for Load::data, or to keep as a file. The clip takes the name that it is loaded
  // under.
  Result<std::vector<std::uint8_t>> build() const;

 private:
  enum class Channel : std::uint8_t { kTranslation, kRotation, kScale, kProperty };

  struct Key {
    Channel channel;
    std::string target;
    std::string property;
    double time;
    std::variant<Vec3, Quat, float> value;
    Interpolation next;
  };

  class Assembler;

  std::vector<Key> keys_;
  std::vector<Marker> markers_;
  std::optional<double> duration_;
  bool looped_ = false;
  Priority priority_ = Priority::kAction;
};

}  // namespace posewire
