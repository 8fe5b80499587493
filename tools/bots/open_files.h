#pragma once

#include <sys/resource.h>

namespace posewire::bots {

// Each client has a socket, and the usual soft limit would allow only some hundreds.
inline void allow_many_open_files() {
  rlimit files{};
  if (getrlimit(RLIMIT_NOFILE, &files) != 0) return;
  files.rlim_cur = files.rlim_max;
  setrlimit(RLIMIT_NOFILE, &files);
}

}  // namespace posewire::bots
