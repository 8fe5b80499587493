#include <toml++/toml.h>

#include "common/base/error.h"
#include "common/base/text.h"
#include "server/daemon/config/document.h"

namespace posewire::daemon {
namespace {

Node to_node(const toml::node& value) {
  Node node{.line = value.source().begin.line};
  if (const toml::table* table = value.as_table()) {
    node.kind = Node::Kind::kTable;
    for (const auto& [key, member] : *table) {
      node.items.emplace_back(to_node(member)).key = key.str();
    }
  } else if (const toml::array* list = value.as_array()) {
    node.kind = Node::Kind::kList;
    for (const toml::node& item : *list) node.items.push_back(to_node(item));
  } else if (const auto* text = value.as_string()) {
    node.kind = Node::Kind::kText;
    node.text = text->get();
  } else if (const auto* flag = value.as_boolean()) {
    node.kind = Node::Kind::kFlag;
    node.flag = flag->get();
  } else if (const auto* whole = value.as_integer()) {
    node.kind = Node::Kind::kNumber;
    node.number = static_cast<double>(whole->get());
  } else if (const auto* real = value.as_floating_point()) {
    node.kind = Node::Kind::kNumber;
    node.number = real->get();
  }
  return node;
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

Result<Node> parse_toml(std::string_view text) {
  if (const Status shallow = check_dots(text); !shallow) return shallow.error();
  try {
    Node root = to_node(toml::parse(text));
    root.line = 0;
    return root;
  } catch (const toml::parse_error& error) {
    return invalid("line {}: {}", error.source().begin.line, printable(error.description()));
  }
}

}  // namespace posewire::daemon
