#pragma once

#include <boost/asio/steady_timer.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/core/flat_static_buffer.hpp>
#include <boost/beast/http/empty_body.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/websocket/stream.hpp>
#include <memory>
#include <optional>
#include <string>

#include "server/daemon/websocket/byte_stream.h"
#include "server/daemon/websocket/outbox.h"
#include "server/daemon/websocket/websocket_server.h"

namespace posewire::daemon {

// One WebSocket, from its TCP connection to its close. Only send() may be called from another
// thread than the server's.
class Peer : public std::enable_shared_from_this<Peer> {
 public:
  // What a peer needs of its server, which outlives it.
  class Host {
   public:
    virtual ~Host() = default;
    virtual const WebSocketServer::Options& options() const = 0;
    virtual WebSocketServer::Handler& handler() = 0;
    virtual void admitted(const Peer& peer) = 0;
    virtual void closed(const Peer& peer) = 0;
  };

  Peer(tcp::socket socket, const net::Address& address, Host& host);

  const net::Address& address() const { return address_; }

  void start();
  void send(ByteView datagram);
  // Says goodbye, after what has been sent.
  void hang_up() { finish(beast::websocket::close_code::normal, ""); }
  // Without a word.
  void close();

 private:
  enum class Stage : std::uint8_t {
    kUpgrading,  // TLS, and then the HTTP request.
    kStranger,   // A WebSocket with no session.
    kAdmitted,
    kFinishing,  // The outbox is being emptied, and a close frame follows.
    kLingering,  // All has been said, and the peer has a moment to read it.
    kClosed,
  };

  struct Upgrade;

  void read_request();
  void answer_request();
  void deny_request(std::string_view status, const std::string& reason);
  void read_message();
  void take_message();
  void stop_reading(error_code error);
  void write_next();
  void refuse(beast::websocket::close_code code, const char* reason);
  void finish(beast::websocket::close_code code, const char* reason);
  void linger();
  void discard_input();
  void set_deadline(Duration from_now);
  void miss_deadline();

  net::Address address_;
  Host* host_;
  Stage stage_ = Stage::kUpgrading;
  beast::websocket::stream<ByteStream, false> socket_;  // Sealed datagrams would not compress.
  asio::steady_timer deadline_;
  std::shared_ptr<Upgrade> upgrade_;  // Only while it is needed.
  beast::flat_static_buffer<2 * net::kMaxDatagramBytes> incoming_;
  Outbox outbox_;
  Bytes outgoing_;                                          // What is being written, if anything.
  std::optional<beast::websocket::close_reason> farewell_;  // Until it has been sent.
};

}  // namespace posewire::daemon
