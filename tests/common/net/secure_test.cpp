#include <gtest/gtest.h>

#include <deque>
#include <limits>
#include <random>
#include <set>
#include <thread>

#include "common/net/secure/secure_client.h"
#include "common/net/secure/secure_server.h"
#include "common/net/socket/burst.h"
#include "common/net/socket/udp_socket.h"
#include "tests/support/allocations.h"

namespace posewire::net {
namespace {

using namespace std::chrono_literals;
using Kind = ServerEvent::Kind;
using State = SecureClient::State;

const Address kServer = Address::ipv4({192, 0, 2, 1}, 40000);
const Address kHome = Address::ipv4({192, 0, 2, 2}, 1);
const Address kElsewhere = Address::ipv4({192, 0, 2, 3}, 1);

struct Mailbox final : DatagramSink {
  void send(const Address& /*to*/, ByteView datagram) override {
    waiting.emplace_back(datagram.begin(), datagram.end());
    all.push_back(waiting.back());
  }
  Bytes take() {
    Bytes first = waiting.at(0);
    waiting.pop_front();
    return first;
  }

  std::deque<Bytes> waiting;
  std::vector<Bytes> all;
};

std::optional<DisconnectCause> only_the_lobby(const Identity& who) {
  return who.room == "lobby" ? std::nullopt : std::optional(DisconnectCause::kUnknownRoom);
}

class Secure : public testing::Test {
 protected:
  Secure() { restart(); }

  void restart() { server.emplace(options, unix_time, to_client); }
  void wait(std::chrono::milliseconds time) {
    now += time;
    unix_time += time;
  }

  Token issue(TokenRequest request = {}) const {
    if (request.server.empty()) request.server = kServer.to_string();
    if (request.room.empty()) request.room = "lobby";
    request.name = "guest";
    if (!request.issued_at) request.issued_at = unix_time.time_since_epoch().count();
    return *issue_token(options.key, request);
  }

  static Bytes request_of(const Token& token) {
    const ClientToken contents = *read_token(token);
    return {contents.request.begin(), contents.request.end()};
  }

  ServerEvent offer(ByteView datagram, const Address& from = kHome) {
    return last = server->receive(from, datagram, now, unix_time);
  }

  // Carries datagrams both ways, in no time, until there are none.
  void exchange(SecureClient& client, const Address& from = kHome) {
    while (!to_server.waiting.empty() || !to_client.waiting.empty()) {
      while (!to_server.waiting.empty()) {
        const ServerEvent event = offer(to_server.take(), from);
        if (event.kind == Kind::kConnected) connection = event.connection;
        if (event.kind == Kind::kConnected) identity = *event.identity;
      }
      while (!to_client.waiting.empty()) client.receive(kServer, to_client.take(), now, to_server);
    }
  }

  SecureClient join(const Token& token, const Address& from = kHome) {
    to_client.waiting.clear();
    SecureClient client = *SecureClient::create(token);
    client.update(now, to_server);
    exchange(client, from);
    return client;
  }

  // Takes a handshake as far as the response, which it returns undelivered.
  Bytes respond(SecureClient& client, const Address& from = kHome) {
    client.update(now, to_server);
    offer(to_server.take(), from);
    client.receive(kServer, to_client.take(), now, to_server);
    return to_server.take();
  }

  void expect_refused(ByteView datagram, Reject reason, const Address& from = kHome) {
    const std::uint64_t counted = server->rejects()[reason];
    const std::size_t answers = to_client.all.size();
    EXPECT_EQ(offer(datagram, from).kind, Kind::kNothing);
    EXPECT_EQ(server->rejects()[reason], counted + 1) << name_of(reason);
    EXPECT_EQ(to_client.all.size(), answers) << "a refusal gets no answer";
  }

  Bytes sealed(const Token& token, std::uint64_t sequence) {
    const ByteView packet = seal_packet(PacketType::kPayload, sequence, bytes_of("x"),
                                        read_token(token)->terms.client_to_server, buffer);
    return {packet.begin(), packet.end()};
  }

  Instant now{1h};
  UnixTime unix_time{1'800'000'000s};
  GateOptions options{.key = generate_key(), .addresses = {kServer}};
  Mailbox to_client;
  Mailbox to_server;
  std::optional<SecureServer> server;
  ServerEvent last;
  ConnectionId connection = 0;
  Identity identity;
  DatagramBuffer buffer{};
};

TEST_F(Secure, ConnectsInTwoRoundTripsAndCarriesPayloads) {
  SecureClient client = join(issue({.room = "arena", .role = Role::kOwner}));
  ASSERT_EQ(client.state(), State::kConnected);
  EXPECT_EQ(to_client.all.size(), 2U);
  EXPECT_EQ(std::tie(identity.room, identity.name, identity.role),
            std::tuple("arena", "guest", Role::kOwner));

  const std::string most(1200, 'p');
  EXPECT_EQ(client.send(bytes_of(most), now, to_server), 1218U);
  EXPECT_EQ(text_of(offer(to_server.take()).payload), most);
  EXPECT_EQ(server->send(connection, bytes_of("pong"), now), 22U);
  EXPECT_EQ(text_of(client.receive(kServer, to_client.take(), now, to_server)), "pong");
  EXPECT_EQ(client.send(bytes_of(most + "!"), now, to_server), 0U);
  EXPECT_EQ(server->send(connection, {}, now), 0U);
}

TEST_F(Secure, ConnectsThroughNinetyPercentLoss) {
  std::mt19937 random(1);
  SecureClient client = *SecureClient::create(issue({.lifetime = 600, .timeout = 120}));
  for (int step = 0; step < 3000 && client.state() != State::kConnected; ++step) {
    wait(100ms);
    client.update(now, to_server);
    server->update(now, unix_time);
    for (; !to_server.waiting.empty(); to_server.take()) {
      if (random() % 10 == 0) offer(to_server.waiting.front());
    }
    for (; !to_client.waiting.empty(); to_client.take()) {
      if (random() % 10 == 0) client.receive(kServer, to_client.waiting.front(), now, to_server);
    }
  }
  EXPECT_EQ(client.state(), State::kConnected);
  EXPECT_EQ(server->connections(), 1U);
}

TEST_F(Secure, PayloadsFollowAKeepAliveUntilTheClientIsHeard) {
  SecureClient client = *SecureClient::create(issue());
  const ConnectionId id = offer(respond(client)).connection;
  to_client.waiting.clear();
  server->send(id, bytes_of("early"), now);
  client.receive(kServer, to_client.take(), now, to_server);
  EXPECT_EQ(text_of(client.receive(kServer, to_client.take(), now, to_server)), "early");
  exchange(client);
  server->send(id, bytes_of("late"), now);
  EXPECT_EQ(to_client.waiting.size(), 1U);
}

TEST_F(Secure, KeepAlivesHoldAnIdleConnectionAndSilenceEndsIt) {
  SecureClient client = join(issue());
  for (int step = 0; step < 600; ++step) {
    wait(250ms);
    client.update(now, to_server);
    ASSERT_TRUE(server->update(now, unix_time).empty());
    exchange(client);
  }
  wait(9999ms);
  EXPECT_TRUE(server->update(now, unix_time).empty());
  wait(1ms);
  const auto events = server->update(now, unix_time);
  ASSERT_EQ(events.size(), 1U);
  EXPECT_EQ(events[0].cause, DisconnectCause::kTimedOut);
  client.update(now, to_server);
  EXPECT_EQ(client.ended(), DisconnectCause::kTimedOut);
}

TEST_F(Secure, EitherEndMayClose) {
  SecureClient first = join(issue());
  server->close(connection);
  exchange(first);
  EXPECT_EQ(first.ended(), DisconnectCause::kClosedByPeer);
  EXPECT_EQ(server->send(connection, bytes_of("x"), now), 0U);

  // Even before it hears that it has been accepted.
  SecureClient second = *SecureClient::create(issue());
  ASSERT_EQ(offer(respond(second)).kind, Kind::kConnected);
  second.close(to_server);
  EXPECT_EQ(offer(to_server.take()).cause, DisconnectCause::kClosedByPeer);
  EXPECT_EQ(server->connections(), 0U);
}

TEST_F(Secure, AClientSaysWhyItGaveUp) {
  for (const auto& [lifetime, cause] :
       {std::pair(30, DisconnectCause::kNoAnswer), std::pair(5, DisconnectCause::kTokenExpired)}) {
    SecureClient client = *SecureClient::create(issue({.lifetime = lifetime}));
    for (int step = 0; step <= 100; ++step, wait(100ms)) client.update(now, to_server);
    EXPECT_EQ(client.ended(), cause);
  }
}

TEST_F(Secure, AClientMovesOnToTheNextServerListed) {
  const TokenContents contents{
      .terms = {2, {kElsewhere, kServer}, generate_key(), generate_key()},
      .user_data = write_user_data({Role::kViewer, "lobby", "guest", unix_time})};
  SecureClient client = *SecureClient::create(seal_token(options.key, contents, 0, 1ULL << 40));
  client.update(now, to_server);
  to_server.take();
  wait(2s);
  client.update(now, to_server);
  exchange(client);
  EXPECT_EQ(client.state(), State::kConnected);
}

TEST_F(Secure, DeniesAnUnknownRoomAndAFullHouse) {
  options.max_connections = 1;
  options.refuse = only_the_lobby;
  restart();
  EXPECT_EQ(join(issue({.room = "vault"})).ended(), DisconnectCause::kUnknownRoom);
  EXPECT_EQ(server->rejects()[Reject::kNotAdmitted], 1U);

  SecureClient slow = *SecureClient::create(issue());
  const Bytes response = respond(slow, kElsewhere);
  EXPECT_EQ(join(issue()).state(), State::kConnected);
  offer(response, kElsewhere);
  exchange(slow, kElsewhere);
  EXPECT_EQ(slow.ended(), DisconnectCause::kServerFull);

  server->close(connection);
  EXPECT_EQ(join(issue(), kElsewhere).state(), State::kConnected);
}

TEST_F(Secure, RefusesATokenAlteredInAnyByte) {
  const Bytes request = request_of(issue());
  for (std::size_t at = 0; at < request.size(); ++at) {
    Bytes altered = request;
    altered[at] ^= 1;
    offer(altered);
  }
  EXPECT_TRUE(to_client.all.empty());
  EXPECT_EQ(server->rejects().total(), request.size());
}

TEST_F(Secure, RefusesATokenThatIsNotForHereOrNow) {
  expect_refused(request_of(issue({.server = "192.0.2.1:40001"})), Reject::kTokenWrongServer);
  const std::int64_t ahead = (unix_time + 400ms).time_since_epoch().count();
  const Token early = issue({.issued_at = ahead});
  expect_refused(request_of(early), Reject::kTokenFromFuture);
  const Token brief = issue({.lifetime = 1});
  wait(1s);
  expect_refused(request_of(brief), Reject::kTokenExpired);
  EXPECT_EQ(join(early).state(), State::kConnected);
  options.key = generate_key();
  expect_refused(request_of(issue()), Reject::kTokenForged, kElsewhere);
}

TEST_F(Secure, RefusesUserDataThatItCannotRead) {
  // The version, the role, and the length and text of the room.
  for (const std::size_t at : {0U, 1U, 10U, 11U}) {
    TokenContents contents{.terms = {10, {kServer}},
                           .user_data = write_user_data({Role::kViewer, "a", "b", unix_time})};
    contents.user_data[at] = 0xFF;
    expect_refused(request_of(seal_token(options.key, contents, 0, 1ULL << 40)),
                   Reject::kTokenMalformed);
  }
}

TEST_F(Secure, ATokenOpensOneConnectionEver) {
  const Token token = issue();
  SecureClient client = *SecureClient::create(token);
  const Bytes response = respond(client);
  expect_refused(request_of(token), Reject::kTokenUsed, kElsewhere);
  const ConnectionId id = offer(response).connection;
  expect_refused(request_of(token), Reject::kAlreadyConnected, kElsewhere);
  server->close(id);
  expect_refused(request_of(token), Reject::kTokenUsed);
  expect_refused(response, Reject::kUnknownSender);
  wait(1ms);
  restart();
  EXPECT_EQ(join(token).ended(), DisconnectCause::kServerRestarted);
  EXPECT_EQ(server->rejects()[Reject::kTokenBeforeStart], 1U);
}

TEST_F(Secure, AnIssuersClockMayBeMinutesAheadAndNoNonceIsUsedTwice) {
  const auto ahead = [&](auto by) {
    return issue({.issued_at = (unix_time + by).time_since_epoch().count()});
  };
  EXPECT_EQ(join(ahead(6min)).ended(), DisconnectCause::kIssuerAhead);

  const Token token = ahead(12s);
  std::set<std::uint64_t> sequences;
  for (int run = 0; run < 2; ++run, wait(1ms), restart()) {
    ASSERT_EQ(join(token).state(), State::kConnected);
    for (int packet = 0; packet < 100; ++packet) {
      server->send(connection, bytes_of("x"), now);
      EXPECT_TRUE(sequences.insert(read_packet(to_client.take())->sequence).second);
    }
  }
}

class Moving : public Secure {
 protected:
  // What the client sends once it has heard nothing for a while.
  Bytes probe() {
    wait(450ms);
    to_server.waiting.clear();
    client.update(now, to_server);
    Bytes first = to_server.take();
    to_server.waiting.clear();
    return first;
  }
  bool is_heard_from(const Address& from) {
    client.send(bytes_of("x"), now, to_server);
    return offer(to_server.take(), from).kind == Kind::kPayload;
  }

  SecureClient client = join(issue());
};

TEST_F(Moving, AConnectionFollowsOnlyOnceTheNewAddressHasAnswered) {
  const Bytes first = probe();
  offer(first, kElsewhere);
  ASSERT_EQ(to_client.waiting.size(), 1U);
  EXPECT_LE(to_client.waiting.front().size(), first.size() + 8);
  EXPECT_FALSE(is_heard_from(kElsewhere));

  client.receive(kServer, to_client.take(), now, to_server);
  offer(probe(), kElsewhere);
  EXPECT_TRUE(is_heard_from(kElsewhere));
  EXPECT_FALSE(is_heard_from(kHome));
}

TEST_F(Moving, ACopiedOrAlteredProbeMovesNothing) {
  const Bytes first = probe();
  for (std::size_t at = 0; at < first.size(); ++at) {
    Bytes altered = first;
    altered[at] ^= 1;
    offer(altered, kElsewhere);
  }
  EXPECT_TRUE(to_client.waiting.empty());
  // Whoever gets a copy in first is sent one challenge, which it cannot read.
  offer(first, kElsewhere);
  expect_refused(first, Reject::kReplayed, kElsewhere);
  offer(probe(), kElsewhere);
  EXPECT_FALSE(is_heard_from(kElsewhere));
  EXPECT_TRUE(is_heard_from(kHome));
}

TEST_F(Moving, AClientThatIsStillHeardIsNotMoved) {
  const Bytes first = probe();
  ASSERT_TRUE(is_heard_from(kHome));
  offer(first, kElsewhere);
  EXPECT_TRUE(to_client.waiting.empty());
}

TEST_F(Secure, SettingTheClockBackRevivesNoToken) {
  const Token token = issue();
  join(token);
  server->close(connection);
  server->update(now, unix_time + 1h);
  expect_refused(request_of(token), Reject::kTokenExpired);
}

TEST_F(Secure, AFullHistoryRefusesRatherThanForgets) {
  options.max_tokens = 1;
  restart();
  const Token used = issue();
  join(used);
  server->close(connection);
  expect_refused(request_of(issue()), Reject::kHistoryFull);
  expect_refused(request_of(used), Reject::kTokenUsed);
  wait(30s);
  EXPECT_EQ(join(issue()).state(), State::kConnected);
}

TEST_F(Secure, AResponseAfterTheTokenHasExpiredIsRefused) {
  SecureClient client = *SecureClient::create(issue({.lifetime = 1}));
  const Bytes response = respond(client);
  wait(1s);
  expect_refused(response, Reject::kTokenExpired);
}

TEST_F(Secure, AChallengeIsGoodOnlyWhereItWasSent) {
  const Token mine = issue();
  offer(request_of(mine));
  const Bytes datagram = to_client.take();
  Challenge challenge{};
  ASSERT_TRUE(
      open_packet(*read_packet(datagram), read_token(mine)->terms.server_to_client, challenge));

  const Token other = issue();
  offer(request_of(other), kElsewhere);
  expect_refused(seal_packet(PacketType::kResponse, 0, challenge,
                             read_token(other)->terms.client_to_server, buffer),
                 Reject::kForged, kElsewhere);
}

TEST_F(Secure, AnUnprovenSenderNeverGetsMoreThanItSent) {
  options.refuse = only_the_lobby;
  restart();
  const std::array requests{request_of(issue()), request_of(issue({.room = "vault"}))};
  std::mt19937 random(2);
  for (int round = 0; round < 2000; ++round) {
    Bytes datagram = requests[random() % 2];
    if (random() % 2 == 0) datagram.resize(random() % 1300);
    if (random() % 2 == 0 && !datagram.empty()) datagram[0] = static_cast<std::uint8_t>(random());
    offer(datagram);
    wait(10ms);
    server->update(now, unix_time);
    std::size_t answered = 0;
    while (!to_client.waiting.empty()) answered += to_client.take().size();
    ASSERT_LE(3 * answered, datagram.size());
  }
  std::set<std::size_t> sizes;
  for (const Bytes& answer : to_client.all) sizes.insert(answer.size());
  EXPECT_EQ(sizes, (std::set<std::size_t>{25, 26, 333}));
}

TEST_F(Secure, DropsReplaysButNotStragglers) {
  const Token token = issue();
  join(token);
  EXPECT_EQ(offer(sealed(token, 1000)).kind, Kind::kPayload);
  expect_refused(sealed(token, 1000), Reject::kReplayed);
  EXPECT_EQ(offer(sealed(token, 489)).kind, Kind::kPayload);
  expect_refused(sealed(token, 489), Reject::kReplayed);
  expect_refused(sealed(token, 487), Reject::kReplayed);
}

TEST_F(Secure, AForgedPacketDoesNotMoveTheReplayWindow) {
  const Token token = issue();
  join(token);
  expect_refused(sealed(issue(), 5), Reject::kForged);
  expect_refused(sealed(issue(), 1'000'000), Reject::kForged);
  EXPECT_EQ(offer(sealed(token, 5)).kind, Kind::kPayload);
}

TEST_F(Secure, TheReplayWindowHoldsAtTheTopOfItsRange) {
  constexpr auto kTop = std::numeric_limits<std::uint64_t>::max();
  const Token token = issue();
  join(token);
  for (const std::uint64_t sequence : {kTop - 300, kTop - 1, kTop, kTop - 2}) {
    EXPECT_EQ(offer(sealed(token, sequence)).kind, Kind::kPayload);
    expect_refused(sealed(token, sequence), Reject::kReplayed);
  }
  expect_refused(sealed(token, 7), Reject::kReplayed);
}

TEST_F(Secure, ChecksSizesBeforeDecrypting) {
  const Token token = issue();
  join(token);
  Bytes datagram = sealed(token, 9);
  for (const std::size_t size : {1219U, 9000U, 18U, 17U, 1U, 0U}) {
    datagram.resize(size);
    expect_refused(datagram, Reject::kMalformed);
  }
}

TEST_F(Secure, AClientListensOnlyToItsServer) {
  SecureClient client = join(issue());
  server->send(connection, bytes_of("x"), now);
  EXPECT_TRUE(client.receive(kElsewhere, to_client.take(), now, to_server).empty());
  client.send(bytes_of("echo"), now, to_server);
  EXPECT_TRUE(client.receive(kServer, to_server.take(), now, to_server).empty());
  EXPECT_EQ(client.rejects().total(), 2U);
}

TEST_F(Secure, NoKeyAndNoncePairRepeatsAcrossReconnectsAndRestarts) {
  std::vector<Token> tokens;
  for (int run = 0; run < 4; ++run) {
    for (int visit = 0; visit < 3; ++visit) {
      tokens.push_back(issue());
      for (const Token& token : tokens) {
        offer(request_of(token));  // A challenge that is lost.
        SecureClient client = join(token);
        client.send(bytes_of("up"), now, to_server);
        server->send(connection, bytes_of("down"), now);
        client.close(to_server);
        exchange(client);
      }
    }
    wait(1ms);
    restart();
  }

  std::vector<Key> keys;
  for (const Token& token : tokens) {
    keys.push_back(read_token(token)->terms.client_to_server);
    keys.push_back(read_token(token)->terms.server_to_client);
  }
  std::set<std::pair<Key, std::uint64_t>> used;
  to_client.all.insert(to_client.all.end(), to_server.all.begin(), to_server.all.end());
  for (const Bytes& datagram : to_client.all) {
    const auto packet = read_packet(datagram);
    if (!packet) continue;
    const auto key = std::ranges::find_if(
        keys, [&](const Key& one) { return open_packet(*packet, one, buffer).has_value(); });
    ASSERT_NE(key, keys.end());
    EXPECT_TRUE(used.emplace(*key, packet->sequence).second);
    const bool is_answer =
        packet->type <= PacketType::kChallenge || packet->type == PacketType::kReason;
    EXPECT_EQ(packet->sequence >> 63 == 1, is_answer);
  }
  EXPECT_GT(used.size(), 15 * tokens.size());
}

TEST_F(Secure, ASessionMovesToAnotherThreadAndLeavesNothingBehind) {
  Gate gate(options, unix_time);
  SecureClient client = *SecureClient::create(issue());
  client.update(now, to_server);
  gate.receive(kHome, to_server.take(), now, unix_time, to_client);
  client.receive(kServer, to_client.take(), now, to_server);
  auto admission = gate.receive(kHome, to_server.take(), now, unix_time, to_client);
  ASSERT_TRUE(admission);
  client.receive(kServer, to_client.take(), now, to_server);

  std::thread([&] {
    Session session = std::move(admission->session);
    session.receive(to_server.take(), now);
    session.send(bytes_of("moved"), now, to_client);
  }).join();
  EXPECT_EQ(text_of(client.receive(kServer, to_client.take(), now, to_server)), "moved");
  EXPECT_EQ(admission->session.send(bytes_of("again"), now, to_client), 0U);
  EXPECT_EQ(gate.connections(), 1U);
  gate.release(admission->id);
  EXPECT_EQ(gate.connections(), 0U);
}

TEST_F(Secure, ASessionDoesNotAllocate) {
  struct Wire final : DatagramSink {
    void send(const Address& /*to*/, ByteView datagram) override {
      carried += far->receive(datagram, {}).payload.size();
    }
    Session* far = nullptr;
    std::size_t carried = 0;
  } wire;
  const Session::Setup setup{.send_key = options.key, .receive_key = options.key};
  Session near(setup, now);
  Session far(setup, now);
  wire.far = &far;
  const std::size_t before = test::bytes_allocated();
  for (int i = 0; i < 100; ++i) near.send(bytes_of("four"), now, wire);
  EXPECT_EQ(test::bytes_allocated(), before);
  EXPECT_EQ(wire.carried, 400U);
}

TEST_F(Secure, ConnectsOverLoopback) {
  UdpSocket listener = *UdpSocket::bind(*resolve("127.0.0.1:0"));
  const Address address = listener.local_address();
  UdpSocket socket = *UdpSocket::open_for(address);
  EXPECT_FALSE(UdpSocket::bind(address)) << "the port is taken";
  EXPECT_FALSE(listener.wait_readable(1ms));
  EXPECT_FALSE(listener.receive());

  options.addresses = {address};
  server.emplace(options, unix_time, listener);
  SecureClient client = *SecureClient::create(issue({.server = address.to_string()}));
  client.update(now, socket);
  while (client.state() != State::kConnected) {
    ASSERT_TRUE(listener.wait_readable(30s));
    while (const auto in = listener.receive()) offer(in->bytes, in->from);
    ASSERT_TRUE(socket.wait_readable(30s));
    while (const auto in = socket.receive()) client.receive(in->from, in->bytes, now, socket);
  }
  EXPECT_EQ(server->session(last.connection)->peer(), socket.local_address());
}

TEST(UdpSocket, CarriesIpv6AndShowsAnOversizedDatagram) {
  auto socket = UdpSocket::bind(*resolve("[::1]:0"));
  if (!socket) GTEST_SKIP() << socket.error().message;
  ASSERT_TRUE(socket->send_to(socket->local_address(), Bytes(5000)));
  ASSERT_TRUE(socket->wait_readable(30s));
  const auto datagram = socket->receive();
  EXPECT_EQ(datagram->from, socket->local_address());
  EXPECT_GT(datagram->bytes.size(), kMaxDatagramBytes);
}

TEST(UdpSocket, BurstsArriveAsTheDatagramsThatTheyWere) {
  for (const char* local : {"127.0.0.1:0", "[::1]:0"}) {
    auto sender = UdpSocket::bind(*resolve(local));
    if (!sender) continue;
    // Runs that end in a shorter one, a longer one, and more than the system takes at once.
    std::vector<std::size_t> sizes{1200, 1200, 700, 1225, 30, 30, 31, 1};
    sizes.resize(sizes.size() + 70, 400);
    std::vector<UdpSocket> peers;
    std::vector<Burst> bursts(20);
    std::vector<const Burst*> listed;
    std::size_t bytes = 0;
    for (Burst& burst : bursts) {
      const Address peer = peers.emplace_back(*UdpSocket::bind(*resolve(local))).local_address();
      for (std::size_t index = 0; index < sizes.size(); bytes += sizes[index++])
        burst.send(peer, Bytes(sizes[index], static_cast<std::uint8_t>(index)));
      listed.push_back(&burst);
    }
    // No system sends to port 0, and that must cost the others nothing.
    Burst hopeless;
    for (int count = 0; count < 3; ++count)
      hopeless.send(sender->local_address().with_port(0), Bytes(100));
    listed.insert(listed.begin() + 3, &hopeless);

    const UdpSocket::Sent sent = sender->send_to_each(listed);
    EXPECT_EQ(sent.bytes, bytes);
    EXPECT_EQ(sent.failures, 3U);
    for (UdpSocket& peer : peers) {
      for (std::size_t index = 0; index < sizes.size(); ++index) {
        ASSERT_TRUE(peer.wait_readable(5s));
        const UdpSocket::Datagram datagram = peer.receive().value();
        EXPECT_EQ(datagram.from, sender->local_address());
        ASSERT_TRUE(std::ranges::equal(datagram.bytes,
                                       Bytes(sizes[index], static_cast<std::uint8_t>(index))));
      }
      EXPECT_FALSE(peer.receive());
    }
  }
}

TEST(UdpSocket, ResolvesNames) {
  EXPECT_EQ(resolve("localhost:7")->to_string(), "127.0.0.1:7");
  EXPECT_FALSE(resolve("localhost"));
  EXPECT_FALSE(resolve("127.1:7"));
}

}  // namespace
}  // namespace posewire::net
