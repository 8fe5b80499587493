// The simulated link, and then a channel and its budget over it, in virtual time.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <deque>
#include <functional>
#include <numeric>
#include <random>
#include <utility>

#include "common/net/channel/channel.h"
#include "common/net/channel/send_budget.h"
#include "tools/simulate/link.h"

namespace posewire::net {
namespace {

using namespace std::chrono_literals;
using sim::Link;
using sim::LinkSettings;

constexpr Instant at(Duration time) {
  return Instant(time);
}

// A figure for docs/transport.md; --gtest_output=json shows it.
double noted(const std::string& name, double value) {
  testing::Test::RecordProperty(name, std::to_string(value));
  return value;
}

TEST(Link, LosesItsShareInRunsOfTheRightLength) {
  for (const auto& [burst, mean_run] : {std::pair(1.0, 1 / 0.7), std::pair(5.0, 5.0)}) {
    Link link({.loss = 0.3, .burst = burst}, 1);
    int runs = 0;
    bool arrived = true;
    for (int i = 0; i < 50'000; ++i) {
      link.send({}, {});
      const bool arrived_before = std::exchange(arrived, link.receive({}).has_value());
      if (arrived_before && !arrived) ++runs;
    }
    EXPECT_NEAR(static_cast<double>(link.stats().lost) / 50'000, 0.3, 0.015);
    EXPECT_NEAR(static_cast<double>(link.stats().lost) / runs, mean_run, mean_run * 0.05);
  }
}

TEST(Link, DelaysReordersAndDuplicatesTheSameWayEverywhere) {
  Link link({.delay = 50ms, .jitter = 20ms, .duplicate = 0.5}, 7);
  for (const char* letter : {"a", "b", "c", "d", "e", "f"}) link.send(bytes_of(letter), {});
  EXPECT_FALSE(link.receive(at(50ms)));
  std::string order;
  while (const auto due = link.next_delivery()) {
    EXPECT_LE(*due, at(70ms));
    order += text_of(*link.receive(*due));
  }
  EXPECT_EQ(order, "accbbefd");
}

TEST(Link, QueuesUpToItsLimitAndObeysOutagesAndChanges) {
  Link link({.outages = {{at(1s), at(2s)}}, .bandwidth = 10'000, .queue_bytes = 3000}, 1);
  for (int i = 0; i < 5; ++i) link.send(Bytes(1000), {});
  EXPECT_EQ(link.stats().overflowed, 2U);
  for (const Duration due : {100ms, 200ms, 300ms}) {
    EXPECT_EQ(link.next_delivery(), at(due));
    link.receive(at(due));
  }
  link.send(Bytes(1000), at(1s));
  EXPECT_FALSE(link.next_delivery());
  link.configure({.delay = 7ms});
  link.send(Bytes(1000), at(1s));
  EXPECT_EQ(link.next_delivery(), at(1007ms));
}

TEST(Link, RefusesBadSettings) {
  EXPECT_TRUE(sim::check({.loss = 1}));
  for (const LinkSettings& bad : std::vector<LinkSettings>{{.delay = -1ms},
                                                           {.loss = std::nan("")},
                                                           {.burst = 0.5},
                                                           {.outages = {{at(2s), at(1s)}}},
                                                           {.bandwidth = -1}}) {
    EXPECT_FALSE(sim::check(bad));
  }
}

// A server that ticks at 30 Hz and a client that answers at 60 Hz, across a pair of links.
struct Connection {
  static constexpr std::size_t kSeal = 19;
  static constexpr TickRate kSteps{120};

  Connection(const LinkSettings& settings, std::size_t cap, std::uint64_t seed = 1)
      : down(settings, seed), up(settings, ~seed), budget(cap, TickRate(30).interval()) {}

  void run(Duration time) {
    for (const Instant end = now + time; now < end; ++step) {
      deliver(up, server);
      deliver(down, client);
      if (step % 4 == 0) tick_server(step / 4);
      if (step % 2 == 0) tick_client();
      now = at(kSteps.time_of(step + 1).time_since_epoch());
    }
  }

  void deliver(Link& link, Channel& channel) const {
    for (auto due = link.next_delivery(); due && *due <= now; due = link.next_delivery()) {
      channel.accept(link.receive(*due)->subspan(kSeal), *due);
    }
  }

  std::size_t transmit(Channel& channel, Link& link) const {
    const ByteView payload = channel.finish_packet().payload;
    Bytes datagram(kSeal + payload.size());
    std::memcpy(&datagram[kSeal], payload.data(), payload.size());
    link.send(datagram, now);
    return datagram.size();
  }

  void tick_server(Tick tick) {
    server.update(now);
    before_tick(tick);
    const std::size_t allowance = budget.allowance(now, server.path());
    std::size_t spent = 0;
    while (allowance - spent >= kSeal + Channel::kMinPacketBytes) {
      if (spent > 0 && !flood && !server.has_data(Stream::kRecords) &&
          !server.has_data(Stream::kAssets)) {
        break;
      }
      server.begin_packet(now, tick, allowance - spent - kSeal);
      server.add_records();
      server.add_poses(Bytes(flood ? server.room() : 1));
      server.add_assets();
      const std::size_t size = transmit(server, down);
      budget.spend(size);
      spent += size;
    }
    spending.push_back(spent);
  }

  void tick_client() {
    client.update(now);
    each_frame();
    if (!client.ack_owed() && !client.has_data(Stream::kRecords)) return;
    client.begin_packet(now, std::nullopt);
    client.add_records();
    transmit(client, up);
  }

  // Bytes a second over the last so many ticks.
  double rate(std::ptrdiff_t ticks) const {
    return std::accumulate(spending.end() - ticks, spending.end(), 0.0) * 30 /
           static_cast<double>(ticks);
  }

  Link down;
  Link up;
  SendBudget budget;
  Channel server;
  Channel client;
  bool flood = false;  // The server spends all that it may on poses.
  std::function<void(Tick)> before_tick = [](Tick) {};
  std::function<void()> each_frame = [] {};
  std::int64_t step = 0;
  Instant now;
  std::vector<std::size_t> spending;
};

// Sends one 40-byte record on every third tick, and notes how long each took to be read.
struct RecordTimer {
  explicit RecordTimer(Connection& link) {
    link.before_tick = [&](Tick tick) {
      if (tick % 3 == 0 && link.server.send(Stream::kRecords, Bytes(40))) sent.push_back(link.now);
    };
    link.each_frame = [&] {
      while (link.client.receive(Stream::kRecords)) {
        waits.push_back(to_seconds(link.now - sent[waits.size()]));
      }
    };
  }

  std::vector<Instant> sent;
  std::vector<double> waits;
};

// Random messages on one stream, checked off as they arrive.
struct Traffic {
  void send(Channel& from, std::mt19937& random, std::size_t longest, Tick tick) {
    Bytes message(random() % longest);
    std::iota(message.begin(), message.end(), static_cast<std::uint8_t>(random()));
    const auto shared = std::make_shared<const Bytes>(std::move(message));
    ASSERT_TRUE(random() % 2 == 0 ? from.send(stream, shared) : from.send(stream, *shared));
    expected.emplace_back(tick, shared);
  }

  void check(Channel& to) {
    while (const auto message = to.receive(stream)) {
      ASSERT_FALSE(expected.empty());
      ASSERT_EQ(text_of(*message), text_of(*expected.front().second));
      expected.pop_front();
    }
  }

  Stream stream;
  std::deque<std::pair<Tick, std::shared_ptr<const Bytes>>> expected;
};

void deliver_random_traffic(std::uint32_t seed) {
  std::mt19937 random(seed);
  const Instant outage = at(random() % 8 * 1s);
  Connection link({.delay = random() % 300 * 1ms,
                   .jitter = random() % 150 * 1ms,
                   .loss = seed == 0 ? 0.9 : static_cast<double>(random() % 50) / 100,
                   .burst = static_cast<double>(1 + random() % 6),
                   .duplicate = 0.2,
                   .outages = {{outage, outage + random() % 4 * 1s}}},
                  30'000 + random() % 500'000, seed);
  Traffic records{Stream::kRecords};
  Traffic assets{Stream::kAssets};
  Traffic commands{Stream::kRecords};
  link.before_tick = [&](Tick tick) {
    if (tick >= 300) return;
    if (random() % 2 == 0) records.send(link.server, random, tick % 16 == 0 ? 5000 : 60, tick);
    if (random() % 20 == 0) assets.send(link.server, random, 20'000, tick);
    if (random() % 4 == 0) commands.send(link.client, random, 100, tick);
  };
  link.each_frame = [&] {
    records.check(link.client);
    assets.check(link.client);
    commands.check(link.server);
    if (records.expected.empty()) return;
    ASSERT_LT(link.client.complete_through(), records.expected.front().first);
  };
  const auto done = [&] {
    return records.expected.empty() && assets.expected.empty() && commands.expected.empty() &&
           link.client.complete_through() >= 300;
  };
  while (!done() && link.now < at(seed == 0 ? 900s : 60s) && !testing::Test::HasFailure())
    link.run(1s);
  ASSERT_TRUE(done());
  EXPECT_EQ(link.client.stats().malformed + link.server.stats().malformed, 0U);
}

TEST(ChannelOverLink, EveryMessageArrivesOnceAndInOrderOnAnyLink) {
  for (std::uint32_t seed = 0; seed < 24; ++seed) {
    SCOPED_TRACE(seed);
    deliver_random_traffic(seed);
  }
}

TEST(ChannelOverLink, BothStreamsCrossTheWrapOfRecordOffsetsAtSixtyPacketsATick) {
  Connection link({.delay = 20ms, .jitter = 20ms, .loss = 0.05}, 2'300'000);
  std::mt19937 random(1);
  Traffic records{Stream::kRecords};
  Traffic assets{Stream::kAssets};
  link.before_tick = [&](Tick tick) {
    if (tick >= 100) return;
    records.send(link.server, random, 60'000, tick);
    assets.send(link.server, random, 60'000, tick);
  };
  link.each_frame = [&] { records.check(link.client), assets.check(link.client); };
  link.run(5s);
  EXPECT_GT(link.server.progress(Stream::kRecords).acked, 1U << 21);
  EXPECT_TRUE(records.expected.empty() && assets.expected.empty());
  const auto useful =
      link.server.progress(Stream::kRecords).acked + link.server.progress(Stream::kAssets).acked;
  const auto sent = link.server.stats().bytes_sent;
  EXPECT_LT(noted("sent_per_byte", static_cast<double>(sent) / static_cast<double>(useful)), 1.12);
}

TEST(ChannelOverLink, MeasuresRoundTripAndLossEachWay) {
  Connection link({.delay = 50ms, .loss = 0.2}, 100'000);
  link.up.configure({.delay = 30ms});
  link.run(30s);
  EXPECT_NEAR(to_seconds(link.server.path().rtt), 0.08, 0.001);
  EXPECT_NEAR(to_seconds(link.server.path().min_rtt), 0.08, 0.001);
  EXPECT_NEAR(link.server.path().loss, 0.2, 0.07);
  EXPECT_NEAR(link.client.stats().incoming_loss, 0.2, 0.07);
  EXPECT_EQ(link.server.stats().incoming_loss, 0);

  link.up.configure({.delay = 180ms});
  link.run(7s);
  EXPECT_NEAR(to_seconds(link.server.path().min_rtt), 0.23, 0.001) << "the route is longer now";
}

TEST(ChannelOverLink, RecordsRarelyWaitARoundTrip) {
  for (const auto& [loss, burst, most] :
       {std::tuple(5, 1, 0.01), std::tuple(30, 1, 0.04), std::tuple(30, 3, 0.2)}) {
    Connection link({.delay = 50ms, .jitter = 20ms, .loss = loss / 100.0, .burst = burst * 1.0},
                    100'000);
    const RecordTimer timer(link);
    link.run(120s);
    ASSERT_GT(timer.waits.size(), 1190U);
    // The slowest first try takes 70 ms, and a round trip at least 100 ms more.
    const auto late = std::ranges::count_if(timer.waits, [](double wait) { return wait > 0.17; });
    EXPECT_LT(noted("late_" + std::to_string(loss) + "_" + std::to_string(burst),
                    static_cast<double>(late) / 1200),
              most);
  }
}

TEST(ChannelOverLink, ACleanLinkCarriesEachRecordOnce) {
  Connection link({.delay = 50ms, .jitter = 20ms}, 100'000);
  const RecordTimer timer(link);
  link.run(30s);
  EXPECT_EQ(link.server.path().packets_lost, 0U);
  const double beside_records =
      static_cast<double>(link.server.stats().bytes_sent - 300 * 41) / 900;
  EXPECT_LT(noted("header_bytes", beside_records - 3), 20);
}

TEST(ChannelOverLink, RecordsFlowSoonAfterAnOutage) {
  double slowest = 0;
  for (Duration end = 5s; end < 5200ms; end += 25ms) {
    Connection link({.delay = 50ms, .outages = {{at(2s), at(end)}}}, 100'000);
    const RecordTimer timer(link);
    link.run(end);
    while (timer.waits.size() <= 20 && link.now < at(7s)) link.run(1ms);
    slowest = std::max(slowest, to_seconds(link.now - at(end)));
    link.run(at(end + 500ms) - link.now);
    EXPECT_GE(timer.waits.size() + 1, timer.sent.size()) << "the backlog is through as well";
  }
  EXPECT_LT(noted("seconds", slowest), 0.2);
}

TEST(SendBudget, HoldsInEverySecondAndIsNearlyAllUsable) {
  for (const std::size_t cap : {2000U, 32'000U, 1'000'000U}) {
    std::mt19937 random(1);
    SendBudget budget(cap, 33ms);
    std::deque<std::pair<Instant, std::size_t>> window;
    std::size_t in_window = 0;
    std::size_t total = 0;
    for (Instant now; now < at(60s); now += (3 + random() % 61) * 1ms) {
      const std::size_t allowance = budget.allowance(now, {});
      if (allowance < kMaxDatagramBytes) continue;  // A sender of full datagrams only.
      budget.spend(allowance);
      window.emplace_back(now, allowance);
      in_window += allowance;
      total += allowance;
      for (; now - window.front().first >= 1s; window.pop_front()) {
        in_window -= window.front().second;
      }
      ASSERT_LE(in_window, cap - 132) << "which leaves room for four keep-alives";
    }
    EXPECT_GT(total / 60, cap == 2000 ? 850 : cap * 9 / 10);
  }
}

TEST(SendBudget, PacesEveryTickEvenly) {
  for (const std::size_t cap : {3000U, 32'000U}) {
    Connection link({.delay = 50ms}, cap);
    link.flood = true;
    link.run(7s);
    const auto [least, most] = std::minmax_element(link.spending.end() - 150, link.spending.end());
    EXPECT_GT(*least, cap / 30 * 8 / 10);
    EXPECT_LT(*most, cap / 30 * 12 / 10);
  }
}

TEST(SendBudget, DoesNotMistakeLossOrJitterForCongestion) {
  double least = 1;
  for (const auto& [loss, burst, jitter] : {std::tuple(0.05, 1, 20ms), std::tuple(0.3, 1, 20ms),
                                            std::tuple(0.3, 5, 20ms), std::tuple(0.1, 3, 100ms)}) {
    for (const std::size_t cap : {32'000U, 128'000U}) {
      Connection link({.delay = 50ms, .jitter = jitter, .loss = loss, .burst = burst * 1.0}, cap);
      link.flood = true;
      link.run(30s);
      least = std::min(least, link.rate(900) / static_cast<double>(cap));
    }
  }
  EXPECT_GT(noted("share", least), 0.85);
}

TEST(SendBudget, FitsABottleneckWithAShortQueueAndRecoversWhenItGoes) {
  for (const auto& [bandwidth, loss] :
       {std::pair(8000, 0.0), std::pair(50'000, 0.0), std::pair(50'000, 0.05)}) {
    const std::string name = std::to_string(bandwidth) + (loss > 0 ? "_lossy" : "");
    SCOPED_TRACE(name);
    Connection link({.delay = 50ms, .jitter = 10ms, .loss = loss, .bandwidth = bandwidth * 1.0},
                    262'144);
    link.flood = true;
    link.run(30s);
    const auto overflowed = link.down.stats().overflowed;
    double rtt = 0;
    link.each_frame = [&] { rtt += to_seconds(link.server.path().rtt) / 1800; };
    link.run(30s);
    EXPECT_GT(noted("used_" + name, link.rate(900) / bandwidth), 0.8);
    EXPECT_LT(noted("rtt_" + name, rtt), 0.25);
    EXPECT_EQ(link.down.stats().overflowed, overflowed);

    link.down.configure({.delay = 50ms});
    link.run(5s);
    EXPECT_FALSE(link.budget.congested());
  }
}

TEST(SendBudget, SlowsDownForABottleneckThatShowsOnlyAsLoss) {
  Connection link({.delay = 50ms, .bandwidth = 200'000, .queue_bytes = 3000}, 1'000'000);
  link.flood = true;
  link.run(20s);
  EXPECT_LT(noted("rate", link.rate(300)), 400'000);
  EXPECT_GT(link.rate(300), 60'000);
}

TEST(SendBudget, ALongerRouteIsNotCongestion) {
  Connection link({.delay = 20ms}, 64'000);
  link.flood = true;
  link.run(5s);
  link.down.configure({.delay = 220ms});
  link.run(5s);
  EXPECT_GT(link.rate(30), 60'000);
}

TEST(SendBudget, BacksOffInAnOutageAndIsBackRightAfterIt) {
  Connection link({.delay = 50ms, .jitter = 20ms, .outages = {{at(2s), at(5s)}}}, 262'144);
  link.flood = true;
  link.run(5s);
  EXPECT_LT(link.rate(45), 262'144 / 10);
  while (link.budget.rate() < 250'000 && link.now < at(9s)) link.run(1ms);
  EXPECT_LT(noted("seconds", to_seconds(link.now - at(5s))), 0.25);
  link.run(2s);
  EXPECT_GT(link.rate(60), 245'000);
}

}  // namespace
}  // namespace posewire::net
