// posewire-fbx: reads FBX on standard input and writes a bundle to standard output. Each line on
// standard error is a warning or, if no bundle follows, the reason.
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>

#include "common/assets/assets.h"
#include "common/base/error.h"
#include "common/base/text.h"
#include "common/files/files.h"
#include "server/content/fbx_reader/limits.h"
#include "server/content/fbx_reader/reader.h"

// AddressSanitizer reserves terabytes of addresses, and so cannot run under a limit on them.
extern "C" [[gnu::weak]] void
__sanitizer_print_stack_trace();  // NOLINT(bugprone-reserved-identifier,readability-identifier-naming)

namespace posewire::fbx {
namespace {

void confine() {
  const auto limit = [](int resource, rlim_t most) {
    const rlimit both{most, most};
    ::setrlimit(resource, &both);  // It fails only if the limit is lower already.
  };
  if (__sanitizer_print_stack_trace == nullptr) limit(RLIMIT_AS, kMostMemory);
  limit(RLIMIT_FSIZE, limits::kFileBytes);
  limit(RLIMIT_CORE, 0);
  ::close_range(STDERR_FILENO + 1, ~0U, 0);
  // The parent may have blocked or ignored the signals that enforce these.
  sigset_t none;
  sigemptyset(&none);
  ::sigprocmask(SIG_SETMASK, &none, nullptr);
  for (const int signal : {SIGALRM, SIGXFSZ}) std::signal(signal, SIG_DFL);
  ::alarm(kMostSeconds);
}

void say(std::string_view line) {
  std::fprintf(stderr, "%s\n", printable(line).c_str());
}

Status convert() {
  const Result<Bytes> file = read_file("/dev/stdin");
  if (!file) return file.error();
  const Result<anim::Bundle> bundle = read(*file, say);
  if (!bundle) return bundle.error();
  const Bytes bytes = wire::encode(*bundle);
  const bool written = std::fwrite(bytes.data(), 1, bytes.size(), stdout) == bytes.size();
  return written && std::fflush(stdout) == 0 ? Status()
                                             : invalid("the bundle could not be written");
}

}  // namespace
}  // namespace posewire::fbx

int main(int argc, char** /*argv*/) try {
  using namespace posewire::fbx;
  if (argc > 1 || ::isatty(STDIN_FILENO) != 0) {
    say("posewire and posewired run this to read FBX; give the file to one of them");
    return 2;
  }
  confine();
  const posewire::Status status = convert();
  if (status) return 0;
  say(status.error().message);
  // assimp does not free a file that it gave up on, and a leak checker would have the last word.
  std::_Exit(status.error().code == posewire::ErrorCode::kLimit ? kExitOverLimit : kExitRefused);
} catch (const std::bad_alloc&) {
  std::fprintf(stderr, "reading it needs over the limit of %zu bytes of memory\n",
               posewire::fbx::kMostMemory);
  return posewire::fbx::kExitOverLimit;
} catch (const std::exception& failure) {
  std::fprintf(stderr, "%s\n", failure.what());
  return posewire::fbx::kExitRefused;
}
