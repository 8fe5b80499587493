#pragma once

#include <posewire/result.h>

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>

#include "common/base/time.h"

namespace posewire::room {
struct TickState;
}

namespace posewire::recording {

struct FileOptions {
  // How much may wait for the disk. Past it the recording fails, or with `wait_for_disk` the
  // tick waits, which suits a room in virtual time.
  std::size_t most_waiting_bytes = std::size_t{64} << 20;
  bool wait_for_disk = false;
  // Called once: by capture() if it fails, since the disk may never catch up, or else on the
  // writing thread when the file has been closed.
  std::function<void(const Status&)> on_end;
};

// Records a room to a file. A thread of its own compresses and writes, so that no tick waits for
// the disk. A failure ends the recording, and what was written before it can be played.
// Thread-safe.
class FileRecorder {
 public:
  struct Progress {
    bool recording = false;  // It still takes ticks.
    bool closed = false;
    std::uint64_t bytes = 0;
    std::optional<Error> failure;
  };

  // Refuses to overwrite an ordinary file, with kConflict.
  static Result<std::unique_ptr<FileRecorder>> create(const std::filesystem::path& file,
                                                      FileOptions options = {});
  ~FileRecorder();  // Finishes.

  // See Recorder::capture. It does nothing once the recording has ended.
  void capture(const room::TickState& state);
  // Ends the recording without waiting for the disk.
  void stop();
  // Stops, and waits until the file is closed. The first returns false if that takes too long.
  bool finish_within(Duration patience);
  Status finish();

  Progress progress() const;

 private:
  class Impl;
  explicit FileRecorder(std::unique_ptr<Impl> impl);

  std::unique_ptr<Impl> impl_;
};

}  // namespace posewire::recording
