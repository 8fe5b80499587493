#include "server/daemon/config/document.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "common/base/error.h"
#include "common/base/text.h"

namespace posewire::daemon {
namespace {

using Kind = Node::Kind;

const Node& empty_table() {
  static const Node node{.kind = Kind::kTable};
  return node;
}

bool is_finite_number(const Node& node) {
  return node.kind == Kind::kNumber && std::isfinite(node.number);
}

}  // namespace

const Node* Node::find(std::string_view name) const {
  const auto found = std::ranges::find(items, name, &Node::key);
  return found == items.end() ? nullptr : &*found;
}

const Node& Node::operator[](std::string_view name) const {
  const Node* member = find(name);
  return member != nullptr ? *member : empty_table();
}

TableReader::TableReader(const Node& table, std::string path, Status& status)
    : table_(&table), path_(std::move(path)), status_(&status) {
  if (table.kind == Kind::kTable) return;
  fail(table, path_, "expected keys and values");
  table_ = &empty_table();
}

std::string TableReader::path_of(std::string_view key) const {
  return path_.empty() ? printable(key) : path_ + "." + printable(key);
}

void TableReader::fail(const Node& node, const std::string& path, std::string_view cause) {
  if (!*status_) return;
  Error error = invalid("{}", cause);
  if (!path.empty()) error = located(path, error);
  *status_ = node.line == 0 ? error : located(fmt::format("line {}", node.line), error);
}

const Node* TableReader::take(std::string_view key, Kind kind, std::string_view wanted) {
  asked_.push_back(key);
  const Node* node = table_->find(key);
  if (node == nullptr || (node->kind == kind && std::isfinite(node->number))) return node;
  fail(*node, path_of(key), fmt::format("expected {}", wanted));
  return nullptr;
}

void TableReader::read(std::string_view key, bool& out) {
  if (const Node* node = take(key, Kind::kFlag, "true or false")) out = node->flag;
}

void TableReader::read(std::string_view key, std::string& out) {
  if (const Node* node = take(key, Kind::kText, "text in quotes")) out = node->text;
}

void TableReader::read(std::string_view key, std::vector<std::string>& out) {
  if ((*table_)[key].kind == Kind::kText) return read(key, out.emplace_back());
  const Node* list = take(key, Kind::kList, "text, or a list of texts");
  if (list == nullptr) return;
  for (const Node& item : list->items) {
    if (item.kind != Kind::kText) fail(item, path_of(key), "expected text in quotes");
    out.push_back(item.text);
  }
}

void TableReader::read(std::string_view key, std::span<double> out) {
  const Node* list = take(key, Kind::kList, "a list of numbers");
  if (list == nullptr) return;
  if (list->items.size() != out.size() || !std::ranges::all_of(list->items, is_finite_number)) {
    return fail(*list, path_of(key), fmt::format("expected {} finite numbers", out.size()));
  }
  std::ranges::transform(list->items, out.begin(), &Node::number);
}

void TableReader::read(std::string_view key, std::optional<double>& out) {
  if (const Node* node = take(key, Kind::kNumber, "a finite number")) out = node->number;
}

void TableReader::read(std::string_view key, double& out, double least, double most) {
  const Node* node = take(key, Kind::kNumber, "a finite number");
  if (node == nullptr) return;
  if (node->number < least || node->number > most) {
    return fail(*node, path_of(key),
                fmt::format("{} is outside its limits of {} to {}", node->number, least, most));
  }
  out = node->number;
}

std::optional<double> TableReader::read_whole(std::string_view key, double least, double most) {
  double number = NAN;
  read(key, number, least, most);
  if (std::isnan(number)) return std::nullopt;
  if (number == std::floor(number)) return number;
  fail((*table_)[key], path_of(key), "expected a whole number");
  return std::nullopt;
}

std::optional<std::size_t> TableReader::read_word(std::string_view key,
                                                  std::initializer_list<std::string_view> words) {
  const Node* node = take(key, Kind::kText, "text in quotes");
  if (node == nullptr) return std::nullopt;
  const auto* found = std::ranges::find(words, node->text);
  if (found != words.end()) return static_cast<std::size_t>(found - words.begin());
  std::string known;
  for (const std::string_view word : words) known.append(known.empty() ? "" : ", ").append(word);
  fail(*node, path_of(key), fmt::format("{} is not one of {}", quote(node->text), known));
  return std::nullopt;
}

TableReader TableReader::table(std::string_view key) {
  asked_.push_back(key);
  return {(*table_)[key], path_of(key), *status_};
}

std::vector<TableReader> TableReader::tables(std::string_view key, Kind holder) {
  const bool listed = holder == Kind::kList;
  const Node* node = take(key, holder, listed ? "a list of tables" : "tables by name");
  std::vector<TableReader> readers;
  if (node == nullptr) return readers;
  for (const Node& item : node->items) {
    readers.emplace_back(item,
                         listed ? fmt::format("{}[{}]", path_of(key), readers.size())
                                : fmt::format("{}.{}", path_of(key), printable(item.key)),
                         *status_);
  }
  return readers;
}

void TableReader::require(const Status& checked) {
  if (!checked) fail(*table_, path_, checked.error().message);
}

void TableReader::finish() {
  for (const Node& member : table_->items) {
    if (std::ranges::find(asked_, member.key) != asked_.end()) continue;
    return fail(member, path_, unknown_name("key", member.key, asked_).message);
  }
}

}  // namespace posewire::daemon
