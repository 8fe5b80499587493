#pragma once

#include <posewire.h>
#include <posewire/client.h>

#include <atomic>
#include <chrono>
#include <thread>
#include <vector>

#include "client_sdk/c/axes.h"
#include "client_sdk/c/boundary.h"
#include "client_sdk/c/handles.h"

struct pw_client {
  posewire::Client sdk;
  posewire::c::Axes axes;
  posewire::c::Handles handles;
  std::chrono::steady_clock::time_point updated_at = std::chrono::steady_clock::time_point::min();
  std::vector<posewire::JointPose> live_joints;  // Only grows, so that their names keep their room.
  std::atomic<std::thread::id> caller;           // The thread that is inside a call, if any.
};

namespace posewire::c {

// Runs `body` unless the client is null or in another call.
template <typename Body>
pw_status with_client(pw_client* client, Body&& body) noexcept {
  if (client == nullptr) return null_argument("client");
  std::thread::id nobody;
  if (!client->caller.compare_exchange_strong(nobody, std::this_thread::get_id())) {
    return fail(PW_BUSY, "the client is inside another call");
  }
  const pw_status status = guarded(body);
  client->caller = std::thread::id();
  return status;
}

}  // namespace posewire::c
