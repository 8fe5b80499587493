#include "tools/bots/own_daemon.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <system_error>
#include <thread>
#include <utility>

#include "common/base/error.h"
#include "common/base/text.h"
#include "common/files/files.h"
#include "server/content/formats/strict_json.h"

namespace posewire::bots {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

constexpr int kCannotRun = 127;

Error system_failure(std::string_view action) {
  return make_error(ErrorCode::kUnavailable, "cannot {}: {}", action,
                    std::generic_category().message(errno));
}

std::string find_program() {
  std::error_code error;
  const fs::path beside = fs::read_symlink("/proc/self/exe", error).replace_filename("posewired");
  return !error && fs::exists(beside, error) ? beside.string() : "posewired";
}

// Without the variables that are meant for a daemon in service.
std::vector<char*> clean_environment() {
  std::vector<char*> variables;
  for (char** variable = environ; *variable != nullptr; ++variable) {
    const std::string_view text = *variable;
    if (!text.starts_with("POSEWIRE_") && !text.starts_with("AGONES_"))
      variables.push_back(*variable);
  }
  variables.push_back(nullptr);
  return variables;
}

}  // namespace

Result<std::unique_ptr<OwnDaemon>> OwnDaemon::start(const Key& key, std::string_view config,
                                                    const std::vector<std::string>& arguments) {
  std::string folder = (fs::temp_directory_path() / "posewire-bots-XXXXXX").string();
  if (mkdtemp(folder.data()) == nullptr) return system_failure("make " + quote(folder));
  const std::string key_file = folder + "/key";
  const std::string config_file = folder + "/posewired.toml";
  std::vector<std::string> command_line{find_program(), "--listen=127.0.0.1:0",
                                        "--admin=127.0.0.1:0", "--key-file=" + key_file,
                                        "--config=" + config_file};
  command_line.insert(command_line.end(), arguments.begin(), arguments.end());

  auto daemon = std::make_unique<OwnDaemon>();
  Status status = write_key_file(key_file, key);
  if (status) status = replace_file(config_file, bytes_of(config));
  if (status) status = daemon->spawn(std::move(command_line));
  if (status) status = daemon->await_addresses();
  // It has read both files by now, so even a kill leaves nothing behind.
  std::error_code ignored;
  fs::remove_all(folder, ignored);
  if (!status) return status.error();
  return daemon;
}

Status OwnDaemon::spawn(std::vector<std::string> command_line) {
  std::vector<char*> words;
  words.reserve(command_line.size() + 1);
  for (std::string& word : command_line) words.push_back(word.data());
  words.push_back(nullptr);
  const std::vector<char*> variables = clean_environment();

  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return system_failure("make a pipe");
  output_ = ends[0];
  const pid_t parent = getpid();
  const pid_t child = fork();
  if (child == 0) {
    setsid();  // So that Ctrl-C is for the bots alone, which need the daemon while they finish.
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() == parent && dup2(ends[1], STDOUT_FILENO) >= 0)
      execvpe(words.front(), words.data(), variables.data());
    _exit(kCannotRun);
  }
  Status status = child < 0 ? system_failure("start posewired") : Status();
  close(ends[1]);
  if (status) process_ = child;
  return status;
}

Status OwnDaemon::await_addresses() {
  std::string line;
  char letter = 0;
  ssize_t count = 0;
  while ((count = read(output_, &letter, 1)) == 1 && letter != '\n') line += letter;
  if (count < 0) return system_failure("wait for posewired");
  if (int status = 0; count == 0 && waitpid(process_, &status, 0) == process_) return reap(status);
  if (const Result<nlohmann::json> addresses = formats::parse_object(line)) {
    listen_ = addresses->value("listen", "");
    admin_ = addresses->value("admin", "");
  }
  if (!listen_.empty() && !admin_.empty()) return {};
  return invalid("posewired printed {} in place of its addresses", quote(line));
}

Error OwnDaemon::reap(int status) {
  process_ = 0;
  if (WIFSIGNALED(status)) {
    return make_error(ErrorCode::kUnavailable, "posewired was ended by signal {}",
                      WTERMSIG(status));
  }
  if (WEXITSTATUS(status) == kCannotRun) {
    return {ErrorCode::kNotFound,
            "cannot run posewired from beside this program or from the PATH; or give --server"};
  }
  return make_error(ErrorCode::kUnavailable, "posewired exited with status {}",
                    WEXITSTATUS(status));
}

Status OwnDaemon::check() {
  if (process_ == 0) return Error{ErrorCode::kUnavailable, "posewired has ended"};
  int status = 0;
  return waitpid(process_, &status, WNOHANG) == process_ ? reap(status) : Status();
}

OwnDaemon::~OwnDaemon() {
  if (process_ != 0) kill(process_, SIGTERM);
  const auto deadline = std::chrono::steady_clock::now() + 3s;
  while (check() && std::chrono::steady_clock::now() < deadline) std::this_thread::sleep_for(5ms);
  if (process_ != 0) {
    kill(process_, SIGKILL);
    waitpid(process_, nullptr, 0);
  }
  if (output_ >= 0) close(output_);
}

}  // namespace posewire::bots
