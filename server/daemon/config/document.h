// TOML and JSON as one kind of tree, so that a room's settings are read alike from the
// configuration file and from a request. The parsers' own headers stay in one file each.
#pragma once

#include <posewire/result.h>

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace posewire::daemon {

struct Node {
  enum class Kind : std::uint8_t { kOther, kFlag, kNumber, kText, kList, kTable };

  // A member of a table, or null.
  const Node* find(std::string_view name) const;
  // The same, but an absent member is an empty node.
  const Node& operator[](std::string_view name) const;

  Kind kind = Kind::kOther;
  bool flag = false;
  double number = 0;
  std::string text;
  std::vector<Node> items;  // Of a list or a table.
  std::string key;          // Within its table.
  std::uint32_t line = 0;   // Zero if it is not known.
};

// An error begins "line N: ".
Result<Node> parse_toml(std::string_view text);
Result<Node> parse_json(std::string_view text);

// Reads one table into variables, which keep their values where a key is absent. The first fault
// goes to `status`, so that a caller can read everything and check once.
class TableReader {
 public:
  TableReader(const Node& table, std::string path, Status& status);

  void read(std::string_view key, bool& out);
  void read(std::string_view key, std::string& out);
  void read(std::string_view key, std::vector<std::string>& out);  // One text, or a list.
  void read(std::string_view key, std::span<double> out);          // Exactly that many.
  void read(std::string_view key, std::optional<double>& out);
  void read(std::string_view key, double& out, double least = std::numeric_limits<double>::lowest(),
            double most = std::numeric_limits<double>::max());

  template <std::integral T>
  void read(std::string_view key, T& out, double least = std::numeric_limits<T>::min(),
            double most = std::numeric_limits<T>::max()) {
    if (const auto whole = read_whole(key, least, most)) out = static_cast<T>(*whole);
  }

  // `words` name the enumeration's values from 0.
  template <typename Enum>
  void choose(std::string_view key, Enum& out, std::initializer_list<std::string_view> words) {
    if (const auto index = read_word(key, words)) out = static_cast<Enum>(*index);
  }

  bool has(std::string_view key) const { return table_->find(key) != nullptr; }
  const std::string& key() const { return table_->key; }
  // An absent table reads as an empty one.
  TableReader table(std::string_view key);
  // The tables in a list, or those named in a table.
  std::vector<TableReader> tables(std::string_view key, Node::Kind holder);

  // Blames this table for what a check of its values found.
  void require(const Status& checked);
  // Refuses any key that was not asked for.
  void finish();

 private:
  const Node* take(std::string_view key, Node::Kind kind, std::string_view wanted);
  std::optional<double> read_whole(std::string_view key, double least, double most);
  std::optional<std::size_t> read_word(std::string_view key,
                                       std::initializer_list<std::string_view> words);
  std::string path_of(std::string_view key) const;
  void fail(const Node& node, const std::string& path, std::string_view cause);

  const Node* table_;
  std::string path_;
  Status* status_;
  std::vector<std::string_view> asked_;
};

}  // namespace posewire::daemon
