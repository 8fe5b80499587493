#include "tests/server/daemon/web_peer.h"

#include <fmt/core.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <stdexcept>

namespace posewire::daemon {

WebPeer::WebPeer(const net::Address& server, int receive_buffer)
    : socket_(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  const int yes = 1;
  ::setsockopt(socket_, IPPROTO_TCP, TCP_NODELAY, &yes, sizeof yes);
  if (receive_buffer > 0)
    ::setsockopt(socket_, SOL_SOCKET, SO_RCVBUF, &receive_buffer, sizeof receive_buffer);
  const sockaddr_in address{AF_INET, htons(server.port()), {htonl(INADDR_LOOPBACK)}};
  if (::connect(socket_, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0)
    throw std::runtime_error("cannot connect to " + server.to_string());
}

WebPeer::~WebPeer() {
  ::close(socket_);
}

void WebPeer::write(std::string_view bytes) const {
  ::send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
}

void WebPeer::ask_to_upgrade(std::string_view headers) const {
  write(fmt::format(
      "GET / HTTP/1.1\r\nHost: localhost\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
      "Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n{}\r\n",
      headers));
}

void WebPeer::announce(std::uint64_t size, std::uint8_t opcode) const {
  const int size_bytes = size < 126 ? 0 : size < 65536 ? 2 : 8;
  const std::uint64_t first = size_bytes == 0 ? size : size_bytes == 2 ? 126 : 127;
  std::string header{static_cast<char>(0x80 | opcode), static_cast<char>(0x80 | first)};
  for (int byte = size_bytes - 1; byte >= 0; --byte) header += static_cast<char>(size >> 8 * byte);
  write(header + std::string(4, '\0'));  // A mask of zeros leaves the message as it is.
}

void WebPeer::send(ByteView message, std::uint8_t opcode) const {
  announce(message.size(), opcode);
  write(text_of(message));
}

std::vector<Bytes> WebPeer::read() {
  std::array<char, 4096> chunk{};
  ssize_t size = 0;
  while ((size = ::recv(socket_, chunk.data(), chunk.size(), MSG_DONTWAIT)) > 0)
    unread_.append(chunk.data(), static_cast<std::size_t>(size));
  has_ended_ = size == 0 || errno != EAGAIN;

  if (const std::size_t end = unread_.find("\r\n\r\n"); answer_.empty() && end != unread_.npos) {
    const bool upgraded = unread_.starts_with("HTTP/1.1 101");
    answer_ = unread_.substr(0, upgraded ? end + 4 : unread_.size());
    unread_.erase(0, answer_.size());
  }
  std::vector<Bytes> messages;
  while (!answer_.empty() && take_frame(messages)) {
  }
  return messages;
}

bool WebPeer::take_frame(std::vector<Bytes>& messages) {
  const ByteView bytes = bytes_of(unread_);
  if (bytes.size() < 2) return false;
  const std::size_t header = bytes[1] == 126 ? 4 : 2;
  if (bytes.size() < header) return false;
  const std::size_t size = header == 4 ? bytes[2] << 8 | bytes[3] : bytes[1];
  if (bytes.size() < header + size) return false;
  const ByteView body = bytes.subspan(header, size);
  if (bytes[0] == (0x80 | kBinary)) messages.emplace_back(body.begin(), body.end());
  if (bytes[0] == (0x80 | kClose) && size >= 2) close_code_ = body[0] << 8 | body[1];
  unread_.erase(0, header + size);
  return true;
}

}  // namespace posewire::daemon
