#include <nlohmann/json.hpp>

#include "common/base/error.h"
#include "server/content/json/strict_json.h"
#include "server/daemon/config/document.h"

namespace posewire::daemon {
namespace {

Node to_node(const nlohmann::json& value) {
  if (value.is_string()) return {.kind = Node::Kind::kText, .text = value.get<std::string>()};
  if (value.is_boolean()) return {.kind = Node::Kind::kFlag, .flag = value.get<bool>()};
  if (value.is_number()) return {.kind = Node::Kind::kNumber, .number = value.get<double>()};
  if (value.is_null()) return {};
  Node node{.kind = value.is_object() ? Node::Kind::kTable : Node::Kind::kList};
  for (auto member = value.begin(); member != value.end(); ++member) {
    Node& item = node.items.emplace_back(to_node(*member));
    if (value.is_object()) item.key = member.key();
  }
  return node;
}

}  // namespace

Result<Node> parse_json(std::string_view text) {
  // This also limits the depth, and with it the recursion above.
  if (const Status strict = json::check_strictly(text); !strict) return strict.error();
  const nlohmann::json value = nlohmann::json::parse(text, nullptr, false);
  if (value.is_discarded()) return invalid("it is not JSON");
  return to_node(value);
}

}  // namespace posewire::daemon
