#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "server/daemon/admin/metrics.h"
#include "server/daemon/rooms/job_pool.h"
#include "server/daemon/rooms/room_thread.h"

namespace posewire::daemon {

// The daemon's rooms by name, and the assets that they all start with. Thread-safe, and nothing
// here waits for a room except close_all().
class Rooms {
 public:
  using Handle = std::shared_ptr<RoomThread>;
  struct Opened {
    Handle room;
    bool is_new = false;
  };

  // All three must outlive it.
  Rooms(const Settings& settings, Log& log, Metrics& metrics);

  // A room that is open already is returned as it is.
  Result<Opened> open(const std::string& name, const RoomSettings& settings);
  Handle find(std::string_view name) const;  // Null if it is not open.
  std::vector<Handle> list();
  void close_all(const Error& reason);

  // Adds or replaces assets in every room, present and future.
  void offer(Packs packs);

  // While it is not, no room opens and no viewer joins.
  bool is_ready() const { return !draining_; }
  void begin_drain() { draining_ = true; }

  Levels levels();

 private:
  void retire_closed();

  const Settings* settings_;
  JobPool loaders_;
  RoomServices services_;
  std::atomic<bool> draining_ = false;

  mutable std::mutex mutex_;
  std::map<std::string, std::shared_ptr<const room::AssetPack>> packs_;
  std::map<std::string, Handle, std::less<>> rooms_;
  std::vector<Handle> closing_;  // Kept until they finish, so that no other holder has to wait.
};

}  // namespace posewire::daemon
