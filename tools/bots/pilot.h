#pragma once

#include <posewire/client.h>

#include <deque>

#include "tools/bots/report.h"
#include "tools/bots/truth.h"

namespace posewire::bots {

// The part of a bot that plays its own character. It tells the truth where its commands landed, and
// checks what only an owner sees: that they show at once, are taken, and cause each event once.
class Pilot {
 public:
  // `settings` and `totals` must outlive it.
  Pilot(std::string viewer, const Settings& settings, Totals& totals)
      : viewer_(std::move(viewer)), settings_(&settings), totals_(&totals) {}

  bool owns(std::string_view character, const Truth& truth) const;
  void start_again();  // Its connection has ended, or the truth has.

  // Call both after each update. Only the first goes on once the run is over.
  void listen(const Client& client, Truth& truth);
  void play(Client& client, const Truth& truth);

  // None of its commands can still land on this tick or an earlier one.
  Tick settled_through(const Client& client) const;

 private:
  struct Sent {
    CommandId id = 0;
    Tick earliest = 0;
    Command command;
  };

  void note_fault(std::string_view what);

  std::string viewer_;
  const Settings* settings_;
  Totals* totals_;
  std::deque<Sent> unanswered_;
  Tick last_landed_ = 0;
  std::optional<double> age_;
  int attacks_unseen_ = 0;
};

}  // namespace posewire::bots
