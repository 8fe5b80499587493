// A connection above the secure layer, kept as all that was done to each of its ends. Either end
// can then be run again by itself, and hears what the other said at the time.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "client_sdk/core/link/connection.h"
#include "server/host/room_host.h"
#include "tests/compat/fixture_files.h"

namespace posewire::compat {

// One line of a capture: MICROSECONDS END ACTION [ARGUMENT]. Commands are a batch in JSON.
//
//   server connect ROLE        client connect MODE
//   server receive HEX         client receive HEX
//   server submit COMMANDS     client send COMMANDS
//   server load                client stream COMMANDS    a set_pose, as a live pose
//   server tick                client update
//   server look CHARACTER      client look               these add poses to the transcript
//   server close
struct Step {
  std::int64_t microseconds = 0;
  std::string end;
  std::string action;
  std::string argument;

  static Step parse(const std::string& line);
  std::string line() const;
  Instant time() const { return Instant(std::chrono::microseconds(microseconds)); }
};

using SendPayload = std::function<void(ByteView payload, Instant now)>;

// Each end ignores the other's steps, and throws if one of its own fails.
class ServerEnd : private host::Connections {
 public:
  // `bundle` is what the step "load" loads.
  ServerEnd(Bytes bundle, SendPayload send);

  void run(const Step& step);
  // Events, poses, and at the close how much of what the client sent was taken and refused.
  const Lines& transcript() const { return transcript_; }

 private:
  std::size_t send(net::ConnectionId connection, ByteView payload, Instant now) override;
  void close(net::ConnectionId connection, const Error& reason) override;
  void submit(Batch batch);

  Bytes bundle_;
  SendPayload send_;
  host::RoomHost host_;
  Lines transcript_;
};

class ClientEnd {
 public:
  explicit ClientEnd(SendPayload send) : send_(std::move(send)) {}

  void run(const Step& step);
  // Poses, then events, then replies. Each is in order, but not tied to the update that gave it.
  Lines transcript() const;

 private:
  void update(Instant now);
  void look();

  SendPayload send_;
  sdk::Inbox inbox_;
  std::optional<sdk::Connection> connection_;
  Lines poses_;
  Lines events_;
  Lines replies_;
};

}  // namespace posewire::compat
