#pragma once

#include <fmt/core.h>
#include <posewire/result.h>

#include <utility>

namespace posewire {

template <typename... Args>
Error make_error(ErrorCode code, fmt::format_string<Args...> format, Args&&... args) {
  return {code, fmt::format(format, std::forward<Args>(args)...)};
}

// The commonest error: input that is malformed or out of range.
template <typename... Args>
Error invalid(fmt::format_string<Args...> format, Args&&... args) {
  return make_error(ErrorCode::kInvalid, format, std::forward<Args>(args)...);
}

// The same error, with "place: " in front of its message.
inline Error located(std::string_view place, const Error& error) {
  return make_error(error.code, "{}: {}", place, error.message);
}

}  // namespace posewire
