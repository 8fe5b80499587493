#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <variant>

namespace posewire {

enum class ErrorCode : std::uint8_t {
  kInvalid = 1,      // The input is malformed or out of range.
  kNotFound = 2,     // It names something that does not exist.
  kConflict = 3,     // It names something that exists already.
  kForbidden = 4,    // The sender's role or allow-list does not permit it.
  kLimit = 5,        // It would pass a size or count limit.
  kRateLimited = 6,  // Too many, too fast; it may succeed later.
  kUnavailable = 7,  // A connection, file or device is not usable.
};

struct Error {
  ErrorCode code = ErrorCode::kInvalid;
  std::string message;  // One line that names the place and the cause.
};

// A value, or the reason that there is none. Reading the side that is absent throws.
template <typename T>
class [[nodiscard]] Result {
 public:
  Result(T value) : state_(std::move(value)) {}
  Result(Error error) : state_(std::move(error)) {}

  explicit operator bool() const { return state_.index() == 0; }
  T& operator*() & { return std::get<0>(state_); }
  const T& operator*() const& { return std::get<0>(state_); }
  T operator*() && { return std::get<0>(std::move(state_)); }
  T* operator->() { return &std::get<0>(state_); }
  const T* operator->() const { return &std::get<0>(state_); }
  const Error& error() const { return std::get<1>(state_); }

 private:
  std::variant<T, Error> state_;
};

// Success (the default), or the reason for a failure.
class [[nodiscard]] Status {
 public:
  Status() = default;
  Status(Error error) : error_(std::move(error)) {}

  explicit operator bool() const { return !error_.has_value(); }
  const Error& error() const { return error_.value(); }

 private:
  std::optional<Error> error_;
};

}  // namespace posewire
