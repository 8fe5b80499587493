#pragma once

#include <posewire/server.h>
#include <posewire_server.h>

#include <atomic>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "common/c/readouts.h"

struct pw_server {
  struct Reply {
    std::uint64_t command = 0;
    std::int64_t tick = 0;
    posewire::Outcome outcome;
  };

  posewire::c::Axes axes;
  std::optional<posewire::Server> room;  // Absent only while it is being made or destroyed.
  std::atomic<std::thread::id> caller;   // The thread that is inside a call, if any.
  bool in_veto = false;
  std::uint64_t next_command = 1;

  // What has been lent to the caller.
  std::vector<Reply> replies;
  posewire::Outcome ray;
  posewire::Outcome sweep;
  posewire::Snapshot snapshot;
  posewire::c::SnapshotArrays snapshot_arrays;
  std::vector<posewire::ViewerInfo> viewers;
  std::string saved_state;
};

namespace posewire::c {

// Runs `body` unless the server is null or in another call.
template <typename Body>
pw_status with_idle_server(pw_server* server, Body&& body) noexcept {
  if (server == nullptr) return null_argument("server");
  return exclusively(server->caller, "the server is inside another call", body);
}

// The same, but the veto may call it too.
template <typename Body>
pw_status with_server(pw_server* server, Body&& body) noexcept {
  const bool from_veto =
      server != nullptr && server->caller == std::this_thread::get_id() && server->in_veto;
  return from_veto ? guarded(body) : with_idle_server(server, body);
}

}  // namespace posewire::c
