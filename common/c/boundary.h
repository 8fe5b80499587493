// What every C function does at the edge: check arguments, fill buffers, and stop exceptions.
#pragma once

#include <fmt/core.h>
#include <posewire.h>
#include <posewire/result.h>
#include <posewire/token.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>
#include <thread>
#include <utility>

namespace posewire::c {

const char* version() noexcept;
// Each shared library has its own, for each thread.
const char* last_error() noexcept;

// These set the thread's last error and return its status. The first two do not allocate, and so
// serve the failures that a game may meet in every frame.
pw_status fail(pw_status status, std::string_view message) noexcept;
pw_status short_buffer(std::size_t capacity, std::size_t size) noexcept;
template <typename... Args>
  requires(sizeof...(Args) > 0)
pw_status fail(pw_status status, fmt::format_string<Args...> format, Args&&... args) noexcept {
  try {
    return fail(status, fmt::format(format, std::forward<Args>(args)...));
  } catch (...) {
    return fail(status, "there is no memory left to say why");
  }
}
pw_status fail(const Error& error) noexcept;
pw_status null_argument(std::string_view name) noexcept;
pw_status unknown_choice(std::string_view name, std::int32_t value) noexcept;
// Call within a catch block.
pw_status fail_with_exception() noexcept;

inline pw_status status_of(const Status& status) {
  return status ? PW_OK : fail(status.error());
}

template <typename Body>
pw_status guarded(Body&& body) noexcept {
  try {
    return body();
  } catch (...) {
    return fail_with_exception();
  }
}

// Runs `body` as the one call that an object is in. `caller` is the thread that is in one, if any.
template <typename Body>
pw_status exclusively(std::atomic<std::thread::id>& caller, std::string_view if_busy,
                      Body&& body) noexcept {
  std::thread::id nobody;
  if (!caller.compare_exchange_strong(nobody, std::this_thread::get_id()))
    return fail(PW_BUSY, if_busy);
  const pw_status status = guarded(body);
  caller = std::thread::id();
  return status;
}

// `id` may be null.
pw_status report(const Result<std::uint64_t>& result, std::uint64_t* id);
pw_status copy_token(const Result<Token>& token, std::uint8_t* out);

Result<std::chrono::steady_clock::time_point> time_in(std::int64_t nanoseconds);

inline std::string_view text_in(const char* text) {
  return text != nullptr ? text : "";
}

// All of the SDK's text views are of whole strings, and so are followed by a zero byte.
inline const char* text_out(std::string_view text) {
  return text.empty() ? "" : text.data();  // NOLINT(bugprone-suspicious-stringview-data-usage)
}

// A caller's struct may be of a later version than the `known` bytes that this library has.
pw_status check_size(std::uint32_t size, std::size_t known) noexcept;
// As check_size(), and the caller must have left any later fields at zero.
pw_status check_input(const void* input, std::uint32_t size, std::size_t known) noexcept;

template <typename Struct>
pw_status write_sized(const Struct& value, Struct* out, std::uint32_t size) noexcept {
  if (out == nullptr) return null_argument("the struct");
  if (const pw_status status = check_size(size, sizeof(Struct))) return status;
  std::memset(out, 0, size);
  *out = value;
  return PW_OK;
}

// These two are for a struct that has grown since it was released with `first_size` bytes. What the
// caller's version of it lacks is not written, and is read as it is in `known`.
template <typename Struct>
pw_status write_grown(const Struct& value, Struct* out, std::uint32_t size,
                      std::size_t first_size) noexcept {
  if (out == nullptr || size != first_size) return write_sized(value, out, size);
  std::memcpy(out, &value, size);
  return PW_OK;
}

template <typename Struct>
pw_status read_grown(const Struct* input, std::size_t first_size, Struct& known) noexcept {
  std::uint32_t size = 0;
  std::memcpy(&size, input, sizeof size);
  if (size != first_size) {
    if (const pw_status status = check_input(input, size, sizeof known)) return status;
  }
  std::memcpy(&known, input, std::min<std::size_t>(size, sizeof known));
  return PW_OK;
}

template <typename Element>
struct Buffer {
  Element* out;
  std::uint32_t capacity;
  std::uint32_t* count;

  pw_status make_room(std::size_t size) const {
    if (count == nullptr) return null_argument("count");
    if (out == nullptr && capacity > 0) return null_argument("out");
    *count = static_cast<std::uint32_t>(size);
    return size > capacity ? short_buffer(capacity, size) : PW_OK;
  }

  // Writes make(index) for each index below `size`.
  template <typename Make>
  pw_status generate(std::size_t size, Make&& make) const {
    if (const pw_status status = make_room(size)) return status;
    for (std::size_t index = 0; index < size; ++index) out[index] = make(index);
    return PW_OK;
  }

  template <typename Source, typename Convert>
  pw_status fill(std::span<const Source> source, Convert&& convert) const {
    return generate(source.size(), [&](std::size_t index) { return convert(source[index]); });
  }

  // From a container of the elements, or of C++ twins with the same layout.
  template <typename Source>
  pw_status copy(const Source& source) const {
    static_assert(sizeof(*source.data()) == sizeof(Element));
    if (const pw_status status = make_room(source.size())) return status;
    if (!source.empty()) std::memcpy(out, source.data(), source.size() * sizeof(Element));
    return PW_OK;
  }
};

template <typename Element>
Buffer<Element> buffer(Element* out, std::uint32_t capacity, std::uint32_t* count) {
  return {out, capacity, count};
}

}  // namespace posewire::c
