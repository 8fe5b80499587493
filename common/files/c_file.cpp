#include "common/files/c_file.h"

#include <fcntl.h>

#ifdef _WIN32
#include <io.h>
#include <sys/stat.h>
#else
#include <unistd.h>
#endif

namespace posewire {

#ifdef _WIN32

// Narrow names would be read in the system's code page.
File open_file(const std::filesystem::path& file, const char* mode) {
  return File(::_wfopen(file.c_str(), std::filesystem::path(mode).c_str()));
}

// The C runtime that MinGW links has no mode "x".
File create_file(const std::filesystem::path& file, Readers /*readers*/) {
  const int descriptor =
      ::_wopen(file.c_str(), _O_WRONLY | _O_CREAT | _O_EXCL | _O_BINARY | _O_NOINHERIT,
               _S_IREAD | _S_IWRITE);
  if (descriptor < 0) return nullptr;
  File opened(::_fdopen(descriptor, "wb"));
  if (!opened) ::_close(descriptor);
  return opened;
}

bool wait_for_disk(std::FILE* file) {
  return ::_commit(::_fileno(file)) == 0;
}

#else

File open_file(const std::filesystem::path& file, const char* mode) {
  return File(std::fopen(file.c_str(), mode));
}

File create_file(const std::filesystem::path& file, Readers readers) {
  const int descriptor = ::open(file.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                                readers == Readers::kOwner ? 0600 : 0666);
  if (descriptor < 0) return nullptr;
  File opened(::fdopen(descriptor, "wb"));
  if (!opened) ::close(descriptor);
  return opened;
}

bool wait_for_disk(std::FILE* file) {
  return ::fsync(::fileno(file)) == 0;
}

#endif

}  // namespace posewire
