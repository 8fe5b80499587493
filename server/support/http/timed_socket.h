#pragma once

#include <posewire/result.h>

#include <cstddef>
#include <optional>
#include <span>
#include <stop_token>

#include "common/base/time.h"
#include "common/net/socket/address.h"

struct sockaddr;

namespace posewire::daemon {

// Nothing for another family, or for an address with a scope, which tokens cannot carry.
std::optional<net::Address> to_address(const sockaddr* socket_address);

// A TCP socket on which all waiting ends at one deadline, however the bytes are spread out, and
// only so many may be read.
class TimedSocket {
 public:
  static Result<TimedSocket> listen(const net::Address& local);

  TimedSocket(TimedSocket&& other) noexcept;
  TimedSocket& operator=(TimedSocket&&) = delete;
  ~TimedSocket();

  // Waits for a connection until `stop`, which then also ends that connection's waits.
  std::optional<TimedSocket> accept(const std::stop_token& stop);

  void allow(Duration time, std::size_t bytes_to_read);
  bool timed_out() const { return Instant::clock::now() >= deadline_; }
  bool read_too_much() const { return readable_bytes_ == 0; }

  // These return the bytes moved, 0 at the end of the input, or -1.
  std::ptrdiff_t read(std::span<char> out);
  std::ptrdiff_t write(std::span<const char> bytes);
  // Closing with input unread would reset the connection, and the peer could lose its answer.
  void finish();

  int descriptor() const { return descriptor_; }
  net::Address local() const;
  net::Address peer() const;

 private:
  TimedSocket(int descriptor, std::stop_token stop);
  bool wait_for(short events) const;

  int descriptor_;
  std::stop_token stop_;
  Instant deadline_ = Instant::max();
  std::size_t readable_bytes_ = 0;
};

}  // namespace posewire::daemon
