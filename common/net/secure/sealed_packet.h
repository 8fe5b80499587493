// The encrypted packets of netcode 1.02.
#pragma once

#include <posewire/token.h>

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "common/net/socket/datagram.h"

namespace posewire::net {

inline constexpr std::string_view kVersionInfo{"NETCODE 1.02\0", 13};
inline constexpr std::size_t kTagBytes = 16;
inline constexpr std::size_t kKeepAliveBytes = 8;

enum class PacketType : std::uint8_t {
  kRequest,  // The one that is not sealed; see connect_token.h.
  kDenied,
  kChallenge,
  kResponse,
  kKeepAlive,
  kPayload,
  kDisconnect,
  // These are Posewire's own. Any other netcode peer drops them as malformed.
  kReason,         // Why a client is not admitted.
  kProbe,          // A client that hears nothing says who it is, in case its address has changed.
  kPathChallenge,  // It must echo this from there, in another probe.
};

// A probe's body, and a path challenge's. The probe is followed by its session's id, in the clear.
using PathNonce = std::array<std::uint8_t, 8>;
using RouteId = std::array<std::uint8_t, 8>;

// The body of a challenge, and of the response that echoes it.
using Challenge = std::array<std::uint8_t, 308>;

using DatagramBuffer = std::array<std::uint8_t, kMaxDatagramBytes>;

struct SealedPacket {
  PacketType type = PacketType::kPayload;
  std::uint64_t sequence = 0;
  std::uint8_t prefix = 0;
  ByteView ciphertext;  // With its tag.
};

// Must come before other use of libsodium. Any thread may call it, any number of times.
void start_sodium();

void fill_random(std::span<std::uint8_t> bytes);
std::uint64_t random_integer();
void wipe(std::span<std::uint8_t> secret);

// `sequence` is the nonce, and must never repeat under one key.
ByteView seal_packet(PacketType type, std::uint64_t sequence, ByteView body, const Key& key,
                     DatagramBuffer& out);

// Reads what is in the clear, and checks the size against the type. Nothing is authenticated yet.
std::optional<SealedPacket> read_packet(ByteView datagram);

// The body, decrypted into `out`, which must be large enough for the packet's type.
std::optional<ByteView> open_packet(const SealedPacket& packet, const Key& key,
                                    std::span<std::uint8_t> out);

RouteId route_id_of(const Key& client_to_server);
// Nothing unless the datagram has the form of a probe.
std::optional<RouteId> probed_route(ByteView datagram);

Challenge seal_challenge(std::uint64_t client_id, ByteView user_data, std::uint64_t sequence,
                         const Key& key);

// In constant time.
bool same_challenge(const Challenge& a, const Challenge& b);

}  // namespace posewire::net
