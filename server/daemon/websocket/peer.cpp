#include "server/daemon/websocket/peer.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/asio/write.hpp>
#include <boost/beast/http/read.hpp>
#include <utility>

#include "common/base/text.h"

namespace posewire::daemon {
namespace {

namespace http = beast::http;
namespace websocket = beast::websocket;
using websocket::close_code;

constexpr std::size_t kRequestBytes = 16384;
// A client repeats its 1,078-byte request ten times a second, so this is some 12 s of trying.
constexpr std::size_t kStrangerBytes = 128 << 10;
constexpr Duration kTimeToFinish = std::chrono::seconds(2);

// Only browsers send an origin, and only they can be believed about it.
bool allows(const std::vector<std::string>& origins, const http::fields& headers) {
  if (origins.empty() || headers.count(http::field::origin) == 0) return true;
  return std::ranges::any_of(origins, [&](const std::string& origin) {
    return beast::iequals(origin, headers[http::field::origin]);
  });
}

}  // namespace

struct Peer::Upgrade {
  beast::flat_buffer input{kRequestBytes};
  http::request_parser<http::empty_body> parser;
  std::string denial;
};

Peer::Peer(tcp::socket socket, const net::Address& address, Host& host)
    : address_(address),
      host_(&host),
      socket_(std::move(socket), host.options().certificate),
      deadline_(socket_.get_executor()) {
  socket_.binary(true);
  socket_.auto_fragment(false);
  socket_.read_message_max(net::kMaxDatagramBytes);
}

void Peer::start() {
  set_deadline(host_->options().time_for_token);
  socket_.next_layer().secure([this, self = shared_from_this()](error_code error, std::size_t) {
    if (stage_ != Stage::kUpgrading) return;
    if (!error) return read_request();
    // A load balancer's probe connects, and leaves without a word.
    if (error != asio::ssl::error::stream_truncated)
      host_->handler().refused(address_, "TLS failed: " + error.message());
    close();
  });
}

void Peer::read_request() {
  upgrade_ = std::make_shared<Upgrade>();
  upgrade_->parser.header_limit(kRequestBytes);
  socket_.next_layer().limit_reads(kRequestBytes);
  const auto on_read = [this, self = shared_from_this()](error_code error, std::size_t) {
    if (stage_ != Stage::kUpgrading) return;
    if (!error) return answer_request();
    if (!upgrade_->parser.got_some()) return close();
    if (error == asio::error::message_size || error == http::error::header_limit ||
        error == http::error::buffer_overflow) {
      return deny_request("431 Request Header Fields Too Large",
                          fmt::format("the headers are over the limit of {} bytes", kRequestBytes));
    }
    deny_request("400 Bad Request", "the request is malformed: " + error.message());
  };
  http::async_read_header(socket_.next_layer(), upgrade_->input, upgrade_->parser, on_read);
}

void Peer::answer_request() {
  const http::request<http::empty_body>& request = upgrade_->parser.get();
  if (!websocket::is_upgrade(request)) {
    return deny_request("426 Upgrade Required\r\nUpgrade: websocket",
                        "this port takes only WebSocket connections");
  }
  if (!allows(host_->options().origins, request)) {
    return deny_request("403 Forbidden", fmt::format("the origin {} is not in websocket.origins",
                                                     quote(request[http::field::origin])));
  }
  socket_.async_accept(request, [this, self = shared_from_this()](error_code error) {
    if (stage_ != Stage::kUpgrading) return;
    upgrade_.reset();
    if (error) {
      host_->handler().refused(address_, error.message());
      return linger();
    }
    stage_ = Stage::kStranger;
    socket_.next_layer().limit_reads(kStrangerBytes);
    read_message();
  });
}

void Peer::deny_request(std::string_view status, const std::string& reason) {
  host_->handler().refused(address_, reason);
  upgrade_->denial = fmt::format(
      "HTTP/1.1 {}\r\nConnection: close\r\nContent-Type: text/plain; charset=utf-8\r\n"
      "X-Content-Type-Options: nosniff\r\nContent-Length: {}\r\n\r\n{}\n",
      status, reason.size() + 1, reason);
  asio::async_write(socket_.next_layer(), asio::buffer(upgrade_->denial),
                    [self = shared_from_this()](error_code, std::size_t) { self->linger(); });
}

void Peer::read_message() {
  incoming_.clear();
  socket_.async_read(incoming_, [this, self = shared_from_this()](error_code error, std::size_t) {
    if (error) return stop_reading(error);
    if (stage_ < Stage::kFinishing) take_message();
    read_message();
  });
}

void Peer::take_message() {
  if (!socket_.got_binary()) return refuse(close_code::unknown_data, "messages must be binary");
  const ByteView datagram(static_cast<const std::uint8_t*>(incoming_.data().data()),
                          incoming_.size());
  if (!host_->handler().receive(address_, datagram) || stage_ != Stage::kStranger) return;
  // From here on the session's own time-out and limits apply.
  stage_ = Stage::kAdmitted;
  socket_.next_layer().limit_reads(std::nullopt);
  deadline_.cancel();
  host_->admitted(*this);
}

// Beast has sent whatever close frame the error calls for.
void Peer::stop_reading(error_code error) {
  if (stage_ >= Stage::kFinishing) return linger();
  WebSocketServer::Handler& handler = host_->handler();
  if (error == websocket::error::closed) {
    // With any other code, the client has given up on this socket and will open another.
    const std::uint16_t code = socket_.reason().code;
    if (code == close_code::normal || code == close_code::going_away) handler.left(address_);
  } else if (error == websocket::error::message_too_big) {
    handler.refused(address_,
                    fmt::format("a message is over the limit of {} bytes", net::kMaxDatagramBytes));
  } else if (error == asio::error::message_size) {
    handler.refused(address_, fmt::format("{} bytes came with no good token", kStrangerBytes));
  } else if (error == websocket::condition::protocol_violation) {
    handler.refused(address_, error.message());
  }
  linger();
}

void Peer::send(ByteView datagram) {
  const auto [dropped, wake_writer] = outbox_.push(datagram, Instant::clock::now());
  if (dropped > 0) host_->handler().dropped(dropped);
  if (!wake_writer) return;
  asio::post(deadline_.get_executor(), [self = shared_from_this()] { self->write_next(); });
}

void Peer::write_next() {
  if (!outgoing_.empty() || stage_ > Stage::kFinishing) return;
  if (stage_ == Stage::kFinishing && !farewell_) return;  // Nothing may follow a close frame.
  auto [datagram, dropped] = outbox_.pop(Instant::clock::now());
  if (dropped > 0) host_->handler().dropped(dropped);
  outgoing_ = std::move(datagram);
  if (!outgoing_.empty()) {
    socket_.async_write(asio::const_buffer(outgoing_.data(), outgoing_.size()),
                        [this, self = shared_from_this()](error_code error, std::size_t) {
                          outgoing_.clear();
                          if (!error) write_next();  // Otherwise the read fails too.
                        });
  } else if (farewell_) {
    // The read ends when the peer has answered this.
    socket_.async_close(*std::exchange(farewell_, std::nullopt),
                        [self = shared_from_this()](error_code) {});
  }
}

void Peer::refuse(close_code code, const char* reason) {
  host_->handler().refused(address_, reason);
  finish(code, reason);
}

void Peer::finish(close_code code, const char* reason) {
  if (stage_ == Stage::kUpgrading) return close();
  if (stage_ >= Stage::kFinishing) return;
  stage_ = Stage::kFinishing;
  farewell_.emplace(code, reason);
  set_deadline(kTimeToFinish);
  write_next();
}

// Closing with input unread would reset the connection, and the peer could lose our last words.
void Peer::linger() {
  if (stage_ >= Stage::kLingering) return;
  stage_ = Stage::kLingering;
  error_code ignored;
  std::ignore = socket_.next_layer().socket().shutdown(tcp::socket::shutdown_send, ignored);
  set_deadline(kTimeToFinish);
  discard_input();
}

void Peer::discard_input() {
  incoming_.clear();
  socket_.next_layer().socket().async_read_some(
      incoming_.prepare(incoming_.max_size()),
      ByteStream::Done([self = shared_from_this()](error_code error, std::size_t) {
        error ? self->close() : self->discard_input();
      }));
}

void Peer::close() {
  if (std::exchange(stage_, Stage::kClosed) == Stage::kClosed) return;
  error_code ignored;
  std::ignore = socket_.next_layer().socket().close(ignored);
  deadline_.cancel();
  host_->closed(*this);
}

void Peer::set_deadline(Duration from_now) {
  deadline_.expires_after(from_now);
  deadline_.async_wait([this, self = shared_from_this(), stage = stage_](error_code cancelled) {
    // A timer that has run out can no longer be cancelled, though its stage may have passed.
    const bool stands = stage_ == stage || stage_ == Stage::kStranger;
    if (!cancelled && stands) miss_deadline();
  });
}

void Peer::miss_deadline() {
  if (stage_ >= Stage::kFinishing) return close();
  refuse(close_code::policy_error, "no good token came in time");
}

}  // namespace posewire::daemon
