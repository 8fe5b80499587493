#pragma once

#include <cstdint>

#include "common/base/time.h"

namespace posewire::net {

// What acknowledgements reveal about the way to the peer. Round trips leave out the time that the
// peer held its acknowledgement, and are zero until the first one.
struct PathStats {
  Duration rtt{};         // Smoothed.
  Duration min_rtt{};     // The least of the last few seconds.
  Duration recent_rtt{};  // The least of the last few: jitter leaves it alone, a queue raises it.
  Duration jitter{};      // The mean difference between one round trip and the next.
  Duration overdue{};     // How long an acknowledgement has been overdue; zero while they come.
  float loss = 0;         // The share of recent packets to the peer that were lost.
  std::uint64_t rtt_samples = 0;
  std::uint64_t packets_acked = 0;
  std::uint64_t packets_lost = 0;  // As first judged.
  std::uint64_t bytes_acked = 0;   // Of payload.
};

}  // namespace posewire::net
