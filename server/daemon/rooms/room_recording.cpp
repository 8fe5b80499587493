#include "server/daemon/rooms/room_recording.h"

#include <fmt/chrono.h>
#include <unistd.h>

#include <algorithm>
#include <ctime>
#include <utility>

#include "common/base/error.h"
#include "common/base/text.h"
#include "server/daemon/admin/metrics.h"
#include "server/daemon/log.h"

namespace posewire::daemon {
namespace {

// Nothing in a room's name can lead out of the folder, or surprise a shell.
std::string recording_name(std::string room, int attempt) {
  const auto is_risky = [](char letter) {
    return !(letter >= 'a' && letter <= 'z') && !(letter >= 'A' && letter <= 'Z') &&
           !(letter >= '0' && letter <= '9') && letter != '-';
  };
  std::ranges::replace_if(room, is_risky, '_');
  return fmt::format("{:%Y%m%dT%H%M%S}Z-{}{}.pwrec", fmt::gmtime(std::time(nullptr)), room,
                     attempt > 1 ? fmt::format(".{}", attempt) : "");
}

}  // namespace

Status check_recordings_folder(const std::filesystem::path& folder) {
  std::error_code unknown;
  if (std::filesystem::is_directory(folder, unknown) &&
      ::access(folder.c_str(), W_OK | X_OK) == 0) {
    return {};
  }
  return invalid("recordings: {} is not a folder that can be written in", quote(folder.string()));
}

bool is_recording_name(std::string_view name) {
  constexpr std::string_view kStamp = "00000000T000000Z-";
  const auto fits = [](char letter, char wanted) {
    return wanted == '0' ? letter >= '0' && letter <= '9' : letter == wanted;
  };
  return name.ends_with(".pwrec") &&
         std::ranges::equal(name.substr(0, kStamp.size()), kStamp, fits);
}

RoomRecording::RoomRecording(std::string room, std::filesystem::path folder, Log& log,
                             Metrics& metrics)
    : room_(std::move(room)), folder_(std::move(folder)), log_(&log), metrics_(&metrics) {}

Result<bool> RoomRecording::start() {
  if (folder_.empty()) return Error{ErrorCode::kConflict, "the server has no recordings folder"};
  const std::scoped_lock one_at_a_time(starting_);
  if (closed_) return Error{ErrorCode::kUnavailable, "the room has closed"};

  if (const auto previous = current()) {
    const recording::FileRecorder::Progress progress = previous->progress();
    if (progress.recording) return false;
    if (!progress.closed) {
      return Error{ErrorCode::kConflict, "the last recording is still being written"};
    }
  }
  if (const Status opened = open_next_file(); !opened) return opened.error();
  return true;
}

void RoomRecording::rotate() {
  const std::scoped_lock one_at_a_time(starting_);
  const auto previous = current();
  if (closed_ || !previous || !previous->progress().recording) return;
  // If no other can be made, the limits would be passed, so it ends all the same. Both log a
  // failure.
  std::ignore = open_next_file();
  std::ignore = previous->finish();
}

Status RoomRecording::open_next_file() {
  for (int attempt = 1;; ++attempt) {
    const std::string file = recording_name(room_, attempt);
    auto created = recording::FileRecorder::create(
        folder_ / file,
        {.on_end = [this, file](const Status& outcome) { note_end(file, outcome); }});
    if (!created && created.error().code == ErrorCode::kConflict) continue;
    if (!created) {
      note_end(file, created.error());
      return created.error();
    }
    log_->info("recording started", {{"room", room_}, {"file", file}});
    const std::scoped_lock lock(mutex_);
    file_ = file;
    began_ = Instant::clock::now();
    recorder_ = *std::move(created);
    return {};
  }
}

void RoomRecording::note_end(const std::string& file, const Status& outcome) const {
  if (outcome) return log_->info("recording ended", {{"room", room_}, {"file", file}});
  metrics_->add(Count::kRecordingFailures);
  log_->write(LogLevel::kError, "recording failed",
              {{"room", room_}, {"reason", outcome.error().message}});
}

bool RoomRecording::stop(Duration patience) {
  std::unique_lock not_in_a_rotation(starting_);
  const auto recorder = current();
  if (recorder) recorder->stop();
  not_in_a_rotation.unlock();
  return !recorder || recorder->finish_within(patience);
}

void RoomRecording::close() {
  const std::scoped_lock one_at_a_time(starting_);
  closed_ = true;
  if (const auto recorder = current()) std::ignore = recorder->finish();  // It logs a failure.
}

void RoomRecording::capture(const room::TickState& state) {
  // Under the lock, so that a rotation falls between two ticks.
  const std::scoped_lock lock(mutex_);
  if (recorder_) recorder_->capture(state);
}

RoomRecording::Report RoomRecording::report() const {
  const std::scoped_lock lock(mutex_);
  return {file_, recorder_ ? recorder_->progress() : recording::FileRecorder::Progress(), began_};
}

std::shared_ptr<recording::FileRecorder> RoomRecording::current() const {
  const std::scoped_lock lock(mutex_);
  return recorder_;
}

}  // namespace posewire::daemon
