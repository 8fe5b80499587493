#pragma once

#include <posewire/client.h>

#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "tools/bots/cast.h"
#include "tools/bots/script.h"
#include "tools/bots/settings.h"
#include "tools/bots/truth.h"

namespace posewire::bots {

// Stands in for a game's server: sees that the room has the assets, sends the script's commands
// a little ahead of their ticks, and tells the truth where they landed. After a lost connection it
// does all that again, with new names for the characters.
class Controller {
 public:
  // `settings` must outlive it, and `parts` be those of `packs`.
  Controller(const Settings& settings, Packs packs, std::vector<Part> parts);
  Controller(const Controller&) = delete;
  Controller& operator=(const Controller&) = delete;

  Status connect();
  // Fails if the first connection cannot be made, or the server refuses a command.
  Status update(Instant now);

  // Whether the room has the assets. Nothing more happens until start().
  bool is_ready() const { return stage_ == Stage::kReady; }
  void start() { started_ = true; }
  // Takes out of the room all that it put there, and disconnects.
  void leave();
  bool has_left() const { return stage_ == Stage::kLeft; }

  // Null until the characters are on, and again once the connection is lost.
  const std::shared_ptr<Truth>& truth() const { return truth_; }
  const Client& client() const { return *client_; }

 private:
  enum class Stage : std::uint8_t {
    kConnecting,
    kProbing,
    kUploading,
    kReady,
    kPlaying,
    kLeaving,
    kLeft,
  };

  struct Sent {
    CommandId last = 0;
    Tick tick = 0;  // The earliest at which it can land.
    std::vector<Command> commands;
  };

  std::string viewer_name() const;
  std::string character_prefix() const;
  const Packs& packs_in_room() const { return uploaded_.empty() ? packs_ : uploaded_; }

  Status send(std::vector<Command> commands, std::optional<Tick> tick = std::nullopt);
  Status take(const Reply& reply);
  Status proceed();
  Status probe();
  Status upload();
  Status open();
  Status play();
  Tick lead() const;
  void lose_connection();

  const Settings* settings_;
  Packs packs_;
  Packs uploaded_;  // The same under names of the run's own, if the room lacked any.
  std::unique_ptr<Script> script_;
  std::optional<Client> client_;
  std::uint32_t attempts_ = 1;
  Stage stage_ = Stage::kConnecting;
  bool started_ = false;
  bool lacks_assets_ = false;
  std::deque<Sent> unanswered_;
  Tick next_tick_ = 0;
  std::shared_ptr<Truth> truth_;
};

}  // namespace posewire::bots
