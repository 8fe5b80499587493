#pragma once

#include <condition_variable>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "server/daemon/rooms/asset_catalog.h"
#include "server/daemon/rooms/rooms.h"

namespace posewire::daemon {

// Reads asset files again on a thread of its own, when asked or as they change, and offers them to
// the rooms. What cannot be read is logged, and leaves the old assets in place.
class AssetReloader {
 public:
  AssetReloader(AssetCatalog catalog, bool watch, Rooms& rooms, Log& log, Metrics& metrics);

  void reload(std::vector<Load> sources);
  void report(const Error& failure);

 private:
  void run(const std::stop_token& stop);
  void publish(const AssetCatalog::Update& update);

  AssetCatalog catalog_;
  bool watch_;
  Rooms* rooms_;
  Log* log_;
  Metrics* metrics_;

  std::mutex mutex_;
  std::condition_variable_any asked_;
  std::optional<std::vector<Load>> request_;
  std::jthread thread_;
};

void log_packs(const Packs& packs, Log& log);

}  // namespace posewire::daemon
