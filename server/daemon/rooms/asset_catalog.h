#pragma once

#include <posewire/commands.h>

#include <map>
#include <string>
#include <vector>

#include "server/daemon/rooms/room_thread.h"

namespace posewire::daemon {

// The asset files that the settings name. Each is prepared once, for all rooms.
class AssetCatalog {
 public:
  struct Update {
    Packs packs;
    std::vector<Error> failures;  // A file that fails holds back no other.
  };

  // Reads every file, and from now on watches these.
  Update read_all(std::vector<Load> sources);

  // Reads the files that have changed, but only those that the call before saw as they are now, so
  // that one is not read while it is being written. A failure is reported once.
  Update read_changed();

 private:
  struct File {
    std::string asset;  // The name that it last loaded under.
    std::string read_stamp;
    std::string seen_stamp;
  };
  // One path may be listed twice, under different names.
  using FileKey = std::pair<std::string, std::string>;

  Update read(bool all);
  std::vector<Load> list_files(bool all, Update& update);
  void read_file(const Load& load, File& file, Update& update) const;

  std::vector<Load> sources_;
  std::map<FileKey, File> files_;
  std::vector<std::string> listing_failures_;
};

}  // namespace posewire::daemon
