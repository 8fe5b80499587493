#pragma once

#include <posewire/client.h>

#include <optional>
#include <string>

#include "client_sdk/core/assets/asset_store.h"
#include "client_sdk/core/link/command_queue.h"
#include "client_sdk/core/replica/replica.h"

namespace posewire::sdk {

// Decides what becomes of a command: refused here, dropped as changing nothing, kept local, or
// sent, and if so whether it is predicted. A view of a connection's parts, made for each call.
struct Commander {
  AssetStore& assets;
  CommandQueue& queue;
  Storage* storage;        // Null where there are no files.
  const Replica* replica;  // Null before the server's welcome.
  RoomTime arrival;        // The latest that a command sent now would take effect.
  RoomTime stamp;          // This frame's time on the client's own clock.
  bool has_rulings;        // The server has the inputs capability.
  Role role;

  Result<CommandId> send(Command command) const;
  Result<CommandId> send(Batch batch) const;
  Status play_local(const Play& play) const;
  Status predict(const Play& play) const;

 private:
  Result<CommandId> send_play(Play play) const;
  Result<CommandId> send_other(Command command) const;
  CommandQueue::Added enqueue(const Command& command, const RemoteCharacter* character) const;
  Result<RemoteCharacter*> check_unsent(const Play& play) const;
  Result<state::Changes> plan_play(const RemoteCharacter& character, const Play& play) const;
  bool sends_inputs() const { return has_rulings && role == Role::kOwner; }
  bool will_be_playing(const Play& play, std::string_view track) const;
  RemoteCharacter* shown(std::string_view name) const {
    return replica != nullptr ? replica->find_shown(name) : nullptr;
  }
  std::string full_name(const std::string& track) const;
};

}  // namespace posewire::sdk
