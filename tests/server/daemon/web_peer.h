#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/base/bytes.h"
#include "common/net/socket/address.h"

namespace posewire::daemon {

// The far end of a WebSocket on loopback. It writes its own frames and reads only when told to, so
// that a test can break the rules and be as slow as it likes. Nothing here waits for an answer.
class WebPeer {
 public:
  static constexpr std::uint8_t kText = 1, kBinary = 2, kClose = 8, kPing = 9;

  // Only connects. The receive buffer is the system's usual, unless a size is given.
  explicit WebPeer(const net::Address& server, int receive_buffer = 0);
  WebPeer(const WebPeer&) = delete;
  WebPeer& operator=(const WebPeer&) = delete;
  ~WebPeer();

  void write(std::string_view bytes) const;
  // `headers` are more lines, each with its line end.
  void ask_to_upgrade(std::string_view headers = "") const;
  void send(ByteView message, std::uint8_t opcode = kBinary) const;
  // Only the header of a frame of this size.
  void announce(std::uint64_t size, std::uint8_t opcode = kBinary) const;

  // The binary messages that have come since the last call.
  std::vector<Bytes> read();

  // These are as of the last read().
  const std::string& answer() const { return answer_; }  // Empty until its headers are whole.
  std::optional<int> close_code() const { return close_code_; }
  bool has_ended() const { return has_ended_; }

 private:
  bool take_frame(std::vector<Bytes>& messages);

  int socket_;
  std::string unread_;
  std::string answer_;
  std::optional<int> close_code_;
  bool has_ended_ = false;
};

}  // namespace posewire::daemon
