// What the parts of the secure layer share: sizes, the way out, and the reasons for a refusal.
#pragma once

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "common/base/bytes.h"
#include "common/net/socket/address.h"

namespace posewire::net {

inline constexpr std::size_t kMaxPayloadBytes = 1200;
inline constexpr std::size_t kMaxSealBytes = 25;  // The most that sealing adds; usually 19.
inline constexpr std::size_t kMaxDatagramBytes = kMaxPayloadBytes + kMaxSealBytes;

// Tokens are dated by the wall clock. Everything else runs on `Instant`.
using UnixTime = std::chrono::sys_time<std::chrono::milliseconds>;

inline UnixTime unix_now() {
  return std::chrono::floor<std::chrono::milliseconds>(std::chrono::system_clock::now());
}

class Burst;

class DatagramSink {
 public:
  virtual ~DatagramSink() = default;

  // `datagram` lives only for the call, which must not call back into the sender.
  virtual void send(const Address& to, ByteView datagram) = 0;
  // The same for many, which a socket can do in fewer system calls.
  virtual void send_bursts(std::span<const Burst* const> bursts);
  // Whether several threads may send at once.
  virtual bool is_thread_safe() const { return false; }
};

// Why a datagram was dropped or a client turned away.
enum class Reject : std::uint8_t {
  kMalformed,         // No netcode packet has this size or prefix.
  kUnexpected,        // Wrong for this side or this stage; late handshake packets end here.
  kUnknownSender,     // From an address with no connection or handshake.
  kForged,            // It failed authentication.
  kReplayed,          // Seen before, or too old to tell.
  kWrongProtocol,     // Another version string or protocol id.
  kTokenExpired,      //
  kTokenForged,       // Altered, or sealed under another key.
  kTokenMalformed,    // Authentic, but its contents are invalid.
  kTokenWrongServer,  // It does not list this server's address.
  kTokenBeforeStart,  // Issued before this server started.
  kTokenFromFuture,   // The issuer's clock is far ahead, or so little that a retry will do.
  kTokenUsed,         // It opened a connection already, or is being tried from elsewhere.
  kAlreadyConnected,  // This address or client id has a connection.
  kHistoryFull,       // Too many unexpired tokens to remember another.
  kServerFull,        // The client is told "denied".
  kNotAdmitted,       // The client is told "denied".
};
inline constexpr std::size_t kRejectReasons = static_cast<std::size_t>(Reject::kNotAdmitted) + 1;

// A label for logs and metrics, such as "token_expired".
std::string_view name_of(Reject reason);

class RejectCounts {
 public:
  void add(Reject reason) { ++counts_[static_cast<std::size_t>(reason)]; }
  std::uint64_t operator[](Reject reason) const {
    return counts_[static_cast<std::size_t>(reason)];
  }
  std::uint64_t total() const;
  RejectCounts& operator+=(const RejectCounts& other);

 private:
  std::array<std::uint64_t, kRejectReasons> counts_{};
};

}  // namespace posewire::net
