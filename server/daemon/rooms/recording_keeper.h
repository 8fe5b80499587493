#pragma once

#include <set>
#include <string>
#include <thread>

#include "server/daemon/rooms/rooms.h"

namespace posewire::daemon {

// Keeps recordings within the settings' limits, on a thread of its own: it rotates those that have
// grown too long, and deletes the oldest files. It touches only files that a daemon has named.
class RecordingKeeper {
 public:
  // All three must outlive it.
  RecordingKeeper(const Settings& settings, Rooms& rooms, Log& log);

 private:
  void run(const std::stop_token& stop);
  // Returns the files that are still being written.
  std::set<std::string> rotate();
  void prune(const std::set<std::string>& open);

  const Settings* settings_;
  Rooms* rooms_;
  Log* log_;
  std::jthread thread_;
};

}  // namespace posewire::daemon
