#include "server/content/recording/file_recorder.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <condition_variable>
#include <csignal>
#include <deque>
#include <mutex>
#include <system_error>
#include <thread>
#include <utility>

#include "common/base/error.h"
#include "common/base/text.h"
#include "server/content/recording/recorder.h"

namespace posewire::recording {
namespace {

Error cannot_write(int number = errno) {
  return make_error(ErrorCode::kUnavailable, "cannot write it: {}",
                    std::generic_category().message(number));
}

Result<int> create_file(const std::filesystem::path& file) {
  int descriptor = ::open(file.c_str(), O_WRONLY | O_CLOEXEC | O_CREAT | O_EXCL, 0666);
  if (descriptor < 0 && errno == EEXIST) {
    std::error_code unknown;
    // A pipe or a device holds nothing that could be lost.
    if (!std::filesystem::is_other(file, unknown)) {
      return Error{ErrorCode::kConflict, "it exists already"};
    }
    descriptor = ::open(file.c_str(), O_WRONLY | O_CLOEXEC);
  }
  if (descriptor < 0) return cannot_write();
  return descriptor;
}

Status write_fully(int descriptor, ByteView bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return cannot_write();
    if (written > 0) bytes = bytes.subspan(static_cast<std::size_t>(written));
  }
  return {};
}

// Some file systems admit only now that they are full.
Status flush_and_close(int descriptor) {
  Status status;
  if (::fsync(descriptor) != 0 && errno != EINVAL) status = cannot_write();
  if (::close(descriptor) != 0 && status) status = cannot_write();
  return status;
}

// So a closed pipe or a limit on file size fails a write, instead of ending the process.
void block_signals_of_writing() {
  sigset_t signals;
  ::sigemptyset(&signals);
  ::sigaddset(&signals, SIGPIPE);
  ::sigaddset(&signals, SIGXFSZ);
  ::pthread_sigmask(SIG_BLOCK, &signals, nullptr);
}

}  // namespace

class FileRecorder::Impl {
 public:
  Impl(std::string name, int descriptor, FileOptions options)
      : name_(std::move(name)),
        descriptor_(descriptor),
        options_(std::move(options)),
        thread_([this] { run(); }) {}

  void capture(const room::TickState& state) {
    std::unique_lock lock(mutex_);
    if (options_.wait_for_disk)
      changed_.wait(lock, [this] { return !progress_.recording || !is_behind(); });
    if (!progress_.recording) return;
    const Status captured =
        is_behind() ? make_error(ErrorCode::kLimit, "the disk is over {} bytes behind the room",
                                 options_.most_waiting_bytes)
                    : recorder_.capture(state);
    queue_blocks();
    if (captured) return;
    end(captured);
    report_end(lock);
  }

  void stop() {
    const std::scoped_lock lock(mutex_);
    if (!progress_.recording) return;
    end(recorder_.finish());
    queue_blocks();
  }

  bool wait_until_closed(std::optional<Duration> patience) {
    std::unique_lock lock(mutex_);
    const auto is_closed = [this] { return progress_.closed; };
    if (patience) return changed_.wait_for(lock, *patience, is_closed);
    changed_.wait(lock, is_closed);
    return true;
  }

  Progress progress() const {
    const std::scoped_lock lock(mutex_);
    return progress_;
  }

 private:
  // These four need the lock.
  bool is_behind() const { return waiting_bytes_ > options_.most_waiting_bytes; }

  void queue_blocks() {
    for (Block& block : recorder_.take_blocks()) {
      waiting_bytes_ += sizeof(Block) + block.content.size();
      waiting_.push_back(std::move(block));
      changed_.notify_all();
    }
  }

  void end(const Status& status) {
    progress_.recording = false;
    if (!status && !progress_.failure) progress_.failure = located(name_, status.error());
    changed_.notify_all();
  }

  void report_end(std::unique_lock<std::mutex>& lock) {
    const auto on_end = std::exchange(options_.on_end, nullptr);
    const Status outcome = progress_.failure ? Status(*progress_.failure) : Status();
    lock.unlock();
    if (on_end) on_end(outcome);
    lock.lock();
  }

  // Nothing once the recording has ended and all has been taken.
  std::optional<Block> next_block() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return !waiting_.empty() || !progress_.recording; });
    if (waiting_.empty()) return std::nullopt;
    Block block = std::move(waiting_.front());
    waiting_.pop_front();
    waiting_bytes_ -= sizeof(Block) + block.content.size();
    changed_.notify_all();
    return block;
  }

  Status write(ByteView bytes) {
    if (Status written = write_fully(descriptor_, bytes); !written) return written;
    const std::scoped_lock lock(mutex_);
    progress_.bytes += bytes.size();
    return {};
  }

  Status write_blocks() try {
    if (Status written = write(preamble()); !written) return written;
    while (const std::optional<Block> block = next_block()) {
      const Result<Bytes> sealed = seal(*block);
      if (!sealed) return sealed.error();
      if (Status written = write(*sealed); !written) return written;
    }
    return {};
  } catch (const std::bad_alloc&) {
    return cannot_write(ENOMEM);
  }

  void run() {
    block_signals_of_writing();
    const Status written = write_blocks();
    std::unique_lock lock(mutex_);
    end(written);
    waiting_.clear();
    lock.unlock();
    const Status flushed = flush_and_close(descriptor_);
    lock.lock();
    end(flushed);
    report_end(lock);
    progress_.closed = true;
    changed_.notify_all();
  }

  std::string name_;
  int descriptor_;
  FileOptions options_;

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  Recorder recorder_;
  std::deque<Block> waiting_;
  std::size_t waiting_bytes_ = 0;
  Progress progress_{.recording = true};

  std::jthread thread_;
};

Result<std::unique_ptr<FileRecorder>> FileRecorder::create(const std::filesystem::path& file,
                                                           FileOptions options) {
  const std::string name = printable(file.string());
  const Result<int> descriptor = create_file(file);
  if (!descriptor) return located(name, descriptor.error());
  try {
    return std::unique_ptr<FileRecorder>(
        new FileRecorder(std::make_unique<Impl>(name, *descriptor, std::move(options))));
  } catch (const std::system_error& failure) {
    ::close(*descriptor);
    return make_error(ErrorCode::kUnavailable, "cannot start a thread: {}", failure.what());
  }
}

FileRecorder::FileRecorder(std::unique_ptr<Impl> impl) : impl_(std::move(impl)) {}

FileRecorder::~FileRecorder() {
  stop();
}

void FileRecorder::capture(const room::TickState& state) {
  impl_->capture(state);
}

void FileRecorder::stop() {
  impl_->stop();
}

bool FileRecorder::finish_within(Duration patience) {
  stop();
  return impl_->wait_until_closed(patience);
}

Status FileRecorder::finish() {
  stop();
  impl_->wait_until_closed(std::nullopt);
  const std::optional<Error> failure = progress().failure;
  return failure ? Status(*failure) : Status();
}

FileRecorder::Progress FileRecorder::progress() const {
  return impl_->progress();
}

}  // namespace posewire::recording
