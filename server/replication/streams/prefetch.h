#pragma once

namespace posewire::replication {

// Serving a crowd is mostly waiting for memory. Asking early lets those waits overlap.
inline void prefetch([[maybe_unused]] const void* address) {
#if defined(__GNUC__)
  __builtin_prefetch(address);
#endif
}

}  // namespace posewire::replication
