#include "server/daemon/config/toml.h"

#include <toml++/toml.h>

#include <nlohmann/json.hpp>

#include "common/base/error.h"
#include "common/base/text.h"

namespace posewire::daemon {
namespace {

void convert(const toml::node& value, nlohmann::json& out, SourceLines& lines) {
  lines[&out] = value.source().begin.line;
  if (const toml::table* table = value.as_table()) {
    out = nlohmann::json::object();
    for (const auto& [key, member] : *table) convert(member, out[key.str()], lines);
  } else if (const toml::array* list = value.as_array()) {
    out = nlohmann::json::array_t(list->size());  // Sized first, so that no item moves.
    for (std::size_t index = 0; index < list->size(); ++index) {
      convert((*list)[index], out[index], lines);
    }
  } else if (const auto* text = value.as_string()) {
    out = text->get();
  } else if (const auto* flag = value.as_boolean()) {
    out = flag->get();
  } else if (const auto* whole = value.as_integer()) {
    out = whole->get();
  } else if (const auto* real = value.as_floating_point()) {
    out = real->get();
  }
}

// toml++ limits the nesting of values, but recurses once for each part of a dotted key.
Status check_dots(std::string_view text) {
  constexpr int kMostDots = 512;
  int line = 1;
  int dots = 0;
  for (const char letter : text) {
    if (letter == '\n') {
      ++line;
      dots = 0;
    } else if (letter == '.' && ++dots > kMostDots) {
      return invalid("line {}: over the limit of {} dots in a line", line, kMostDots);
    }
  }
  return {};
}

}  // namespace

Status parse_toml(std::string_view text, nlohmann::json& document, SourceLines& lines) {
  if (const Status shallow = check_dots(text); !shallow) return shallow.error();
  try {
    convert(toml::parse(text), document, lines);
    lines.erase(&document);  // A fault of the whole file is on no one line.
    return {};
  } catch (const toml::parse_error& error) {
    return invalid("line {}: {}", error.source().begin.line, printable(error.description()));
  }
}

}  // namespace posewire::daemon
