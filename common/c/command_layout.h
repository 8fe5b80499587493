#pragma once

#include <posewire.h>

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "common/c/boundary.h"

namespace posewire::c {

// What the library knows about one command's C struct. The caller's may be shorter, if it was built
// before fields were added, or longer, if it was built for a later library.
template <typename Struct>
struct CommandLayout {
  std::uint32_t kind;
  Struct defaults;
  std::size_t first_size = sizeof(Struct);  // Before any fields were added.

  pw_status init(Struct* out, std::uint32_t size) const noexcept {
    if (out == nullptr) return null_argument("the struct");
    if (const pw_status status = check_size(size, shared_size(size))) return status;
    Struct whole = defaults;
    whole.command = {size, kind};
    std::memset(out, 0, size);
    std::memcpy(out, &whole, shared_size(size));
    return PW_OK;
  }

  // Fields that the caller's struct lacks get their defaults.
  pw_status copy(const pw_command& in, Struct& out) const noexcept {
    const std::size_t shared = shared_size(in.struct_size);
    if (const pw_status status = check_input(&in, in.struct_size, shared)) return status;
    out = defaults;
    std::memcpy(&out, &in, shared);
    return PW_OK;
  }

  // How many bytes the caller's struct and the library's have in common.
  std::size_t shared_size(std::uint32_t size) const {
    return size >= first_size && size < sizeof(Struct) ? size : sizeof(Struct);
  }
};

}  // namespace posewire::c
