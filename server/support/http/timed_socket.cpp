#include "server/support/http/timed_socket.h"

#include <fcntl.h>
#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cerrno>
#include <cstring>
#include <system_error>
#include <utility>

#include "common/base/error.h"
#include "server/daemon/threads.h"

namespace posewire::daemon {
namespace {

constexpr int kStopCheckMilliseconds = 50;

bool would_block() {
  return errno == EAGAIN || errno == EINTR;
}

void set_option(int descriptor, int level, int name, int value) {
  ::setsockopt(descriptor, level, name, &value, sizeof value);
}

int bind_to(int descriptor, const net::Address& local) {
  if (local.is_ipv6()) {
    set_option(descriptor, IPPROTO_IPV6, IPV6_V6ONLY, 0);
    sockaddr_in6 ipv6{.sin6_family = AF_INET6, .sin6_port = htons(local.port())};
    std::memcpy(&ipv6.sin6_addr, local.host().data(), sizeof ipv6.sin6_addr);
    return ::bind(descriptor, reinterpret_cast<const sockaddr*>(&ipv6), sizeof ipv6);
  }
  sockaddr_in ipv4{.sin_family = AF_INET, .sin_port = htons(local.port())};
  std::memcpy(&ipv4.sin_addr, local.host().data(), sizeof ipv4.sin_addr);
  return ::bind(descriptor, reinterpret_cast<const sockaddr*>(&ipv4), sizeof ipv4);
}

net::Address ask_address(int descriptor, int (*ask)(int, sockaddr*, socklen_t*)) {
  sockaddr_storage storage{};
  socklen_t size = sizeof storage;
  auto* socket_address = reinterpret_cast<sockaddr*>(&storage);
  if (ask(descriptor, socket_address, &size) != 0) return {};
  return to_address(socket_address).value_or(net::Address());
}

}  // namespace

std::optional<net::Address> to_address(const sockaddr* socket_address) {
  if (socket_address == nullptr) return std::nullopt;
  if (socket_address->sa_family == AF_INET) {
    sockaddr_in ipv4{};
    std::memcpy(&ipv4, socket_address, sizeof ipv4);
    return net::Address::ipv4(std::bit_cast<std::array<std::uint8_t, 4>>(ipv4.sin_addr),
                              ntohs(ipv4.sin_port));
  }
  if (socket_address->sa_family != AF_INET6) return std::nullopt;
  sockaddr_in6 ipv6{};
  std::memcpy(&ipv6, socket_address, sizeof ipv6);
  if (ipv6.sin6_scope_id != 0) return std::nullopt;
  return net::Address::ipv6(std::bit_cast<std::array<std::uint8_t, 16>>(ipv6.sin6_addr),
                            ntohs(ipv6.sin6_port));
}

TimedSocket::TimedSocket(int descriptor, std::stop_token stop)
    : descriptor_(descriptor), stop_(std::move(stop)) {
  ::fcntl(descriptor_, F_SETFL, O_NONBLOCK);
  ::fcntl(descriptor_, F_SETFD, FD_CLOEXEC);
}

TimedSocket::TimedSocket(TimedSocket&& other) noexcept
    : descriptor_(std::exchange(other.descriptor_, -1)),
      stop_(std::move(other.stop_)),
      deadline_(other.deadline_),
      readable_bytes_(other.readable_bytes_) {}

TimedSocket::~TimedSocket() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

Result<TimedSocket> TimedSocket::listen(const net::Address& local) {
  const auto failure = [&local] {
    const std::string cause = std::generic_category().message(errno);
    return make_error(ErrorCode::kUnavailable, "cannot listen on {}: {}", local.to_string(), cause);
  };
  const int descriptor = ::socket(local.is_ipv6() ? AF_INET6 : AF_INET, SOCK_STREAM, 0);
  if (descriptor < 0) return failure();
  TimedSocket socket(descriptor, {});
  // Lets a restart take the port back at once, but not a second server share it.
  set_option(descriptor, SOL_SOCKET, SO_REUSEADDR, 1);
  if (bind_to(descriptor, local) != 0 || ::listen(descriptor, SOMAXCONN) != 0) return failure();
  return socket;
}

std::optional<TimedSocket> TimedSocket::accept(const std::stop_token& stop) {
  stop_ = stop;
  while (wait_for(POLLIN)) {
    const int accepted = ::accept(descriptor_, nullptr, nullptr);
    if (accepted >= 0) return TimedSocket(accepted, stop);
    // Descriptors have run out, say.
    if (!would_block()) pause(stop, std::chrono::milliseconds(kStopCheckMilliseconds));
  }
  return std::nullopt;
}

void TimedSocket::allow(Duration time, std::size_t bytes_to_read) {
  deadline_ = Instant::clock::now() + time;
  readable_bytes_ = bytes_to_read;
}

bool TimedSocket::wait_for(short events) const {
  pollfd entry{descriptor_, events, 0};
  while (!timed_out() && !stop_.stop_requested()) {
    if (::poll(&entry, 1, kStopCheckMilliseconds) > 0) return true;
  }
  return false;
}

std::ptrdiff_t TimedSocket::read(std::span<char> out) {
  while (!read_too_much() && wait_for(POLLIN)) {
    const ssize_t count = ::recv(descriptor_, out.data(), std::min(out.size(), readable_bytes_), 0);
    if (count > 0) readable_bytes_ -= static_cast<std::size_t>(count);
    if (count >= 0 || !would_block()) return count;
  }
  return -1;
}

std::ptrdiff_t TimedSocket::write(std::span<const char> bytes) {
  for (std::span<const char> rest = bytes; !rest.empty();) {
    const ssize_t count = ::send(descriptor_, rest.data(), rest.size(), MSG_NOSIGNAL);
    if (count >= 0) {
      rest = rest.subspan(static_cast<std::size_t>(count));
    } else if (!would_block() || !wait_for(POLLOUT)) {
      return -1;
    }
  }
  return std::ssize(bytes);
}

void TimedSocket::finish() {
  ::shutdown(descriptor_, SHUT_WR);
  allow(std::chrono::seconds(2), SIZE_MAX);
  std::array<char, 16384> ignored{};
  while (read(ignored) > 0) {
  }
}

net::Address TimedSocket::local() const {
  return ask_address(descriptor_, ::getsockname);
}

net::Address TimedSocket::peer() const {
  return ask_address(descriptor_, ::getpeername);
}

}  // namespace posewire::daemon
