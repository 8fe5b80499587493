// The WebSocket listener, over real sockets. The npm package's tests add TLS and a real browser.
#include <fmt/core.h>
#include <gmock/gmock.h>
#include <sys/resource.h>

#include <cmath>
#include <list>

#include "server/daemon/websocket/outbox.h"
#include "server/daemon/websocket/strangers.h"
#include "tests/server/daemon/site.h"
#include "tests/server/daemon/web_peer.h"

namespace posewire::daemon {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;
using testing::StartsWith;

constexpr const char* kRefused = "posewire_websockets_refused_total";

// A daemon that serves the slider, and SDK clients that reach it by WebSocket.
class WebSockets : public testing::Test {
 protected:
  struct Viewer {
    std::optional<WebPeer> peer;
    std::optional<Client> client;
    bool reads = true;
  };

  void start(const std::function<void(Settings&)>& adjust = [](Settings&) {}) {
    address = *site.start([&](Settings& settings) {
                     settings.websocket = {.listen = "127.0.0.1:0", .timeout = 60};
                     adjust(settings);
                   })
                   .websocket_address();
    site.spawn_slider("default");
  }

  [[nodiscard]] bool until(const std::function<bool()>& done) {
    return site.until([&] {
      for (Viewer& viewer : viewers) {
        if (viewer.reads && viewer.peer) {
          for (const Bytes& datagram : viewer.peer->read()) viewer.client->receive(datagram);
        }
        viewer.client->update(Instant::clock::now());
      }
      return done();
    });
  }

  std::string answer_to(WebPeer& peer) {
    EXPECT_TRUE(until([&] { return peer.read(), !peer.answer().empty(); }));
    return peer.answer();
  }

  void upgrade(WebPeer& peer) {
    peer.ask_to_upgrade();
    ASSERT_THAT(answer_to(peer), StartsWith("HTTP/1.1 101"));
  }

  bool ends(WebPeer& peer) {
    return until([&] { return peer.read(), peer.has_ended(); });
  }

  int close_code_of(WebPeer& peer) {
    return until([&] { return peer.read(), peer.close_code().has_value(); }) ? *peer.close_code()
                                                                             : 0;
  }

  Viewer& connect(const Token& token, ClientOptions options = {}, int receive_buffer = 0) {
    std::list<Viewer> fresh(1);
    Viewer& viewer = fresh.front();
    upgrade(viewer.peer.emplace(address, receive_buffer));
    options.send = [&viewer](ByteView datagram) {
      if (viewer.peer) viewer.peer->send(datagram);
    };
    viewer.client = *Client::connect(token, options);
    viewers.splice(viewers.end(), fresh);
    return viewer;
  }

  Viewer& join(const std::string& name, Role role = Role::kViewer) {
    Viewer& viewer = connect(site.token("default", name, role));
    EXPECT_TRUE(sees_motion(*viewer.client));
    return viewer;
  }

  bool sees_motion(const Client& client) {
    if (!until([&] { return !std::isnan(box_seen_by(client).x); })) return false;
    const double goal = box_seen_by(client).x + 0.3;
    return until([&] { return box_seen_by(client).x > goal; });
  }

  Site site;
  net::Address address;
  std::list<Viewer> viewers;
};

TEST_F(WebSockets, AnOwnerCommandsWhatAViewerOnUdpSees) {
  start();
  Viewer& owner = join("olga", Role::kOwner);
  const Client& viewer = site.join(site.token("default", "v"));
  ASSERT_TRUE(sees_motion(viewer));
  ASSERT_TRUE(owner.client->send(Stop{"c", "slider/Slide"}));
  EXPECT_TRUE(until([&] { return viewer.find("c")->tracks().empty(); }));
  EXPECT_EQ(site.metric(kRefused), 0);
}

TEST_F(WebSockets, TokensAndPlacesAreSharedWithUdp) {
  start([](Settings& settings) { settings.max_connections = 1; });
  const Token token = site.token("default", "v");
  site.join(token);
  connect(token);
  EXPECT_TRUE(until([&] {
    return site.metric(R"(posewire_datagrams_rejected_total{reason="already_connected"})") > 0;
  }));
  const Client& extra = *connect(site.token("default", "w")).client;
  ASSERT_TRUE(until([&] { return extra.close_reason().has_value(); }));
  EXPECT_THAT(extra.close_reason()->message, HasSubstr("full"));
  EXPECT_EQ(site.metric("posewire_connections_total"), 1);
}

TEST_F(WebSockets, AViewerHearsWhyItWasClosedBeforeItsSocketIs) {
  start();
  Viewer& kicked = join("v");
  Viewer& other = join("w");
  site.command("default", R"({"kick":{"viewer":"v","reason":"be nice"}})");
  ASSERT_TRUE(until([&] { return kicked.peer->close_code().has_value(); }));
  EXPECT_EQ(kicked.peer->close_code(), 1000);
  EXPECT_THAT(kicked.client->close_reason().value().message, HasSubstr("be nice"));
  site.stop();
  ASSERT_TRUE(until([&] { return other.peer->has_ended(); }));
  EXPECT_THAT(other.client->close_reason().value().message, HasSubstr("shutting down"));
}

TEST_F(WebSockets, APageThatClosesLeavesWithoutWaitingForItsTimeOut) {
  start();
  Viewer& viewer = connect(site.token({site.listen().to_string(), "default", "v", {}, 120, 3600}));
  ASSERT_TRUE(sees_motion(*viewer.client));
  viewer.peer->send(Bytes{1001 >> 8, 1001 & 0xFF}, WebPeer::kClose);
  viewer.reads = false;
  EXPECT_TRUE(until([&] { return site.metric("posewire_viewers") == 0; }));
}

TEST_F(WebSockets, AConnectionMovesToANewSocketWhenItsOwnBreaks) {
  start();
  Viewer& viewer = join("v");
  viewer.peer.reset();
  WebPeer& next = viewer.peer.emplace(address);
  next.ask_to_upgrade();
  ASSERT_TRUE(site.until([&] { return next.read(), !next.answer().empty(); }));
  EXPECT_TRUE(until([&] { return site.metric("posewire_migrations_total") == 1; }));
  EXPECT_TRUE(sees_motion(*viewer.client));
  EXPECT_EQ(viewer.client->stats().connections, 1U);
}

TEST_F(WebSockets, OnlyListedOriginsAndProgramsMayConnect) {
  start([](Settings& settings) { settings.websocket.origins = {"https://game.example"}; });
  for (const auto& [header, status] : {std::pair{"Origin: https://Game.example\r\n", "101"},
                                       {"", "101"},
                                       {"Origin: https://game.example.evil.example\r\n", "403"},
                                       {"Origin: http://game.example\r\n", "403"},
                                       {"Origin:\r\n", "403"},
                                       {"Origin: null\r\n", "403"}}) {
    WebPeer peer(address);
    peer.ask_to_upgrade(header);
    EXPECT_THAT(answer_to(peer), StartsWith(std::string("HTTP/1.1 ") + status)) << header;
  }
  EXPECT_TRUE(until([&] { return site.log().find("the origin 'null'") != std::string::npos; }));
}

TEST_F(WebSockets, ABadRequestIsToldWhy) {
  start();
  const std::string huge = "GET / HTTP/1.1\r\nCookie: " + std::string(20000, 'a');
  for (const auto& [request, answer] :
       {std::pair<std::string, std::string>{"GET / HTTP/1.1\r\n\r\n", "only WebSocket"},
        {"\x16\x03\x01 this is TLS\r\n\r\n", "malformed"},
        {"GET / HTTP/1.1\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n\r\n", "400"},
        {huge, "over the limit of 16384 bytes"}}) {
    WebPeer peer(address);
    peer.write(request);
    EXPECT_TRUE(ends(peer));
    EXPECT_THAT(peer.answer(), HasSubstr(answer));
  }
  EXPECT_EQ(site.metric(kRefused), 4);
}

TEST_F(WebSockets, APeerThatShowsNoTokenInTimeIsClosed) {
  start([](Settings& settings) { settings.websocket.timeout = 2; });
  WebPeer silent(address);
  WebPeer trickling(address);
  WebPeer chatty(address);
  trickling.write("GET / HTTP/1.1\r\nCookie: ");
  upgrade(chatty);
  EXPECT_TRUE(until([&] {
    trickling.write("a");
    chatty.send(Bytes(20));
    for (WebPeer* peer : {&silent, &trickling, &chatty}) EXPECT_TRUE(peer->read().empty());
    return silent.has_ended() && trickling.has_ended() && chatty.has_ended();
  }));
  EXPECT_EQ(chatty.close_code(), 1008);
  EXPECT_EQ(site.metric(kRefused), 3);
}

TEST_F(WebSockets, APeerThatBreaksARuleIsClosedAndHarmsNoOne) {
  start();
  Viewer& honest = join("v");
  Viewer& admitted = join("w");
  admitted.peer->send(Bytes(net::kMaxDatagramBytes + 1));
  EXPECT_EQ(close_code_of(*admitted.peer), 1009);

  WebPeer huge(address);
  WebPeer text(address);
  WebPeer pinging(address);
  for (WebPeer* peer : {&huge, &text, &pinging}) upgrade(*peer);
  huge.announce(std::uint64_t{1} << 40);
  EXPECT_EQ(close_code_of(huge), 1009);
  text.send(bytes_of("hello"), WebPeer::kText);
  EXPECT_EQ(close_code_of(text), 1003);
  EXPECT_TRUE(until([&] {
    for (int ping = 0; ping < 100; ++ping) pinging.send(Bytes(125), WebPeer::kPing);
    return pinging.read(), pinging.has_ended();
  }));
  EXPECT_TRUE(until([&] { return site.log().find("131072 bytes came") != std::string::npos; }));
  EXPECT_EQ(site.metric(kRefused), 4);
  EXPECT_TRUE(sees_motion(*honest.client));
}

TEST_F(WebSockets, SilentSocketsWithoutEndKeepNobodyOut) {
  start();
  constexpr std::size_t kExtra = 20;
  rlimit files{};
  ::getrlimit(RLIMIT_NOFILE, &files);
  if (files.rlim_cur < 4 * WebSocketServer::kMostStrangers) GTEST_SKIP() << "too few descriptors";
  Viewer& early = join("v");
  std::list<WebPeer> crowd;
  while (crowd.size() < WebSocketServer::kMostStrangers + kExtra) crowd.emplace_back(address);
  EXPECT_TRUE(ends(crowd.front()));
  join("w");
  EXPECT_EQ(site.metric(kRefused), kExtra + 1);
  EXPECT_TRUE(sees_motion(*early.client));
}

TEST_F(WebSockets, AReaderThatStallsMissesPosesButNoEvent) {
  start();
  constexpr int kCrowd = 300;
  std::string crowd;
  for (int index = 0; index < kCrowd; ++index) {
    crowd += fmt::format(R"({1}{{"spawn":{{"character":"{0}","rig":"slider"}}}},
        {{"play":{{"character":"{0}","clip":"slider/Slide","speed":1.{0}}}}})",
                         index, index > 0 ? "," : "");
  }
  site.command("default", crowd);
  Viewer& slow = connect(site.token("default", "slow"), {}, 2048);
  Viewer& quick = join("quick");
  ASSERT_TRUE(until([&] { return slow.client->characters().size() == kCrowd + 1; }));

  slow.reads = false;
  const double drops = site.metric("posewire_websocket_drops_total");
  const auto stalled_at = quick.client->stats().poses_received;
  const Tick played =
      site.command("default", R"({"play":{"character":"c","clip":"slider/Slide","track":"news"}})");
  ASSERT_TRUE(until([&] {
    return site.metric("posewire_websocket_drops_total") > drops + 10 &&
           quick.client->newest_tick() > played + 120;
  }));

  // All that has waited for it is what the two systems' buffers held.
  std::size_t waiting = 0;
  const auto before = slow.client->stats().poses_received;
  const Tick now = quick.client->newest_tick();
  int news = 0;
  const auto count_news = [&] {
    news += static_cast<int>(std::ranges::count(slow.client->events(), "news", &Event::track));
  };
  ASSERT_TRUE(until([&] {
    count_news();
    if (slow.client->newest_tick() >= now) return true;
    for (const Bytes& datagram : slow.peer->read()) {
      waiting += datagram.size();
      slow.client->receive(datagram);
    }
    return false;
  }));
  EXPECT_LT(waiting, 32 << 10);
  EXPECT_LT(slow.client->stats().poses_received - before,
            (quick.client->stats().poses_received - stalled_at) / 4);

  slow.reads = true;
  ASSERT_TRUE(until([&] {
    count_news();
    return slow.client->time() > static_cast<double>(now) / 30 + 1;
  }));
  EXPECT_EQ(news, 1);
}

TEST(Outboxes, DropWhatHasWaitedTooLongOrDoesNotFit) {
  Outbox outbox;
  const Instant start;
  EXPECT_TRUE(outbox.push(Bytes{1}, start).wake_writer);
  EXPECT_FALSE(outbox.push(Bytes{2}, start + 50ms).wake_writer);
  const Outbox::Popped late = outbox.pop(start + Outbox::kLongestWait + 1ms);
  EXPECT_EQ(late.dropped, 1U);
  EXPECT_EQ(late.datagram, Bytes{2});
  EXPECT_TRUE(outbox.pop(start + 1s).datagram.empty());

  constexpr std::size_t kFit = Outbox::kMostBytes / 1024;
  EXPECT_TRUE(outbox.push(Bytes(1024, 3), start + 1s).wake_writer);
  std::size_t dropped = 0;
  for (std::size_t count = 0; count < kFit; ++count)
    dropped += outbox.push(Bytes(1024, 4), start + 1s).dropped;
  EXPECT_EQ(dropped, 1U);
  EXPECT_EQ(outbox.pop(start + 1s).datagram, Bytes(1024, 4));
}

TEST(StrangersWaiting, TheHostWithMostGivesUpItsOldest) {
  const auto peer = [](const char* text, std::uint64_t stream) {
    return net::Address::parse(text)->on_stream(stream);
  };
  Strangers strangers;
  strangers.add(peer("192.0.2.1:1", 1));
  strangers.add(peer("[2001:db8::1]:1", 2));
  EXPECT_EQ(strangers.least_wanted(), 1U);
  strangers.add(peer("[2001:db8::2]:2", 3));
  EXPECT_EQ(strangers.least_wanted(), 2U);
  strangers.remove(peer("[2001:db8::1]:1", 2));
  strangers.remove(peer("[2001:db8::1]:1", 2));
  EXPECT_EQ(strangers.size(), 2U);
  EXPECT_EQ(strangers.least_wanted(), 1U);
}

}  // namespace
}  // namespace posewire::daemon
