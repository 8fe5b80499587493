// Plain values shared by the client and the server. Space is glTF's: right-handed, Y up, metres.
#pragma once

#include <cstdint>
#include <string>

namespace posewire {

struct Vec3 {
  float x = 0, y = 0, z = 0;
  bool operator==(const Vec3&) const = default;
};

// A place in the world, in doubles so that it is as exact 100 km from the origin as beside it.
struct Position {
  double x = 0, y = 0, z = 0;
  bool operator==(const Position&) const = default;
};

struct Quat {
  float x = 0, y = 0, z = 0, w = 1;
  bool operator==(const Quat&) const = default;
};

// A joint relative to its parent: scale first, then rotate, then translate.
struct Transform {
  Vec3 translation;
  Quat rotation;
  Vec3 scale{1, 1, 1};
};

// A joint in the world. The position is exact; rotation and scale leave out any shear.
struct WorldTransform {
  Position position;
  Quat rotation;
  Vec3 scale{1, 1, 1};
};

// From low to high.
enum class Priority : std::uint8_t {
  kCore,
  kIdle,
  kMovement,
  kAction,
  kAction2,
  kAction3,
  kAction4,
};

// How tracks of equal priority share a channel.
enum class Ties : std::uint8_t {
  kLatest,  // The most recently played takes its weight first.
  kMix,     // They share in proportion to their weights.
};

enum class Role : std::uint8_t {
  kViewer = 0,      // Only watches.
  kOwner = 1,       // May also animate the characters it owns.
  kController = 2,  // May do anything in its room.
};

// What a viewer is sent.
enum class Mode : std::uint8_t {
  kJoints,  // Final joint transforms.
  kHybrid,  // Clips to evaluate itself, and joints only where they depart from the clips.
};

// A named moment of a clip.
struct Marker {
  std::string name;
  double time = 0;
  std::string value;
  bool operator==(const Marker&) const = default;
};

}  // namespace posewire
