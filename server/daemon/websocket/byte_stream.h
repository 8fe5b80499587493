#pragma once

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/ssl/stream.hpp>
#include <boost/beast/core/bind_handler.hpp>
#include <boost/beast/core/buffers_prefix.hpp>
#include <boost/beast/core/role.hpp>
#include <functional>
#include <memory>
#include <optional>

#include "common/base/bytes.h"
#include "server/daemon/websocket/certificate.h"

namespace posewire::daemon {

namespace asio = boost::asio;
namespace beast = boost::beast;
using asio::ip::tcp;
using boost::system::error_code;

// A TCP connection, with or without TLS, in the form that Beast reads and writes. It hides which,
// and the types of Beast's handlers, so that Beast and Asio's TLS are each compiled only once.
class ByteStream {
 public:
  using executor_type = tcp::socket::executor_type;
  using Done = std::function<void(error_code, std::size_t)>;

  ByteStream(tcp::socket socket, const Certificate& certificate);
  ByteStream(const ByteStream&) = delete;
  ByteStream& operator=(const ByteStream&) = delete;

  executor_type get_executor() { return socket_.get_executor(); }
  tcp::socket& socket() { return socket_; }

  // The handshake of TLS, if there is any.
  void secure(const Done& done);
  // Reads fail with `message_size` once this many more bytes have come. None lifts the limit.
  void limit_reads(std::optional<std::size_t> bytes) { bytes_left_ = bytes; }

  template <typename Buffers, typename Handler>
  void async_read_some(const Buffers& buffers, Handler&& handler) {
    read(beast::buffers_front(buffers), copyable(std::forward<Handler>(handler)));
  }

  // A frame's header and body are joined, so that TLS makes one record of them.
  template <typename Buffers, typename Handler>
  void async_write_some(const Buffers& buffers, Handler&& handler) {
    joined_.resize(asio::buffer_size(buffers));
    asio::buffer_copy(asio::buffer(joined_), buffers);
    write_joined(copyable(std::forward<Handler>(handler)));
  }

 private:
  template <typename Handler>
  static Done copyable(Handler&& handler) {
    auto shared = std::make_shared<std::decay_t<Handler>>(std::forward<Handler>(handler));
    return [shared](error_code error, std::size_t size) { (*shared)(error, size); };
  }

  void read(asio::mutable_buffer buffer, Done done);
  void write_joined(Done done);

  tcp::socket socket_;
  std::optional<asio::ssl::stream<tcp::socket&>> tls_;
  std::optional<std::size_t> bytes_left_;
  Bytes joined_;
};

// Beast finds these two by their names.
inline void beast_close_socket(ByteStream& /*stream*/) {}

// Beast's own would read for as long as the peer has more to send, and let no other peer run.
// The stream's owner closes it instead.
template <typename Handler>
void async_teardown(beast::role_type /*role*/, ByteStream& stream, Handler&& handler) {
  asio::post(stream.get_executor(),
             beast::bind_front_handler(std::forward<Handler>(handler), error_code()));
}

}  // namespace posewire::daemon
