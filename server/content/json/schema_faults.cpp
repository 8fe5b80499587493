#include "server/content/json/schema_faults.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "common/base/error.h"
#include "common/base/text.h"

namespace posewire::json {
namespace {

using Field = google::protobuf::FieldDescriptor;
using Value = nlohmann::json;

Error at_place(const std::string& place, const Error& error) {
  return invalid("{}{}{}", place, place.empty() ? "" : ": ", error.message);
}

Error mismatch(const std::string& place, std::string_view expected, const Value& found) {
  const std::string what = found.is_structured() ? fmt::format("an {}", found.type_name())
                           : found.is_string()
                               ? "the text " + quote(found.get_ref<const std::string&>())
                               : found.dump();
  return at_place(place, invalid("expected {} but found {}", expected, what));
}

// Protobuf also takes a number or a flag in quotes.
Value unquoted(const Value& value) {
  if (!value.is_string()) return value.is_primitive() ? value : Value();
  const auto& text = value.get_ref<const std::string&>();
  if (text == "NaN" || text == "Infinity" || text == "-Infinity") return 0.5;
  constexpr std::size_t kLongestNumber = 64;
  return text.size() <= kLongestNumber ? Value::parse(text, nullptr, false) : Value();
}

template <typename Number>
Status check_number(const Value& value, const std::string& place) {
  using Limits = std::numeric_limits<Number>;
  const Value bare = unquoted(value);
  const double number = bare.is_number() ? bare.get<double>() : 0;
  if (!bare.is_number() || (Limits::is_integer && number != std::trunc(number)))
    return mismatch(place, Limits::is_integer ? "a whole number" : "a number", value);
  const auto least = static_cast<double>(Limits::lowest());
  const auto most = static_cast<double>(Limits::max());
  if (number >= least && number <= most) return {};
  return at_place(place, invalid("{:g} is not from {:g} to {:g}", number, least, most));
}

Status check_choice(const Value& value, const Field& field, const std::string& place) {
  if (unquoted(value).is_number()) return {};
  if (!value.is_string()) return mismatch(place, "a name", value);
  std::vector<std::string_view> known;
  known.reserve(static_cast<std::size_t>(field.enum_type()->value_count()));
  for (int index = 0; index < field.enum_type()->value_count(); ++index)
    known.emplace_back(field.enum_type()->value(index)->name());
  const auto& name = value.get_ref<const std::string&>();
  return std::ranges::count(known, name) > 0 ? Status()
                                             : at_place(place, unknown_name("value", name, known));
}

Status check_message(const Value& value, const google::protobuf::Descriptor& message,
                     const std::string& place);

Status check_single(const Value& value, const Field& field, const std::string& place) {
  switch (field.cpp_type()) {
    case Field::CPPTYPE_MESSAGE: return check_message(value, *field.message_type(), place);
    case Field::CPPTYPE_ENUM: return check_choice(value, field, place);
    case Field::CPPTYPE_STRING:
      return value.is_string() ? Status() : mismatch(place, "text", value);
    case Field::CPPTYPE_BOOL:
      return unquoted(value).is_boolean() ? Status() : mismatch(place, "true or false", value);
    case Field::CPPTYPE_DOUBLE: return check_number<double>(value, place);
    case Field::CPPTYPE_FLOAT: return check_number<float>(value, place);
    case Field::CPPTYPE_INT32: return check_number<std::int32_t>(value, place);
    case Field::CPPTYPE_INT64: return check_number<std::int64_t>(value, place);
    case Field::CPPTYPE_UINT32: return check_number<std::uint32_t>(value, place);
    case Field::CPPTYPE_UINT64: return check_number<std::uint64_t>(value, place);
  }
  return {};
}

Status check_field(const Value& value, const Field& field, const std::string& place) {
  Status status;
  if (field.is_map()) {
    if (!value.is_object()) return mismatch(place, "an object", value);
    for (auto entry = value.begin(); status && entry != value.end(); ++entry)
      status = check_single(*entry, *field.message_type()->map_value(),
                            place + "." + quote(entry.key()));
  } else if (field.is_repeated() && value.is_array()) {
    for (std::size_t index = 0; status && index < value.size(); ++index)
      status = check_single(value[index], field, fmt::format("{}[{}]", place, index));
  } else {
    status = check_single(value, field, place);
    if (!status && field.is_repeated() && !value.is_object())
      return mismatch(place, "an array", value);
  }
  return status;
}

Status check_message(const Value& value, const google::protobuf::Descriptor& message,
                     const std::string& place) {
  if (!value.is_object()) return mismatch(place, "an object", value);
  const Field* command = nullptr;
  for (const auto& [key, member] : value.items()) {
    const Field* field = message.FindFieldByName(key);
    if (field == nullptr) field = message.FindFieldByCamelcaseName(key);
    if (field == nullptr) {
      std::vector<std::string_view> known;
      known.reserve(static_cast<std::size_t>(message.field_count()));
      for (int index = 0; index < message.field_count(); ++index)
        known.emplace_back(message.field(index)->name());
      return at_place(place, unknown_name("key", key, known));
    }
    if (member.is_null()) continue;
    if (field->real_containing_oneof() != nullptr) {
      if (command != nullptr)
        return at_place(
            place, invalid("it has two commands, {} and {}", quote(command->name()), quote(key)));
      command = field;
    }
    const std::string inner = place.empty() ? key : fmt::format("{}.{}", place, key);
    if (Status sound = check_field(member, *field, inner); !sound) return sound;
  }
  return {};
}

}  // namespace

Status find_fault(const nlohmann::json& value, const google::protobuf::Descriptor& message) {
  return check_message(value, message, "");
}

}  // namespace posewire::json
