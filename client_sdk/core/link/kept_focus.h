#pragma once

#include <posewire/client.h>

#include <map>
#include <optional>

namespace posewire::sdk {

// The focus that a client has given itself, which a new connection must set again.
class KeptFocus {
 public:
  const std::optional<Focus>& focus() const { return focus_; }

  void set_viewer(std::string name) { viewer_ = std::move(name); }
  void note_sent(CommandId id, const Command& command) {
    if (const auto* focus = std::get_if<Focus>(&command)) unanswered_.emplace(id, *focus);
  }
  // It is that of the last connection, and the game is not told its reply.
  void note_restored(CommandId id) { restored_ = id; }

  // Returns whether the reply is the game's. One that was cut off is taken to have been wanted.
  bool note_reply(CommandId id, const Outcome& outcome) {
    if (auto sent = unanswered_.extract(id)) {
      const bool stands = !outcome.refusal || outcome.refusal->code == ErrorCode::kUnavailable;
      if (stands && (sent.mapped().viewer.empty() || sent.mapped().viewer == viewer_))
        focus_ = std::move(sent.mapped());
    }
    return id != restored_;
  }

 private:
  std::string viewer_;
  std::map<CommandId, Focus> unanswered_;
  std::optional<Focus> focus_;
  CommandId restored_ = 0;
};

}  // namespace posewire::sdk
