// Checked reading of untrusted JSON. Every fault names its path, as in "nodes[3].scale".
#pragma once

#include <cstddef>
#include <initializer_list>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "server/content/formats/diagnostics.h"

namespace posewire::formats {

// A value that may be absent; null counts as absent. Reading it as another type fails the import.
class Json {
 public:
  explicit operator bool() const { return value_ != nullptr; }
  const Place& place() const { return place_; }

  // The member of an object, in any letter case. Absent if it, or the object, is.
  Json operator[](std::string_view key) const;

  // An object's members, by key. An absent object has none.
  std::vector<std::pair<std::string_view, Json>> members() const;
  // Fails if an object has any other key, and suggests the nearest.
  void allow_only(std::initializer_list<std::string_view> keys) const;

  bool is_array() const;
  // An absent array is empty.
  std::size_t size() const;
  Json item(std::size_t index) const;
  // The item that an index stored in the file refers to.
  Json item(const Json& index) const { return item(index.index_into(*this)); }
  std::size_t index_into(const Json& array) const;

  std::string_view text() const;
  bool boolean() const;
  double number() const;  // Within limits::kMagnitude.
  std::size_t count() const;

  std::string_view text_or(std::string_view absent) const { return *this ? text() : absent; }
  double number_or(double absent) const { return *this ? number() : absent; }
  bool boolean_or(bool absent) const { return *this ? boolean() : absent; }
  std::size_t count_or(std::size_t absent) const { return *this ? count() : absent; }

  // Fills `out` from a number or an array of that many numbers, unless absent.
  void read_into(std::span<float> out) const;

 private:
  friend class JsonDocument;
  Json(const nlohmann::json* value, Place place);
  [[noreturn]] void expected(std::string_view type) const;

  const nlohmann::json* value_;
  Place place_;
};

class JsonDocument {
 public:
  // Fails with the line of a syntax error, or of nesting past the limit.
  explicit JsonDocument(std::string_view text);
  ~JsonDocument();

  Json root() const { return {value_.get(), {}}; }

 private:
  std::unique_ptr<nlohmann::json> value_;
};

// Runs `read` over a part of the file that is only decoration, where a fault is no reason to
// refuse the animation. Says whether it finished.
template <typename Read>
bool read_if_sound(Read&& read) {
  try {
    std::forward<Read>(read)();
    return true;
  } catch (const ImportFailure&) {
    return false;
  }
}

}  // namespace posewire::formats
