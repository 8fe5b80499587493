#include "common/net/secure/connect_token.h"

#include <sodium.h>

#include <algorithm>
#include <limits>

#include "common/base/error.h"
#include "common/base/text.h"
#include "common/net/byte_io.h"
#include "common/net/secure/sealed_packet.h"

namespace posewire::net {
namespace {

constexpr std::uint8_t kUserDataVersion = 1;
constexpr std::size_t kNonceBytes = 24;
constexpr std::size_t kSealedBytes = 1024;
constexpr std::uint32_t kMaxServers = 32;
constexpr std::uint8_t kIpv4 = 1;
constexpr std::uint8_t kIpv6 = 2;

using PrivatePart = std::array<std::uint8_t, kSealedBytes - kTagBytes>;

// An IPv6 host travels as eight little-endian groups, so each pair of its bytes is swapped.
void write_address(const Address& address, ByteWriter& writer) {
  const ByteView host = address.host();
  const std::size_t swap = address.is_ipv6() ? 1 : 0;
  writer.integer(address.is_ipv6() ? kIpv6 : kIpv4);
  for (std::size_t i = 0; i < host.size(); ++i) writer.integer(host[i ^ swap]);
  writer.integer(address.port());
}

std::optional<Address> read_address(ByteReader& reader) {
  const auto type = reader.integer<std::uint8_t>();
  if (type == kIpv4) {
    std::array<std::uint8_t, 4> host{};
    reader.fill(host);
    return Address::ipv4(host, reader.integer<std::uint16_t>());
  }
  if (type != kIpv6) return std::nullopt;
  std::array<std::uint8_t, 16> host{};
  for (std::size_t i = 0; i < host.size(); ++i) host[i ^ 1] = reader.integer<std::uint8_t>();
  return Address::ipv6(host, reader.integer<std::uint16_t>());
}

void write_terms(const ConnectionTerms& terms, ByteWriter& writer) {
  writer.integer(static_cast<std::uint32_t>(terms.timeout_seconds));
  writer.integer(static_cast<std::uint32_t>(terms.servers.size()));
  for (const Address& server : terms.servers) write_address(server, writer);
  writer.bytes(terms.client_to_server);
  writer.bytes(terms.server_to_client);
}

// The longest terms fit either part of a token, so the reader cannot run out.
std::optional<ConnectionTerms> read_terms(ByteReader& reader) {
  ConnectionTerms terms;
  terms.timeout_seconds = static_cast<std::int32_t>(reader.integer<std::uint32_t>());
  const auto count = reader.integer<std::uint32_t>();
  if (count < 1 || count > kMaxServers) return std::nullopt;
  for (std::uint32_t i = 0; i < count; ++i) {
    const auto server = read_address(reader);
    if (!server) return std::nullopt;
    terms.servers.push_back(*server);
  }
  reader.fill(terms.client_to_server);
  reader.fill(terms.server_to_client);
  return terms;
}

void write_protocol(ByteWriter& writer) {
  writer.bytes(bytes_of(kVersionInfo));
  writer.integer(kProtocolId);
}

std::array<std::uint8_t, 29> associated_data(std::uint64_t expires) {
  std::array<std::uint8_t, 29> data{};
  ByteWriter writer(data);
  write_protocol(writer);
  writer.integer(expires);
  return data;
}

std::optional<std::string> read_name(ByteReader& reader) {
  const std::string_view name = text_of(reader.bytes(reader.integer<std::uint8_t>()));
  if (name.empty() || name.size() > kTokenNameBytes || !is_utf8(name)) return std::nullopt;
  return std::string(name);
}

}  // namespace

UserData write_user_data(const Identity& identity) {
  UserData data{};
  ByteWriter writer(data);
  writer.integer(kUserDataVersion);
  writer.integer(static_cast<std::uint8_t>(identity.role));
  writer.integer(static_cast<std::uint64_t>(identity.issued_at.time_since_epoch().count()));
  for (const std::string* name : {&identity.room, &identity.name}) {
    writer.integer(static_cast<std::uint8_t>(name->size()));
    writer.bytes(bytes_of(*name));
  }
  return data;
}

std::optional<Identity> read_user_data(const UserData& data) {
  ByteReader reader(data);
  const auto version = reader.integer<std::uint8_t>();
  const auto role = static_cast<Role>(reader.integer<std::uint8_t>());
  const auto issued_at = static_cast<std::int64_t>(reader.integer<std::uint64_t>());
  auto room = read_name(reader);
  auto name = read_name(reader);
  if (version != kUserDataVersion || role > Role::kController || issued_at < 0 || !room || !name) {
    return std::nullopt;
  }
  return Identity{role, std::move(*room), std::move(*name),
                  UnixTime(std::chrono::milliseconds(issued_at))};
}

Token seal_token(const Key& key, const TokenContents& contents, std::uint64_t created,
                 std::uint64_t expires) {
  PrivatePart secret{};
  ByteWriter secret_writer(secret);
  secret_writer.integer(contents.client_id);
  write_terms(contents.terms, secret_writer);
  secret_writer.bytes(contents.user_data);

  Token token(kTokenBytes);
  ByteWriter writer(token);
  write_protocol(writer);
  writer.integer(created);
  writer.integer(expires);
  const auto nonce = writer.reserve(kNonceBytes);
  fill_random(nonce);
  const auto associated = associated_data(expires);
  crypto_aead_xchacha20poly1305_ietf_encrypt(writer.reserve(kSealedBytes).data(), nullptr,
                                             secret.data(), secret.size(), associated.data(),
                                             associated.size(), nullptr, nonce.data(), key.data());
  write_terms(contents.terms, writer);
  wipe(secret);
  return token;
}

Result<ClientToken> read_token(ByteView token) {
  if (token.size() != kTokenBytes) {
    return invalid("the token is {} bytes long, not {}", token.size(), kTokenBytes);
  }
  ByteReader reader(token);
  if (text_of(reader.bytes(kVersionInfo.size())) != kVersionInfo) {
    return invalid("the token is not a netcode 1.02 connect token");
  }
  if (const auto protocol = reader.integer<std::uint64_t>(); protocol != kProtocolId) {
    return invalid("the token's protocol id is {:#x}, not Posewire's {:#x}", protocol, kProtocolId);
  }
  const auto created = reader.integer<std::uint64_t>();
  const auto expires = reader.integer<std::uint64_t>();
  if (created > expires) return invalid("the token expires before it was created");

  ClientToken result;
  ByteWriter request(result.request);
  request.integer(static_cast<std::uint8_t>(PacketType::kRequest));
  request.bytes(associated_data(expires));
  request.bytes(reader.bytes(kNonceBytes + kSealedBytes));
  auto terms = read_terms(reader);
  if (!terms) return invalid("the token's list of servers is malformed");
  result.terms = std::move(*terms);
  result.lifetime = std::chrono::seconds(
      std::min<std::uint64_t>(expires - created, std::numeric_limits<std::int32_t>::max()));
  return result;
}

OpenedRequest open_request(const Key& key, ByteView datagram, std::uint64_t expired_through) {
  if (datagram.size() != kRequestBytes) return {.reject = Reject::kMalformed};
  ByteReader reader(datagram.subspan(1));
  if (text_of(reader.bytes(kVersionInfo.size())) != kVersionInfo ||
      reader.integer<std::uint64_t>() != kProtocolId) {
    return {.reject = Reject::kWrongProtocol};
  }
  OpenedRequest request{.expires = reader.integer<std::uint64_t>()};
  if (request.expires <= expired_through) return {.reject = Reject::kTokenExpired};

  const ByteView nonce = reader.bytes(kNonceBytes);
  const ByteView sealed = reader.bytes(kSealedBytes);
  const auto associated = associated_data(request.expires);
  PrivatePart secret{};
  if (crypto_aead_xchacha20poly1305_ietf_decrypt(
          secret.data(), nullptr, nullptr, sealed.data(), sealed.size(), associated.data(),
          associated.size(), nonce.data(), key.data()) != 0) {
    return {.reject = Reject::kTokenForged};
  }
  ByteReader secret_reader(secret);
  request.contents.client_id = secret_reader.integer<std::uint64_t>();
  auto terms = read_terms(secret_reader);
  secret_reader.fill(request.contents.user_data);
  wipe(secret);
  if (!terms) return {.reject = Reject::kTokenMalformed};
  request.contents.terms = std::move(*terms);
  std::ranges::copy(sealed.last(kTagBytes), request.tag.begin());
  return request;
}

}  // namespace posewire::net
