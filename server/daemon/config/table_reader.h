#pragma once

#include <posewire/result.h>

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <limits>
#include <map>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace posewire::daemon {

// The line of a file on which each value began.
using SourceLines = std::map<const nlohmann::json*, std::uint32_t>;

// Reads one object into variables, which keep their values where a key is absent. The first fault
// goes to `status`, so that a caller can read everything and check once.
class TableReader {
 public:
  TableReader(const nlohmann::json& table, Status& status, const SourceLines* lines = nullptr);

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

  bool has(std::string_view key) const;
  // An absent table reads as an empty one.
  TableReader table(std::string_view key);
  std::vector<TableReader> listed_tables(std::string_view key);
  std::map<std::string, TableReader> named_tables(std::string_view key);

  // Blames this table for what a check of its values found.
  void require(const Status& checked);
  // Refuses any key that was not asked for.
  void finish();

 private:
  using Test = bool (*)(const nlohmann::json&);

  const nlohmann::json* take(std::string_view key, Test fits, std::string_view wanted);
  TableReader child(const nlohmann::json& table, std::string path) const;
  std::optional<double> read_whole(std::string_view key, double least, double most);
  std::optional<std::size_t> read_word(std::string_view key,
                                       std::initializer_list<std::string_view> words);
  std::string path_of(std::string_view key) const;
  void fail(const nlohmann::json& value, const std::string& path, std::string_view cause);

  const nlohmann::json* table_;
  std::string path_;
  Status* status_;
  const SourceLines* lines_;
  std::vector<std::string_view> asked_;
};

}  // namespace posewire::daemon
