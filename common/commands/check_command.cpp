#include "common/commands/check_command.h"

#include <array>
#include <cmath>
#include <limits>

#include "common/base/error.h"
#include "common/base/limits.h"
#include "common/base/text.h"

namespace posewire {
namespace {

constexpr double kMaxWeight = 1000;
constexpr double kAnyFloat = std::numeric_limits<float>::max();

// Runs a series of checks and keeps the first failure.
class Checker {
 public:
  Status status() const { return status_; }

  Checker& require(bool holds, std::string_view cause) {
    if (status_ && !holds) status_ = invalid("{}", cause);
    return *this;
  }

  Checker& name(std::string_view kind, const std::string& value) {
    if (status_) status_ = check_name(kind, value);
    return *this;
  }
  Checker& optional_name(std::string_view kind, const std::string& value) {
    return value.empty() ? *this : name(kind, value);
  }
  Checker& names(std::string_view kind, const std::vector<std::string>& values) {
    count(kind, values.size());
    for (const std::string& value : values) name(kind, value);
    return *this;
  }
  Checker& count(std::string_view kind, std::size_t size) {
    constexpr std::size_t kLongestList = 4096;
    if (status_ && size > kLongestList) {
      status_ = make_error(ErrorCode::kLimit, "the {} list is over the limit of {} entries", kind,
                           kLongestList);
    }
    return *this;
  }

  Checker& number(std::string_view field, std::optional<double> value, double low, double high) {
    if (!status_ || !value || (*value >= low && *value <= high)) return *this;
    if (!std::isfinite(*value)) {
      status_ = invalid("{} is not a finite number", field);
    } else if (low == 0 && *value < 0) {
      status_ = invalid("{} is negative ({:g})", field, *value);
    } else {
      status_ = invalid("{} is {:g}, outside its limits of {:g} to {:g}", field, *value, low, high);
    }
    return *this;
  }
  Checker& fade(std::string_view field, double value) {
    return number(field, value, 0, limits::kSeconds);
  }
  Checker& signed_seconds(std::string_view field, std::optional<double> value) {
    return number(field, value, -limits::kSeconds, limits::kSeconds);
  }
  Checker& setting(std::string_view field, std::optional<float> value) {
    return number(field, value, 0, kAnyFloat);
  }

  template <typename Vector>
  Checker& vector(std::string_view field, const Vector& value, double bound) {
    for (const double part : {value.x, value.y, value.z}) number(field, part, -bound, bound);
    return *this;
  }
  Checker& position(std::string_view field, const std::optional<Position>& value) {
    return value ? vector(field, *value, limits::kWorldExtent) : *this;
  }
  // Any length but zero will do: rotations are normalised where they are used.
  Checker& rotation(const std::optional<Quat>& value) {
    if (!value) return *this;
    vector("rotation", *value, limits::kMagnitude);
    number("rotation", value->w, -limits::kMagnitude, limits::kMagnitude);
    return require(std::hypot(std::hypot(value->x, value->y, value->z), value->w) > 1e-6F,
                   "rotation has no length; the identity is [0, 0, 0, 1]");
  }

  Checker& joint_poses(std::span<const JointPose> joints) {
    count("joint", joints.size());
    for (const JointPose& pose : joints) {
      name("joint", pose.joint).rotation(pose.rotation);
      if (pose.position) vector("position", *pose.position, limits::kMagnitude);
    }
    return *this;
  }

 private:
  Status status_;
};

void check(Checker& checker, const Spawn& spawn) {
  checker.name("character", spawn.character)
      .name("rig", spawn.rig)
      .optional_name("owner", spawn.owner)
      .position("position", spawn.position)
      .rotation(spawn.rotation)
      .names("clip", spawn.allowed_clips)
      .names("joint", spawn.allowed_joints)
      .require(spawn.ties <= Ties::kMix, "ties is not a known rule")
      .require(spawn.when_owner_leaves <= WhenOwnerLeaves::kDespawn,
               "when_owner_leaves is not a known choice");
}

void check(Checker& checker, const Despawn& despawn) {
  checker.name("character", despawn.character);
}

void check(Checker& checker, const Move& move) {
  checker.name("character", move.character)
      .position("position", move.position)
      .rotation(move.rotation);
}

void check(Checker& checker, const Play& play) {
  checker.name("character", play.character)
      .name("clip", play.clip)
      .optional_name("track", play.track)
      .optional_name("group", play.group)
      .optional_name("additive_base", play.additive_base)
      .optional_name("sync_to", play.sync_to)
      .names("joint", play.mask)
      .fade("fade", play.fade)
      .fade("end_fade", play.end_fade)
      .number("weight", play.weight, 0, kMaxWeight)
      .signed_seconds("speed", play.speed)
      .signed_seconds("time", play.time)
      .require(play.priority.value_or(Priority::kCore) <= Priority::kAction4,
               "priority is not a known one")
      .require(play.additive || play.additive_base.empty(), "additive_base needs additive");
}

void check(Checker& checker, const Stop& stop) {
  checker.name("character", stop.character).name("track", stop.track).fade("fade", stop.fade);
}

void check(Checker& checker, const StopAll& stop) {
  checker.name("character", stop.character).names("track", stop.except).fade("fade", stop.fade);
}

void check(Checker& checker, const Adjust& adjust) {
  checker.name("character", adjust.character)
      .name("track", adjust.track)
      .number("weight", adjust.weight, 0, kMaxWeight)
      .fade("fade", adjust.fade)
      .signed_seconds("speed", adjust.speed)
      .signed_seconds("time", adjust.time);
}

void check(Checker& checker, const SetPose& pose) {
  checker.name("character", pose.character)
      .joint_poses(pose.joints)
      .number("weight", pose.weight, 0, kMaxWeight)
      .fade("fade", pose.fade);
}

void check(Checker& checker, const Drive& drive) {
  checker.name("character", drive.character)
      .names("joint", drive.joints)
      .setting("linear_strength", drive.linear_strength)
      .setting("linear_damping", drive.linear_damping)
      .setting("angular_strength", drive.angular_strength)
      .setting("angular_damping", drive.angular_damping)
      .setting("max_force", drive.max_force)
      .setting("max_torque", drive.max_torque)
      .setting("mass", drive.mass)
      .setting("swing_limit", drive.swing_limit)
      .fade("fade", drive.fade);
}

void check(Checker& checker, const Impulse& impulse) {
  checker.name("character", impulse.character)
      .name("joint", impulse.joint)
      .vector("linear", impulse.linear, kAnyFloat)
      .vector("angular", impulse.angular, kAnyFloat);
}

void check(Checker& checker, const Focus& focus) {
  checker.optional_name("viewer", focus.viewer)
      .optional_name("character", focus.character)
      .position("position", focus.position)
      .require(!focus.position || focus.character.empty(),
               "give a position or a character, not both");
}

void check(Checker& checker, const Hide& hide) {
  checker.name("viewer", hide.viewer).name("character", hide.character);
}

void check(Checker& checker, const Show& show) {
  checker.name("viewer", show.viewer).name("character", show.character);
}

void check(Checker& checker, const Load& load) {
  checker.optional_name("asset", load.name)
      .number("scale", load.scale, 1e-9, 1e9)
      .require(load.path.empty() != load.data.empty(), "give either a path or data")
      .require(!load.name.empty() || !load.path.empty(), "data needs a name");
}

void check(Checker& checker, const SetShapes& set) {
  checker.name("character", set.character).count("shape", set.shapes.size());
  for (const HitShape& shape : set.shapes) {
    checker.name("joint", shape.joint)
        .vector("center", shape.center, limits::kMagnitude)
        .rotation(shape.rotation)
        .number("radius", shape.radius, 0, limits::kMagnitude);
    for (const float side : {shape.size.x, shape.size.y, shape.size.z}) {
      checker.number("size", side, 0, limits::kMagnitude);
    }
  }
}

void check(Checker& checker, const Raycast& ray) {
  constexpr double kAnyDouble = std::numeric_limits<double>::max();
  checker.position("origin", ray.origin)
      .vector("direction", ray.direction, kAnyFloat)
      .require(ray.direction != Vec3(), "direction has no length")
      .number("time", ray.time, -kAnyDouble, kAnyDouble)
      .optional_name("viewer", ray.viewer)
      .names("character", ray.ignore);
}

}  // namespace

std::string_view name_of(const Command& command) {
  static constexpr std::array<std::string_view, std::variant_size_v<Command>> kNames{
      "spawn", "despawn", "move",  "play", "stop", "stop_all", "adjust", "pose",
      "drive", "impulse", "focus", "hide", "show", "load",     "shapes", "raycast"};
  return kNames[command.index()];
}

std::string_view character_of(const Command& command) {
  return std::visit(
      [](const auto& specific) -> std::string_view {
        if constexpr (requires { specific.character; }) return specific.character;
        return {};
      },
      command);
}

Status check_command(const Command& command) {
  Checker checker;
  std::visit([&](const auto& specific) { check(checker, specific); }, command);
  return checker.status();
}

Status check_joint_poses(std::span<const JointPose> joints) {
  return Checker().joint_poses(joints).status();
}

}  // namespace posewire
