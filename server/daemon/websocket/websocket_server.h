#pragma once

#include <posewire/result.h>

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "common/net/socket/datagram.h"
#include "server/daemon/websocket/certificate.h"

namespace posewire::daemon {

// Carries datagrams to and from browsers, one in each binary message. It knows nothing of tokens
// or sessions: a peer is an address with a stream(), and is treated above like one on UDP.
// Thread-safe. Only this folder's sources see Beast.
class WebSocketServer : public net::DatagramSink {
 public:
  // Peers that have yet to show a good token.
  static constexpr std::size_t kMostStrangers = 512;

  struct Options {
    net::Address local;
    Certificate certificate;
    std::vector<std::string> origins;  // Of the pages that may connect; none means all.
    Duration time_for_token{};         // From a peer's TCP connection to its admission.
  };

  // It is called on the server's own thread, except for dropped().
  class Handler {
   public:
    virtual ~Handler() = default;
    // Returns whether the sender has a session now. One that never has is closed.
    virtual bool receive(const net::Address& from, ByteView datagram) = 0;
    // The peer said that it was going, as a browser does for a page that closes.
    virtual void left(const net::Address& peer) = 0;
    virtual void refused(const net::Address& peer, std::string_view reason) = 0;
    // A slow reader has missed this many datagrams.
    virtual void dropped(std::size_t datagrams) = 0;
  };

  // Takes the port, but accepts nobody until start().
  static Result<std::unique_ptr<WebSocketServer>> bind(Options options);

  // `handler` must last until stop().
  virtual void start(Handler& handler) = 0;
  // Gives what has been sent a moment to leave, and then closes every socket.
  virtual void stop() = 0;

  virtual net::Address address() const = 0;
  // Closes a peer's socket, after what has been sent to it. Ignores one that has gone.
  virtual void hang_up(const net::Address& peer) = 0;
  // For the peers that connect from now on.
  virtual void use_certificate(Certificate certificate) = 0;
};

}  // namespace posewire::daemon
