#pragma once

#include <atomic>
#include <map>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <thread>

#include "server/daemon/rooms/listener.h"
#include "server/support/http/http.h"

namespace posewire::daemon {

// The daemon as an Agones game server, through the sidecar's REST routes. One thread reports, and
// another follows this server's record for allocations. Destroying it tells the sidecar that the
// server has finished.
class Agones {
 public:
  // They must all outlive it.
  Agones(const Settings& settings, Rooms& rooms, Listener& listener, Log& log, Metrics& metrics);

  // Whether it was allocated, and has since been without a room for long enough.
  bool has_finished() const { return finished_; }

 private:
  void report(const std::stop_token& stop);
  bool announce();
  Status advertise(const nlohmann::json& record);
  void set_counter(const std::string& name, std::size_t count, std::size_t capacity);
  void note_idleness(const Levels& levels);
  Result<std::string> call(const std::string& method, const std::string& target,
                           const std::string& body = "{}");

  void watch(const std::stop_token& stop);
  void take_record(const nlohmann::json& record);

  const Settings* settings_;
  Rooms* rooms_;
  Listener* listener_;
  Log* log_;
  Metrics* metrics_;
  std::atomic<bool> allocated_ = false;
  std::atomic<bool> finished_ = false;
  std::atomic<bool> outdated_ = false;
  std::atomic<bool> recount_ = false;

  HttpClient calls_;
  std::map<std::string, std::optional<std::string>> counters_;  // As last sent; none if undeclared.
  Instant busy_at_;

  HttpClient stream_;
  std::optional<std::string> last_allocation_;
  std::string last_room_;

  std::jthread reporter_;
  std::jthread watcher_;
};

}  // namespace posewire::daemon
