#include "client_sdk/c/boundary.h"

#include <algorithm>
#include <array>
#include <cstdio>
#include <exception>
#include <new>

namespace posewire::c {
namespace {

thread_local std::array<char, 1024> last_error{};

bool continues_a_character(char byte) {
  return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80U;
}

}  // namespace

pw_status fail(pw_status status, std::string_view message) noexcept {
  std::size_t size = std::min(message.size(), last_error.size() - 1);
  while (size > 0 && size < message.size() && continues_a_character(message[size])) --size;
  *std::copy_n(message.begin(), size, last_error.begin()) = '\0';
  return status;
}

pw_status short_buffer(std::size_t capacity, std::size_t size) noexcept {
  std::snprintf(last_error.data(), last_error.size(),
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
              pw_version());
}

}  // namespace posewire::c

const char* pw_version() {
  return POSEWIRE_VERSION;
}

const char* pw_last_error() {
  return posewire::c::last_error.data();
}
