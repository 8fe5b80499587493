#include "server/content/formats/fbx.h"

#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <ranges>
#include <system_error>

#include "common/assets/assets.h"
#include "common/files/files.h"
#include "server/content/fbx_reader/limits.h"

namespace posewire::formats {
namespace {

constexpr const char* kFbxReader = "posewire-fbx";

[[noreturn]] void fail_to_start(int code) {
  fail({}, make_error(ErrorCode::kUnavailable,
                      "FBX needs the program {}, beside this one or on the PATH: {}", kFbxReader,
                      std::generic_category().message(code)));
}

// One of the child's three streams. Unlike a pipe it never blocks, so the parent need only wait.
class MemoryFile {
 public:
  explicit MemoryFile(ByteView content = {})
      : descriptor_(::memfd_create(kFbxReader, MFD_CLOEXEC)) {
    if (descriptor_ < 0) fail_to_start(errno);
    for (std::size_t written = 0; written < content.size();) {
      const ssize_t count = ::pwrite(descriptor_, &content[written], content.size() - written,
                                     static_cast<off_t>(written));
      if (count < 0) {
        const int code = errno;
        ::close(descriptor_);
        fail_to_start(code);
      }
      written += static_cast<std::size_t>(count);
    }
  }
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;
  ~MemoryFile() { ::close(descriptor_); }

  int descriptor() const { return descriptor_; }
  Bytes content() const {
    return require(read_file(fmt::format("/proc/self/fd/{}", descriptor_)), {});
  }

 private:
  int descriptor_;
};

std::string reader_path() {
  std::error_code ignored;
  const auto beside =
      std::filesystem::read_symlink("/proc/self/exe", ignored).parent_path() / kFbxReader;
  return std::filesystem::exists(beside, ignored) ? beside.string() : kFbxReader;
}

// Returns its wait status. It gets no environment, since that may hold secrets.
int run_reader(const std::array<MemoryFile, 3>& streams) {
  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  for (std::size_t stream = 0; stream < streams.size(); ++stream)
    ::posix_spawn_file_actions_adddup2(&actions, streams[stream].descriptor(),
                                       static_cast<int>(stream));
  std::string path = reader_path();
  const std::array<char*, 2> arguments{path.data(), nullptr};
  pid_t child = 0;
  const int failure =
      ::posix_spawnp(&child, path.c_str(), &actions, nullptr, arguments.data(), &arguments.back());
  ::posix_spawn_file_actions_destroy(&actions);
  if (failure != 0) fail_to_start(failure);
  int status = 0;
  while (::waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  return status;
}

void check_ending(int status) {
  if (!WIFSIGNALED(status)) return;
  if (WTERMSIG(status) == SIGXFSZ)
    fail_limit({}, "its clips are over the limit of {} bytes", limits::kFileBytes);
  if (WTERMSIG(status) == SIGALRM)
    fail_limit({}, "reading it took over the limit of {} s", fbx::kMostSeconds);
  fail({}, "the FBX reader crashed on it, with signal {}; is it damaged?", WTERMSIG(status));
}

}  // namespace

bool is_fbx_binary(ByteView bytes) {
  return text_of(bytes).starts_with("Kaydara FBX Binary");
}

bool is_fbx_text(std::string_view text) {
  constexpr std::size_t kLongestPreamble = 4096;
  return text.starts_with("; FBX") ||
         text.substr(0, kLongestPreamble).find("FBXHeaderExtension:") != std::string_view::npos;
}

Draft read_fbx(ByteView bytes, ImportContext& context) {
  if (!context.folder || context.parcel != nullptr) {
    fail({}, make_error(ErrorCode::kForbidden,
                        "FBX is not read from an upload; convert it with 'posewire convert FILE -o "
                        "OUT.pwb' and send that"));
  }
  const std::array streams{MemoryFile(bytes), MemoryFile(), MemoryFile()};
  const int status = run_reader(streams);
  check_ending(status);

  // Each line is a warning, but for the last if there is no bundle.
  const Bytes bundle = streams[1].content();
  const Bytes said = streams[2].content();
  std::string_view cause = "the FBX reader gave nothing";
  for (const auto& line : std::views::split(text_of(said), '\n')) {
    if (line.empty()) continue;
    cause = {line.begin(), line.end()};
    context.warnings.add({}, "{}", cause);
  }
  if (WEXITSTATUS(status) == fbx::kExitOverLimit) fail_limit({}, "{}", cause);
  if (bundle.empty()) fail({}, "{}", cause);
  return draft_of(require(wire::decode_bundle(bundle), {}));
}

}  // namespace posewire::formats
