#pragma once

#include <posewire/client.h>

#include <optional>
#include <span>
#include <string>

#include "common/state/event_buffer.h"
#include "tools/bots/event_ledger.h"
#include "tools/bots/pilot.h"
#include "tools/bots/report.h"
#include "tools/bots/settings.h"
#include "tools/bots/truth.h"

namespace posewire::bots {

// One viewer, which draws every character in every frame and reconnects when it must.
class Bot {
 public:
  // `settings` and `totals` must outlive it.
  static Result<Bot> connect(std::string name, const Settings& settings, Totals& totals);

  void update(Instant now);
  bool is_connected() const { return client_.state() == ConnectionState::kConnected; }

  // From now on it answers to this truth, or to none. That must last until the next call.
  void follow(Truth* truth);
  void expect(const Event& event);
  // The truth must not pass this tick, on which commands of its own may yet land.
  Tick settled_through() const;
  std::span<const Character> to_draw() const;

  // It stops drawing, and is done once it has all that the truth has so far, or has waited too
  // long.
  void retire(Instant now);
  bool is_retiring() const { return retirement_.has_value(); }
  bool is_done() const { return done_; }

 private:
  struct Retirement {
    Tick tick = 0;
    Instant deadline;
  };

  Bot(std::string name, Client client, const Settings& settings, Totals& totals);

  void count_traffic(Instant now);
  bool is_predicted(const Event& event) const;
  void receive(std::span<const Event> events);
  void take_events();
  void settle_what_was_heard();
  void open_ledger();
  std::size_t characters_not_seen() const;
  void try_to_finish(Instant now);

  std::string name_;
  Client client_;
  Duration patience_;
  Totals* totals_;
  std::optional<Pilot> pilot_;
  Truth* truth_ = nullptr;
  std::optional<EventLedger> ledger_;  // Of this connection and this truth.
  state::EventBuffer
      early_;  // Events that came while the controller's reply had yet to start a truth.
  Tick settled_ = 0;

  bool was_connected_ = false;
  std::optional<Tick> joined_by_;
  Instant updated_at_;
  ClientStats counted_;
  std::optional<Retirement> retirement_;
  bool done_ = false;
};

}  // namespace posewire::bots
