#include "server/daemon/websocket/byte_stream.h"

#include <netinet/in.h>
#include <netinet/tcp.h>

#include <utility>

namespace posewire::daemon {
namespace {

// What the system has taken can no longer be dropped, so it is given little beyond what is in
// flight. By default it would take megabytes, which is seconds of old poses.
constexpr int kMostUnsentBytes = 4096;

}  // namespace

ByteStream::ByteStream(tcp::socket socket, const Certificate& certificate)
    : socket_(std::move(socket)) {
  socket_.set_option(tcp::no_delay(true));
  ::setsockopt(socket_.native_handle(), IPPROTO_TCP, TCP_NOTSENT_LOWAT, &kMostUnsentBytes,
               sizeof kMostUnsentBytes);
  if (!certificate) return;
  SSL_CTX_up_ref(certificate.get());  // For the context, which releases it.
  asio::ssl::context context(certificate.get());
  tls_.emplace(socket_, context);
}

void ByteStream::secure(const Done& done) {
  if (!tls_) return done({}, 0);
  tls_->async_handshake(asio::ssl::stream_base::server,
                        [done](error_code error) { done(error, 0); });
}

void ByteStream::read(asio::mutable_buffer buffer, Done done) {
  Done counted = [this, done = std::move(done)](error_code error, std::size_t size) {
    if (bytes_left_ && size > *bytes_left_) return done(asio::error::message_size, 0);
    if (bytes_left_) *bytes_left_ -= size;
    done(error, size);
  };
  if (tls_) return tls_->async_read_some(buffer, std::move(counted));
  socket_.async_read_some(buffer, std::move(counted));
}

void ByteStream::write_joined(Done done) {
  const asio::const_buffer bytes(joined_.data(), joined_.size());
  if (tls_) return tls_->async_write_some(bytes, std::move(done));
  socket_.async_write_some(bytes, std::move(done));
}

}  // namespace posewire::daemon
