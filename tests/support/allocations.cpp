#include "tests/support/allocations.h"

#include <algorithm>
#include <cstdlib>
#include <new>

// Sanitizers bring an allocator of their own, and a hook into it.
#if defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
#define POSEWIRE_SANITIZED
#endif
#elif defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define POSEWIRE_SANITIZED
#endif

namespace {
thread_local std::size_t allocated = 0;
}

std::size_t posewire::test::bytes_allocated() {
  return allocated;
}

#ifdef POSEWIRE_SANITIZED

// NOLINTNEXTLINE(readability-identifier-naming): the sanitizers' name for it.
extern "C" void __sanitizer_malloc_hook(const volatile void* /*memory*/, std::size_t size) {
  allocated += size;
}

#else

void* operator new(std::size_t size) {
  allocated += size;
  if (void* memory = std::malloc(size > 0 ? size : 1)) return memory;
  throw std::bad_alloc();
}

void* operator new(std::size_t size, std::align_val_t alignment) {
  allocated += size;
  const auto step = static_cast<std::size_t>(alignment);
  if (void* memory = std::aligned_alloc(step, (std::max(size, step) + step - 1) / step * step))
    return memory;
  throw std::bad_alloc();
}

void operator delete(void* memory, std::align_val_t /*alignment*/) noexcept {
  std::free(memory);
}

void operator delete(void* memory, std::size_t /*size*/, std::align_val_t /*alignment*/) noexcept {
  std::free(memory);
}

void operator delete(void* memory) noexcept {
  std::free(memory);
}

void operator delete(void* memory, std::size_t /*size*/) noexcept {
  std::free(memory);
}

#endif
