// The admin port, over real connections.
#include <arpa/inet.h>
#include <fmt/core.h>
#include <gmock/gmock.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>
#include <zlib.h>

#include <array>
#include <latch>

#include "common/net/secure/connect_token.h"
#include "tests/server/daemon/site.h"

namespace posewire::daemon {
namespace {

using namespace std::string_literals;
using testing::EndsWith;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

constexpr const char* kCommands = "/v1/rooms/default/commands";

// For requests that a proper client would not make.
class RawConnection {
 public:
  explicit RawConnection(const Site& site) : RawConnection(site.admin()) {}
  explicit RawConnection(const net::Address& server)
      : descriptor_(::socket(AF_INET, SOCK_STREAM, 0)) {
    const sockaddr_in to{AF_INET, htons(server.port()), {htonl(INADDR_LOOPBACK)}};
    EXPECT_EQ(::connect(descriptor_, reinterpret_cast<const sockaddr*>(&to), sizeof to), 0);
  }
  RawConnection(const RawConnection&) = delete;
  RawConnection& operator=(const RawConnection&) = delete;
  ~RawConnection() { ::close(descriptor_); }

  void send(std::string_view text) const {
    ::send(descriptor_, text.data(), text.size(), MSG_NOSIGNAL);
  }

  void send_head(std::string_view line, std::string_view headers = "") const {
    send(fmt::format("{} HTTP/1.1\r\nAuthorization: Bearer {}\r\n{}\r\n", line, kSecret, headers));
  }

  bool has_answer() const {
    pollfd entry{descriptor_, POLLIN, 0};
    return ::poll(&entry, 1, 0) > 0;
  }

  // As much as has come, once something has.
  std::string some() const {
    std::array<char, 4096> part{};
    const ssize_t size = ::recv(descriptor_, part.data(), part.size(), 0);
    return {part.data(), static_cast<std::size_t>(std::max<ssize_t>(size, 0))};
  }

  std::string answer() const {
    std::string text;
    for (std::string part = some(); !part.empty(); part = some()) text += part;
    return text;
  }

 private:
  int descriptor_;
};

std::string deflated(const std::string& text) {
  uLongf size = compressBound(text.size());
  Bytes bytes(size);
  EXPECT_EQ(compress(bytes.data(), &size, bytes_of(text).data(), text.size()), Z_OK);
  return std::string(text_of(bytes).substr(0, size));
}

std::string padded_batch(std::size_t size) {
  std::string body = R"({"commands":[]})";
  body.resize(size, ' ');
  return body;
}

TEST(Admin, ProbesAreOpenAndAllOfV1NeedsTheSecret) {
  Site site;
  site.start();
  for (const char* open : {"/healthz", "/readyz?verbose", "/metrics"}) {
    EXPECT_EQ(site.call("GET", open, "", {{"Authorization", ""}}).status, 200) << open;
  }
  const std::string secret(kSecret);
  for (const std::string& wrong : {std::string(), std::string("Bearer"), secret, "Basic " + secret,
                                   "Bearer " + secret + "x", "Bearer " + secret.substr(1)}) {
    for (const char* target : {"/v1", "/v1/rooms", "/%761/rooms/new", "/v1/nothing", kCommands}) {
      for (const char* method : {"GET", "PUT", "POST", "DELETE"}) {
        EXPECT_EQ(site.call(method, target, "", {{"Authorization", wrong}}).status, 401) << target;
      }
    }
  }
  EXPECT_EQ(site.call("GET", "/v1/rooms", "", {{"Authorization", "bearer " + secret}}).status, 200);
  EXPECT_EQ(site.metric("posewire_rooms"), 1);
  EXPECT_EQ(site.metric(R"(posewire_http_responses_total{code="401"})"), 120);
  EXPECT_THAT(site.log(), Not(HasSubstr(secret.substr(1))));
}

TEST(Admin, WithoutASecretV1IsOff) {
  Site site;
  site.start([](Settings& settings) { settings.admin_secret_file.clear(); });
  for (const char* header : {"", "Bearer ", "Bearer x"}) {
    EXPECT_EQ(site.call("GET", "/v1/rooms", "", {{"Authorization", header}}).status, 401);
  }
}

TEST(Admin, OpensListsAndClosesRooms) {
  Site site;
  site.start([](Settings& settings) { settings.max_rooms = 2; });
  const std::string odd = "/v1/rooms/a%2F%22b%0A";
  const HttpResponse opened = site.call("PUT", odd, R"({"tick_rate":60,"ground":0})");
  EXPECT_EQ(opened.status, 201);
  EXPECT_EQ(json_of(opened)["name"], "a/\"b\n");
  EXPECT_EQ(json_of(opened)["settings"]["tick_rate"], 60);
  EXPECT_EQ(site.call("PUT", odd).status, 200);
  EXPECT_EQ(site.call("PUT", odd, R"({"ground":0,"tick_rate":60})").status, 200);
  EXPECT_EQ(site.call("PUT", odd, R"({"tick_rate":20})").status, 409);
  EXPECT_THAT(site.call("PUT", "/v1/rooms/third").body, HasSubstr("limit of 2 rooms"));
  EXPECT_EQ(json_of(site.call("GET", "/v1/rooms"))["rooms"].size(), 2U);

  EXPECT_EQ(site.call("DELETE", odd).status, 200);
  EXPECT_EQ(site.call("DELETE", odd).status, 404);
  EXPECT_EQ(site.call("GET", odd + "/state").status, 404);
  EXPECT_EQ(site.call("PUT", "/v1/rooms/third").status, 201);
}

TEST(Admin, AConfiguredRoomThatIsOpenedAgainKeepsItsSettings) {
  Site site;
  site.start([](Settings& settings) {
    settings.rooms["arena"].options = {.tick_rate = 60, .owner_max_speed = 1};
  });
  EXPECT_EQ(site.call("PUT", "/v1/rooms/arena", R"({"tick_rate":60})").status, 200);
  EXPECT_EQ(site.call("DELETE", "/v1/rooms/arena").status, 200);
  nlohmann::json room = json_of(site.call("PUT", "/v1/rooms/arena", R"({"tick_rate":20})"));
  EXPECT_EQ(room["settings"]["tick_rate"], 20);
  EXPECT_EQ(room["settings"]["owner_max_speed"], 1);
}

TEST(Admin, RefusesMalformedRequestsWithAReason) {
  struct Case {
    std::string method, target, body;
    int status;
    std::string reason;
  };
  const std::string tokens = "/v1/rooms/default/tokens";
  Site site;
  site.start();
  for (const Case& bad : std::vector<Case>{
           {"PUT", "/v1/rooms/a", R"({"tick_rat":1})", 400, "did you mean 'tick_rate'"},
           {"PUT", "/v1/rooms/a", R"({"tick_rate":0})", 400, "tick_rate is 0"},
           {"PUT", "/v1/rooms/a", "[]", 400, "not an object"},
           {"PUT", "/v1/rooms/a", std::string(70000, ' '), 413, "65536 bytes"},
           {"PUT", "/v1/rooms/", "", 400, "empty"},
           {"PUT", "/v1/rooms/%FF", "", 400, "UTF-8"},
           {"PUT", "/v1/rooms/%F", "", 400, "escape"},
           {"PUT", "/v1/rooms/" + std::string(97, 'a'), "", 400, "96 bytes"},
           {"POST", kCommands, "", 400, "empty"},
           {"POST", kCommands, R"({"commands":[)", 400, "line 1"},
           {"POST", kCommands, R"({"commands":[{"play":{"wieght":1}}]})", 400, "wieght"},
           {"POST", kCommands, R"({"commands":)" + std::string(100000, '['), 400, "array"},
           {"POST", kCommands, std::string(1 << 23, ','), 413, "values"},
           {"POST", kCommands, "{\0}\0"s, 400, "byte 2 is zero; JSON must be UTF-8"},
           {"POST", kCommands, "\xFF\xFE{}", 400, "not UTF-8"},
           {"POST", kCommands, "{\"tick\":1,\n\"\xe9\":1}", 400, "on line 2 is not UTF-8"},
           {"POST", kCommands, "{é}", 400, "line 1: invalid literal"},
           {"POST", tokens, "{\"name\":\"Ren\xe9\"}", 400, "name: the text on line 1 is not UTF-8"},
           {"GET", kCommands, "", 405, "POST"},
           {"PATCH", "/v1/rooms/default", "{}", 405, "GET, PUT, DELETE"},
           {"POST", "/v1/rooms/none/commands", "{}", 404, "unknown room 'none'"},
           {"POST", tokens, R"({"name":"a","role":"root"})", 400, "viewer, owner, controller"},
           {"POST", tokens, R"({"role":"owner"})", 400, "empty"},
           {"POST", tokens, R"({"name":"a","room":"other"})", 400, "unknown key 'room'"},
           {"GET", "/", "", 404, "nothing"}}) {
    const HttpResponse response = site.call(bad.method, bad.target, bad.body);
    EXPECT_EQ(response.status, bad.status) << bad.target << ' ' << bad.body.substr(0, 50);
    EXPECT_THAT(json_of(response)["reason"].get<std::string>(), HasSubstr(bad.reason));
  }
  EXPECT_EQ(site.metric("posewire_rooms"), 1);
}

TEST(Admin, OneStrayByteRefusesABodyAndGarblesNoName) {
  Site site;
  site.start();
  const auto spawns = [](std::string_view second) {
    return fmt::format(R"({{"commands":[{{"spawn":{{"character":"Zoë","rig":"slider"}}}},)"
                       R"({{"spawn":{{"character":"{}","rig":"slider"}}}}]}})",
                       second);
  };
  const HttpResponse refused = site.call("POST", kCommands, spawns("Ren\xe9"));
  EXPECT_EQ(refused.status, 400);
  EXPECT_EQ(json_of(refused)["reason"],
            "commands[1].spawn.character: the text on line 1 is not UTF-8");
  EXPECT_EQ(site.call("GET", "/v1/rooms/default/state").body, R"({"commands":[]})");

  // With a byte-order mark, and the zero that ends a C string.
  const std::string marked = "\xEF\xBB\xBF" + spawns("René") + '\0';
  EXPECT_EQ(json_of(site.call("POST", kCommands, marked))["refused"], 0);
  EXPECT_THAT(site.call("GET", "/v1/rooms/default/state").body,
              testing::AllOf(HasSubstr(R"("Zoë")"), HasSubstr(R"("René")")));
  EXPECT_EQ(site.call("PUT", "/v1/rooms/marked", "\xEF\xBB\xBF{}").status, 201);
}

TEST(Admin, AnswersEachCommandAfterItsTick) {
  Site site;
  site.start();
  nlohmann::json answer = json_of(site.call("POST", kCommands,
                                            fmt::format(R"({{"commands":[
      {{"spawn":{{"character":"c","rig":"slider"}}}},
      {{"play":{{"character":"c","clip":"slider/Slid"}}}},
      {{"load":{{"name":"mine","path":"{}"}}}},
      {{"raycast":{{"origin":[0,0,5],"direction":[0,0,-1]}}}}]}})",
                                                        site.path("assets/slider.mc3.xml"))));
  nlohmann::json& outcomes = answer["outcomes"];
  ASSERT_EQ(outcomes.size(), 4U);
  EXPECT_EQ(answer["refused"], 2);
  EXPECT_EQ(outcomes[0]["ok"], true);
  EXPECT_EQ(outcomes[1]["code"], "not_found");
  EXPECT_THAT(outcomes[1]["reason"].get<std::string>(), HasSubstr("did you mean 'slider/Slide'"));
  EXPECT_EQ(outcomes[2]["code"], "forbidden");
  EXPECT_NEAR(outcomes[3]["hit"]["distance"].get<double>(), 4.5, 1e-3);
  EXPECT_TRUE(site.until([&] { return site.metric("posewire_commands_applied_total") == 2; }));
  EXPECT_EQ(site.metric(R"(posewire_refusals_total{reason="forbidden"})"), 1);
}

TEST(Admin, ABatchWaitsForItsTickAndItsKeyAppliesItOnce) {
  Site site;
  site.start([](Settings& settings) { settings.admin_timeout = 0.5; });
  const double tick = json_of(site.call("GET", "/v1/rooms/default"))["tick"].get<double>() + 60;
  const std::string batch = fmt::format(
      R"({{"tick":{},"key":"k","commands":[{{"spawn":{{"character":"c","rig":"slider"}}}}]}})",
      tick);
  HttpResponse response = site.call("POST", kCommands, batch);
  EXPECT_EQ(response.status, 202);
  EXPECT_TRUE(site.until([&] {
    response = site.call("POST", kCommands, batch);
    return response.status == 200;
  }));
  EXPECT_EQ(json_of(response)["tick"], tick);
  EXPECT_EQ(json_of(response)["refused"], 0);
  EXPECT_EQ(site.call("POST", kCommands, batch).body, response.body);
}

TEST(Admin, ClosingARoomAnswersThoseWaitingOnIt) {
  Site site;
  Daemon& daemon = site.start();
  std::future<BatchResult> waiting = daemon.rooms().find("default")->submit({.tick = 9000});
  EXPECT_EQ(site.call("DELETE", "/v1/rooms/default").status, 200);
  EXPECT_THROW(waiting.get(), std::future_error);
}

TEST(Admin, StateRebuildsARoomWithTheAssetsThatWereSentToIt) {
  Site site;
  site.start();
  const std::string file = slider(7);
  site.command("default", fmt::format(R"({{"load":{{"name":"sent","data":"{}"}}}},
      {{"spawn":{{"character":"c","rig":"sent","position":[0,0,3]}}}},
      {{"play":{{"character":"c","clip":"sent/Slide","fade":0,"time":12,"speed":0}}}})",
                                      token_to_text(bytes_of(file))));
  const std::string state = site.call("GET", "/v1/rooms/default/state").body;

  site.call("PUT", "/v1/rooms/copy");
  EXPECT_EQ(site.call("GET", "/v1/rooms/copy/state").body, R"({"commands":[]})");
  EXPECT_EQ(json_of(site.call("POST", "/v1/rooms/copy/commands", state))["refused"], 0);
  EXPECT_EQ(site.call("GET", "/v1/rooms/copy/state").body, state);
  const Client& viewer = site.join(site.token("copy", "v"));
  ASSERT_TRUE(site.until([&] { return viewer.find("c").has_value(); }));
  EXPECT_NEAR(box_seen_by(viewer).x, 12, 2e-3);
  EXPECT_NEAR(box_seen_by(viewer).y, 7, 2e-3);
  EXPECT_NEAR(box_seen_by(viewer).z, 3, 2e-3);
}

TEST(Admin, TokensNameTheAdvertisedAddress) {
  Site site;
  site.start([](Settings& settings) { settings.advertise = {"203.0.113.7:7777"}; });
  nlohmann::json answer = json_of(site.call("POST", "/v1/rooms/default/tokens", R"({"name":"a"})"));
  const Result<net::ClientToken> token =
      net::read_token(*token_from_text(answer["token"].get<std::string>()));
  EXPECT_EQ(token->terms.servers, std::vector{*net::Address::parse("203.0.113.7:7777")});

  site.connect(site.token("default", "names the bound address"));
  EXPECT_TRUE(site.until([&] {
    return site.metric(R"(posewire_datagrams_rejected_total{reason="token_wrong_server"})") > 0;
  }));
}

TEST(Admin, TheBodyLimitHoldsHoweverTheBodyIsSent) {
  constexpr std::size_t kLimit = 20000;
  Site site;
  site.start([](Settings& settings) { settings.admin_max_body = kLimit; });
  for (const auto& [size, status] : {std::pair{kLimit, 200}, {kLimit + 1, 413}, {1 << 20, 413}}) {
    const std::string body = padded_batch(size);
    EXPECT_EQ(site.call("POST", kCommands, body).status, status);
    EXPECT_EQ(
        site.call("POST", kCommands, deflated(body), {{"Content-Encoding", "deflate"}}).status,
        status);
    const RawConnection chunked(site);
    chunked.send_head(fmt::format("POST {}", kCommands), "Transfer-Encoding: chunked\r\n");
    chunked.send(fmt::format("{:x}\r\n{}\r\n0\r\n\r\n", size, body));
    EXPECT_THAT(chunked.answer(), StartsWith(fmt::format("HTTP/1.1 {}", status)));
  }
  const RawConnection endless_chunk_line(site);
  endless_chunk_line.send_head(fmt::format("POST {}", kCommands), "Transfer-Encoding: chunked\r\n");
  endless_chunk_line.send(std::string(1 << 20, '0'));
  EXPECT_THAT(endless_chunk_line.answer(), StartsWith("HTTP/1.1 413"));

  const RawConnection endless_head(site);
  endless_head.send("GET /healthz HTTP/1.1\r\n");
  for (int line = 0; line < 3000; ++line) endless_head.send("Name: value\r\n");
  EXPECT_THAT(endless_head.answer(), StartsWith("HTTP/1.1 400"));
}

TEST(Admin, TheLimitOnHeadersIsExact) {
  Site site;
  site.start();
  for (const auto& [size, status] : {std::pair{16384U, "200"}, {16385U, "400"}}) {
    std::string head = "GET /healthz HTTP/1.1\r\nName: ";
    head.resize(size - 4, 'x');
    const RawConnection connection(site);
    connection.send(head + "\r\n\r\n");
    EXPECT_THAT(connection.answer(), StartsWith("HTTP/1.1 "s + status));
  }
}

TEST(Admin, TakesGzipAndBrotliButNotCutShort) {
  // Both hold padded_batch(2000).
  const std::string gzip =
      "\x1f\x8b\x08\x00\x00\x00\x00\x00\x02\x03\xab\x56\x4a\xce\xcf\xcd\x4d\xcc\x4b\x29\x56\xb2"s
      "\x8a\x8e\xad\x55\x18\x05\xa3\x60\x14\x8c\x82\x51\x30\x0a\x46\xc1\xd0\x03\x00\x03\xe2\xa9"s
      "\x69\xd0\x07\x00\x00"s;
  const std::string brotli =
      "\x1b\xcf\x07\xf8\x8d\x94\xac\xf5\x89\x5a\x44\xa7\x6b\x4f\x82\x6c\xf5\x95\x25\xae\x15\x02"s
      "\x1e\x99\xc1\xd5\xdb\x1a"s;
  for (const auto& [limit, status] : {std::pair{2000U, 200}, {1999U, 413}}) {
    Site site;
    site.start([most = limit](Settings& settings) { settings.admin_max_body = most; });
    for (const auto& [encoding, body] : {std::pair{"gzip", gzip}, {"br", brotli}}) {
      const HttpHeaders headers{{"Content-Encoding", encoding}};
      EXPECT_EQ(site.call("POST", kCommands, body, headers).status, status) << encoding;
      EXPECT_THAT(site.call("POST", kCommands, body.substr(0, 15), headers).body,
                  HasSubstr("cut short"));
    }
  }
}

TEST(Admin, TakesWhatCurlSendsByDefault) {
  Site site;
  site.start();
  const RawConnection no_length(site);
  no_length.send_head("PUT /v1/rooms/a");
  EXPECT_THAT(no_length.answer(), StartsWith("HTTP/1.1 201"));

  for (const char* type : {"application/x-www-form-urlencoded", "multipart/form-data"}) {
    const RawConnection form(site);
    form.send_head("POST /v1/rooms/a/commands",
                   fmt::format("Content-Type: {}\r\nContent-Length: 9000\r\n", type));
    form.send(padded_batch(9000));
    EXPECT_THAT(form.answer(), StartsWith("HTTP/1.1 200"));
  }

  const RawConnection large(site);
  large.send_head("PUT /v1/rooms/Zoë|[1]", "Expect: 100-continue\r\nContent-Length: 2\r\n");
  EXPECT_EQ(large.some(), "HTTP/1.1 100 Continue\r\n\r\n");
  large.send("{}");
  EXPECT_THAT(large.answer(), HasSubstr(R"({"name":"Zoë|[1]")"));

  const RawConnection head(site);
  head.send_head("HEAD /healthz");
  EXPECT_THAT(head.answer(),
              testing::AllOf(HasSubstr("Content-Length: 3\r\n"), EndsWith("\r\n\r\n")));
}

TEST(Admin, ATrickledRequestRunsOutOfTime) {
  Site site;
  site.start([](Settings& settings) { settings.admin_timeout = 0.5; });
  const RawConnection body(site);
  body.send_head(fmt::format("POST {}", kCommands), "Content-Length: 100000\r\n");
  const RawConnection head(site);
  head.send("GET /healthz HTTP/1.1\r\nName: ");
  ASSERT_TRUE(site.until([&] {
    body.send(" ");
    head.send("x");
    return body.has_answer() && head.has_answer();
  }));
  EXPECT_THAT(body.answer(), StartsWith("HTTP/1.1 408"));
  EXPECT_THAT(head.answer(), StartsWith("HTTP/1.1 400"));
}

TEST(Admin, WaitingRequestsLeaveRoomForProbesAndDoNotHoldUpAStop) {
  Site site;
  site.start([](Settings& settings) { settings.admin_timeout = 3600; });
  std::list<RawConnection> waiting;
  ASSERT_TRUE(site.until([&] {
    for (int more = 0; more < 16; ++more) {
      waiting.emplace_back(site).send_head("PUT /v1/rooms/a", "Content-Length: 2\r\n");
    }
    return site.call("GET", "/v1/rooms").status == 429;
  }));
  EXPECT_GE(waiting.size(), 128U);
  EXPECT_EQ(site.call("GET", "/healthz").status, 200);
  site.stop();
}

TEST(Admin, ConnectionsPastTheLimitWaitTheirTurn) {
  std::atomic<std::size_t> begun = 0;
  std::latch may_answer(1);
  const auto server =
      *HttpServer::start(net::Address::ipv4({127, 0, 0, 1}, 0), std::chrono::hours(1),
                         [&](const HttpRequest& /*request*/) {
                           ++begun;
                           may_answer.wait();
                           return HttpResponse();
                         });
  constexpr std::size_t kMost = HttpServer::kMostConnections;
  std::list<RawConnection> connections;
  while (connections.size() <= kMost)
    connections.emplace_back(server->address()).send_head("GET /");
  Site waiter;
  EXPECT_TRUE(waiter.until([&] { return begun >= kMost; }));
  std::this_thread::sleep_for(std::chrono::milliseconds(100));
  EXPECT_EQ(begun, kMost);
  may_answer.count_down();
  for (; !connections.empty(); connections.pop_front()) {
    EXPECT_THAT(connections.front().answer(), StartsWith("HTTP/1.1 200"));
  }
}

TEST(Admin, TickTimesFillAHistogramAndNoLabelHoldsAName) {
  Site site;
  site.start();
  site.call("PUT", "/v1/rooms/unusual");
  site.join(site.token("unusual", "unusual"));
  EXPECT_TRUE(site.until([&] { return site.metric("posewire_packets_acked_total") > 0; }));
  EXPECT_GE(site.metric("posewire_tick_seconds_count"), 30);
  EXPECT_GT(site.metric("posewire_sent_bytes_total"), 0);
  EXPECT_GT(site.metric("posewire_received_bytes_total"), 1078);
  EXPECT_EQ(site.metric("posewire_viewers"), 1);
  EXPECT_THAT(site.call("GET", "/metrics").body, Not(HasSubstr("unusual")));
}

}  // namespace
}  // namespace posewire::daemon
