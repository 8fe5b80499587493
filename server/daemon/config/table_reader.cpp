#include "server/daemon/config/table_reader.h"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <utility>

#include "common/base/error.h"
#include "common/base/text.h"

namespace posewire::daemon {
namespace {

using Value = nlohmann::json;

const Value& empty_table() {
  static const Value table = Value::object();
  return table;
}

constexpr auto kFlag = [](const Value& value) { return value.is_boolean(); };
constexpr auto kText = [](const Value& value) { return value.is_string(); };
constexpr auto kList = [](const Value& value) { return value.is_array(); };
constexpr auto kTable = [](const Value& value) { return value.is_object(); };
constexpr auto kFinite = [](const Value& value) {
  return value.is_number() && std::isfinite(value.get<double>());
};

}  // namespace

TableReader::TableReader(const Value& table, Status& status, const SourceLines* lines)
    : table_(&table), status_(&status), lines_(lines) {}

TableReader TableReader::child(const Value& table, std::string path) const {
  TableReader reader(table.is_object() ? table : empty_table(), *status_, lines_);
  if (!table.is_object()) reader.fail(table, path, "expected keys and values");
  reader.path_ = std::move(path);
  return reader;
}

bool TableReader::has(std::string_view key) const {
  return table_->contains(key);
}

std::string TableReader::path_of(std::string_view key) const {
  return path_.empty() ? printable(key) : path_ + "." + printable(key);
}

void TableReader::fail(const Value& value, const std::string& path, std::string_view cause) {
  if (!*status_) return;
  Error error = invalid("{}", cause);
  if (!path.empty()) error = located(path, error);
  const bool has_line = lines_ != nullptr && lines_->contains(&value);
  *status_ = has_line ? located(fmt::format("line {}", lines_->at(&value)), error) : error;
}

const Value* TableReader::take(std::string_view key, Test fits, std::string_view wanted) {
  asked_.push_back(key);
  if (!has(key)) return nullptr;
  const Value& value = table_->at(key);
  if (fits(value)) return &value;
  fail(value, path_of(key), fmt::format("expected {}", wanted));
  return nullptr;
}

void TableReader::read(std::string_view key, bool& out) {
  if (const Value* value = take(key, kFlag, "true or false")) value->get_to(out);
}

void TableReader::read(std::string_view key, std::string& out) {
  if (const Value* value = take(key, kText, "text in quotes")) value->get_to(out);
}

void TableReader::read(std::string_view key, std::vector<std::string>& out) {
  if (has(key) && table_->at(key).is_string()) return read(key, out.emplace_back());
  const Value* list = take(key, kList, "text, or a list of texts");
  if (list == nullptr) return;
  for (const Value& item : *list) {
    if (!item.is_string()) return fail(item, path_of(key), "expected text in quotes");
    item.get_to(out.emplace_back());
  }
}

void TableReader::read(std::string_view key, std::span<double> out) {
  const Value* list = take(key, kList, "a list of numbers");
  if (list == nullptr) return;
  if (list->size() != out.size() || !std::all_of(list->begin(), list->end(), kFinite)) {
    return fail(*list, path_of(key), fmt::format("expected {} finite numbers", out.size()));
  }
  std::copy(list->begin(), list->end(), out.begin());
}

void TableReader::read(std::string_view key, std::optional<double>& out) {
  if (const Value* value = take(key, kFinite, "a finite number")) out = value->get<double>();
}

void TableReader::read(std::string_view key, double& out, double least, double most) {
  const Value* value = take(key, kFinite, "a finite number");
  if (value == nullptr) return;
  const auto number = value->get<double>();
  if (number < least || number > most) {
    return fail(*value, path_of(key),
                fmt::format("{} is outside its limits of {} to {}", number, least, most));
  }
  out = number;
}

std::optional<double> TableReader::read_whole(std::string_view key, double least, double most) {
  double number = NAN;
  read(key, number, least, most);
  if (std::isnan(number)) return std::nullopt;
  if (number == std::floor(number)) return number;
  fail(table_->at(key), path_of(key), "expected a whole number");
  return std::nullopt;
}

std::optional<std::size_t> TableReader::read_word(std::string_view key,
                                                  std::initializer_list<std::string_view> words) {
  const Value* value = take(key, kText, "text in quotes");
  if (value == nullptr) return std::nullopt;
  const auto given = value->get<std::string_view>();
  const auto* found = std::ranges::find(words, given);
  if (found != words.end()) return static_cast<std::size_t>(found - words.begin());
  std::string known;
  for (const std::string_view word : words) known.append(known.empty() ? "" : ", ").append(word);
  fail(*value, path_of(key), fmt::format("{} is not one of {}", quote(given), known));
  return std::nullopt;
}

TableReader TableReader::table(std::string_view key) {
  asked_.push_back(key);
  return child(has(key) ? table_->at(key) : empty_table(), path_of(key));
}

std::vector<TableReader> TableReader::listed_tables(std::string_view key) {
  std::vector<TableReader> readers;
  if (const Value* list = take(key, kList, "a list of tables")) {
    for (const Value& item : *list) {
      readers.push_back(child(item, fmt::format("{}[{}]", path_of(key), readers.size())));
    }
  }
  return readers;
}

std::map<std::string, TableReader> TableReader::named_tables(std::string_view key) {
  std::map<std::string, TableReader> readers;
  if (const Value* tables = take(key, kTable, "tables by name")) {
    for (const auto& [name, item] : tables->items()) {
      readers.emplace(name, child(item, path_of(key) + "." + printable(name)));
    }
  }
  return readers;
}

void TableReader::require(const Status& checked) {
  if (!checked) fail(*table_, path_, checked.error().message);
}

void TableReader::finish() {
  for (const auto& [key, member] : table_->items()) {
    if (std::ranges::find(asked_, key) != asked_.end()) continue;
    return fail(member, path_, unknown_name("key", key, asked_).message);
  }
}

}  // namespace posewire::daemon
