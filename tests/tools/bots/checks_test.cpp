// The parts of `posewire bots` that judge: they must pass what is right and catch what is not.
#include <gmock/gmock.h>

#include "tools/bots/event_ledger.h"
#include "tools/bots/report.h"
#include "tools/bots/tick_times.h"

namespace posewire::bots {
namespace {

using testing::HasSubstr;

class Ledger : public testing::Test {
 protected:
  static Event event(EventKind kind, Tick tick) {
    return {kind, static_cast<double>(tick) / 30, "c", "walk"};
  }

  // The character is spawned at tick 10.
  Ledger() {
    ledger.expect(event(EventKind::kEntered, 10));
    for (const Event& expected : {played, looped, looped, stopped}) ledger.expect(expected);
  }

  void settle_after(Tick joined, std::initializer_list<Event> events) {
    ledger.joined_by(joined);
    for (const Event& received : events) ledger.receive(received);
    ledger.settle_through(100);
  }

  const Event played = event(EventKind::kPlayed, 10);
  const Event looped = event(EventKind::kLooped, 20);
  const Event stopped = event(EventKind::kStopped, 30);
  EventCounts counts;
  EventLedger ledger{"ann", TickRate(30), counts};
};

TEST_F(Ledger, AcceptsEachEventOnceAndInOrder) {
  settle_after(5, {played, looped, looped, stopped});
  EXPECT_EQ(counts.expected, 4U);
  EXPECT_EQ(counts.received, 4U);
  EXPECT_EQ(counts.first_fault, "");
}

TEST_F(Ledger, OwesALateViewerOnlyWhatFollowsItsFirstSight) {
  settle_after(15, {event(EventKind::kEntered, 20), looped, stopped});
  EXPECT_EQ(counts.expected, 3U);
  EXPECT_EQ(counts.missing(), 1U);
}

TEST_F(Ledger, MissesTheFirstEventOfAViewerThatWasThereAlready) {
  settle_after(5, {event(EventKind::kEntered, 12), looped, looped, stopped});
  EXPECT_EQ(counts.missing(), 1U);
  EXPECT_EQ(counts.first_fault, "ann never got 'played' of track 'walk' on 'c' at tick 10");
}

TEST_F(Ledger, CatchesADuplicate) {
  settle_after(5, {played, looped, looped, looped, stopped});
  EXPECT_EQ(counts.received, 4U);
  EXPECT_EQ(counts.duplicated, 1U);
}

TEST_F(Ledger, CatchesAnEventAtTheWrongTick) {
  settle_after(5, {played, looped, looped, event(EventKind::kStopped, 31)});
  EXPECT_EQ(counts.missing(), 1U);
  EXPECT_EQ(counts.unexpected, 1U);
}

TEST_F(Ledger, CatchesEventsOutOfOrder) {
  settle_after(5, {played, looped, stopped, looped});
  EXPECT_EQ(counts.received, 4U);
  EXPECT_EQ(counts.out_of_order, 1U);
}

TEST_F(Ledger, KnowsWhatItIsStillWaitingFor) {
  ledger.joined_by(5);
  ledger.receive(played);
  EXPECT_TRUE(ledger.has_all_through(19));
  EXPECT_FALSE(ledger.has_all_through(20));
}

TEST(Verdict, NamesEveryDisagreement) {
  Report report{.clients = 2, .connected = 2, .controller_connected = true};
  EXPECT_THAT(verdict(report, 0.03).error().message, HasSubstr("only 0 samples could be checked"));
  report.error.add(0.02);
  EXPECT_TRUE(verdict(report, 0.03));

  report.connected = 1;
  report.totals = {.last_loss = "timed out", .never_seen = 3};
  EXPECT_EQ(
      verdict(report, 0.01).error().message,
      "only 1 of 2 clients were connected at the end (timed out); 3 times, a client never drew "
      "a character; the p99 error of 0.0200 m is over the bound of 0.01 m, with 0.0% of samples "
      "starved");
}

TEST(TickTimes, AreThoseBetweenTwoReadings) {
  const TickBuckets after = parse_tick_buckets(
      "# TYPE posewire_tick_seconds histogram\n"
      "posewire_tick_seconds_count 150\n"
      "posewire_tick_seconds_bucket{le=\"0.001\"} 50\n"
      "posewire_tick_seconds_bucket{le=\"2e-03\"} 150\n"
      "posewire_tick_seconds_bucket{le=\"+Inf\"} 150\n"
      "posewire_round_trip_seconds_bucket{le=\"0.001\"} 7");
  ASSERT_EQ(after.size(), 3U);
  TickBuckets before = after;
  EXPECT_FALSE(tick_times(before, after));

  for (auto& [bound, count] : before) count = 50;
  EXPECT_DOUBLE_EQ(tick_times(before, after)->p50, 0.0015);
  EXPECT_DOUBLE_EQ(tick_times(before, after)->p99, 0.00199);

  before.begin()->second = 51;  // As if the daemon had been restarted since.
  EXPECT_DOUBLE_EQ(tick_times(before, after)->p50, 0.00125);
}

}  // namespace
}  // namespace posewire::bots
