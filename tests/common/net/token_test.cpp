#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <posewire/token.h>
#include <sodium.h>

#include <set>

#include "common/net/secure/connect_token.h"
#include "common/net/secure/sealed_packet.h"
#include "tests/support/files.h"

namespace posewire::net {
namespace {

using namespace std::string_view_literals;
using testing::HasSubstr;

const TokenRequest kRequest{.server = "[2001:db8::102]:40000",
                            .room = "lobby",
                            .name = "zoë",
                            .role = Role::kOwner,
                            .issued_at = 0x0102030405};

TEST(Address, PrintsInCanonicalForm) {
  for (const auto& [text, canonical] : std::vector<std::pair<std::string, std::string>>{
           {"192.0.2.1:0", "192.0.2.1:0"},
           {"[::]:65535", "[::]:65535"},
           {"[0:0:0:0:0:0:0:1]:1", "[::1]:1"},
           {"[2001:0DB8::]:1", "[2001:db8::]:1"},
           {"[1:0:0:2:0:0:0:3]:1", "[1:0:0:2::3]:1"},
           {"[1:0:0:2:0:0:3:4]:1", "[1::2:0:0:3:4]:1"},
           {"[1::3:4:5:6:7:8]:1", "[1:0:3:4:5:6:7:8]:1"},
           {"[::ffff:192.0.2.1]:7", "192.0.2.1:7"}}) {
    const auto address = Address::parse(text);
    ASSERT_TRUE(address) << text;
    EXPECT_EQ(address->to_string(), canonical);
    EXPECT_EQ(address->hash(), Address::parse(canonical)->hash());
  }
}

TEST(Address, RefusesWhatIsNotOne) {
  for (const char* text : {"",
                           ":1",
                           "192.0.2.1",
                           "192.0.2.1:",
                           "192.0.2.1:65536",
                           "192.0.2.1:-1",
                           "192.0.2:1",
                           "192.0.2.256:1",
                           "192.0.2.01:1",
                           "example:1",
                           "::1:1",
                           "[::1]",
                           "[]:1",
                           "[192.0.2.1]:1",
                           "[1::2::3]:1",
                           "[:::]:1",
                           "[1:2:3:4:5:6:7]:1",
                           "[1:2:3:4::5:6:7:8]:1",
                           "[00001::]:1",
                           "[192.0.2.1::]:1"}) {
    EXPECT_FALSE(Address::parse(text)) << text;
  }
  EXPECT_FALSE(Address::parse("192.0.2.1\0x:1"sv));
}

// These two read the bytes with libsodium alone, as the standard describes them.
TEST(Token, HasTheStandardLayout) {
  const Key key = generate_key();
  const Token token = *issue_token(key, kRequest);
  ASSERT_EQ(token.size(), 2048U);
  const std::string_view text = text_of(token);
  EXPECT_EQ(text.substr(0, 21), "NETCODE 1.02\0POSEWIRE"sv);
  EXPECT_EQ(text.substr(21, 16), "\x0F\x0D\x42\0\0\0\0\0\x2E\x0D\x42\0\0\0\0\0"sv);

  const std::string associated = std::string(text.substr(0, 21)).append(text.substr(29, 8));
  Bytes secret(1008);
  ASSERT_EQ(crypto_aead_xchacha20poly1305_ietf_decrypt(secret.data(), nullptr, nullptr, &token[61],
                                                       1024, bytes_of(associated).data(),
                                                       associated.size(), &token[37], key.data()),
            0);
  const std::string_view terms = text_of(secret).substr(8, 27 + 64);
  EXPECT_EQ(terms, text.substr(1085, terms.size()));
  EXPECT_EQ(terms.substr(0, 27),
            "\x0A\0\0\0\1\0\0\0\2\x01\x20\xB8\x0D\0\0\0\0\0\0\0\0\0\0\x02\x01\x40\x9C"sv);
  EXPECT_EQ(text_of(secret).substr(8 + terms.size(), 22), "\1\1\5\4\3\2\1\0\0\0\5lobby\4zoë\0"sv);
}

TEST(SealedPacket, HasTheStandardLayout) {
  const Key key = generate_key();
  DatagramBuffer buffer;
  const ByteView packet = seal_packet(PacketType::kPayload, 1000, bytes_of("hi"), key, buffer);
  ASSERT_EQ(packet.size(), 21U);
  EXPECT_EQ(text_of(packet.first(3)), "\x25\xE8\x03");
  const ByteView associated = bytes_of("NETCODE 1.02\0POSEWIRE\x25"sv);
  Bytes body(2);
  ASSERT_EQ(crypto_aead_chacha20poly1305_ietf_decrypt(
                body.data(), nullptr, nullptr, &packet[3], 18, associated.data(), associated.size(),
                bytes_of("\0\0\0\0\xE8\x03\0\0\0\0\0\0"sv).data(), key.data()),
            0);
  EXPECT_EQ(text_of(body), "hi");
}

// A counter would leave most of the nonce alone, and start again with each issuer.
TEST(Token, EveryByteOfItsNonceIsRandom) {
  const Key key = generate_key();
  std::array<std::set<std::uint8_t>, 24> values;
  for (int i = 0; i < 64; ++i) {
    const Token token = *issue_token(key, kRequest);
    for (std::size_t at = 0; at < values.size(); ++at) values[at].insert(token[37 + at]);
  }
  for (const auto& seen : values) EXPECT_GT(seen.size(), 24U);
}

TEST(Token, BadRequestsNameTheirFault) {
  const auto refusal = [](auto change) {
    TokenRequest request = kRequest;
    change(request);
    const auto token = issue_token({}, request);
    return token ? "issued" : token.error().message;
  };
  EXPECT_EQ(refusal([](auto& r) { r.room = r.name = std::string(96, 'x'); }), "issued");
  EXPECT_THAT(refusal([](auto& r) { r.room = std::string(97, 'x'); }), HasSubstr("limit of 96"));
  EXPECT_THAT(refusal([](auto& r) { r.name = ""; }), HasSubstr("viewer name is empty"));
  EXPECT_THAT(refusal([](auto& r) { r.name = "\xFF"; }), HasSubstr("not UTF-8"));
  EXPECT_THAT(refusal([](auto& r) { r.server = "0.0.0.0:1"; }), HasSubstr("advertises"));
  EXPECT_THAT(refusal([](auto& r) { r.lifetime = 0; }), HasSubstr("lifetime"));
  EXPECT_THAT(refusal([](auto& r) { r.timeout = -1; }), HasSubstr("timeout"));
  EXPECT_THAT(refusal([](auto& r) { r.issued_at = -1; }), HasSubstr("issue time"));
}

TEST(Token, SurvivesBeingText) {
  const Token token = *issue_token({}, kRequest);
  const std::string text = token_to_text(token);
  EXPECT_EQ(*token_from_text(" " + text + "\r\n"), token);
  for (const std::string& bad : {std::string(), text.substr(4), "AAAA" + text, text + "!"}) {
    EXPECT_FALSE(token_from_text(bad));
  }
}

TEST(Token, AClientRefusesAMalformedOne) {
  const Token good = *issue_token({}, kRequest);
  EXPECT_TRUE(read_token(good));
  EXPECT_FALSE(read_token(ByteView(good).first(2047)));
  // The version, the protocol id, the creation time, the count of servers, an address's type.
  for (const std::size_t at : {0U, 13U, 28U, 1089U, 1093U}) {
    Token bad = good;
    bad[at] = 33;
    EXPECT_FALSE(read_token(bad)) << at;
  }
}

TEST(KeyFile, IsPrivateAndNeverOverwritten) {
  using std::filesystem::perms;
  const test::ScratchFolder folder;
  const std::string path = (folder.path() / "key").string();
  const Key key = generate_key();
  ASSERT_TRUE(write_key_file(path, key));
  EXPECT_EQ(std::filesystem::status(path).permissions(), perms::owner_read | perms::owner_write);
  EXPECT_EQ(write_key_file(path, generate_key()).error().code, ErrorCode::kConflict);
  EXPECT_EQ(*read_key_file(path), key);
}

TEST(KeyFile, FaultsNameTheFile) {
  const test::ScratchFolder folder;
  for (const auto& path :
       {folder.path() / "absent", folder.path(), folder.write("empty", ""),
        folder.write("short", "c2hvcnQ=\n"), folder.write("long", std::string(4000, 'A'))}) {
    const auto key = read_key_file(path.string());
    ASSERT_FALSE(key) << path;
    EXPECT_THAT(key.error().message, testing::StartsWith(path.string() + ": "));
  }
  EXPECT_FALSE(write_key_file((folder.path() / "no" / "folder").string(), {}));
}

}  // namespace
}  // namespace posewire::net
