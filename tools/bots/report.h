#pragma once

#include <posewire/result.h>

#include <cstdint>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>

#include "tools/bots/event_ledger.h"
#include "tools/bots/tick_times.h"
#include "tools/simulate/histogram.h"

namespace posewire::bots {

// What the bots add up as they go.
struct Totals {
  std::uint64_t joins = 0;  // Connections made, the first ones too.
  std::uint64_t connections_lost = 0;
  std::string last_loss;      // Why.
  std::uint64_t updates = 0;  // Poses of one character at one tick.
  std::uint64_t bytes = 0;
  std::uint64_t bytes_sent = 0;
  double client_seconds = 0;
  double delay_seconds = 0;      // The delay, weighted by client_seconds.
  std::uint64_t never_seen = 0;  // Characters that a bot should have drawn, and did not.
  EventCounts events;
  std::uint64_t owner_faults = 0;
  std::string first_owner_fault;
};

struct Report {
  std::size_t clients = 0;
  std::size_t connected = 0;  // At the end.
  std::size_t decoding = 0;   // The clients that all the other figures are of.
  double listener_share = 1;  // The poses that the others were sent, as a share of what those were.
  bool controller_connected = false;
  std::size_t characters = 0;
  std::size_t owners = 0;
  double seconds = 0;
  std::uint64_t frames = 0;
  Totals totals;
  sim::Histogram error;
  double starved = 0;
  std::uint64_t unchecked = 0;
  std::optional<TickTimes> tick;
  int tick_rate = 0;
};

std::string progress_line(const Report& report);
std::string as_table(const Report& report);
nlohmann::ordered_json as_json(const Report& report);

// Every way in which the bots and the truth disagreed, on one line.
Status verdict(const Report& report, double max_error);

}  // namespace posewire::bots
