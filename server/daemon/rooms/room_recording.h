#pragma once

#include <posewire/result.h>

#include <filesystem>
#include <memory>
#include <mutex>
#include <string>

#include "common/base/time.h"
#include "server/content/recording/file_recorder.h"

namespace posewire::daemon {

class Log;
class Metrics;

// Refuses what is not a folder that this process may write in.
Status check_recordings_folder(const std::filesystem::path& folder);

// Whether the daemon could have chosen this name for a file.
bool is_recording_name(std::string_view name);

// A room's recordings, one after another, under names that the daemon chooses. Thread-safe.
class RoomRecording {
 public:
  // Of the latest recording.
  struct Report {
    std::string file;  // Within the folder. Empty if there has been none.
    recording::FileRecorder::Progress progress;
    Instant began;
  };

  // An empty folder means that recording is off. `log` and `metrics` must outlive it.
  RoomRecording(std::string room, std::filesystem::path folder, Log& log, Metrics& metrics);

  // False if it was recording already.
  Result<bool> start();
  // If it is recording, goes on in a new file from the next tick, and waits for the old one.
  void rotate();
  // Waits so long for the disk. False if the file is not closed yet.
  bool stop(Duration patience);
  // Waits for the file, and lets no other begin.
  void close();

  // For the room's thread. It never waits for the disk.
  void capture(const room::TickState& state);

  Report report() const;

 private:
  std::shared_ptr<recording::FileRecorder> current() const;
  Status open_next_file();
  void note_end(const std::string& file, const Status& outcome) const;

  std::string room_;
  std::filesystem::path folder_;
  Log* log_;
  Metrics* metrics_;

  std::mutex starting_;  // Held while a file is created, which may be slow.
  bool closed_ = false;

  mutable std::mutex mutex_;
  std::string file_;
  Instant began_;
  std::shared_ptr<recording::FileRecorder> recorder_;
};

}  // namespace posewire::daemon
