#pragma once

#include <posewire/result.h>

#include <cstdint>
#include <optional>
#include <vector>

#include "common/base/bytes.h"
#include "common/base/time.h"

namespace posewire::sim {

struct Outage {
  Instant from;
  Instant to;  // The first moment at which the link works again.
};

// One direction of a link. The default is perfect.
struct LinkSettings {
  Duration delay{};
  Duration jitter{};            // The largest extra delay, drawn evenly; it may reorder datagrams.
  double loss = 0;              // The share of datagrams lost.
  double burst = 1;             // The mean length of a run of losses; 1 makes them independent.
  double duplicate = 0;         // The share delivered twice.
  std::vector<Outage> outages;  // What is sent during one is lost.
  double bandwidth = 0;         // Bytes a second; 0 is unlimited.
  std::size_t queue_bytes = 65536;  // What may wait for that bandwidth; more is dropped.
  std::size_t mtu = 0;              // Larger datagrams are lost; 0 is any size.
};

// Refuses settings that are out of range or not finite.
Status check(const LinkSettings& settings);

struct LinkStats {
  std::uint64_t sent = 0;  // Datagrams offered,
  std::uint64_t bytes_sent = 0;
  std::uint64_t lost = 0;        // of which these fell to loss or an outage,
  std::uint64_t overflowed = 0;  // and these to a full queue.
};

// A one-way link in virtual time. The same seed and calls give the same result on any platform.
class Link {
 public:
  // Settings must pass check().
  Link(LinkSettings settings, std::uint64_t seed);

  // Applies to what is sent from now on.
  void configure(LinkSettings settings) { settings_ = std::move(settings); }
  const LinkSettings& settings() const { return settings_; }

  void send(ByteView datagram, Instant now);

  // The next datagram that is due by `now`, valid until the next receive.
  std::optional<ByteView> receive(Instant now);

  std::optional<Instant> next_delivery() const;
  void drop_all() { in_flight_.clear(); }
  const LinkStats& stats() const { return stats_; }

 private:
  struct InFlight {
    Instant due;
    std::uint64_t order = 0;
    Bytes bytes;
  };

  static bool is_later(const InFlight& a, const InFlight& b);
  double draw();
  bool draw_loss();
  std::optional<Instant> pass_bottleneck(std::size_t bytes, Instant now);
  void schedule(ByteView datagram, Instant departure);

  LinkSettings settings_;
  std::uint64_t random_state_;
  bool in_burst_ = false;
  Instant busy_until_ = Instant::min();
  std::uint64_t scheduled_ = 0;
  std::vector<InFlight> in_flight_;  // A heap, soonest first.
  std::vector<Bytes> spare_buffers_;
  Bytes delivered_;
  LinkStats stats_;
};

}  // namespace posewire::sim
