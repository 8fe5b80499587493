// The steps of a capture, and its client's end, which needs only the SDK and so runs on every port.
#pragma once

#include <functional>
#include <string>

#include "client_sdk/core/link/connection.h"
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
  [[noreturn]] void refuse() const;
  Instant time() const { return Instant(std::chrono::microseconds(microseconds)); }
};

using SendPayload = std::function<void(ByteView payload, Instant now)>;

class ClientEnd {
 public:
  using ReadBatch = std::function<Batch(const Step& step)>;

  ClientEnd(SendPayload send, ReadBatch read)
      : send_(std::move(send)), batch_of_(std::move(read)) {}

  void run(const Step& step);
  // Poses, then events, then replies. Each is in order, but not tied to the update that gave it.
  Lines transcript() const;
  std::span<const Character> characters() const;

 private:
  void update(Instant now);
  void look();

  SendPayload send_;
  ReadBatch batch_of_;
  sdk::Inbox inbox_;
  std::optional<sdk::Connection> connection_;
  Lines poses_;
  Lines events_;
  Lines replies_;
};

}  // namespace posewire::compat
