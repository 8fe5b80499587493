#include "common/net/secure/sealed_packet.h"

#include <sodium.h>

#include <bit>
#include <cassert>
#include <cstdlib>

#include "common/net/byte_io.h"
#include "common/net/secure/connect_token.h"

namespace posewire::net {
namespace {

std::array<std::uint8_t, 12> nonce_of(std::uint64_t sequence) {
  std::array<std::uint8_t, 12> nonce{};
  ByteWriter(std::span(nonce).subspan(4)).integer(sequence);
  return nonce;
}

std::array<std::uint8_t, 22> associated_data(std::uint8_t prefix) {
  std::array<std::uint8_t, 22> data{};
  ByteWriter writer(data);
  writer.bytes(bytes_of(kVersionInfo));
  writer.integer(kProtocolId);
  writer.integer(prefix);
  return data;
}

void encrypt(ByteView body, ByteView associated, std::uint64_t sequence, const Key& key,
             ByteWriter& out) {
  crypto_aead_chacha20poly1305_ietf_encrypt(
      out.reserve(body.size() + kTagBytes).data(), nullptr, body.data(), body.size(),
      associated.data(), associated.size(), nullptr, nonce_of(sequence).data(), key.data());
}

bool fits_type(PacketType type, std::size_t body_size) {
  switch (type) {
    case PacketType::kDenied:
    case PacketType::kDisconnect: return body_size == 0;
    case PacketType::kChallenge:
    case PacketType::kResponse: return body_size == sizeof(Challenge);
    case PacketType::kKeepAlive: return body_size == kKeepAliveBytes;
    case PacketType::kPayload: return body_size >= 1 && body_size <= kMaxPayloadBytes;
    case PacketType::kReason: return body_size == 1;
    case PacketType::kProbe:
    case PacketType::kPathChallenge: return body_size == sizeof(PathNonce);
    default: return false;
  }
}

}  // namespace

void start_sodium() {
  // Without a working source of randomness there is no safe way to go on.
  static const bool started = sodium_init() >= 0;
  if (!started) std::abort();
}

void fill_random(std::span<std::uint8_t> bytes) {
  start_sodium();
  randombytes_buf(bytes.data(), bytes.size());
}

std::uint64_t random_integer() {
  std::array<std::uint8_t, 8> bytes{};
  fill_random(bytes);
  return std::bit_cast<std::uint64_t>(bytes);
}

void wipe(std::span<std::uint8_t> secret) {
  sodium_memzero(secret.data(), secret.size());
}

ByteView seal_packet(PacketType type, std::uint64_t sequence, ByteView body, const Key& key,
                     DatagramBuffer& out) {
  const auto sequence_bytes = (static_cast<std::size_t>(std::bit_width(sequence | 1)) + 7) / 8;
  const auto prefix = static_cast<std::uint8_t>(sequence_bytes << 4 | static_cast<unsigned>(type));
  ByteWriter writer(out);
  writer.integer(prefix);
  writer.integer(sequence, sequence_bytes);
  encrypt(body, associated_data(prefix), sequence, key, writer);
  return writer.written();
}

std::optional<SealedPacket> read_packet(ByteView datagram) {
  ByteReader reader(datagram);
  SealedPacket packet;
  packet.prefix = reader.integer<std::uint8_t>();
  packet.type = static_cast<PacketType>(packet.prefix & 0xF);
  const std::size_t sequence_bytes = packet.prefix >> 4;
  if (sequence_bytes < 1 || sequence_bytes > 8) return std::nullopt;
  packet.sequence = reader.integer<std::uint64_t>(sequence_bytes);
  packet.ciphertext = reader.rest();
  if (packet.type == PacketType::kProbe && packet.ciphertext.size() >= sizeof(RouteId))
    packet.ciphertext = packet.ciphertext.first(packet.ciphertext.size() - sizeof(RouteId));
  if (!reader.ok() || packet.ciphertext.size() < kTagBytes) return std::nullopt;
  if (!fits_type(packet.type, packet.ciphertext.size() - kTagBytes)) return std::nullopt;
  return packet;
}

std::optional<ByteView> open_packet(const SealedPacket& packet, const Key& key,
                                    std::span<std::uint8_t> out) {
  const std::size_t size = packet.ciphertext.size() - kTagBytes;
  assert(size <= out.size());
  const auto associated = associated_data(packet.prefix);
  if (crypto_aead_chacha20poly1305_ietf_decrypt(
          out.data(), nullptr, nullptr, packet.ciphertext.data(), packet.ciphertext.size(),
          associated.data(), associated.size(), nonce_of(packet.sequence).data(),
          key.data()) != 0) {
    return std::nullopt;
  }
  return out.first(size);
}

RouteId route_id_of(const Key& client_to_server) {
  constexpr std::string_view kPurpose = "posewire route";
  std::array<std::uint8_t, crypto_generichash_BYTES_MIN> hash{};
  crypto_generichash(hash.data(), hash.size(), bytes_of(kPurpose).data(), kPurpose.size(),
                     client_to_server.data(), client_to_server.size());
  RouteId id{};
  std::ranges::copy(std::span(hash).first(id.size()), id.begin());
  return id;
}

std::optional<RouteId> probed_route(ByteView datagram) {
  if (datagram.empty() || (datagram[0] & 0xF) != static_cast<int>(PacketType::kProbe) ||
      !read_packet(datagram))
    return std::nullopt;
  RouteId id{};
  std::ranges::copy(datagram.last(id.size()), id.begin());
  return id;
}

Challenge seal_challenge(std::uint64_t client_id, ByteView user_data, std::uint64_t sequence,
                         const Key& key) {
  std::array<std::uint8_t, sizeof(Challenge) - sizeof(sequence) - kTagBytes> body{};
  ByteWriter body_writer(body);
  body_writer.integer(client_id);
  body_writer.bytes(user_data);

  Challenge challenge{};
  ByteWriter writer(challenge);
  writer.integer(sequence);
  encrypt(body, {}, sequence, key, writer);
  return challenge;
}

bool same_challenge(const Challenge& a, const Challenge& b) {
  return sodium_memcmp(a.data(), b.data(), a.size()) == 0;
}

}  // namespace posewire::net
