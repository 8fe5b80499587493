// The guards and routes of the page's server, over real HTTP.
#include "tools/view/site.h"

#include <gmock/gmock.h>

namespace posewire::view {
namespace {

using daemon::HttpHeaders;
using daemon::HttpResponse;
using testing::HasSubstr;

// Keeps all that reaches it.
class Spy final : public Source {
 public:
  Duration update(Instant /*now*/) override { return {}; }
  void show(const Query& query, Instant /*now*/, Frame& frame) override {
    queries.push_back(query);
    frame.set_about(about);
  }
  std::future<Status> act(const Action& action) override {
    actions.push_back(action);
    return at_once(outcome);
  }

  json::Json about{{"title", "spied on"}};
  std::vector<Query> queries;
  std::vector<Action> actions;
  Status outcome;
};

class ViewSite : public testing::Test {
 protected:
  HttpResponse call(const std::string& method, const std::string& target,
                    const HttpHeaders& headers = {}) const {
    return *daemon::HttpClient{"127.0.0.1", server->address().port(), kPatience}.call(
        method, target, "", headers);
  }

  // The statuses of the page, a frame and an action.
  std::vector<int> statuses(const std::string& query, const HttpHeaders& headers = {}) const {
    return {call("GET", "/" + query, headers).status, call("GET", "/frame" + query, headers).status,
            call("POST", "/stop" + query, headers).status};
  }

  static constexpr Duration kPatience = std::chrono::seconds(60);
  const std::vector<int> admitted{200, 200, 200};
  const std::vector<int> refused{403, 403, 403};

  Spy spy;
  Site site{spy, "the page"};
  std::unique_ptr<daemon::HttpServer> server = *daemon::HttpServer::start(
      net::Address::ipv4({127, 0, 0, 1}, 0), kPatience,
      [this](const daemon::HttpRequest& request) { return site.answer(request); });
  const std::string url = site.url(server->address());
  const std::string secret = url.substr(url.find('?'));
  const std::string port = ":" + std::to_string(server->address().port());
};

TEST_F(ViewSite, ServesThePrintedAddressAndKeepsItOutOfFramesAndCaches) {
  EXPECT_THAT(url, testing::MatchesRegex("http://127.0.0.1" + port + "/\\?secret=[0-9a-f]{32}"));
  HttpResponse page = call("GET", "/" + secret);
  EXPECT_EQ(page.body, "the page");
  EXPECT_EQ(page.headers["Content-Security-Policy"], "frame-ancestors 'none'");
  EXPECT_EQ(page.headers["Cache-Control"], "no-store");
  EXPECT_EQ(statuses(secret, {{"Origin", "http://127.0.0.1" + port}}), admitted);
  EXPECT_EQ(statuses(secret, {{"Host", "localhost" + port}, {"Origin", "http://localhost" + port}}),
            admitted);
}

TEST_F(ViewSite, DoesNothingWithoutItsOwnWholeSecret) {
  const std::string other = Site(spy, "").url(server->address());
  for (const std::string& query :
       {std::string(), std::string("?secret="), secret + "0", secret.substr(0, secret.size() - 1),
        other.substr(other.find('?'))}) {
    EXPECT_EQ(statuses(query), refused) << query;
  }
  EXPECT_TRUE(spy.queries.empty() && spy.actions.empty());
}

TEST_F(ViewSite, RefusesOtherHostsAndOriginsEvenWithTheSecret) {
  for (const std::string& host : {"rebound.example" + port, "localhost.example" + port,
                                  "localhost" + port + "0", std::string("127.0.0.1")}) {
    EXPECT_EQ(statuses(secret, {{"Host", host}}), refused) << host;
    EXPECT_EQ(statuses(secret, {{"Host", host}, {"Origin", "http://" + host}}), refused) << host;
  }
  for (const std::string& origin :
       {std::string("null"), std::string("http://site.example"), std::string("http://127.0.0.1"),
        "https://127.0.0.1" + port, "http://127.0.0.1" + port + ".example"}) {
    EXPECT_EQ(statuses(secret, {{"Origin", origin}}), refused) << origin;
  }
  EXPECT_TRUE(spy.queries.empty() && spy.actions.empty());
}

TEST_F(ViewSite, ActsOnlyOnAWellFormedPost) {
  EXPECT_EQ(call("GET", "/stop" + secret).status, 404);
  EXPECT_EQ(call("GET", "/mesh" + secret + "&id=../key").status, 404);
  EXPECT_EQ(call("GET", "/frame" + secret + "&set.speed=inf").status, 400);
  EXPECT_EQ(call("POST", "/despawn" + secret).status, 404);
  EXPECT_EQ(call("POST", "/mode" + secret + "&mode=both").body, "unknown mode 'both'");
  EXPECT_EQ(call("POST", "/play" + secret + "&priority=top").body, "unknown priority 'top'");
  EXPECT_THAT(call("POST", "/link" + secret + "&loss=nan").body, testing::StartsWith("loss: "));
  EXPECT_EQ(call("GET", "/frame" + secret + "&time=1e300").status, 400);
  EXPECT_EQ(call("POST", "/stop" + secret + "&character=%G").status, 400);
  EXPECT_TRUE(spy.queries.empty() && spy.actions.empty());
}

TEST_F(ViewSite, CarriesNamesWholeAndAnswersARefusalAsPlainText) {
  spy.outcome = Error{ErrorCode::kNotFound, "unknown clip '<b>'"};
  const HttpResponse answer =
      call("POST", "/play" + secret + "&character=a+%26b%3D%2B%3F&clip=%3Cb%3E&priority=idle");
  ASSERT_EQ(spy.actions.size(), 1);
  const Play& play = std::get<Play>(spy.actions[0]);
  EXPECT_EQ(play.character, "a &b=+?");
  EXPECT_EQ(play.clip, "<b>");
  EXPECT_EQ(play.priority, Priority::kIdle);
  EXPECT_EQ(answer.status, 400);
  EXPECT_EQ(answer.body, "unknown clip '<b>'");
  EXPECT_THAT(answer.content_type, testing::StartsWith("text/plain"));
}

TEST_F(ViewSite, SendsACatalogOnlyToAPageThatLacksIt) {
  const std::string first = call("GET", "/frame" + secret).body;
  EXPECT_THAT(first, HasSubstr("spied on"));
  const std::size_t digits = first.find_first_of("0123456789", first.find("version"));
  const std::string version = first.substr(digits, first.find('"', digits) - digits);
  EXPECT_THAT(call("GET", "/frame" + secret + "&version=" + version).body,
              testing::Not(HasSubstr("spied on")));
}

}  // namespace
}  // namespace posewire::view
