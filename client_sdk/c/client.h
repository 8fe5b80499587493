#pragma once

#include <posewire.h>
#include <posewire/client.h>

#include <atomic>
#include <chrono>
#include <thread>
#include <vector>

#include "client_sdk/c/handles.h"
#include "common/c/axes.h"
#include "common/c/boundary.h"
#include "common/c/readouts.h"

struct pw_client {
  posewire::Client sdk;
  posewire::c::Axes axes;
  posewire::c::Handles handles;
  std::chrono::steady_clock::time_point updated_at = std::chrono::steady_clock::time_point::min();
  std::vector<posewire::JointPose> live_joints;  // Only grows, so that their names keep their room.
  std::atomic<std::thread::id> caller;           // The thread that is inside a call, if any.
  posewire::c::SnapshotArrays snapshot;
};

namespace posewire::c {

// Runs `body` unless the client is null or in another call.
template <typename Body>
pw_status with_client(pw_client* client, Body&& body) noexcept {
  if (client == nullptr) return null_argument("client");
  return exclusively(client->caller, "the client is inside another call", body);
}

}  // namespace posewire::c
