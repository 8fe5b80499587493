// Options whose values CLI11 alone would read too loosely: it takes "nan" for a number, "010" for
// eight, and "" for a path or for no value. A variable may also be an optional or a vector, and
// what it holds beforehand is the default.
#pragma once

#include <fmt/format.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <limits>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

namespace posewire::cli {

// Inclusive.
struct Range {
  double least = std::numeric_limits<double>::lowest();
  double most = std::numeric_limits<double>::max();
};

CLI::Validator finite_number(Range range);
CLI::Validator whole_number(Range range);
CLI::Validator one_of(std::vector<std::string> choices);
CLI::Validator true_or_false();
CLI::Validator nonempty_path();

CLI::Option* add_text(CLI::App& app, const std::string& name, std::optional<std::string>& variable,
                      const std::string& help);

// Of an optional or a vector, or else the type itself.
template <typename T>
struct Element {
  using Type = T;
};
template <template <typename...> typename Holder, typename T, typename... Rest>
struct Element<Holder<T, Rest...>> : Element<T> {};

template <typename Variable>
CLI::Option* add_number(CLI::App& app, const std::string& name, Variable& variable,
                        std::string help, Range range = {}) {
  using Number = typename Element<Variable>::Type;
  if constexpr (std::is_arithmetic_v<Variable>) help += fmt::format(" [default: {}]", variable);
  CLI::Option* option = app.add_option(name, variable, std::move(help));
  if constexpr (std::is_integral_v<Number>) {
    using Limits = std::numeric_limits<Number>;
    return option->type_name("N")->transform(
        whole_number({std::max(range.least, static_cast<double>(Limits::min())),
                      std::min(range.most, static_cast<double>(Limits::max()))}));
  } else {
    return option->type_name("NUMBER")->transform(finite_number(range));
  }
}

template <typename Variable>
CLI::Option* add_choice(CLI::App& app, const std::string& name, Variable& variable,
                        std::string help, const std::vector<std::string>& choices) {
  if constexpr (std::is_same_v<Variable, std::string>) help += " [default: " + variable + "]";
  return app.add_option(name, variable, std::move(help))
      ->type_name(fmt::format("{}", fmt::join(choices, "|")))
      ->check(one_of(choices));
}

template <typename Variable>
CLI::Option* add_path(CLI::App& app, const std::string& name, Variable& variable,
                      const std::string& help) {
  return app.add_option(name, variable, help)
      ->type_name(name.starts_with('-') ? "FILE" : "")
      ->check(nonempty_path());
}

}  // namespace posewire::cli
