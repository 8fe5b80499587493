#include "common/commands/check_command.h"

#include <cmath>
#include <map>
#include <type_traits>

#include "common/base/error.h"
#include "common/base/limits.h"
#include "common/base/text.h"
#include "common/commands/description.h"

namespace posewire {
namespace {

// Holds fields to the rules that commands.proto gives them, and keeps the first failure.
class Checker {
 public:
  Status status() const { return status_; }

  void require(bool holds, std::string_view cause) {
    if (status_ && !holds) status_ = invalid("{}", cause);
  }

  template <typename Struct>
  void fields(const Struct& value) {
    Description<Struct>::for_each_field(
        value, [this](std::string_view field, const auto& member, const auto& field_rule) {
          if (status_) this->check(field, member, field_rule);
        });
  }

  template <typename Entries>
  void list(const Entries& entries, std::string_view noun) {
    count(entries.size(), noun);
    for (const auto& entry : entries) {
      if constexpr (std::is_same_v<decltype(entry), const std::string&>) {
        name(entry, noun);
      } else {
        fields(entry);
      }
    }
  }

 private:
  template <typename Value, typename Rule>
  void check(std::string_view field, const Value& value, const Rule& field_rule) {
    apply(field, value, field_rule);
  }
  template <typename Value, typename Rule>
  void check(std::string_view field, const std::optional<Value>& value, const Rule& field_rule) {
    if (value) apply(field, *value, field_rule);
  }

  template <typename Value>
  void apply(std::string_view /*field*/, const Value& /*value*/, rule::Any /*any*/) {}

  void apply(std::string_view /*field*/, const std::string& value, rule::Name kind) {
    if (!value.empty() || !kind.may_be_empty) name(value, kind.noun);
  }

  void apply(std::string_view field, double value, rule::Range range) {
    if (!status_ || range.contains(value)) return;
    if (!std::isfinite(value)) {
      status_ = invalid("{} is not a finite number", field);
    } else if (range.low == 0 && value < 0) {
      status_ = invalid("{} is negative ({:g})", field, value);
    } else {
      status_ = invalid("{} is {:g}, outside its limits of {:g} to {:g}", field, value, range.low,
                        range.high);
    }
  }

  template <typename Vector>
    requires std::is_class_v<Vector>
  void apply(std::string_view field, const Vector& value, rule::Range range) {
    for (const double part : {value.x, value.y, value.z}) apply(field, part, range);
  }

  // Any length but zero will do: rotations are normalised where they are used.
  void apply(std::string_view field, const Quat& value, rule::Rotation /*rotation*/) {
    for (const double part : {value.x, value.y, value.z, value.w}) {
      apply(field, part, rule::Range{-limits::kMagnitude, limits::kMagnitude});
    }
    if (status_ && std::hypot(std::hypot(value.x, value.y, value.z), value.w) <= 1e-6F) {
      status_ = invalid("{} has no length; the identity is [0, 0, 0, 1]", field);
    }
  }

  template <typename Enum>
  void apply(std::string_view field, Enum value, rule::Choice choice) {
    if (static_cast<int>(value) >= choice.count) {
      status_ = invalid("{} is not a known {}", field, choice.noun);
    }
  }

  template <typename Entry>
  void apply(std::string_view /*field*/, const std::vector<Entry>& entries, rule::List kind) {
    list(entries, kind.noun);
  }

  template <typename Number>
  void apply(std::string_view /*field*/, const std::map<std::string, Number>& entries,
             rule::Map kind) {
    count(entries.size(), kind.noun);
    for (const auto& [key, value] : entries) {
      name(key, kind.noun);
      if (kind.range.contains(value)) continue;
      apply(fmt::format("{} {}", kind.noun, quote(key)), value, kind.range);
      return;
    }
  }

  void name(const std::string& value, std::string_view noun) {
    if (status_) status_ = check_name(noun, value);
  }

  void count(std::size_t size, std::string_view noun) {
    constexpr std::size_t kLongestList = 4096;
    if (status_ && size > kLongestList) {
      status_ = make_error(ErrorCode::kLimit, "the {} list is over the limit of {} entries", noun,
                           kLongestList);
    }
  }

  Status status_;
};

// The few rules that the schema cannot state. Most commands have none.
template <typename Kind>
void check_further(Checker& /*checker*/, const Kind& /*command*/) {}

void check_further(Checker& checker, const Play& play) {
  checker.require(play.additive || play.additive_base.empty(), "additive_base needs additive");
}

void check_further(Checker& checker, const Focus& focus) {
  checker.require(!focus.position || focus.character.empty(),
                  "give a position or a character, not both");
}

void check_further(Checker& checker, const Load& load) {
  checker.require(load.path.empty() != load.data.empty(), "give either a path or data");
  checker.require(!load.name.empty() || !load.path.empty(), "data needs a name");
}

void check_further(Checker& checker, const SetSolid& solid) {
  const bool has_file = !solid.path.empty() || !solid.data.empty();
  checker.require((solid.boxes.empty() || !has_file) && (solid.path.empty() || solid.data.empty()),
                  "give only one of boxes, a path and data");
}

void check_further(Checker& checker, const Raycast& ray) {
  checker.require(ray.direction != Vec3(), "direction has no length");
  checker.require(!ray.drawn_at || !ray.viewer.empty(), "drawn_at needs a viewer");
  checker.require(!ray.drawn_at || !ray.time, "it has both time and drawn_at");
}

void check_further(Checker& checker, const Look& look) {
  checker.require(look.forward != Vec3(), "forward has no length");
}

void check_further(Checker& checker, const Sweep& sweep) {
  checker.require(!sweep.from || !sweep.to || *sweep.from <= *sweep.to, "from is later than to");
}

}  // namespace

std::string_view name_of(const Command& command) {
  return std::visit([]<typename Kind>(const Kind&) { return Description<Kind>::kName; }, command);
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
  std::visit(
      [&](const auto& specific) {
        checker.fields(specific);
        check_further(checker, specific);
      },
      command);
  return checker.status();
}

Status check_joint_poses(std::span<const JointPose> joints) {
  Checker checker;
  checker.list(joints, "joint");
  return checker.status();
}

Role sender_of(const Command& command) {
  return std::visit([]<typename Kind>(const Kind&) { return Description<Kind>::kSender; }, command);
}

}  // namespace posewire
