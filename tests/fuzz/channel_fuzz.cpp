// Two channels, with the input choosing what is sent, lost, repeated, reordered and forged.
// Until something is forged, messages, ticks and acknowledgements must all be true.
#include <algorithm>
#include <array>
#include <deque>
#include <numeric>
#include <set>
#include <vector>

#include "common/net/byte_io.h"
#include "common/net/channel/channel.h"
#include "tests/fuzz/script.h"

namespace {

using namespace posewire;
using namespace posewire::net;

using posewire::test::require;

struct End {
  struct Sent {
    Bytes payload;
    std::optional<Tick> tick;
  };
  struct Message {
    Bytes bytes;
    Tick tick = 0;
  };

  Channel channel{{.record_bytes = 4096, .asset_bytes = 16384, .record_queue_bytes = 16384}};
  Tick tick = 0;  // That of its next stamped packet.
  std::vector<Sent> sent;
  std::set<Sequence> accepted;
  std::array<std::deque<Message>, 2> undelivered;
};

class World {
 public:
  void step(ByteReader& script) {
    const auto operation = script.integer<std::uint8_t>();
    End& from = ends_[operation >> 4 & 1];
    End& to = ends_[~operation >> 4 & 1];
    const bool flag = (operation & 0x20) != 0;
    switch (operation & 7) {
      case 0: pass_time(script.integer<std::uint8_t>()); break;
      case 1: queue(from, flag, script.integer<std::uint16_t>() % 20000); break;
      case 2: build(from, flag, script); break;
      case 3: deliver(from, to, script.integer<std::uint8_t>()); break;
      case 4: from.tick += script.integer<std::uint16_t>(); break;
      case 5:
        honest_ = false;
        to.channel.accept(script.bytes(script.integer<std::uint8_t>()), now_);
        read(from, to);
        break;
      default: exchange(from, to);
    }
  }

  // However the network behaved, a spell of calm must deliver everything.
  void settle() {
    const auto waiting = [](const End& end) {
      return !end.undelivered[0].empty() || !end.undelivered[1].empty();
    };
    for (int round = 0; honest_ && std::ranges::any_of(ends_, waiting); ++round) {
      require(round < 1000);
      pass_time(10);
      exchange(ends_[0], ends_[1]);
      exchange(ends_[1], ends_[0]);
    }
  }

 private:
  void pass_time(int hundredths) {
    now_ += std::chrono::milliseconds(10 * hundredths);
    for (End& end : ends_) end.channel.update(now_);
  }

  void queue(End& from, bool is_asset, std::size_t size) {
    if (size > bytes_left_) return;
    bytes_left_ -= size;
    Bytes bytes(size);
    std::iota(bytes.begin(), bytes.end(), static_cast<std::uint8_t>(bytes_left_));
    const Stream stream = is_asset ? Stream::kAssets : Stream::kRecords;
    if (size % 2 == 0 ? from.channel.send(stream, bytes)
                      : from.channel.send(stream, std::make_shared<const Bytes>(bytes))) {
      from.undelivered[is_asset ? 1 : 0].push_back({std::move(bytes), from.tick});
    }
  }

  void build(End& from, bool stamped, ByteReader& script) {
    const auto spare = [&] { return std::size_t{5} * script.integer<std::uint8_t>(); };
    const auto tick = stamped ? std::optional(from.tick++) : std::nullopt;
    const std::size_t limit = kMaxPayloadBytes - std::min<std::size_t>(spare(), 1150);
    from.channel.begin_packet(now_, tick, limit);
    from.channel.add_records(limit - std::min(limit, spare()));
    require(from.channel.add_poses(Bytes(std::min(spare(), from.channel.room()))));
    from.channel.add_assets();
    const ByteView payload = from.channel.finish_packet().payload;
    require(payload.size() <= limit);
    from.sent.push_back({{payload.begin(), payload.end()}, tick});
  }

  void exchange(End& from, End& to) {
    ByteReader zeros({});
    build(from, true, zeros);
    deliver(from, to, 0);
  }

  void deliver(End& from, End& to, std::size_t back) {
    if (back >= from.sent.size()) return;
    const Sequence sequence = from.sent.size() - 1 - back;
    const auto incoming = to.channel.accept(from.sent[sequence].payload, now_);
    if (honest_ && incoming) {
      require(incoming->sequence == sequence && incoming->tick == from.sent[sequence].tick);
      require(to.accepted.insert(sequence).second);
      for (const Sequence acked : incoming->acked) require(from.accepted.contains(acked));
    }
    read(from, to);
  }

  void read(End& from, End& to) const {
    for (const Stream stream : {Stream::kRecords, Stream::kAssets}) {
      auto& expected = from.undelivered[static_cast<std::size_t>(stream)];
      while (const auto message = to.channel.receive(stream)) {
        const Bytes bytes(message->begin(), message->end());
        if (!honest_) continue;
        require(!expected.empty() && bytes == expected.front().bytes);
        expected.pop_front();
      }
    }
    if (!honest_ || from.undelivered[0].empty()) return;
    require(to.channel.complete_through() < from.undelivered[0].front().tick);
  }

  Instant now_;
  std::array<End, 2> ends_;
  std::size_t bytes_left_ = 100'000;
  bool honest_ = true;
};

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  World world;
  for (ByteReader script({data, size}); script.ok() && !script.rest().empty();) world.step(script);
  world.settle();
  return 0;
}
