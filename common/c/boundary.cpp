#include "common/c/boundary.h"

#include <algorithm>
#include <array>
#include <cstdio>
#include <exception>
#include <new>

#include "common/base/error.h"

namespace posewire::c {
namespace {

// It has no destructor to run at a thread's end, when the library may have been unloaded.
thread_local std::array<char, 1024> message_of_thread{};

bool continues_a_character(char byte) {
  return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80U;
}

}  // namespace

const char* version() noexcept {
  return POSEWIRE_VERSION;
}

const char* last_error() noexcept {
  return message_of_thread.data();
}

pw_status fail(pw_status status, std::string_view message) noexcept {
  std::size_t size = std::min(message.size(), message_of_thread.size() - 1);
  while (size > 0 && size < message.size() && continues_a_character(message[size])) --size;
  *std::copy_n(message.begin(), size, message_of_thread.begin()) = '\0';
  return status;
}

pw_status short_buffer(std::size_t capacity, std::size_t size) noexcept {
  std::snprintf(message_of_thread.data(), message_of_thread.size(),
                "the buffer has room for %zu, and there are %zu", capacity, size);
  return PW_SHORT_BUFFER;
}

pw_status fail(const Error& error) noexcept {
  return fail(static_cast<pw_status>(error.code), error.message);
}

pw_status null_argument(std::string_view name) noexcept {
  return fail(PW_NULL_ARGUMENT, "{} is null", name);
}

pw_status unknown_choice(std::string_view name, std::int32_t value) noexcept {
  return fail(PW_INVALID, "{} is {}, which is not one of its constants", name, value);
}

pw_status fail_with_exception() noexcept {
  try {
    throw;
  } catch (const std::bad_alloc&) {
    return fail(PW_OUT_OF_MEMORY, "out of memory");
  } catch (const std::exception& exception) {
    return fail(PW_INTERNAL, "an exception stopped the call: {}", exception.what());
  } catch (...) {
    return fail(PW_INTERNAL, "an exception stopped the call");
  }
}

pw_status report(const Result<std::uint64_t>& result, std::uint64_t* id) {
  if (!result) return fail(result.error());
  if (id != nullptr) *id = *result;
  return PW_OK;
}

pw_status copy_token(const Result<Token>& token, std::uint8_t* out) {
  if (!token) return fail(token.error());
  std::ranges::copy(*token, out);
  return PW_OK;
}

Result<std::chrono::steady_clock::time_point> time_in(std::int64_t nanoseconds) {
  using Clock = std::chrono::steady_clock;
  constexpr std::int64_t kLatest = std::int64_t{1} << 62;  // Leaves room for time-outs.
  if (nanoseconds < 0 || nanoseconds > kLatest)
    return invalid("the time is {} ns, outside its limits of 0 to 2^62", nanoseconds);
  return Clock::time_point(
      std::chrono::duration_cast<Clock::duration>(std::chrono::nanoseconds(nanoseconds)));
}

pw_status check_size(std::uint32_t size, std::size_t known) noexcept {
  constexpr std::uint32_t kLargestStruct = 4096;  // Anything more is uninitialised memory.
  if (size >= known && size <= kLargestStruct) return PW_OK;
  return fail(PW_INVALID,
              "a struct's size is given as {}, not {}; pass its sizeof to its init call", size,
              known);
}

pw_status check_input(const void* input, std::uint32_t size, std::size_t known) noexcept {
  if (const pw_status status = check_size(size, known)) return status;
  const auto later = std::span(static_cast<const std::uint8_t*>(input), size).subspan(known);
  if (std::ranges::all_of(later, [](std::uint8_t byte) { return byte == 0; })) return PW_OK;
  return fail(PW_INVALID, "a struct sets a field that is newer than this library, which is {}",
              version());
}

}  // namespace posewire::c
