// Ways for tests to look into a command of any kind.
#pragma once

#include <fmt/core.h>
#include <posewire/commands.h>

#include <cstddef>
#include <string>
#include <type_traits>

#include "common/commands/description.h"

namespace posewire::test {

inline constexpr std::size_t kCommandKinds = std::variant_size_v<Command>;

template <typename Value>
concept Described = requires { sizeof(Description<Value>); };

// Exact, so that two values are equal if their texts are.
template <typename Value>
std::string to_text(const Value& value) {
  if constexpr (std::is_same_v<Value, Command>) {
    return std::visit(
        [&](const auto& each) { return std::to_string(value.index()) + to_text(each); }, value);
  } else if constexpr (Described<Value>) {
    std::string text;
    Description<Value>::for_each_field(value, [&](std::string_view name, const auto& field, auto) {
      text += fmt::format("{}={} ", name, to_text(field));
    });
    return "{" + text + "}";
  } else if constexpr (std::is_enum_v<Value>) {
    return std::to_string(static_cast<int>(value));
  } else if constexpr (std::is_arithmetic_v<Value> || std::is_same_v<Value, std::string>) {
    return fmt::format("{}", value);
  } else if constexpr (std::is_same_v<Value, Quat>) {
    return fmt::format("({} {} {} {})", value.x, value.y, value.z, value.w);
  } else if constexpr (requires { value.x; }) {
    return fmt::format("({} {} {})", value.x, value.y, value.z);
  } else if constexpr (requires { value.has_value(); }) {
    return value.has_value() ? to_text(*value) : "none";
  } else if constexpr (requires { value.second; }) {
    return value.first + ":" + to_text(value.second);
  } else {
    std::string text;
    for (const auto& entry : value) text += to_text(entry) + ",";
    return "[" + text + "]";
  }
}

template <typename Field>
concept ListOfStructs =
    Described<typename Field::value_type> && requires(Field list) { list.front(); };

// Calls visit(path, field, rule) for each field, and for those of the first struct in each list.
// A path is such as "pose.joints.rotation".
template <typename Struct, typename Visit>
void for_each_field(Struct& value, const std::string& path, const Visit& visit) {
  Description<Struct>::for_each_field(value, [&](std::string_view name, auto& field, auto rule) {
    const std::string place = fmt::format("{}.{}", path, name);
    visit(place, field, rule);
    if constexpr (ListOfStructs<std::decay_t<decltype(field)>>) {
      if (!field.empty()) for_each_field(field.front(), place, visit);
    }
  });
}

template <typename Visit>
void for_each_field(Command& command, const Visit& visit) {
  std::visit(
      [&]<typename Kind>(Kind& specific) {
        for_each_field(specific, std::string(Description<Kind>::kName), visit);
      },
      command);
}

}  // namespace posewire::test
