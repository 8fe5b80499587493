// Ties a command-line option to the variable that receives it.
#pragma once

#include <posewire/result.h>

#include <concepts>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace posewire::cli {

// Inclusive bounds for a number. Numbers that are not finite are always refused.
struct Range {
  double least = std::numeric_limits<double>::lowest();
  double most = std::numeric_limits<double>::max();
};

// How one type of value is read, and shown in the help. `show` is empty for "no default".
template <typename T>
struct Syntax;

template <>
struct Syntax<std::string> {
  static constexpr std::string_view kName = "TEXT";
  static Result<std::string> parse(std::string_view text, Range) { return std::string(text); }
  static std::string show(const std::string& value) { return value; }
};

template <>
struct Syntax<std::filesystem::path> {
  static constexpr std::string_view kName = "FILE";
  static Result<std::filesystem::path> parse(std::string_view text, Range range);
  static std::string show(const std::filesystem::path& value) { return value.string(); }
};

template <>
struct Syntax<double> {
  static constexpr std::string_view kName = "NUMBER";
  static Result<double> parse(std::string_view text, Range range);
  static std::string show(double value);
};

Result<std::int64_t> parse_whole_number(std::string_view text, Range range, std::int64_t least,
                                        std::uint64_t most);

template <std::integral T>
struct Syntax<T> {
  static constexpr std::string_view kName = "N";
  static Result<T> parse(std::string_view text, Range range) {
    const Result<std::int64_t> value = parse_whole_number(
        text, range, std::numeric_limits<T>::min(), std::numeric_limits<T>::max());
    if (!value) return value.error();
    return static_cast<T>(*value);
  }
  static std::string show(T value) { return std::to_string(value); }
};

// Made from a pointer to a bool (a flag), string, path, double or integer, or to an optional or a
// vector of those. What the variable holds beforehand is the default.
struct Binding {
  enum class Kind : std::uint8_t { kFlag, kValue, kList };

  Binding(bool* flag);

  template <typename T>
  Binding(T* value)
      : Binding(reading<T>(Kind::kValue, [value](T read) { *value = std::move(read); })) {
    shown_default = Syntax<T>::show(*value);
  }

  template <typename T>
  Binding(std::optional<T>* value)
      : Binding(reading<T>(Kind::kValue, [value](T read) { *value = std::move(read); })) {}

  // Each use of the option adds one.
  template <typename T>
  Binding(std::vector<T>* list)
      : Binding(reading<T>(Kind::kList, [list](T read) { list->push_back(std::move(read)); })) {}

  Kind kind = Kind::kValue;
  std::string_view type_name;
  std::string shown_default;
  std::function<Status(std::string_view, Range)> assign;

 private:
  Binding() = default;

  template <typename T, typename Store>
  static Binding reading(Kind how_many, Store store) {
    Binding binding;
    binding.kind = how_many;
    binding.type_name = Syntax<T>::kName;
    binding.assign = [store](std::string_view text, Range range) -> Status {
      Result<T> value = Syntax<T>::parse(text, range);
      if (!value) return value.error();
      store(*std::move(value));
      return {};
    };
    return binding;
  }
};

}  // namespace posewire::cli
