// What commands.proto says about each command, for code that treats all commands alike.
#pragma once

#include <posewire/commands.h>

#include <cstdint>
#include <limits>
#include <string_view>

#include "common/base/limits.h"

namespace posewire {

// What a field's value must be. A `noun` is what messages call the value, or one entry of it.
namespace rule {

struct Any {};

struct Name {
  std::string_view noun;
  bool may_be_empty;
};

// Of a number, or of each part of a vector.
struct Range {
  double low, high;
  bool contains(double value) const { return value >= low && value <= high; }
};

struct Rotation {};

struct Choice {
  std::string_view noun;
  int count;
};

// Of names, or of structs that have a Description.
struct List {
  std::string_view noun;
};

struct Map {
  std::string_view noun;
  Range range;
};

}  // namespace rule

// Generated for each command, and for each struct that a command holds a list of:
//
//   for_each_field(value, visit)  calls visit(name, value.field, rule) for each field in order
//   kName                         of a command: its name in JSON and in messages
//   kSender                       of a command: the least role that may send it
template <typename Struct>
struct Description;

}  // namespace posewire

#include "command_descriptions.h"
