#include "server/content/formats/json_reader.h"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "common/base/limits.h"
#include "common/base/text.h"
#include "server/content/formats/text.h"

namespace posewire::formats {
namespace {

// Apart from parsing, because a parser callback would make that quadratic.
void check_nesting(std::string_view text) {
  std::size_t depth = 0;
  bool in_string = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    if (letter == '"') {
      in_string = !in_string;
    } else if (in_string) {
      if (letter == '\\') ++at;
    } else if (letter == '}' || letter == ']') {
      if (depth > 0) --depth;
    } else if ((letter == '{' || letter == '[') && ++depth > limits::kNesting) {
      fail_limit(LineIndex(text).place_at(at), "the JSON is nested over the limit of {}",
                 limits::kNesting);
    }
  }
}

// The library's message without its code and position, or its copy of the offending text.
std::string_view cause_in(std::string_view message) {
  for (const std::string_view lead : {"] ", " - "}) {
    const std::size_t at = message.find(lead);
    if (at != std::string_view::npos) message.remove_prefix(at + lead.size());
  }
  return message.substr(0, std::min<std::size_t>(message.find("; last read"), 120));
}

// The text around an offset, within its line.
std::string_view excerpt(std::string_view text, std::size_t offset) {
  constexpr std::size_t kAround = 16;
  const std::size_t line_start = text.substr(0, offset).rfind('\n') + 1;
  text.remove_prefix(std::max(line_start, offset - std::min(offset, kAround)));
  return trim(text.substr(0, std::min(text.find('\n'), 2 * kAround)));
}

}  // namespace

JsonDocument::JsonDocument(std::string_view text) {
  check_nesting(text);
  try {
    value_ = std::make_unique<nlohmann::json>(
        nlohmann::json::parse(text.data(), text.data() + text.size()));
  } catch (const nlohmann::json::parse_error& error) {
    const Place place = LineIndex(text).place_at(error.byte - 1);
    if (error.byte > text.size()) fail(place, "the JSON ends early; is it cut off?");
    fail(place, "malformed JSON near {}: {}", quote(excerpt(text, error.byte - 1)),
         cause_in(error.what()));
  } catch (const nlohmann::json::exception& error) {
    fail({}, "malformed JSON: {}", cause_in(error.what()));
  }
}

JsonDocument::~JsonDocument() = default;

Json::Json(const nlohmann::json* value, Place place)
    : value_(value == nullptr || value->is_null() ? nullptr : value), place_(std::move(place)) {}

void Json::expected(std::string_view type) const {
  if (value_ == nullptr) fail(place_, "it is missing");
  if (value_->is_structured())
    fail(place_, "expected {} but found an {}", type, value_->type_name());
  if (value_->is_string()) fail(place_, "expected {} but found the text {}", type, quote(text()));
  if (value_->is_boolean()) fail(place_, "expected {} but found {}", type, boolean());
  fail(place_, "expected {} but found {}", type, value_->get<double>());
}

Json Json::operator[](std::string_view key) const {
  Place place{place_.text.empty() ? std::string(key) : fmt::format("{}.{}", place_.text, key)};
  if (value_ == nullptr) return {nullptr, std::move(place)};
  if (!value_->is_object()) expected("an object");
  const auto& members = value_->get_ref<const nlohmann::json::object_t&>();
  auto found = members.find(key);
  // No glTF object has more members than this, and a search through many would be slow.
  constexpr std::size_t kMostToSearch = 32;
  if (found == members.end() && members.size() <= kMostToSearch) {
    found =
        std::ranges::find_if(members, [key](auto& member) { return same_word(member.first, key); });
  }
  return {found == members.end() ? nullptr : &found->second, std::move(place)};
}

std::vector<std::pair<std::string_view, Json>> Json::members() const {
  std::vector<std::pair<std::string_view, Json>> all;
  if (value_ == nullptr) return all;
  if (!value_->is_object()) expected("an object");
  for (const auto& [key, value] : value_->get_ref<const nlohmann::json::object_t&>())
    all.emplace_back(key, Json(&value, {fmt::format("{}.{}", place_.text, key)}));
  return all;
}

void Json::allow_only(std::initializer_list<std::string_view> keys) const {
  for (const auto& [key, value] : members()) {
    if (std::ranges::count(keys, key) == 0)
      fail(place_, "{}", unknown_name("key", key, keys).message);
  }
}

bool Json::is_array() const {
  return value_ != nullptr && value_->is_array();
}

std::size_t Json::size() const {
  if (value_ == nullptr) return 0;
  if (!value_->is_array()) expected("an array");
  return value_->size();
}

Json Json::item(std::size_t index) const {
  return {index < size() ? &(*value_)[index] : nullptr,
          {fmt::format("{}[{}]", place_.text, index)}};
}

std::size_t Json::index_into(const Json& array) const {
  const std::size_t index = count();
  if (index >= array.size()) {
    fail(place_, "it refers to {}[{}], but there are only {}", array.place_.text, index,
         array.size());
  }
  return index;
}

std::string_view Json::text() const {
  if (value_ == nullptr || !value_->is_string()) expected("text");
  return value_->get_ref<const std::string&>();
}

bool Json::boolean() const {
  if (value_ == nullptr || !value_->is_boolean()) expected("true or false");
  return value_->get<bool>();
}

double Json::number() const {
  if (value_ == nullptr || !value_->is_number()) expected("a number");
  const auto value = value_->get<double>();
  if (std::abs(value) > limits::kMagnitude) {
    fail(place_, "{} is out of range; the limit is {:g}", value, limits::kMagnitude);
  }
  return value;
}

std::size_t Json::count() const {
  const double value = number();
  if (value < 0 || value != std::trunc(value)) expected("a whole number from 0");
  return static_cast<std::size_t>(value);
}

void Json::read_into(std::span<float> out) const {
  if (value_ == nullptr) return;
  if (out.size() == 1 && !value_->is_array()) {
    out[0] = static_cast<float>(number());
    return;
  }
  if (size() != out.size()) fail(place_, "expected {} numbers but found {}", out.size(), size());
  for (std::size_t index = 0; index < out.size(); ++index) {
    out[index] = static_cast<float>(item(index).number());
  }
}

}  // namespace posewire::formats
