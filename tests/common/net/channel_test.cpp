// Channels with packets passed, and lost, by hand.
#include "common/net/channel/channel.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <posewire/v1/packet.pb.h>

#include <functional>
#include <random>

#include "common/net/channel/range_set.h"
#include "common/net/secure/counters.h"
#include "tests/support/allocations.h"

namespace posewire::net {
namespace {

using namespace std::chrono_literals;
using namespace std::string_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class Channels : public testing::Test {
 protected:
  ByteView build(Channel& from, std::optional<Tick> tick = {}, std::string_view poses = "",
                 std::size_t limit = kMaxPayloadBytes) {
    from.begin_packet(now, tick, limit);
    from.add_records();
    from.add_poses(bytes_of(poses));
    from.add_assets();
    return from.finish_packet().payload;
  }

  static Bytes keep(ByteView bytes) { return {bytes.begin(), bytes.end()}; }

  void record(std::string_view text) { ASSERT_TRUE(a.send(Stream::kRecords, bytes_of(text))); }

  std::vector<std::string> received(Stream stream = Stream::kRecords) {
    std::vector<std::string> messages;
    while (const auto message = b.receive(stream)) messages.emplace_back(text_of(*message));
    return messages;
  }

  // One packet each way. Returns the size of the first.
  std::size_t round_trip(std::optional<Tick> tick = {}) {
    const ByteView payload = build(a, tick);
    const auto incoming = b.accept(payload, now);
    EXPECT_TRUE(incoming && incoming->tick == tick);
    EXPECT_TRUE(a.accept(build(b), now));
    return payload.size();
  }

  bool accepts(const std::function<void(v1::Packet&)>& fill) {
    v1::Packet packet;
    packet.set_sequence(mark(forged++, 1 << 20));
    fill(packet);
    return b.accept(bytes_of(packet.SerializeAsString()), now).has_value();
  }

  Instant now{1h};
  Channel a;
  Channel b;
  std::uint64_t forged = 0;
};

TEST(RangeSet, AgreesWithASetOfBits) {
  std::mt19937 random(1);
  RangeSet set;
  std::array<bool, 80> bits{};
  for (int step = 0; step < 3000; ++step) {
    const std::uint64_t begin = random() % 70;
    const Range range{begin, begin + random() % 9};
    const bool add = random() % 2 == 0;
    add ? set.add(range) : set.remove(range);
    for (auto at = range.begin; at < range.end; ++at) bits[at] = add;
    std::vector<Range> expected;
    for (std::uint64_t at = 0; at < bits.size(); ++at) {
      if (bits[at] && (at == 0 || !bits[at - 1])) expected.push_back({at, at});
      if (bits[at]) ++expected.back().end;
    }
    ASSERT_TRUE(std::ranges::equal(set.ranges(), expected));
  }
}

TEST_F(Channels, AnEmptyPacketStaysSmallPastEveryWrap) {
  constexpr Tick kAfterAMonth = Tick{30} * 86400 * 30;
  round_trip(kAfterAMonth);
  std::size_t largest = 0;
  for (Tick tick = 1; tick < 20'000; ++tick) {
    now += 33ms;
    largest = std::max(largest, round_trip(kAfterAMonth + tick));
  }
  EXPECT_EQ(largest, 10U);
}

TEST_F(Channels, CountersWidenAfterALongSilenceOneWay) {
  round_trip(0);
  for (Tick tick = 1; tick < 20'000; ++tick) {
    build(a, tick, "lost");
    if (tick % 100 == 0) {
      ASSERT_THAT(a.accept(build(b), now)->acked, IsEmpty());
    }
  }
  const auto incoming = b.accept(build(a, 20'000), now);
  EXPECT_EQ(incoming->sequence, 20'000U);
  EXPECT_EQ(incoming->tick, 20'000);
  EXPECT_THAT(a.accept(build(b), now)->acked, ElementsAre(20'000));
}

TEST_F(Channels, TicksMayJumpEitherWay) {
  for (const Tick tick : {Tick{5}, Tick{6}, Tick{1} << 40, Tick{-3}, Tick{-2}, Tick{16382}}) {
    round_trip(tick);
  }
  round_trip(16383);
  round_trip(16384);
  const Bytes before_jump = keep(build(a, 16385));
  round_trip(1'000'000);
  EXPECT_FALSE(b.accept(before_jump, now)) << "its tick can no longer be told";
}

TEST_F(Channels, OneAckCoversHundredsOfPackets) {
  std::vector<Sequence> arrived;
  std::vector<Sequence> dropped;
  for (Sequence sequence = 0; sequence < 300; ++sequence) {
    const ByteView payload = build(a, {}, "poses");
    (sequence % 7 == 3 ? dropped : arrived).push_back(sequence);
    if (sequence % 7 != 3) b.accept(payload, now + 20ms);
  }
  EXPECT_TRUE(b.ack_owed());
  now += 70ms;
  const auto incoming = a.accept(build(b), now + 20ms);
  EXPECT_THAT(incoming->acked, testing::ElementsAreArray(arrived));
  EXPECT_THAT(incoming->lost, testing::ElementsAreArray(dropped));
  EXPECT_EQ(a.path().rtt, 40ms) << "the 50 ms that the ack was held do not count";
  EXPECT_FALSE(b.ack_owed());
  EXPECT_FALSE(a.ack_owed()) << "an ack needs no ack";
}

TEST_F(Channels, AStragglerIsStillAcknowledged) {
  const Bytes straggler = keep(build(a, {}, "late"));
  round_trip();
  round_trip();
  now += 400ms;
  EXPECT_THAT(a.update(now), ElementsAre(0));
  const auto incoming = b.accept(straggler, now);
  EXPECT_TRUE(incoming->reordered);
  EXPECT_EQ(text_of(incoming->poses), "late");
  EXPECT_THAT(a.accept(build(b), now)->acked, ElementsAre(0));
  EXPECT_FALSE(b.accept(straggler, now));
  EXPECT_EQ(b.stats().duplicates, 1U);
}

TEST_F(Channels, ALostRecordHoldsBackLaterOnesButNotAssets) {
  round_trip(1);
  record("play");
  const std::uint64_t end_of_play = a.progress(Stream::kRecords).queued;
  build(a, 2);
  EXPECT_EQ(a.progress(Stream::kRecords).sent, end_of_play);
  round_trip(3);
  record("");
  ASSERT_TRUE(a.send(Stream::kAssets, bytes_of("rig")));
  round_trip(4);
  EXPECT_THAT(received(), IsEmpty());
  EXPECT_THAT(received(Stream::kAssets), ElementsAre("rig"));
  EXPECT_EQ(b.complete_through(), 1);
  EXPECT_LT(a.progress(Stream::kRecords).acked, end_of_play);

  now += 50ms;
  round_trip(5);
  ASSERT_TRUE(a.has_data(Stream::kRecords));
  round_trip(6);
  EXPECT_THAT(received(), ElementsAre("play", ""));
  EXPECT_EQ(b.complete_through(), 6);
  EXPECT_EQ(a.queued_bytes(Stream::kRecords), 0U);
}

TEST_F(Channels, CompletionAdvancesUnderAPermanentBacklog) {
  Tick stalled_for = 0;
  for (Tick tick = 0; tick < 3000; ++tick) {
    const auto before = b.complete_through();
    record(std::string(198, 'r'));  // 200 bytes, against about 100 sent.
    b.accept(build(a, tick, "", 127), now);
    a.accept(build(b), now);
    const auto delivered = static_cast<Tick>(a.progress(Stream::kRecords).acked / 200);
    ASSERT_LT(b.complete_through().value_or(-1), delivered);
    stalled_for = b.complete_through() == before ? stalled_for + 1 : 0;
    ASSERT_LT(stalled_for, 30) << "at tick " << tick;
  }
  EXPECT_GT(b.complete_through(), 1400);
}

TEST_F(Channels, APacketKeepsToItsLimitsAndFillsThem) {
  record(std::string(500'000, 'r'));
  ASSERT_TRUE(a.send(Stream::kAssets, Bytes(1'000'000)));
  for (std::size_t limit = Channel::kMinPacketBytes; limit <= kMaxPayloadBytes; ++limit) {
    a.begin_packet(now, Channel::kMaxTick, limit);
    ASSERT_LE(a.add_records(limit / 3), limit / 3);
    ASSERT_LE(a.add_assets(limit / 4), limit / 4);
    ASSERT_FALSE(a.add_poses(Bytes(a.room() + 1)));
    ASSERT_TRUE(a.add_poses(Bytes(a.room())));
    const ByteView payload = a.finish_packet().payload;
    ASSERT_LE(payload.size(), limit);
    ASSERT_GE(payload.size() + 12, limit);
    ASSERT_TRUE(b.accept(payload, now));
    if (limit % 50 == 0) a.accept(build(b), now);
  }
}

TEST_F(Channels, AnAssetIsSharedUntilDeliveredAndItsBytesAreCounted) {
  const auto asset = std::make_shared<const Bytes>(3'000'000, 7);
  const std::size_t before = test::bytes_allocated();
  ASSERT_TRUE(a.send(Stream::kAssets, asset));
  EXPECT_LT(test::bytes_allocated() - before, 1000U);
  while (a.has_data(Stream::kAssets)) round_trip();
  EXPECT_TRUE(std::ranges::equal(*b.receive(Stream::kAssets), *asset));
  EXPECT_EQ(asset.use_count(), 1);
  EXPECT_EQ(a.stats().asset_bytes_sent, a.stats().bytes_sent);
  EXPECT_LT(a.stats().bytes_sent, 3'060'000U);
}

TEST_F(Channels, QueuesAndMessagesAreBounded) {
  a = Channel({.record_bytes = 100, .record_queue_bytes = 250});
  EXPECT_THAT(a.send(Stream::kRecords, Bytes(101)).error().message, HasSubstr("limit of 100"));
  record(std::string(100, 'x'));
  record(std::string(100, 'y'));
  EXPECT_THAT(a.send(Stream::kRecords, Bytes(100)).error().message, HasSubstr("queue is full"));
  round_trip();
  EXPECT_EQ(received().size(), 2U);
  EXPECT_TRUE(a.send(Stream::kRecords, Bytes(100)));
}

TEST_F(Channels, AMessageOverTheReceiversLimitBreaksTheChannel) {
  for (const auto& [limit, words] :
       {std::pair(4999U, "limit of 4999"), std::pair(0U, "no assets")}) {
    a = Channel();
    b = Channel();
    b.set_receive_limit(Stream::kAssets, limit);
    ASSERT_TRUE(a.send(Stream::kAssets, Bytes(5000)));
    b.accept(build(a), now);
    ASSERT_FALSE(b.health());
    EXPECT_THAT(b.health().error().message, HasSubstr(words));
    EXPECT_FALSE(b.accept(build(a), now));
  }
}

TEST_F(Channels, AClaimedLengthCommitsNoMemory) {
  const std::size_t before = test::bytes_allocated();
  EXPECT_TRUE(accepts([](auto& p) { p.set_assets("\0\6\x80\x80\x80\x80\1x"s); }));  // 256 MiB.
  EXPECT_TRUE(b.health());
  EXPECT_GT(test::bytes_allocated(), before);
  EXPECT_LT(test::bytes_allocated() - before, 2000U);
}

TEST_F(Channels, AMalformedPacketIsDroppedWhole) {
  build(b);
  build(b);
  const std::vector<std::function<void(v1::Packet&)>> faults{
      [](auto& p) { p.set_sequence(0); },
      [](auto& p) { p.set_sequence(mark(8191, 4096)); },
      [](auto& p) { p.set_ack(mark(2, 0)); },
      [](auto& p) { p.set_ack(mark(1, 0)), p.set_ack_run(2); },
      [](auto& p) { p.set_ack(mark(1, 0)), p.set_ack_bits("\1"); },
      [](auto& p) { p.set_tick_low(1); },
      [](auto& p) { p.set_tick(Channel::kMaxTick + 1); },
      [](auto& p) { p.set_records_sent(1); },
      [](auto& p) { p.set_records_backlog(~0ULL); },
      [](auto& p) { p.set_assets("\0\5abc"s); },
      [](auto& p) { p.set_assets("\0\0"s); },
      [](auto& p) { p.set_assets("\x80\x80\x40\1a"s); },
      [](auto& p) { p.set_assets("\0\1a\0\1b\0\1c\0\1d"s); },
      [](auto& p) { p.set_poses(std::string(1200, 'p')); }};
  const std::string good_records = "\0\2\1r"s;
  for (const auto& fault : faults) {
    EXPECT_FALSE(accepts([&](v1::Packet& p) { p.set_records(good_records), fault(p); }))
        << &fault - faults.data();
  }
  EXPECT_FALSE(b.accept(bytes_of("\xFF\xFF"), now));
  EXPECT_FALSE(b.accept({}, now));
  EXPECT_EQ(b.stats().malformed, faults.size() + 2);
  EXPECT_THAT(received(), IsEmpty());
  EXPECT_FALSE(b.ack_owed());
  EXPECT_TRUE(accepts([&](v1::Packet& p) { p.set_records(good_records); }));
  EXPECT_THAT(received(), ElementsAre("r"));
}

TEST_F(Channels, APeerThatAcknowledgesNothingCostsBoundedMemory) {
  const Bytes message(1000);
  const auto run = [&](int ticks) {
    for (int tick = 0; tick < ticks; ++tick) {
      now += 33ms;
      a.update(now);
      for (int i = 0; i < 4; ++i) build(a, tick, "poses");
    }
  };
  while (a.send(Stream::kRecords, message)) run(1);
  run(10);
  const std::size_t before = test::bytes_allocated();
  run(3000);
  EXPECT_EQ(test::bytes_allocated(), before);
  EXPECT_LE(a.queued_bytes(Stream::kRecords), ChannelOptions().record_queue_bytes);
}

TEST_F(Channels, AReceiverThatStopsReadingPushesBackAndLosesNothing) {
  const Bytes message(100'000);
  std::size_t sent = 0;
  const auto step = [&] {
    now += 1ms;
    a.update(now);
    b.accept(build(a), now);
    a.accept(build(b), now);
  };
  while (b.stats().overflowed == 0) {
    if (a.queued_bytes(Stream::kRecords) == 0 && a.send(Stream::kRecords, message)) ++sent;
    ASSERT_LT(sent, 50U);
    step();
  }
  const std::size_t read = received().size();
  for (int i = 0; i < 500; ++i) step();
  EXPECT_EQ(read + received().size(), sent);
}

TEST_F(Channels, ScatteredBytesOpenABoundedNumberOfGaps) {
  std::size_t taken = 0;
  for (int offset = 128; offset < 16000; offset += 2) {
    const std::string piece{static_cast<char>(offset | 0x80), static_cast<char>(offset >> 7), 1, 0};
    taken += accepts([&](v1::Packet& p) { p.set_records(piece); }) ? 1 : 0;
  }
  EXPECT_EQ(taken, 1024U);
}

TEST_F(Channels, NothingIsAllocatedInSteadyState) {
  const Bytes message(100);
  std::size_t delivered = 0;
  const auto run = [&](Tick from, Tick to) {
    for (Tick tick = from; tick < to; ++tick) {
      now += 33ms;
      a.update(now);
      b.update(now);
      if (!a.send(Stream::kRecords, message)) return;
      const ByteView payload = build(a, tick, text_of(message));
      if (tick % 10 != 0) b.accept(payload, now);
      while (b.receive(Stream::kRecords)) ++delivered;
      a.accept(build(b), now);
    }
  };
  run(0, 1000);
  const std::size_t before = test::bytes_allocated();
  run(1000, 2000);
  EXPECT_EQ(test::bytes_allocated(), before);
  EXPECT_EQ(delivered, 2000U);
}

}  // namespace
}  // namespace posewire::net
