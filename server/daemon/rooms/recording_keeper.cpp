#include "server/daemon/rooms/recording_keeper.h"

#include <algorithm>
#include <filesystem>
#include <tuple>
#include <vector>

#include "server/daemon/log.h"
#include "server/daemon/pause.h"

namespace posewire::daemon {

RecordingKeeper::RecordingKeeper(const Settings& settings, Rooms& rooms, Log& log)
    : settings_(&settings),
      rooms_(&rooms),
      log_(&log),
      thread_([this](const std::stop_token& stop) { run(stop); }) {}

// A recording reaches its file a second at a time.
void RecordingKeeper::run(const std::stop_token& stop) {
  do {
    const std::set<std::string> open = rotate();
    if (settings_->recordings_max_bytes > 0) prune(open);
  } while (pause(stop, std::chrono::milliseconds(500)));
}

std::set<std::string> RecordingKeeper::rotate() {
  const std::vector<Rooms::Handle> rooms = rooms_->list();
  const auto is_recording = [](const Rooms::Handle& room) {
    return room->recording().report().progress.recording;
  };
  const auto count = static_cast<std::uint64_t>(std::ranges::count_if(rooms, is_recording));
  // Open files cannot be deleted, so together they get only a quarter of the cap.
  const std::uint64_t share =
      settings_->recordings_max_bytes / (4 * std::max<std::uint64_t>(count, 1));
  const auto passes = [](auto value, auto limit) { return limit > 0 && value >= limit; };

  std::set<std::string> open;
  for (const Rooms::Handle& room : rooms) {
    const auto [file, progress, began] = room->recording().report();
    if (passes(progress.bytes, share) || passes(progress.bytes, settings_->recording_file_bytes) ||
        passes(to_seconds(Instant::clock::now() - began), settings_->recording_file_seconds))
      room->recording().rotate();
    if (const auto now = room->recording().report(); !now.progress.closed) open.insert(now.file);
  }
  return open;
}

void RecordingKeeper::prune(const std::set<std::string>& open) {
  namespace fs = std::filesystem;
  std::vector<std::tuple<fs::file_time_type, fs::path, std::uint64_t>> closed;
  std::uint64_t total = 0;
  std::error_code error;
  for (fs::directory_iterator entry(settings_->recordings, error), end; !error && entry != end;
       entry.increment(error)) {
    const std::string name = entry->path().filename().string();
    std::error_code gone;
    const std::uint64_t size = is_recording_name(name) ? entry->file_size(gone) : 0;
    if (gone || size == 0) continue;
    total += size;
    if (!open.contains(name))
      closed.emplace_back(entry->last_write_time(gone), entry->path(), size);
  }
  std::ranges::sort(closed);
  for (const auto& [written, file, size] : closed) {
    if (total <= settings_->recordings_max_bytes) return;
    const bool deleted = fs::remove(file, error);
    if (deleted) total -= size;
    log_->limited(deleted ? LogLevel::kInfo : LogLevel::kWarning,
                  deleted ? "old recording deleted" : "an old recording cannot be deleted",
                  {{"file", file.filename().string()}});
  }
}

}  // namespace posewire::daemon
