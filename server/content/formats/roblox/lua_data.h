// Reads the part of Lua that Animation Converter writes, as data. Nothing is ever run.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "common/base/math.h"

namespace posewire::formats::roblox {

// Such as Enum.AnimationPriority.Idle.
struct LuaEnum {
  std::string type;
  std::string item;
};

struct LuaEntry;
using LuaTable = std::vector<LuaEntry>;  // In written order, repeated keys included.
using LuaValue = std::variant<std::monostate, bool, double, std::string, Rigid, LuaEnum, LuaTable>;

struct LuaEntry {
  std::variant<std::monostate, double, std::string> key;  // A list item has none.
  LuaValue value;
  std::size_t line = 0;
};

// The table of `return {...}`, or of `[local] NAME = {...} [return NAME]`. Its values may use
// literals, arithmetic, math.pi, math.rad, enumerations and CFrames. All else fails with its line.
LuaTable read_lua_table(std::string_view source);

}  // namespace posewire::formats::roblox
