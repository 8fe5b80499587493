// How importers report faults and omissions. import.cpp adds the file's name to both.
#pragma once

#include <cstddef>
#include <exception>
#include <string>
#include <utility>
#include <vector>

#include "common/base/error.h"

namespace posewire::formats {

// Where in a file: "41" for a line, "byte 120", "nodes[3].scale", or empty for the whole file.
struct Place {
  static Place line(std::size_t number);
  static Place byte(std::size_t offset);
  std::string text;
};

// "file:place: cause", on one line.
std::string describe(std::string_view file, const Place& place, std::string_view cause);

// Unwinds an importer. It never leaves this library.
struct ImportFailure : std::exception {
  ImportFailure(Place where, Error why) : place(std::move(where)), error(std::move(why)) {}
  const char* what() const noexcept override { return error.message.c_str(); }

  Place place;
  Error error;
};

[[noreturn]] void fail(const Place& place, const Error& error);

template <typename... Args>
[[noreturn]] void fail(const Place& place, fmt::format_string<Args...> format, Args&&... args) {
  fail(place, invalid(format, std::forward<Args>(args)...));
}

template <typename... Args>
[[noreturn]] void fail_limit(const Place& place, fmt::format_string<Args...> format,
                             Args&&... args) {
  fail(place, make_error(ErrorCode::kLimit, format, std::forward<Args>(args)...));
}

inline void require(const Status& status, const Place& place) {
  if (!status) fail(place, status.error());
}

template <typename T>
T require(Result<T> result, const Place& place) {
  if (!result) fail(place, result.error());
  return *std::move(result);
}

// Keeps the first place of each distinct warning, up to a bound, and counts the rest.
class Warnings {
 public:
  static constexpr std::size_t kMostKept = 50;

  template <typename... Args>
  void add(const Place& place, fmt::format_string<Args...> format, Args&&... args) {
    add_text(place, fmt::format(format, std::forward<Args>(args)...));
  }

  std::vector<std::string> lines(std::string_view file) const;

 private:
  struct Warning {
    Place place;
    std::string cause;
    std::size_t repeats = 0;
  };

  void add_text(const Place& place, std::string cause);

  std::vector<Warning> kept_;
  std::size_t dropped_ = 0;
};

}  // namespace posewire::formats
