#pragma once

#include <posewire/commands.h>

#include <condition_variable>
#include <functional>
#include <future>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "common/base/time.h"
#include "server/daemon/config/settings.h"
#include "server/daemon/rooms/room_recording.h"

namespace posewire::room {
struct AssetPack;
}

namespace posewire::daemon {

class Connection;
class JobPool;
class Metrics;
class RoomLoop;

using Packs = std::vector<std::shared_ptr<const room::AssetPack>>;

// What all rooms share. It must outlive them.
struct RoomServices {
  Log* log;
  Metrics* metrics;
  JobPool* loaders;
  std::string_view recordings;  // The folder.
};

struct RoomSummary {
  Tick tick = 0;  // The next to be run.
  std::size_t viewers = 0;
  std::size_t characters = 0;
  Instant ticked_at;
  Instant on_time_at;  // When it last finished a tick before the next was due.
};

struct SavedRoom {
  Tick tick = 0;
  std::vector<Command> commands;
};

// A room on a thread of its own: the system shares the processors out, and however long one room
// takes, no other waits for it. This is the side that other threads see, and none of it blocks.
class RoomThread {
 public:
  using Task = std::function<void(RoomLoop&)>;

  RoomThread(std::string name, RoomSettings settings, Packs packs, RoomServices services);
  ~RoomThread();

  const std::string& name() const { return name_; }
  const RoomSettings& settings() const { return settings_; }
  RoomSummary summary() const;
  RoomRecording& recording() { return recording_; }  // Its calls may wait for the disk.

  // Runs a task between ticks. False if the room has closed, or is too far behind to take more.
  bool post(Task task);

  bool admit(std::shared_ptr<Connection> connection);
  void offer(Packs packs);
  // Their promises are broken where post() fails, or the room closes first.
  std::future<BatchResult> submit(Batch batch);
  std::future<SavedRoom> save();

  // Viewers are told the reason.
  void close(Error reason);
  bool is_open() const;
  // Whether it can be destroyed without waiting.
  bool has_finished() const;

 private:
  void run(Packs packs);
  void serve(RoomLoop& loop);
  std::optional<Error> wait_for_tasks(Instant deadline, std::vector<Task>& out);

  std::string name_;
  RoomSettings settings_;
  RoomServices services_;
  RoomRecording recording_;

  mutable std::mutex mutex_;
  std::condition_variable woken_;
  std::vector<Task> tasks_;
  std::optional<Error> close_reason_;
  bool finished_ = false;
  RoomSummary summary_;

  std::thread thread_;
};

}  // namespace posewire::daemon
