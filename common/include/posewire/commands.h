// What a game can ask of a room. A command is applied whole, or refused whole with a reason.
// Times are in seconds. docs/animation.md gives the rules.
#pragma once

#include <posewire/result.h>
#include <posewire/types.h>

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace posewire {

enum class WhenOwnerLeaves : std::uint8_t {
  kKeep,     // The character carries on; its owner may come back.
  kStop,     // Its tracks fade out.
  kDespawn,  // It is removed.
};

struct Spawn {
  std::string character;
  std::string rig;
  std::string owner;  // The name of the viewer that may animate it, if any.
  Position position;
  Quat rotation;
  Ties ties = Ties::kLatest;
  std::vector<std::string> allowed_clips;   // What its owner may play; none means all.
  std::vector<std::string> allowed_joints;  // What its owner may pose; none means all.
  WhenOwnerLeaves when_owner_leaves = WhenOwnerLeaves::kKeep;
};

struct Despawn {
  std::string character;
};

struct Move {
  std::string character;
  std::optional<Position> position;
  std::optional<Quat> rotation;
  bool teleport = false;  // Viewers cut to the new place, and physics gains no speed.
};

// Does nothing if the track is playing already, unless `restart` is set.
struct Play {
  std::string character;
  std::string clip;
  std::string track;  // The name that later commands use; the clip's full name by default.
  double fade = 0.1;
  float weight = 1;
  double speed = 1;
  std::optional<double> time;        // The clip's start by default, or its end in reverse.
  std::optional<bool> looped;        // The clip's own by default.
  std::optional<Priority> priority;  // The clip's own by default.
  std::string group;                 // The group's other tracks fade out as this one fades in.
  std::vector<std::string> mask;     // These joints and their subtrees; none means all.
  bool additive = false;
  std::string additive_base;  // The clip whose first frame is subtracted; this one by default.
  std::string sync_to;        // The track whose phase to follow.
  bool restart = false;
  bool hold = false;  // Keep the last pose instead of ending.
  double end_fade = 0.1;
  bool root_motion = false;  // Play in place, and leave the clip's travel for the game to apply.
};

struct Stop {
  std::string character;
  std::string track;
  double fade = 0.1;
};

struct StopAll {
  std::string character;
  std::vector<std::string> except;
  double fade = 0.25;
};

// Changes what is given, and nothing else, of a track that is playing.
struct Adjust {
  std::string character;
  std::string track;
  std::optional<float> weight;
  double fade = 0.1;  // Of the weight.
  std::optional<double> speed;
  std::optional<double> time;
  std::optional<bool> looped;
};

struct JointPose {
  std::string joint;
  std::optional<Vec3> position;
  std::optional<Quat> rotation;
};

// Sets joints' animated transforms over the clips. Weight 0 hands them back; with no joints it
// applies to all that are set.
struct SetPose {
  std::string character;
  std::vector<JointPose> joints;
  float weight = 1;
  double fade = 0;
};

// Changes what is given of how joints follow their animation. See docs/physics.md.
struct Drive {
  std::string character;
  std::vector<std::string> joints;  // None means all.
  std::optional<bool> kinematic;
  std::optional<float> linear_strength;
  std::optional<float> linear_damping;
  std::optional<float> angular_strength;
  std::optional<float> angular_damping;
  std::optional<float> max_force;
  std::optional<float> max_torque;
  std::optional<float> mass;
  std::optional<float> swing_limit;  // Radians.
  double fade = 0.2;                 // Of the return to kinematic.
};

// Strikes a force-based joint's body at its centre of mass. Both vectors are in world space.
struct Impulse {
  std::string character;
  std::string joint;
  Vec3 linear;
  Vec3 angular;
};

// Centres a viewer's interest on a place or a character; with neither, it sees everything.
struct Focus {
  std::string viewer;  // The sender by default.
  std::optional<Position> position;
  std::string character;
};

// Keeps a character from a viewer, whether or not that viewer is connected yet.
struct Hide {
  std::string viewer;
  std::string character;
};

// Undoes a Hide.
struct Show {
  std::string viewer;
  std::string character;
};

// Adds the rigs and clips of a file, or replaces those loaded under the same name.
struct Load {
  std::string name;                // The file's stem by default.
  std::string path;                // Never accepted over a network.
  std::vector<std::uint8_t> data;  // The file's content, in place of a path.
  double scale = 1;
  std::uint32_t skip_frames = 0;             // Of a BVH take.
  bool bare_poses_are_placeholders = false;  // In an Animation Converter module.
};

// A box, or with a radius the capsule around a segment, in a joint's space.
struct HitShape {
  std::string joint;
  Vec3 center;
  Quat rotation;
  Vec3 size;  // The box's sides; for a capsule, y is the segment's length.
  float radius = 0;
};

// Replaces the shapes that rays hit on a character; none brings back the rig's own.
struct SetShapes {
  std::string character;
  std::vector<HitShape> shapes;
};

// Finds the nearest joint that a ray hits, now or in the recent past.
struct Raycast {
  Position origin;
  Vec3 direction;
  std::optional<double> time;       // On the room's clock; clamped to the history it keeps.
  std::string viewer;               // Test against what this viewer drew.
  std::vector<std::string> ignore;  // Characters, such as the shooter.
};

struct Hit {
  std::string character;
  std::string joint;
  double distance = 0;
};

using Command = std::variant<Spawn, Despawn, Move, Play, Stop, StopAll, Adjust, SetPose, Drive,
                             Impulse, Focus, Hide, Show, Load, SetShapes, Raycast>;

// Commands that are applied in order within one tick, each whole or not at all.
struct Batch {
  std::vector<Command> commands;
  std::optional<std::int64_t> tick;  // The room's next tick if it is absent or past.
  std::string
      key;  // Makes it safe to send again: a room applies each key once, and repeats its answer.
};

// What came of one command.
struct Outcome {
  std::optional<Error> refusal;
  std::optional<Hit> hit;  // Of a Raycast.
};

struct BatchResult {
  std::int64_t tick = 0;          // When it was applied.
  std::vector<Outcome> outcomes;  // One for each command.
};

}  // namespace posewire
