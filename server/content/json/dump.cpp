#include "server/content/json/dump.h"

#include <cmath>

#include "common/base/text.h"

namespace posewire::json {
namespace {

void tidy(Json& value) {
  constexpr double kLargestExact = 0x1p53;
  if (value.is_structured()) {
    for (Json& member : value) tidy(member);
  } else if (const auto* number = value.get_ptr<const double*>()) {
    if (std::abs(*number) <= kLargestExact && *number == std::trunc(*number)) {
      value = static_cast<std::int64_t>(*number);
    }
  } else if (auto* text = value.get_ptr<std::string*>(); text != nullptr && !is_utf8(*text)) {
    *text = printable(*text);
  }
}

}  // namespace

std::string dump(Json value) {
  tidy(value);
  return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace posewire::json
